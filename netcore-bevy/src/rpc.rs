//! RPCs as events: the commands that send them, and their way to observers.

use std::any::type_name;
use std::ops::Deref;

use bevy_ecs::prelude::*;
use netcore::{Caller, Ctx, Game, NetId, Players, Replicate, RpcKind};

use crate::entities::NetEntities;
use crate::instance::Running;
use crate::outbox::Outbox;
use crate::replicated::copying::{Copying, Moment};
use crate::replicated::{AfterTicks, Broadcaster, CallTarget, Pass, SimulatedTick};

/// A type that is sent as an RPC. [Derive](macro@crate::NetEvent) it: its items are for generated code,
/// and may change in any release.
///
/// ```
/// use bevy_ecs::prelude::*;
/// use netcore_bevy::prelude::*;
///
/// #[derive(NetEvent)]
/// #[rpc(server, reliable, rate = 2)]
/// struct Say(#[net(max_len = 200)] String);
///
/// fn greet(mut commands: Commands) {
///     commands.rpc(Say("hello".into()));
/// }
///
/// fn hear(say: On<Rpc<Say>>) {
///     println!("{:?} says {}", say.sender, say.0);
/// }
/// ```
#[diagnostic::on_unimplemented(note = "add `#[derive(NetEvent)]` and an `#[rpc(..)]` to the type")]
pub trait NetEvent: Sized + Send + Sync + 'static {
    #[doc(hidden)]
    type Arguments: Send;

    #[doc(hidden)]
    const KIND: RpcKind;

    /// Lets a `T` be its target.
    #[doc(hidden)]
    fn list<T: Replicate>(game: Game) -> Game;

    #[doc(hidden)]
    fn send(self, world: &mut netcore::World, target: NetId, copying: &mut Copying<'_>);

    #[doc(hidden)]
    fn make(arguments: Self::Arguments, copying: &mut Copying<'_>) -> Self;
}

/// A [`NetEvent`] that has arrived. Observe it. It derefs to the event.
#[derive(EntityEvent, Debug)]
#[non_exhaustive]
pub struct Rpc<E: NetEvent> {
    /// The entity that it was sent to. A `server` event without one has the sender's.
    pub entity: Entity,
    /// For a `server` event, the [`NetPlayer`](crate::NetPlayer) who sent it. It is `None` for any other
    /// event, and for one that a dedicated server sent itself.
    pub sender: Option<Entity>,
    /// The event.
    pub value: E,
}

impl<E: NetEvent> Deref for Rpc<E> {
    type Target = E;

    fn deref(&self) -> &E {
        &self.value
    }
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for bevy_ecs::system::Commands<'_, '_> {}
    impl Sealed for bevy_ecs::system::EntityCommands<'_> {}
}

/// The method of `Commands` and `EntityCommands` that sends a [`NetEvent`].
pub trait SendRpc: sealed::Sealed {
    /// Sends an event.
    ///
    /// | Kind | On `Commands` | On `EntityCommands` |
    /// |---|---|---|
    /// | `server` | from this machine's player | about an entity that the player owns, or any with `any_client` |
    /// | `client` | a mistake | to the player who is or owns the entity |
    /// | `multicast` | to the server and all clients | to the server and the clients that have the entity |
    fn rpc(&mut self, event: impl NetEvent) -> &mut Self;
}

impl SendRpc for Commands<'_, '_> {
    fn rpc(&mut self, event: impl NetEvent) -> &mut Self {
        self.queue(|world: &mut World| send(world, None, event));
        self
    }
}

impl SendRpc for EntityCommands<'_> {
    fn rpc(&mut self, event: impl NetEvent) -> &mut Self {
        let entity = self.id();
        self.commands().queue(move |world: &mut World| send(world, Some(entity), event));
        self
    }
}

fn send<E: NetEvent>(world: &mut World, target: Option<Entity>, event: E) {
    if AfterTicks::is_needed(world) {
        if !world.resource::<SimulatedTick>().is_replay {
            AfterTicks::queue(world, move |world| send(world, target, event));
        }
        return;
    }
    // A call that runs here is observed now, as the next command may despawn its target.
    let mut observed = None;
    let has_instance = Running::run_pass(world, |columns, pass| {
        columns.store_for_call(pass, target);
        let Some(id) = find_target::<E>(pass, target) else { return };
        let mut earlier = Outbox::take(&mut pass.net);
        let mut copying = Copying::new(pass.entities, Moment::Shown);
        event.send(&mut pass.net, id, &mut copying);
        let targets = copying.targets;
        pass.check_targets(type_name::<E>(), &targets);
        let caused = Outbox::take(&mut pass.net);
        // Before a map's first mirror, its players have no entities. Events wait for it, in their order.
        let has_entity = |&id: &NetId| pass.entities.entity(id).is_some();
        if caused.called.iter().chain(&earlier.called).all(has_entity) {
            observed = Some(caused);
        } else {
            earlier.append(caused);
        }
        pass.net.insert_resource(earlier);
    });
    if !has_instance {
        tracing::warn!("`{}` goes nowhere, as the app has no instance", type_name::<E>());
    }
    if let Some(observed) = observed {
        observed.into_commands().apply(world);
    }
}

fn find_target<E: NetEvent>(pass: &mut Pass<'_, '_>, entity: Option<Entity>) -> Option<NetId> {
    let net = &pass.net;
    let broadcaster = || net.single::<Broadcaster>().map(NetId::from);
    let (found, problem) = match (entity, E::KIND) {
        _ if net.schema().get::<Broadcaster>().is_none() => {
            (None, "goes nowhere in this game: add `.components()` to the `Game`")
        }
        (Some(entity), _) => (
            pass.entities
                .id(entity)
                .map(|id| net.subobject::<CallTarget>(id).map_or(id, NetId::from)),
            "goes nowhere, as its entity is gone or does not replicate: send it before the despawn",
        ),
        (None, RpcKind::Client) => {
            (None, "is for one client: send it with `commands.entity(player).rpc(..)`")
        }
        (None, RpcKind::Server) => (
            net.local_controller()
                .map(NetId::from)
                .or_else(|| broadcaster().filter(|_| net.is_server())),
            "goes nowhere, as this client has not joined: use `run_if(is_connected)`",
        ),
        (None, _) => (broadcaster(), "goes nowhere, as no map has started"),
    };
    if found.is_none() {
        pass.ledger.warn(type_name::<E>(), problem);
    }
    found
}

/// The body of an event's RPC.
pub fn arrive<E: NetEvent, T>(ctx: &mut Ctx<'_, T>, arguments: E::Arguments) {
    let this = ctx.this().id();
    let target = ctx.actor_of(this).unwrap_or(this);
    let sender = ctx.caller().filter(|_| E::KIND == RpcKind::Server);
    let Some(outbox) = ctx.resource_mut::<Outbox>() else { return };
    outbox.called.insert(target);
    outbox.called.extend(sender.map(NetId::from));
    outbox.commands.push(move |world: &mut World| {
        let entities = world.resource::<NetEntities>();
        let Some(entity) = entities.entity_or_departing(target) else { return };
        let sender = sender.and_then(|sender| entities.entity_or_departing(sender.id()));
        let value = E::make(arguments, &mut Copying::for_call(entities));
        world.trigger(Rpc { entity, sender, value });
    });
}
