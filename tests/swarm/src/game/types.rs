//! The actors and subobjects that the model follows. Between them they have every condition.

use netcore::prelude::*;

use super::callback_log::{Callback, Ran, log_callback};
use super::fields::{Field, FieldMut, FieldType, Fields};
use super::maps::{self, Landmark};
use super::side_calls::SideCalls;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Rpc {
    Server,
    ServerReliable,
    Client,
    ClientReliable,
    Multicast,
    MulticastReliable,
}

impl Rpc {
    pub(crate) fn is_reliable(self) -> bool {
        matches!(self, Self::ServerReliable | Self::ClientReliable | Self::MulticastReliable)
    }
}

/// Declares each type with its fields and one RPC of every kind, and the functions that reach an
/// object of any of these types by its id.
macro_rules! replicated_types {
    ($($type:ident: $trait:ident {
        $($name:ident: $kind:ty, $cond:ident $([$($option:tt)+])?;)+
    } { $($extra:tt)* })+) => {
        $(
            #[derive(Replicate, Default)]
            pub(crate) struct $type {
                $(#[replicated(cond = $cond $(, $($option)+)?)] pub(crate) $name: $kind,)+
            }

            impl $trait for $type {
                fn begin_play(&mut self, ctx: &mut Ctx<Self>) {
                    let entry = Callback::Began(ctx.this().id());
                    log_callback(ctx, entry);
                }

                fn end_play(&mut self, ctx: &mut Ctx<Self>, reason: EndPlay) {
                    let entry = Callback::Ended(ctx.this().id(), reason);
                    log_callback(ctx, entry);
                }

                $($extra)*
            }

            impl $type {
                pub(crate) fn fields(&self) -> Vec<Field> {
                    vec![$(Field {
                        name: stringify!($name),
                        cond: Cond::$cond,
                        value: self.$name.value(),
                    }),+]
                }

                fn ran(&self, ctx: &mut Ctx<Self>, rpc: Rpc, number: u32) {
                    let target = ctx.this().id();
                    let map = maps::visit(ctx);
                    let ran = Ran { target, rpc, number, fields: self.fields(), map };
                    log_callback(ctx, Callback::Ran(ran));
                }
            }

            impl SideCalls for $type {
                fn note_call(&self, ctx: &mut Ctx<Self>, rpc: Rpc, number: u32) {
                    self.ran(ctx, rpc, number);
                }
            }

            replicated_types!(@rpcs $type:
                ask Server (server), order ServerReliable (server, reliable),
                hint Client (client), tell ClientReliable (client, reliable),
                flash Multicast (multicast), shout MulticastReliable (multicast, reliable));
        )+

        /// Reads an object's fields. Returns `None` if it is not there, or has another type.
        pub(crate) fn read(world: &World, id: NetId) -> Option<Fields> {
            None$(.or_else(|| world.get(id.cast::<$type>()).map($type::fields)))+.map(Fields::from)
        }

        /// Whether the object is there, and `read` would give these fields.
        pub(crate) fn holds(world: &World, id: NetId, fields: &[Field]) -> bool {
            let mut values = fields.iter().map(|field| &field.value);
            $(if let Some(object) = world.get(id.cast::<$type>()) {
                return $(values.next().is_some_and(|value| object.$name.equals(value)))&&+;
            })+
            false
        }

        /// The default fields of an object's type, which a client's copy starts with.
        pub(crate) fn blank(world: &World, id: NetId) -> Option<Fields> {
            None$(.or_else(|| world.get(id.cast::<$type>()).map(|_| $type::default().fields())))+
                .map(Fields::from)
        }

        pub(crate) fn write(
            world: &mut World,
            id: NetId,
            name: &str,
            edit: impl FnOnce(FieldMut<'_>),
        ) {
            $(if let Some(mut object) = world.get_mut(id.cast::<$type>()) {
                $(if name == stringify!($name) {
                    return edit(object.$name.place());
                })+
            })+
        }

        /// Calls an RPC on an object. The padding makes some calls larger than a packet.
        pub(crate) fn call(
            world: &mut World,
            id: NetId,
            group: Option<Group>,
            rpc: Rpc,
            number: u32,
            padding: String,
        ) -> Dispatch {
            $(if world.get(id.cast::<$type>()).is_some() {
                let senders = match group {
                    Some(group) => world.rpc_to_group(id.cast::<$type>(), group),
                    None => world.rpc(id.cast::<$type>()),
                };
                return match rpc {
                    Rpc::Server => senders.ask(number, padding),
                    Rpc::ServerReliable => senders.order(number, padding),
                    Rpc::Client => senders.hint(number, padding),
                    Rpc::ClientReliable => senders.tell(number, padding),
                    Rpc::Multicast => senders.flash(number, padding),
                    Rpc::MulticastReliable => senders.shout(number, padding),
                };
            })+
            Dispatch::Dropped(DropReason::NoTarget)
        }
    };
    (@rpcs $type:ident: $($name:ident $rpc:ident ($($option:tt)+)),+) => {
        #[rpcs]
        impl $type {
            $(#[rpc($($option)+)]
            pub(crate) fn $name(&mut self, ctx: &mut Ctx<Self>, number: u32, _padding: String) {
                self.ran(ctx, Rpc::$rpc, number);
            })+
        }
    };
}

replicated_types! {
    Hero: Actor {
        position: Vec3, None [location, precision = 0.5];
        score: u32, None;
        name: String, None;
        target: Option<NetId>, None [notify = on_rep_target];
        list: NetVec<u32>, None;
        born: u32, InitialOnly;
        ammo: u32, OwnerOnly;
        bag: NetMap<u8, u32>, OwnerOnly;
        letter: String, OwnerOnly;
        tale: String, None [serde];
        ledger: NetMap<u8, u32>, SkipOwner [serde];
        pose: u32, SkipOwner;
        aim: Vec3, SimulatedOnly [precision = 0.5];
        stamina: u32, AutonomousOnly;
        spin: u32, SimulatedOrPhysics;
        gifts: NetVec<u32>, InitialOrOwner;
        glow: u32, Custom;
        camera: u32, ReplayOrOwner;
        remark: u32, ReplayOnly;
        lean: u32, SimulatedOnlyNoReplay;
        sway: u32, SimulatedOrPhysicsNoReplay;
        ping: u32, SkipReplay;
        hand: NetVec<u32>, Dynamic;
        plan: u32, NetGroup;
        seed: u32, Never;
    } {
        fn is_dormant_for(&self, viewer: &Viewer<'_>) -> bool {
            viewer.connection().is_some_and(is_dormant_for_connection)
        }
    }

    Chest: Actor {
        score: u32, None;
        name: String, None;
        bag: NetMap<u8, u32>, None;
        ammo: u32, OwnerOnly;
        born: u32, InitialOrOwner;
        glow: Vec3, Custom [precision = 0.5];
        hand: u32, Dynamic;
    } {
        fn subobjects(subobjects: &mut StaticSubobjects) {
            subobjects.add(Part::default()).add(Part::default()).condition(Cond::OwnerOnly);
        }

        fn is_dormant_for(&self, viewer: &Viewer<'_>) -> bool {
            viewer.connection().is_some_and(is_dormant_for_connection)
        }
    }

    Part: Subobject {
        score: u32, None;
        name: String, None;
        list: NetVec<u32>, None;
        tale: String, OwnerOnly [serde];
        born: u32, InitialOnly;
        ammo: u32, OwnerOnly;
        spin: u32, SimulatedOrPhysics;
        glow: u32, Custom;
        hand: u32, Dynamic;
        plan: u32, NetGroup;
    } {}
}

/// A subobject that only clients make.
#[derive(Replicate, Default)]
pub(crate) struct Effect {}

impl Subobject for Effect {}

impl Hero {
    fn on_rep_target(&mut self, ctx: &mut Ctx<Self>) {
        let hero = ctx.this().id();
        let target = self.target.filter(|&it| ctx.contains(it));
        log_callback(ctx, Callback::Resolved { hero, target });
    }
}

/// Whether a partly dormant actor is dormant for a player's connection.
pub(crate) fn is_dormant_for_connection(connection: ConnectionId) -> bool {
    connection.get().is_multiple_of(2)
}

pub(crate) fn game() -> Game {
    Game::new("swarm")
        .actor::<Landmark>()
        .actor::<Hero>()
        .actor::<Chest>()
        .subobject::<Part>()
        .subobject::<Effect>()
        .implements::<Hero, dyn SideCalls>()
        .implements::<Chest, dyn SideCalls>()
        .implements::<Part, dyn SideCalls>()
}
