//! A pawn that moves by a step function of its own: the simplest case of prediction.

use std::cell::Cell;
use std::fmt;
use std::sync::Once;
use std::time::Duration;

use netcore_runtime::schema::FoundField;
use netcore_runtime::wire::{Format, NetId, NetRef, NetValue, PackedBytes, unpack};
use netcore_runtime::world::{Actor, ObjectHandle, PredictionAccess, PredictionView, World};

use super::input::{TickInput, pack_input, unpack_input};
use super::time::{SHARED_TICK, TickLength, TickNumber};
use crate::movement::interpolation::replicated_field;
use crate::movement::platform::{Platforms, RiderFrame, draw_riders};
use crate::movement::{Interpolate, Interpolated, ViewTime};

/// A pawn that answers its player's input at once. List it with [`Game::predict`](crate::Game::predict).
///
/// ```
/// use netcore::prelude::*;
/// use netcore::sim::{Link, Sim};
///
/// #[derive(Replicate, Default)]
/// struct Hero {
///     #[replicated(location, precision = 0.001)]
///     at: Interpolated<Vec2>,
/// }
///
/// impl Actor for Hero {}
///
/// impl Predict for Hero {
///     type Input = Vec2;
///     type State = Vec2;
///
///     fn state(&mut self) -> &mut Interpolated<Vec2> {
///         &mut self.at
///     }
///
///     fn step(&self, at: &mut Vec2, heading: &Vec2, step: Step) {
///         *at += heading.clamp_length_max(1.0) * 6.0 * step.dt;
///     }
/// }
///
/// let game = Game::new("heroes").predict::<Hero>().on_join(|world, controller| {
///     let hero = world.spawn(Hero::default());
///     world.possess(controller, hero);
/// });
/// let mut sim = Sim::dedicated(game, 1);
/// let player = sim.connect(Link::perfect().latency(std::time::Duration::from_millis(150)));
/// sim.settle();
///
/// let hero = sim.client(player).local_pawn::<Hero>().unwrap();
/// sim.client(player).set_input(hero, Vec2::X);
/// sim.step();
/// assert!(sim.client(player).get(hero).unwrap().at.x > 0.0);
/// assert_eq!(sim.server().get(hero).unwrap().at.x, 0.0);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not predicted",
    note = "implement `Predict` or `CharacterMover` for it"
)]
#[allow(unused_variables, reason = "the defaults name their arguments for the docs")]
pub trait Predict: Actor {
    /// What the player asks for, in at most 256 bytes. The default must mean "nothing": it stands
    /// in for one that is missing, too long, or holds NaN or infinity outside of a field that is
    /// marked `#[net(non_finite)]`.
    type Input: NetValue + Clone + Default;

    /// All that a step changes.
    type State: NetValue + Interpolate;

    /// The length of a step, from 4 ms to 100 ms. It is the same at every frame rate.
    const STEP: Duration = SHARED_TICK;

    /// How long the shown state takes to glide to a corrected one.
    const SMOOTHING: Duration = Duration::from_millis(150);

    /// The replicated field that holds the state.
    fn state(&mut self) -> &mut Interpolated<Self::State>;

    /// Advances `state` by one step. A client runs it again after a correction, so it must have no
    /// other effect, and must read the state from `state` and not from `self`.
    ///
    /// A client can send any input that the type holds: limit it here, or with `range`.
    fn step(&self, state: &mut Self::State, input: &Self::Input, step: Step<'_>);

    /// Called when an input is replaced before a step has used it, as happens when frames are
    /// shorter than steps. Carry presses that last one frame over to `later`.
    fn merge(earlier: &Self::Input, later: &mut Self::Input) {}

    /// Runs once for each step, at the end of the frame's steps, on the server and on the owner's
    /// client. A correction does not repeat it, so shots and sounds belong here.
    fn stepped(world: &mut World, pawn: NetRef<Self>, stepped: Stepped<Self>) {}
}

/// What [`Predict::step`] may read.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Step<'w> {
    /// [`Predict::STEP`] in seconds.
    pub dt: f32,
    /// The moment for which the step's result holds, on the scale of
    /// [`server_time`](crate::ServerClock::server_time). It is the same on every machine, and when the step
    /// runs again.
    pub time: Duration,
    /// This machine's world. While steps run again after a correction, its predicted fields are as they
    /// were then, and all else is as it is now.
    pub world: &'w World,
    /// The pawn that moves.
    pub pawn: NetId,
    pub(in crate::movement) length: Duration,
    pub(in crate::movement) platforms: &'w Platforms,
    is_teleport: &'w Cell<bool>,
}

impl Step<'_> {
    /// The field [`time`](Self#structfield.time), by the name that a [`Tick`](super::Tick) has for it.
    pub fn time(&self) -> Duration {
        self.time
    }

    /// Says that this step moves the pawn in one jump, as through a portal. No machine then draws
    /// it on its way, and [`rewind`](crate::LagCompensation::rewind) does not find it there.
    pub fn mark_teleport(&self) {
        self.is_teleport.set(true);
    }
}

/// A step that has run, for [`Predict::stepped`].
#[non_exhaustive]
pub struct Stepped<T: Predict> {
    /// Its input.
    pub input: T::Input,
    /// The state that it started from.
    pub before: T::State,
    /// The state that it led to.
    pub after: T::State,
    /// What the player had on screen when they gave the input.
    pub view: ViewTime,
}

impl<T: Predict<Input: fmt::Debug, State: fmt::Debug>> fmt::Debug for Stepped<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stepped")
            .field("input", &self.input)
            .field("before", &self.before)
            .field("after", &self.after)
            .field("view", &self.view)
            .finish()
    }
}

/// What the ticks need of a [`Predict`] type.
#[derive(Clone)]
pub(super) struct Stepping {
    pub(super) length: TickLength,
    pub(super) smoothing: Duration,
    /// The field that holds the state.
    pub(super) field: FoundField,
    pub(super) run: fn(&mut World, &DueSteps<'_>),
    /// Appends the pawn's rounded state to the list, and leaves its own field as it is.
    pub(super) save_rounded: fn(&mut World, ObjectHandle, &mut Vec<u64>),
    /// Calls [`Predict::stepped`] for the steps that have run for the first time.
    pub(super) announce: fn(&mut World),
    pub(super) merge: fn(&World, &[u8], &[u8]) -> PackedBytes,
    /// The state in wire form, if the owner does not get all of it in the field. Else it is empty.
    pub(super) hidden_state: fn(&mut World, HiddenState) -> PackedBytes,
    pub(super) take_hidden_state: fn(&mut World, ObjectHandle, &Format, &[u8]),
    pub(super) draw_riders: fn(&mut World, &mut RiderFrame<'_>),
}

/// One pawn's steps in one tick.
pub(super) struct DueSteps<'a> {
    pub(super) pawn: ObjectHandle,
    pub(super) input: &'a TickInput,
    /// The last step that has run, and the last that is to. Steps are numbered as ticks are.
    pub(super) done: TickNumber,
    pub(super) last: TickNumber,
    pub(super) is_replay: bool,
    pub(super) platforms: &'a Platforms,
}

/// A pawn whose state may have to reach its owner beside the field.
#[derive(Clone, Copy)]
pub(super) struct HiddenState {
    pub(super) pawn: ObjectHandle,
    pub(super) format: Format,
    pub(super) owner_gets_field: bool,
}

/// The steps that have run for the first time in this frame, as a resource.
struct NewSteps<T: Predict>(Vec<(NetRef<T>, Stepped<T>)>);

impl Stepping {
    #[track_caller]
    pub(super) fn of<T: Predict>() -> Self {
        Self {
            length: TickLength(T::STEP),
            smoothing: T::SMOOTHING,
            field: replicated_field(T::state),
            run: run_steps::<T>,
            save_rounded: save_rounded::<T>,
            announce: announce_steps::<T>,
            merge: merge_inputs::<T>,
            hidden_state: hidden_state::<T>,
            take_hidden_state: take_hidden_state::<T>,
            draw_riders: draw_riders::<T>,
        }
    }

    /// The last step that has run at the end of a tick.
    pub(super) fn last_step(&self, tick_length: TickLength, tick: TickNumber) -> TickNumber {
        self.length.covering(tick_length.time_of(tick))
    }
}

fn run_steps<T: Predict>(world: &mut World, due: &DueSteps<'_>) {
    let input = unpack_input::<T>(&due.input.bytes);
    for number in due.done.up_to(due.last) {
        let Some(before) = with_state::<T, _>(world, due.pawn, |state| T::State::clone(state))
        else {
            return;
        };
        let Some(pawn) = PredictionView::of(world).get::<T>(due.pawn) else { return };
        let is_teleport = &Cell::new(false);
        let step = Step {
            dt: T::STEP.as_secs_f32(),
            time: TickLength(T::STEP).time_of(number),
            world,
            pawn: due.pawn.id(),
            length: T::STEP,
            platforms: due.platforms,
            is_teleport,
        };
        let mut after = before.clone();
        pawn.step(&mut after, &input, step);
        if before.floats_are_finite() && !after.floats_are_finite() {
            warn_of_undone_step::<T>();
            after = before.clone();
        }
        with_state::<T, _>(world, due.pawn, |state| match is_teleport.get() {
            true => state.teleport(after.clone()),
            false => **state = after.clone(),
        });

        if !due.is_replay {
            if world.resource::<NewSteps<T>>().is_none() {
                world.insert_map_resource(NewSteps::<T>(Vec::new()));
            }
            if let Some(NewSteps(steps)) = world.resource_mut::<NewSteps<T>>() {
                let stepped = Stepped { input: input.clone(), before, after, view: due.input.view };
                steps.push((due.pawn.id().cast(), stepped));
            }
        }
    }
}

fn with_state<T: Predict, R>(
    world: &mut World,
    pawn: ObjectHandle,
    work: impl FnOnce(&mut Interpolated<T::State>) -> R,
) -> Option<R> {
    Some(work(PredictionAccess::of(world).get_mut::<T>(pawn)?.state()))
}

fn save_rounded<T: Predict>(world: &mut World, pawn: ObjectHandle, out: &mut Vec<u64>) {
    let exact = with_state::<T, _>(world, pawn, |state| T::State::clone(state));
    PredictionAccess::of(world).round_and_save(pawn, out);
    if let Some(exact) = exact {
        with_state::<T, _>(world, pawn, |state| *state.newest_mut() = exact);
    }
}

fn announce_steps<T: Predict>(world: &mut World) {
    world.with_resource(|world, NewSteps::<T>(steps)| {
        for (pawn, stepped) in steps.drain(..) {
            if world.contains(pawn) {
                T::stepped(world, pawn, stepped);
            }
        }
    });
}

fn merge_inputs<T: Predict>(world: &World, earlier: &[u8], later: &[u8]) -> PackedBytes {
    let mut merged = unpack_input::<T>(later);
    T::merge(&unpack_input::<T>(earlier), &mut merged);
    pack_input::<T>(world, &merged)
}

fn hidden_state<T: Predict>(world: &mut World, hidden: HiddenState) -> PackedBytes {
    let HiddenState { pawn, format, owner_gets_field } = hidden;
    let replicates_physics = PredictionView::of(world).replicates_physics(pawn);
    let Some(state) = with_state::<T, _>(world, pawn, |state| T::State::clone(state)) else {
        return PackedBytes::new();
    };
    let reduced = state.without_physics().filter(|_| !replicates_physics);
    if owner_gets_field && reduced.is_none() {
        return PackedBytes::new();
    }
    let pack =
        |state: &T::State| PredictionView::of(world).pack(state, &format).unwrap_or_default();
    let whole = pack(&state);
    let is_in_field = owner_gets_field && reduced.is_some_and(|reduced| pack(&reduced) == whole);
    if is_in_field { PackedBytes::new() } else { whole }
}

fn take_hidden_state<T: Predict>(
    world: &mut World,
    pawn: ObjectHandle,
    format: &Format,
    bytes: &[u8],
) {
    if let Some(mut value) = unpack::<T::State>(bytes, format) {
        with_state::<T, _>(world, pawn, |state| {
            value.keep_local(&mut **state);
            **state = value;
        });
    }
}

#[cold]
fn warn_of_undone_step<T: Predict>() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        tracing::warn!(
            "a step of {} led to NaN or infinity, and was undone. Limit its input in `step`",
            T::NAME
        );
    });
}
