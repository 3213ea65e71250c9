//! All pawns of one type, and who drives each.

use std::collections::BTreeMap;
use std::time::Duration;

use netcore_runtime::wire::NetRef;
use netcore_runtime::world::{NetRole, World};

use super::authority::Authority;
use super::channel::Mail;
use super::owner::Owner;
use super::pedal::InputState;
use super::stepper::Stepper;
use super::{Predict, Stepped};
use crate::movement::ViewTime;

struct Seat<T: Predict> {
    pedal: InputState<T>,
    /// At most one of these two is there.
    authority: Option<Authority<T>>,
    owner: Option<Owner<T>>,
    corrections: u64,
}

impl<T: Predict> Default for Seat<T> {
    fn default() -> Self {
        Self { pedal: InputState::default(), authority: None, owner: None, corrections: 0 }
    }
}

/// A resource of the map, as ids and step numbers start afresh in the next.
pub(super) struct Pawns<T: Predict> {
    stepper: Stepper<T>,
    seats: BTreeMap<NetRef<T>, Seat<T>>,
    /// Above the number of every step that this client has run.
    unused_number: u64,
}

/// The system that runs a frame's steps.
pub(super) fn run<T: Predict>(world: &mut World, dt: Duration) {
    if world.resource::<Mail>().is_none() {
        world.insert_map_resource(Mail::default());
    }
    world.with_resource(|world, mail: &mut Mail| {
        mail.queues.retain(|&pawn, _| world.contains(pawn));
        mail.verdicts.retain(|&pawn, _| world.role(pawn) == NetRole::AutonomousProxy);
    });
    let mut steps = Vec::new();
    Pawns::<T>::with(world, |world, pawns| {
        pawns.seats.retain(|&pawn, _| world.contains(pawn));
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

impl<T: Predict> Pawns<T> {
    pub(super) fn with(world: &mut World, work: impl FnOnce(&mut World, &mut Self)) {
        if world.resource::<Self>().is_none() {
            let pawns = Self { stepper: Stepper::new(), seats: BTreeMap::new(), unused_number: 0 };
            world.insert_map_resource(pawns);
        }
        world.with_resource(work);
    }

    pub(super) fn set_input(&mut self, world: &World, pawn: NetRef<T>, input: T::Input) {
        let pedal = &mut self.seats.entry(pawn).or_default().pedal;
        pedal.follow(world.owner(pawn));
        pedal.press(input, ViewTime::of(world));
    }

    pub(super) fn corrections(&self, pawn: NetRef<T>) -> u64 {
        self.seats.get(&pawn).map_or(0, |seat| seat.corrections)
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
                let seat = self.seats.get_mut(&pawn).filter(|seat| seat.owner.is_some())?;
                *seat = Seat { corrections: seat.corrections, ..Seat::default() };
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
        let stepper = &mut self.stepper;
        let seat = self.seats.entry(pawn).or_default();
        let is_remote = world.remote_role(pawn) == NetRole::AutonomousProxy;
        let driver = world.owning_connection(pawn).filter(|_| is_remote);
        if seat.authority.as_ref().is_none_or(|authority| authority.driver != driver) {
            seat.authority = Authority::new((world, pawn), stepper, driver);
            seat.owner = None;
        }
        seat.pedal.follow(world.owner(pawn));
        let authority = seat.authority.as_mut()?;
        match driver {
            Some(_) => authority.serve((world, pawn), stepper, dt),
            None => authority.drive((world, pawn), (stepper, &mut seat.pedal), dt),
        }
    }

    fn advance_own(
        &mut self,
        world: &mut World,
        pawn: NetRef<T>,
        dt: Duration,
    ) -> Option<Vec<Stepped<T>>> {
        let stepper = &mut self.stepper;
        let seat = self.seats.entry(pawn).or_default();
        if seat.owner.is_none() {
            seat.owner = Owner::new((world, pawn), stepper, self.unused_number);
        }
        seat.pedal.follow(world.owner(pawn));
        let owner = seat.owner.as_mut()?;
        if let Some(verdict) = world.resource_mut::<Mail>()?.verdicts.remove(&pawn.id()) {
            seat.corrections += u64::from(owner.hear((world, pawn), stepper, verdict));
        }
        let steps = owner.drive((world, pawn), (stepper, &mut seat.pedal), dt);
        let unused = owner.unconfirmed.next_number().saturating_add(1);
        self.unused_number = self.unused_number.max(unused);
        steps
    }
}
