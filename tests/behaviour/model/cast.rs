//! The game that the runs play, and the diary in which each machine notes its callbacks.

use std::rc::Rc;

use netcore::prelude::*;
use netcore::{NetMap, NetVec};

pub(super) const STREAMED: &str = "cellar";

/// A field's value, in a form that is equal on every machine.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Value {
    Number(u32),
    Steps([i32; 3]),
    Text(String),
    Target(Option<NetId>),
    List(Vec<u32>),
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Field {
    pub(super) name: &'static str,
    pub(super) cond: Cond,
    pub(super) value: Value,
}

pub(super) type Fields = Rc<[Field]>;

/// A field to write to.
pub(super) enum Place<'a> {
    Number(&'a mut u32),
    Point(&'a mut Vec3),
    Text(&'a mut String),
    Target(&'a mut Option<NetId>),
    List(&'a mut NetVec<u32>),
    Map(&'a mut NetMap<u8, u32>),
}

trait Kind {
    fn value(&self) -> Value;
    fn place(&mut self) -> Place<'_>;
}

macro_rules! kind {
    ($type:ty, $place:ident, $value:expr) => {
        impl Kind for $type {
            fn value(&self) -> Value {
                let value: fn(&Self) -> Value = $value;
                value(self)
            }

            fn place(&mut self) -> Place<'_> {
                Place::$place(self)
            }
        }
    };
}

kind!(u32, Number, |&number| Value::Number(number));
kind!(Vec3, Point, |point| Value::Steps(point.to_array().map(|axis| (axis * 2.0).round() as i32)));
kind!(String, Text, |text| Value::Text(text.clone()));
kind!(Option<NetId>, Target, |&target| Value::Target(target));
kind!(NetVec<u32>, List, |list| Value::List(list.to_vec()));
kind!(NetMap<u8, u32>, Map, |map| {
    Value::List(map.iter().flat_map(|(&key, &value)| [key.into(), value]).collect())
});

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rpc {
    Server,
    ServerReliable,
    Client,
    ClientReliable,
    Multicast,
    MulticastReliable,
}

impl Rpc {
    pub(super) fn is_reliable(self) -> bool {
        matches!(self, Self::ServerReliable | Self::ClientReliable | Self::MulticastReliable)
    }
}

#[derive(Debug)]
pub(super) enum Entry {
    Began(NetId),
    Ended(NetId, EndPlay),
    Ran { target: NetId, rpc: Rpc, number: u32, fields: Vec<Field> },
}

#[derive(Default)]
struct Diary(Vec<Entry>);

fn note(world: &mut World, entry: Entry) {
    let mut diary = world.remove_resource::<Diary>().unwrap_or_default();
    diary.0.push(entry);
    world.insert_resource(diary);
}

pub(super) fn take_diary(world: &mut World) -> Vec<Entry> {
    world.remove_resource::<Diary>().unwrap_or_default().0
}

macro_rules! cast {
    ($($type:ident: $trait:ident {
        $($name:ident: $kind:ty, $cond:ident $([$($option:tt)+])?;)+
    } { $($extra:tt)* })+) => {
        $(
            #[derive(Replicate, Default)]
            pub(super) struct $type {
                $(#[replicated(cond = $cond $(, $($option)+)?)] pub(super) $name: $kind,)+
            }

            impl $trait for $type {
                fn begin_play(&mut self, ctx: &mut Ctx<Self>) {
                    let entry = Entry::Began(ctx.this().id());
                    note(ctx, entry);
                }

                fn end_play(&mut self, ctx: &mut Ctx<Self>, reason: EndPlay) {
                    let entry = Entry::Ended(ctx.this().id(), reason);
                    note(ctx, entry);
                }

                $($extra)*
            }

            impl $type {
                pub(super) fn fields(&self) -> Vec<Field> {
                    vec![$(Field {
                        name: stringify!($name),
                        cond: Cond::$cond,
                        value: self.$name.value(),
                    }),+]
                }

                fn ran(&self, ctx: &mut Ctx<Self>, rpc: Rpc, number: u32) {
                    let target = ctx.this().id();
                    note(ctx, Entry::Ran { target, rpc, number, fields: self.fields() });
                }
            }

            cast!(@rpcs $type:
                ask Server (server), order ServerReliable (server, reliable),
                hint Client (client), tell ClientReliable (client, reliable),
                flash Multicast (multicast), shout MulticastReliable (multicast, reliable));
        )+

        /// `None` if the object is not there, or is a controller.
        pub(super) fn read(world: &World, id: NetId) -> Option<Fields> {
            None$(.or_else(|| world.get(id.cast::<$type>()).map($type::fields)))+.map(Rc::from)
        }

        /// What a client's copy starts as.
        pub(super) fn blank(world: &World, id: NetId) -> Option<Fields> {
            None$(.or_else(|| world.get(id.cast::<$type>()).map(|_| $type::default().fields())))+
                .map(Rc::from)
        }

        pub(super) fn write(world: &mut World, id: NetId, name: &str, edit: impl FnOnce(Place<'_>)) {
            $(if let Some(mut object) = world.get_mut(id.cast::<$type>()) {
                $(if name == stringify!($name) {
                    return edit(object.$name.place());
                })+
            })+
        }

        /// The padding makes some calls larger than a packet.
        pub(super) fn call(
            world: &mut World,
            (id, group): (NetId, Option<Group>),
            rpc: Rpc,
            (number, padding): (u32, String),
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
            pub(super) fn $name(&mut self, ctx: &mut Ctx<Self>, number: u32, _padding: String) {
                self.ran(ctx, Rpc::$rpc, number);
            })+
        }
    };
}

cast! {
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
            viewer.connection().is_some_and(dozes_for)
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
            viewer.connection().is_some_and(dozes_for)
        }
    }

    Part: Subobject {
        score: u32, None;
        name: String, None;
        list: NetVec<u32>, None;
        born: u32, InitialOnly;
        ammo: u32, OwnerOnly;
        spin: u32, SimulatedOrPhysics;
        glow: u32, Custom;
        hand: u32, Dynamic;
        plan: u32, NetGroup;
    } {}
}

impl Hero {
    fn on_rep_target(&mut self, _old: Option<NetId>) {}
}

/// Whether a partly dormant actor sleeps for a player's connection.
pub(super) fn dozes_for(connection: ConnectionId) -> bool {
    connection.get().is_multiple_of(2)
}

pub(super) fn game() -> Game {
    Game::new("model").actor::<Hero>().actor::<Chest>().subobject::<Part>()
}
