//! All pawns of one type, and who drives each.

use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::time::Duration;

use netcore_runtime::wire::NetRef;
use netcore_runtime::world::{NetRole, World};

use super::authority::Authority;
use super::channel::PredictionInbox;
use super::context::PawnContext;
use super::input_state::InputState;
use super::owner::OwnerPrediction;
use super::stepper::Stepper;
use super::{Predict, Stepped};
use crate::movement::ViewTime;

/// What this machine keeps for one pawn.
struct PawnState<T: Predict> {
    input_state: InputState<T>,
    /// At most one of these two is there.
    authority: Option<Authority<T>>,
    owner: Option<OwnerPrediction<T>>,
    corrections: u64,
}

impl<T: Predict> Default for PawnState<T> {
    fn default() -> Self {
        Self { input_state: InputState::default(), authority: None, owner: None, corrections: 0 }
    }
}

/// A resource of the map. While it is there, the `Pawns<T>` are those of the present map.
struct SameMap<T>(PhantomData<fn() -> T>);

/// A resource of the instance, as a pawn can be carried to the next map.
pub(super) struct Pawns<T: Predict> {
    stepper: Stepper<T>,
    states: BTreeMap<NetRef<T>, PawnState<T>>,
    /// Above the number of every step that this client has run in this map.
    unused_number: u64,
}

/// The system that runs a frame's steps.
pub(super) fn run<T: Predict>(world: &mut World, dt: Duration) {
    if world.resource::<PredictionInbox>().is_none() {
        world.insert_map_resource(PredictionInbox::default());
    }
    world.with_resource(|world, inbox: &mut PredictionInbox| {
        inbox.queues.retain(|&pawn, _| world.contains(pawn));
        inbox.acks.retain(|&pawn, _| world.role(pawn) == NetRole::AutonomousProxy);
    });
    let mut steps = Vec::new();
    Pawns::<T>::with(world, |world, pawns| {
        pawns.states.retain(|&pawn, _| world.contains(pawn));
        for pawn in world.refs::<T>() {
            steps.extend(pawns.advance(world, pawn, dt).into_iter().flatten().map(|at| (pawn, at)));
        }
    });
    for (pawn, stepped) in steps {
        if world.contains(pawn) {
            T::stepped(world, pawn, stepped);
        }
    }
}

/// The hook that runs on a client when a frame's updates are in, before game code hears of them.
pub(super) fn on_receive<T: Predict>(world: &mut World) {
    Pawns::<T>::with(world, |world, pawns| {
        for (&pawn, state) in &mut pawns.states {
            let Some(owner) = &mut state.owner else { continue };
            match world.role(pawn) {
                NetRole::AutonomousProxy => {
                    owner.on_receive(&mut PawnContext {
                        world,
                        id: pawn,
                        stepper: &mut pawns.stepper,
                    });
                }
                NetRole::SimulatedProxy => _ = stop_predicting(world, pawn),
                _ => {}
            }
        }
    });
}

/// The hook that runs at the start of a frame's update, after the notifies and calls.
pub(super) fn on_frame<T: Predict>(world: &mut World) {
    if world.is_server() {
        return;
    }
    Pawns::<T>::with(world, |world, Pawns { states, stepper, .. }| {
        for (&id, state) in states {
            if let Some(owner) = &mut state.owner
                && world.role(id) == NetRole::AutonomousProxy
            {
                owner.run_deferred_correction(&mut PawnContext { world, id, stepper });
            }
        }
    });
}

/// The hook that runs on a server at each send.
pub(super) fn on_send<T: Predict>(world: &mut World) {
    Pawns::<T>::with(world, |world, Pawns { states, stepper, .. }| {
        for (&id, state) in states {
            if let Some(authority) = &mut state.authority {
                authority.answer(&mut PawnContext { world, id, stepper });
            }
        }
    });
}

/// Returns whether this client was predicting the pawn.
fn stop_predicting<T: Predict>(world: &mut World, pawn: NetRef<T>) -> bool {
    world.get_mut(pawn).is_some_and(|mut actor| actor.state().parts().2.stop_predicting())
}

impl<T: Predict> Pawns<T> {
    pub(super) fn with(world: &mut World, work: impl FnOnce(&mut World, &mut Self)) {
        if world.resource::<Self>().is_none() {
            let pawns = Self { stepper: Stepper::new(), states: BTreeMap::new(), unused_number: 0 };
            world.insert_resource(pawns);
        }
        if world.resource::<SameMap<T>>().is_none() {
            world.insert_map_resource(SameMap::<T>(PhantomData));
            world.with_resource(|world, pawns: &mut Self| pawns.enter_map(world));
        }
        world.with_resource(work);
    }

    /// A carried pawn keeps its input. The rest starts afresh, as calls from the old map are dropped.
    fn enter_map(&mut self, world: &mut World) {
        self.unused_number = 0;
        self.states.retain(|&pawn, state| {
            let input_state = std::mem::take(&mut state.input_state);
            *state = PawnState { input_state, ..PawnState::default() };
            // Another server can give the same id to another pawn, but that has not been predicted.
            world.role(pawn) == NetRole::Authority || stop_predicting(world, pawn)
        });
    }

    pub(super) fn set_input(&mut self, world: &World, pawn: NetRef<T>, input: T::Input) {
        let input_state = &mut self.states.entry(pawn).or_default().input_state;
        input_state.follow(world.owner(pawn));
        input_state.set(input, ViewTime::of(world));
    }

    pub(super) fn corrections(&self, pawn: NetRef<T>) -> u64 {
        self.states.get(&pawn).map_or(0, |state| state.corrections)
    }

    fn advance(
        &mut self,
        world: &mut World,
        pawn: NetRef<T>,
        dt: Duration,
    ) -> Option<Vec<Stepped<T>>> {
        match world.role(pawn) {
            NetRole::Authority => self.advance_original(world, pawn, dt),
            NetRole::AutonomousProxy => self.advance_own(world, pawn, dt),
            _ => {
                let state = self.states.get_mut(&pawn).filter(|state| state.owner.is_some())?;
                *state = PawnState { corrections: state.corrections, ..PawnState::default() };
                None
            }
        }
    }

    fn advance_original(
        &mut self,
        world: &mut World,
        pawn: NetRef<T>,
        dt: Duration,
    ) -> Option<Vec<Stepped<T>>> {
        let state = self.states.entry(pawn).or_default();
        let is_remote = world.remote_role(pawn) == NetRole::AutonomousProxy;
        let driver = world.owning_connection(pawn).filter(|_| is_remote);
        state.input_state.follow(world.owner(pawn));
        let pawn = &mut PawnContext { world, id: pawn, stepper: &mut self.stepper };
        if state.authority.as_ref().is_none_or(|authority| authority.driver != driver) {
            state.authority = Authority::new(pawn, driver, state.authority.take());
            state.owner = None;
        }
        let authority = state.authority.as_mut()?;
        match driver {
            Some(_) => authority.run_remote_frame(pawn, dt),
            None => authority.run_local_frame(pawn, &mut state.input_state, dt),
        }
    }

    fn advance_own(
        &mut self,
        world: &mut World,
        pawn: NetRef<T>,
        dt: Duration,
    ) -> Option<Vec<Stepped<T>>> {
        let state = self.states.entry(pawn).or_default();
        state.input_state.follow(world.owner(pawn));
        let pawn = &mut PawnContext { world, id: pawn, stepper: &mut self.stepper };
        if state.owner.is_none() {
            state.owner = OwnerPrediction::new(pawn, self.unused_number);
        }
        let owner = state.owner.as_mut()?;
        let ack = pawn.world.resource_mut::<PredictionInbox>()?.acks.remove(&pawn.id.id());
        let steps = owner.run_frame(pawn, &mut state.input_state, ack, dt);
        state.corrections += u64::from(owner.take_is_corrected());
        let unused = owner.unconfirmed.next_number().saturating_add(1);
        self.unused_number = self.unused_number.max(unused);
        steps
    }
}
