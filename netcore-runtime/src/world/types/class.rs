//! A registered type's behaviour, erased to functions that find their object by its slot.

use std::any::TypeId;
use std::ops::Index;

use super::actor::{Actor, Replicate, Subobject};
use super::ctx::Ctx;
use super::event::Event;
use super::settings::ActorSettings;
use super::static_subobjects::StaticSubobjects;
use super::viewer::Viewer;
use crate::schema::{BoxedValue, Members, Schema, TypeIndex, TypeKind, TypeSource};
use crate::wire::{DecodeError, Decoder, NetId, Slot};
use crate::world::World;
use crate::world::api::Level;
use crate::world::callbacks::Notice;
use crate::world::calls::Outcome;
use crate::world::store::{AnyColumn, Column};

type ReceiveRpc =
    fn(&mut World, Slot, usize, &mut Decoder<'_>, Option<NetId>) -> Result<Outcome, DecodeError>;

#[derive(Clone)]
pub(crate) struct Class {
    pub(crate) source: TypeSource,
    /// The parameter struct of each RPC.
    pub(in crate::world) calls: Vec<TypeId>,
    pub(in crate::world) new_column: fn() -> Box<dyn AnyColumn>,
    pub(in crate::world) settings: fn() -> ActorSettings,
    pub(in crate::world) subobjects: fn(&mut StaticSubobjects),
    pub(in crate::world) fire: fn(&mut World, Slot, Event),
    pub(in crate::world) notify: fn(&mut World, Slot, &[usize], BoxedValue),
    pub(in crate::world) receive_rpc: ReceiveRpc,
    pub(in crate::world) is_relevant: fn(&dyn Members, &Viewer<'_>, bool) -> bool,
    pub(in crate::world) score: fn(&dyn Members, &Viewer<'_>, f32) -> f32,
    pub(in crate::world) is_dormant_for: fn(&dyn Members, &Viewer<'_>) -> bool,
}

fn downcast<T: Replicate>(object: &dyn Members) -> &T {
    (object as &dyn std::any::Any).downcast_ref().expect("a class is asked about its own objects")
}

impl Class {
    fn new<T: Replicate + Default>(kind: TypeKind, fire: fn(&mut World, Slot, Event)) -> Self {
        // Iterator adaptors would be compiled anew for each of the game's types.
        let mut rpcs = Vec::new();
        let mut calls = Vec::new();
        while let Some(rpc) = T::RPCS.get(rpcs.len()) {
            rpcs.push((rpc.descriptor, rpc.describe));
            calls.push((rpc.params)());
        }
        Self {
            source: TypeSource {
                type_id: TypeId::of::<T>(),
                name: T::NAME,
                kind,
                members: T::MEMBERS,
                write: T::__write,
                rpcs,
                also_predicted: Vec::new(),
                is_predictable: false,
            },
            calls,
            new_column: || Box::new(Column::<T>::default()),
            settings: ActorSettings::new,
            subobjects: |_| {},
            fire,
            notify: |world, slot, path, old| {
                world.enter(slot, None, |object: &mut T, ctx: &mut Ctx<'_, T>| {
                    Notice::new(ctx.this().id(), ctx.world(), path, old).descend(object);
                });
            },
            receive_rpc: |world, slot, rpc, input, caller| {
                (T::RPCS[rpc].receive)(world, slot, input, caller)
            },
            is_relevant: |_, _, by_rules| by_rules,
            score: |_, _, by_rules| by_rules,
            is_dormant_for: |_, _| true,
        }
    }

    pub(crate) fn of_actor<T: Actor>() -> Self {
        let fire = |world: &mut World, slot, event| {
            world.enter(slot, None, |actor: &mut T, ctx| match event {
                Event::BeginPlay => actor.begin_play(ctx),
                Event::Tick(dt) => actor.tick(ctx, dt),
                Event::EndPlay(reason) => actor.end_play(ctx, reason),
                Event::PreReplication => actor.pre_replication(ctx),
                Event::OwnerChanged(old) => actor.owner_changed(ctx, old),
                Event::RoleChanged(old) => actor.role_changed(ctx, old),
                Event::Possessed(controller) => actor.possessed(ctx, controller),
                Event::Unpossessed(controller) => actor.unpossessed(ctx, controller),
            });
        };
        let mut class = Self {
            settings: T::settings,
            subobjects: T::subobjects,
            is_relevant: |actor, viewer, rules| downcast::<T>(actor).is_relevant(viewer, rules),
            score: |actor, viewer, rules| downcast::<T>(actor).score(viewer, rules),
            is_dormant_for: |actor, viewer| downcast::<T>(actor).is_dormant_for(viewer),
            ..Self::new::<T>(TypeKind::Actor, fire)
        };
        class.source.is_predictable = T::settings().predicted_by.is_beyond_owner();
        class
    }

    pub(crate) fn of_subobject<T: Subobject>() -> Self {
        Self::new::<T>(TypeKind::Subobject, |world, slot, event| {
            world.enter(slot, None, |subobject: &mut T, ctx| match event {
                Event::BeginPlay => subobject.begin_play(ctx),
                Event::Tick(dt) => subobject.tick(ctx, dt),
                Event::EndPlay(reason) => subobject.end_play(ctx, reason),
                Event::PreReplication => subobject.pre_replication(ctx),
                Event::OwnerChanged(_)
                | Event::RoleChanged(_)
                | Event::Possessed(_)
                | Event::Unpossessed(_) => {}
            });
        })
    }
}

/// A game's types and levels. The classes are in the order of the schema's types.
pub(crate) struct Catalog {
    pub(crate) schema: Schema,
    pub(in crate::world) classes: Vec<Class>,
    /// The order of registration, which is the order of ticking.
    pub(in crate::world) tick_order: Vec<TypeIndex>,
    /// Sorted by name.
    pub(crate) levels: Vec<Level>,
}

impl Catalog {
    pub(crate) fn new(registered: &[Class], levels: &[Level]) -> Self {
        let mut classes = registered.to_vec();
        classes.sort_by_key(|class| class.source.name);
        let place = |class: &Class| {
            TypeIndex(classes.partition_point(|other| other.source.name < class.source.name) as u16)
        };
        let mut levels = levels.to_vec();
        levels.sort_by(|a, b| a.name.cmp(&b.name));
        Self {
            schema: Schema::new(&classes.iter().map(|class| &class.source).collect::<Vec<_>>()),
            tick_order: registered.iter().map(place).collect(),
            classes,
            levels,
        }
    }

    /// The type's index. A type that the game does not list is the programmer's mistake.
    #[track_caller]
    pub(in crate::world) fn require(
        &self,
        type_id: TypeId,
        name: &str,
        kind: TypeKind,
    ) -> TypeIndex {
        let index = self.schema.index_by_id(type_id).filter(|&at| self.schema[at].kind == kind);
        let method = if kind == TypeKind::Actor { "actor" } else { "subobject" };
        match index {
            Some(index) => index,
            None => panic!(
                "the game does not list the {method} type `{name}`: add `.{method}::<{name}>()` to \
                 its `Game`"
            ),
        }
    }
}

impl Index<TypeIndex> for Catalog {
    type Output = Class;

    #[inline]
    fn index(&self, index: TypeIndex) -> &Class {
        &self.classes[index.index()]
    }
}
