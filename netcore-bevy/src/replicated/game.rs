//! Lists the program's components and events in a `Game`.

use std::any::TypeId;

use bevy_ecs::prelude::*;
use netcore::{Game, NetId, NetValue, PlayerController};

use super::actors::{ActorKind, Broadcaster, CallTarget, PlainActor, PredictedActor};
use super::column::{Column, ColumnIndex};
use super::components::ComponentColumn;
use super::copying::NetComponent;
use super::inputs::InputKind;
use super::last_state::{self, Insertion};
use super::lending::Lending;
use super::simulation;
use crate::outbox::Outbox;
use crate::rpc::NetEvent;

/// A type that derives `NetComponent`. The linker gathers them.
#[derive(Debug)]
pub struct ComponentType {
    name: &'static str,
    list: fn(Game) -> Game,
    pub(super) state: TypeId,
    pub(super) column: fn(&mut World, ColumnIndex) -> Box<dyn Column>,
    pub(super) find: fn(&netcore::World, NetId) -> Option<NetId>,
    pub(super) take: fn(&mut netcore::World, NetId) -> Option<Insertion>,
}

inventory::collect!(ComponentType);

impl ComponentType {
    /// That of `C`.
    pub const fn of<C: NetComponent<Mutability: Lending<C>>>(name: &'static str) -> Self {
        Self {
            name,
            list: Game::subobject::<C::State>,
            state: TypeId::of::<C::State>(),
            column: ComponentColumn::<C>::boxed,
            find: |world, parent| {
                let mut states = world.subobjects::<C::State>(parent);
                states.find(|&state| world.parent(state) == Some(parent)).map(NetId::from)
            },
            take: last_state::take::<C>,
        }
    }

    /// By name, as the linker's order differs between builds.
    pub(super) fn all() -> Vec<&'static Self> {
        let mut all: Vec<_> = inventory::iter::<Self>().collect();
        all.sort_by_key(|component| component.name);
        all
    }
}

/// A type that derives `NetEvent`. The linker gathers them.
#[derive(Debug)]
pub struct EventType {
    name: &'static str,
    list: fn(Game) -> Game,
}

inventory::collect!(EventType);

impl EventType {
    /// That of `E`.
    pub const fn of<E: NetEvent>(name: &'static str) -> Self {
        let list = |game| {
            let game = E::list::<PlayerController>(game);
            let game = E::list::<PlainActor>(game);
            let game = E::list::<CallTarget>(game);
            E::list::<Broadcaster>(game)
        };
        Self { name, list }
    }
}

/// What a game has listed. It is a resource of netcore's world, from the start of the first map.
#[derive(Default)]
pub(crate) struct Listing {
    has_simulation: bool,
    pub(super) inputs: Vec<&'static InputKind>,
}

impl Listing {
    pub(crate) fn of(world: &netcore::World) -> Option<&Self> {
        world.resource()
    }

    fn edit(world: &mut netcore::World, edit: impl FnOnce(&mut Self)) {
        let mut listing = world.remove_resource().unwrap_or_default();
        edit(&mut listing);
        world.insert_resource(listing);
    }

    pub(crate) fn has_simulation(&self) -> bool {
        self.has_simulation
    }

    pub(super) fn predicted_kinds(&self) -> impl Iterator<Item = &'static ActorKind> {
        let undriven = self.has_simulation.then_some(PredictedActor::<()>::KIND);
        self.inputs.iter().map(|input| input.actor).chain(undriven)
    }

    pub(super) fn kind_of(&self, rust_type: TypeId) -> Option<&'static ActorKind> {
        let mut kinds = [PlainActor::KIND].into_iter().chain(self.predicted_kinds());
        kinds.find(|kind| kind.rust_type == rust_type)
    }
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for netcore::Game {}
}

/// The methods of netcore's `Game` for a game that is written as components.
///
/// ```
/// use netcore_bevy::prelude::*;
///
/// let game = netcore::Game::new("pitch").components().rollback().input::<bevy_math::Vec2>();
/// ```
pub trait GameComponents: sealed::Sealed + Sized {
    /// Lists every type of the program that derives [`NetComponent`](macro@crate::NetComponent) or
    /// [`NetEvent`](macro@crate::NetEvent), and lets entities be [`Replicated`](crate::Replicated).
    ///
    /// # Panics
    /// If two of them have one name.
    #[must_use]
    fn components(self) -> Self;

    /// Runs the schedule [`Simulate`](crate::Simulate) in each of netcore's ticks, and lets entities be
    /// [`Predicted`](crate::Predicted).
    #[must_use]
    fn rollback(self) -> Self;

    /// Lets pawns have a [`NetInput<I>`](crate::NetInput). It implies [`rollback`](Self::rollback).
    #[must_use]
    fn input<I: NetValue + Clone + Default + Sync>(self) -> Self;
}

impl GameComponents for Game {
    #[track_caller]
    fn components(self) -> Self {
        if lists::<PlainActor>(&self) {
            return self;
        }
        let mut events: Vec<_> = inventory::iter::<EventType>().collect();
        events.sort_by_key(|event| event.name);
        let mut game = self.actor::<PlainActor>().actor::<Broadcaster>().subobject::<CallTarget>();
        for component in ComponentType::all() {
            game = (component.list)(game);
        }
        for event in events {
            game = (event.list)(game);
        }
        let game = game.on_join(|world, controller| {
            if let Some(outbox) = world.resource_mut::<Outbox>() {
                outbox.joined.push(controller.id());
            }
        });
        game.on_start(|world| {
            Listing::edit(world, |_| {});
            if world.is_server() && world.single::<Broadcaster>().is_none() {
                world.spawn(Broadcaster);
            }
        })
    }

    fn rollback(self) -> Self {
        if lists::<PredictedActor<()>>(&self) {
            return self;
        }
        let game = self.components().actor::<PredictedActor<()>>().simulate(simulation::run_tick);
        game.on_start(|world| Listing::edit(world, |listing| listing.has_simulation = true))
    }

    fn input<I: NetValue + Clone + Default + Sync>(self) -> Self {
        self.rollback().driven::<PredictedActor<I>>().on_start(|world| {
            Listing::edit(world, |listing| {
                if listing.inputs.iter().all(|input| input.input_type != TypeId::of::<I>()) {
                    listing.inputs.push(InputKind::of::<I>());
                }
            });
        })
    }
}

fn lists<T: 'static>(game: &Game) -> bool {
    game.schema().get::<T>().is_some()
}
