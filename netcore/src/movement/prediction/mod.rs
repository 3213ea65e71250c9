//! Prediction: the owner of a pawn runs its inputs at once, and the server checks the result.
//!
//! Time advances in fixed, numbered steps. Each step starts from the wire form of the state before
//! it and of its input, so a client and a server compute from the very same numbers.
//!
//! 1. The client steps the pawn, keeps each step's result ([`unconfirmed`]), and sends the inputs.
//! 2. The server queues the inputs ([`queue`]), steps the pawn ([`authority`]), and answers with
//!    its state in an `InputAck`.
//! 3. The client compares that state, and the pawn's field, with its own ([`reconcile`]). If they
//!    differ, [`owner`] corrects the prediction, and decides how and when the correction is drawn.
//!
//! The client steps as fast as the server's game runs ([`pace`]). A listen server draws a remote
//! player's steps a little late ([`host_view`]).

mod authority;
mod channel;
mod context;
mod host_view;
mod input_state;
mod messages;
mod owner;
mod pace;
mod pawns;
mod queue;
mod reconcile;
mod stepper;
mod unconfirmed;

use std::cell::Cell;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use netcore_runtime::endpoints::Phase;
use netcore_runtime::schema::lines_of;
use netcore_runtime::wire::{Format, NetRef, NetValue, Packer};
use netcore_runtime::world::{Actor, NetRole, ReceiveHook, SendHook, World, WorldInternals};

use self::channel::InputChannel;
use self::pawns::Pawns;
use super::{Interpolate, Interpolated, ViewTime};
use crate::game::Game;

/// A pawn that answers its player's input at once. List it with [`Game::predict`].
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
    const STEP: Duration = Duration::from_nanos(1_000_000_000_u64.div_ceil(60));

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
    /// This machine's world as it is now, also while steps run again after a correction.
    pub world: &'w World,
    /// The pawn that moves.
    pub pawn: netcore_runtime::wire::NetId,
    is_teleport: &'w Cell<bool>,
}

impl Step<'_> {
    /// Says that this step moves the pawn in one jump, as through a portal. No machine then draws
    /// it on its way, and [`rewind`](super::LagCompensation::rewind) does not find it there.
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

/// The methods of [`World`] that drive a [`Predict`].
pub trait Prediction: crate::sealed::WorldAccess {
    /// Gives a pawn its input, which holds until the next one or until the pawn changes hands. The
    /// frame's steps run after the ticks.
    ///
    /// Returns `false`, and does nothing, unless this machine drives the pawn. A client drives its
    /// autonomous proxies. A server drives the rest: its own players' pawns, and those of an AI.
    ///
    /// # Panics
    /// If the game lacks [`Game::predict`].
    fn set_input<T: Predict>(&mut self, pawn: NetRef<T>, input: T::Input) -> bool;

    /// How often the server has corrected this client's prediction of a pawn, in this map.
    fn corrections<T: Predict>(&self, pawn: NetRef<T>) -> u64;
}

impl Prediction for World {
    #[track_caller]
    fn set_input<T: Predict>(&mut self, pawn: NetRef<T>, input: T::Input) -> bool {
        assert!(
            self.schema().get::<InputChannel>().is_some(),
            "nothing would run this input: add `.predict::<{}>()` to the `Game`",
            T::NAME
        );
        let is_driven_here = match self.role(pawn) {
            NetRole::Authority => self.remote_role(pawn) != NetRole::AutonomousProxy,
            role => role == NetRole::AutonomousProxy,
        };
        if is_driven_here {
            Pawns::with(self, |world, pawns| pawns.set_input(world, pawn, input));
        }
        is_driven_here
    }

    fn corrections<T: Predict>(&self, pawn: NetRef<T>) -> u64 {
        self.resource::<Pawns<T>>().map_or(0, |pawns| pawns.corrections(pawn))
    }
}

/// So that `ctx.set_input(ctx.this(), input)` passes the borrow checker.
impl<U> Prediction for netcore_runtime::world::Ctx<'_, U> {
    #[track_caller]
    fn set_input<T: Predict>(&mut self, pawn: NetRef<T>, input: T::Input) -> bool {
        self.world().set_input(pawn, input)
    }

    fn corrections<T: Predict>(&self, pawn: NetRef<T>) -> u64 {
        World::corrections(self, pawn)
    }
}

impl Game {
    /// Lists an actor type whose owner predicts it, and whose state everyone else interpolates. Its
    /// steps run in a [`Phase::PostTick`] system, so list it before those of yours that read it.
    ///
    /// # Panics
    /// If [`Predict::state`] is not a `#[replicated]` field.
    #[track_caller]
    pub fn predict<T: Predict>(mut self) -> Self {
        const {
            let millis = T::STEP.as_millis();
            assert!(4 <= millis && millis <= 100, "`Predict::STEP` must be from 4 ms to 100 ms");
        }
        let mut inputs = Packer::<T::Input>::new(Format::PLAIN);
        let input = format!("{} every {:?}", inputs.wire_type(), T::STEP);
        let subject = format!("the input of `{}`", T::NAME);
        if self.setup.terms.contains_key(&subject) {
            return self;
        }
        self.setup.terms.extend(lines_of(subject, input, inputs.wire_type()));
        let on_receive: ReceiveHook = Arc::new(pawns::on_receive::<T>);
        let on_send: SendHook = Arc::new(pawns::on_send::<T>);
        self.actor::<T>()
            .on_start(move |world| {
                world.add_receive_hook(&on_receive);
                world.add_send_hook(&on_send);
            })
            .on_frame(pawns::on_frame::<T>)
            .interpolate(T::state)
            .with_controller_part(|_| InputChannel::default())
            .system(Phase::PostTick, pawns::run::<T>)
    }
}

/// How many whole steps of `step` fit in `time`.
fn steps_in(time: Duration, step: Duration) -> usize {
    (time.as_nanos() / step.as_nanos()) as usize
}
