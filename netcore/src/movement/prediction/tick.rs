//! What a game's `simulate` works on.

use netcore_runtime::world::RefTarget;
use std::any::TypeId;
use std::fmt;
use std::ops::{Deref, DerefMut};
use std::time::Duration;

use netcore_runtime::wire::{NetId, NetRef};
use netcore_runtime::world::{Actor, ObjectHandle, PredictionView, Replicate, World};

use super::input::{TickInput, unpack_input};
use super::members::Order;
use super::simulation::{Simulation, TickRun};
use super::{Driven, Effect, TickRefs};
use crate::movement::ViewTime;

/// One fixed step of the game, for [`Game::simulate`](crate::Game::simulate). It derefs to the [`World`].
///
/// The server runs each tick once. A client runs it earlier, for the actors that it predicts, and again
/// whenever the server's results turn out to differ. So all that a tick reads and changes must be in
/// `predicted` fields, or be the same on every machine and at every time. Put anything that must happen
/// only once in an [`effect`](Self::effect).
///
/// ```
/// use std::time::Duration;
/// use netcore::prelude::*;
/// use netcore::sim::{Link, Sim};
///
/// #[derive(Replicate, Default)]
/// struct Hero {
///     #[replicated(location, predicted, precision = 0.001)]
///     at: Interpolated<Vec2>,
/// }
///
/// impl Actor for Hero {}
///
/// impl Driven for Hero {
///     type Input = Vec2;
/// }
///
/// fn simulate(tick: &mut Tick<'_>) {
///     for hero in tick.refs::<Hero>() {
///         let stride = tick.input(hero).clamp_length_max(1.0) * 6.0 * tick.dt();
///         *tick.get_mut(hero).unwrap().at += stride;
///     }
/// }
///
/// let game = Game::new("heroes").driven::<Hero>().simulate(simulate).on_join(|world, controller| {
///     let hero = world.spawn(Hero::default());
///     world.possess(controller, hero);
/// });
/// let mut sim = Sim::dedicated(game, 1);
/// let player = sim.connect(Link::perfect().latency(Duration::from_millis(100)));
/// sim.settle();
///
/// let hero = sim.client(player).local_pawn::<Hero>().unwrap();
/// sim.client(player).set_input(hero, Vec2::X);
/// sim.step();
/// assert!(sim.client(player).get(hero).unwrap().at.x > 0.0);
/// sim.run_for(Duration::from_secs(2));
/// assert_eq!(sim.client(player).rollbacks(), 0);
/// ```
pub struct Tick<'a> {
    pub(super) world: &'a mut World,
    pub(super) simulation: &'a mut Simulation,
    pub(super) run: TickRun,
}

impl Tick<'_> {
    /// The length of a tick in seconds: a sixtieth.
    #[inline]
    pub fn dt(&self) -> f32 {
        self.simulation.tick.0.as_secs_f32()
    }

    /// How many ticks lie between the server's start and the end of this one.
    #[inline]
    pub fn number(&self) -> u64 {
        self.run.number.0
    }

    /// The moment for which this tick's result holds, on the scale of
    /// [`server_time`](crate::ServerClock::server_time). It is the same on every machine, and in a replay.
    pub fn time(&self) -> Duration {
        self.simulation.tick.time_of(self.run.number)
    }

    /// Whether this client is going over a tick that lies in its past. Calls run nowhere then.
    #[inline]
    pub fn is_replay(&self) -> bool {
        self.run.pass.is_replay()
    }

    /// The objects of a type that this machine simulates, in an order that is the same on every machine.
    ///
    /// A server simulates all of them, and a client those that it predicts. For a type that nobody
    /// predicts, such as a wall, it is all that this machine has.
    pub fn refs<T: Replicate>(&self) -> TickRefs<T> {
        let view = PredictionView::of(self.world);
        let members = &self.simulation.members;
        let changes = view.population_changes().wrapping_add(members.changes());
        self.simulation.refs.borrow_mut().get_or_make(changes, || {
            let mut listed: Vec<(Order, usize, NetId)> = Vec::new();
            if view.is_predictable::<T>() {
                for member in members.iter().filter(|member| member.is_active) {
                    let objects = member.objects.iter().map(|object| object.handle).enumerate();
                    let objects = objects.filter(|&(_, it)| view.type_id(it) == TypeId::of::<T>());
                    listed.extend(objects.map(|(place, it)| (member.order, place, it.id())));
                }
                listed.retain(|&(_, _, id)| self.world.contains(id));
            } else {
                let objects = self.world.iter::<T>().filter_map(|(id, _)| view.find(id.id()));
                listed.extend(objects.map(|it| (Order::of(view, view.actor_of(it)), 0, it.id())));
            }
            listed.sort_unstable();
            listed.into_iter().map(|(_, _, id)| id.cast()).collect()
        })
    }

    /// Whether this machine simulates the object in this tick.
    pub fn is_simulated(&self, object: impl Into<NetId>) -> bool {
        let object = PredictionView::of(self.world).find_present(object.into());
        object.is_some_and(|object| self.world.is_server() || self.is_active(object))
    }

    /// A pawn's input for this tick. Where that is not known, it is a [guess](Driven).
    #[inline]
    pub fn input<T: Driven>(&self, pawn: NetRef<T>) -> T::Input {
        unpack_input::<T>(self.input_of(pawn.id()).map_or(&[], |input| &input.bytes))
    }

    /// What the pawn's player had on screen when they gave that input, for
    /// [`rewind`](crate::LagCompensation::rewind).
    pub fn view_of<T: Driven>(&self, pawn: NetRef<T>) -> ViewTime {
        self.input_of(pawn.id()).map(|input| input.view).unwrap_or_default()
    }

    /// As [`World::get_mut`]. On a client, only the predicted fields of what it simulates keep their new
    /// values. Any other replicated field, but for a `NetVec` or a `NetMap`, is put back afterwards.
    #[inline]
    pub fn get_mut<T: RefTarget + ?Sized>(&mut self, object: NetRef<T>) -> Option<T::Handle<'_>> {
        let object = PredictionView::of(self.world).find_present(object.id())?;
        self.protect(object);
        T::__get_mut_found(self.world, object)
    }

    /// As [`World::get_pair_mut`], with the rule of [`get_mut`](Self::get_mut).
    pub fn get_pair_mut<A: Replicate, B: Replicate>(
        &mut self,
        a: NetRef<A>,
        b: NetRef<B>,
    ) -> Option<(A::Mut<'_>, B::Mut<'_>)> {
        for id in [a.id(), b.id()] {
            self.protect(PredictionView::of(self.world).find_present(id)?);
        }
        self.world.get_pair_mut(a, b)
    }

    /// As [`World::iter_mut`], with the rule of [`get_mut`](Self::get_mut). Its order differs between
    /// machines, so use [`refs`](Self::refs) where one object's result depends on another's.
    pub fn iter_mut<T: Replicate>(&mut self) -> impl Iterator<Item = (NetRef<T>, T::Mut<'_>)> {
        if !self.world.is_server() {
            let view = PredictionView::of(self.world);
            for object in self.world.iter::<T>().filter_map(|(id, _)| view.find(id.id())) {
                self.simulation.protect(self.world, object, self.run.pass);
            }
        }
        self.world.iter_mut()
    }

    /// Adds an actor that has the owner of `spawner`, and `spawner` as its instigator.
    ///
    /// A client that is to predict the actor has it at once, and keeps that very object when the server's
    /// arrives. The reference that it gets here stays good. If the server does not spawn it in the same
    /// tick, it ends with [`EndPlay::Refused`](crate::EndPlay::Refused). On any other client, the reference
    /// is good only until the end of the tick.
    ///
    /// # Panics
    /// If the `Game` does not list the type.
    #[track_caller]
    pub fn spawn<T: Actor>(&mut self, spawner: impl Into<NetId>, actor: T) -> NetRef<T> {
        self.simulation.spawn(self.world, self.run, spawner.into(), actor)
    }

    /// Removes an actor. On a client that simulates it, nothing finds it from now on, but its `end_play`
    /// waits for the server, as a rollback may bring it back. Any other client leaves it to the server.
    pub fn destroy(&mut self, object: impl Into<NetId>) {
        self.simulation.destroy(self.world, self.run, object.into());
    }

    /// Has an effect run once on each machine that has `source`, however often this tick runs.
    ///
    /// # Panics
    /// If the `Game` does not list the type.
    #[track_caller]
    pub fn effect<E: Effect>(&mut self, source: impl Into<NetId>, effect: E) {
        self.simulation.emit_effect(self.world, self.run, source.into(), &effect);
    }

    #[inline]
    fn protect(&mut self, object: ObjectHandle) {
        if !self.world.is_server() {
            self.simulation.protect(self.world, object, self.run.pass);
        }
    }

    fn is_active(&self, object: ObjectHandle) -> bool {
        let view = PredictionView::of(self.world);
        self.simulation
            .members
            .get(view, view.actor_of(object))
            .is_some_and(|member| member.is_active)
    }

    #[inline]
    fn input_of(&self, pawn: NetId) -> Option<&TickInput> {
        let view = PredictionView::of(self.world);
        Some(&self.simulation.members.get(view, view.find(pawn)?)?.pawn.as_ref()?.input)
    }
}

impl Deref for Tick<'_> {
    type Target = World;

    #[inline]
    fn deref(&self) -> &World {
        self.world
    }
}

/// What is changed through the world itself is not rolled back, and is changed again by each replay.
impl DerefMut for Tick<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut World {
        self.world
    }
}

impl fmt::Debug for Tick<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tick")
            .field("number", &self.number())
            .field("is_replay", &self.is_replay())
            .finish_non_exhaustive()
    }
}
