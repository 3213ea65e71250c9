//! A registered type's behaviour, erased to functions that find their object by its slot.

use std::any::TypeId;
use std::ops::Index;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::actor::{Actor, Replicate, Subobject};
use super::ctx::Ctx;
use super::event::Event;
use super::interface::{ImplementedBy, Interfaces};
use super::settings::ActorSettings;
use super::static_subobjects::StaticSubobjects;
use super::viewer::Viewer;
use crate::schema::intern;
use crate::schema::{BoxedValue, Members, Schema, TypeIndex, TypeKind, TypeSource};
use crate::wire::{DecodeError, Slot, without_paths};
use crate::world::World;
use crate::world::api::Level;
use crate::world::callbacks::Notice;
use crate::world::calls::{Invocation, Outcome, RpcTable};
use crate::world::saving::SavedLayout;
use crate::world::store::{AnyColumn, Column};

type RunCall = fn(&mut World, Slot, &mut Invocation<'_, '_>) -> Result<Outcome, DecodeError>;

#[derive(Clone)]
pub(crate) struct Class {
    pub(crate) source: TypeSource,
    /// The name of the Rust type, with its arguments.
    full_name: &'static str,
    /// Its objects are never saved.
    pub(in crate::world) is_transient: bool,
    pub(in crate::world) rpcs: RpcTable,
    pub(in crate::world) interfaces: Interfaces,
    pub(in crate::world) new_column: fn() -> Box<dyn AnyColumn>,
    pub(in crate::world) settings: fn() -> ActorSettings,
    pub(in crate::world) subobjects: fn(&mut StaticSubobjects),
    pub(in crate::world) run_call: RunCall,
    pub(in crate::world) fire: fn(&mut World, Slot, Event),
    pub(in crate::world) notify: fn(&mut World, Slot, &[usize], BoxedValue),

    pub(in crate::world) is_relevant: fn(&dyn Members, &Viewer<'_>, bool) -> bool,
    pub(in crate::world) score: fn(&dyn Members, &Viewer<'_>, f32) -> f32,
    pub(in crate::world) is_dormant_for: fn(&dyn Members, &Viewer<'_>) -> bool,
}

fn downcast<T: Replicate>(object: &dyn Members) -> &T {
    (object as &dyn std::any::Any).downcast_ref().expect("a class is asked about its own objects")
}

fn notify<T: Replicate>(world: &mut World, slot: Slot, path: &[usize], old: BoxedValue) {
    world.enter(slot, None, |object: &mut T, ctx: &mut Ctx<'_, T>| {
        Notice::new(ctx.this().id(), ctx.world(), path, old).descend(object);
    });
}

impl Class {
    fn new<T: Replicate + Default>(kind: TypeKind, fire: fn(&mut World, Slot, Event)) -> Self {
        let rpcs = RpcTable::of::<T>();
        Self {
            source: TypeSource {
                type_id: TypeId::of::<T>(),
                name: T::NAME,
                kind,
                members: T::MEMBERS,
                write: T::__write,
                rpcs: rpcs.sources(),
                also_predicted: Vec::new(),
                is_predictable: false,
            },
            full_name: std::any::type_name::<T>(),
            is_transient: T::__IS_TRANSIENT,
            rpcs,
            interfaces: Interfaces::default(),
            new_column: || Box::new(Column::<T>::default()),
            settings: ActorSettings::new,
            subobjects: |_| {},
            run_call: |world, slot, call| {
                let Some((mut object, id)) = world.store.lend::<T>(slot) else {
                    return Ok(Outcome::Ran);
                };
                let outcome = call.run(&mut object, T::MEMBERS, world, id);
                world.store.take_back(slot, object);
                outcome
            },
            fire,
            notify: const { if T::HAS_NOTIFIES { notify::<T> } else { |_, _, _, _| {} } },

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
                Event::ParentChanged(_) => {}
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

    /// The name that tells it from the other instances of a generic type: `Pickup<Coin>`.
    pub(crate) fn instance_name(&self) -> String {
        let full_name = without_paths(self.full_name);
        let arguments = full_name.find('<').map_or("", |start| &full_name[start..]);
        format!("{}{arguments}", self.source.name)
    }

    /// The types of its static subobjects.
    pub(crate) fn static_subobjects(&self) -> Vec<Self> {
        let mut subobjects = StaticSubobjects::default();
        (self.subobjects)(&mut subobjects);
        subobjects.declared.iter().map(|declared| (declared.class)()).collect()
    }

    /// Lists this type, which is `T`, with the trait `U`.
    #[track_caller]
    pub(crate) fn implement<T: Replicate, U: ImplementedBy<T> + ?Sized>(&mut self) {
        if self.interfaces.get::<U>().is_some() {
            return;
        }
        if let Err(rpc) = self.rpcs.add_trait(U::RPCS) {
            panic!("`{}` has two traits with an RPC `{rpc}`: rename one of the traits", T::NAME);
        }
        self.interfaces.add::<T, U>();
        self.source.rpcs = self.rpcs.sources();
    }

    pub(crate) fn of_subobject<T: Subobject>() -> Self {
        Self::new::<T>(TypeKind::Subobject, |world, slot, event| {
            world.enter(slot, None, |subobject: &mut T, ctx| match event {
                Event::BeginPlay => subobject.begin_play(ctx),
                Event::Tick(dt) => subobject.tick(ctx, dt),
                Event::EndPlay(reason) => subobject.end_play(ctx, reason),
                Event::PreReplication => subobject.pre_replication(ctx),
                Event::ParentChanged(old) => subobject.parent_changed(ctx, old),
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
    pub(in crate::world) game: String,
    pub(in crate::world) game_version: String,
    /// Worked out for the first snapshot.
    pub(in crate::world) saved_layout: OnceLock<Arc<SavedLayout>>,
}

impl Catalog {
    pub(crate) fn new(registered: &[Class], levels: &[Level]) -> Self {
        let registered = &with_instance_names(registered);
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
            game: String::new(),
            game_version: String::new(),
            saved_layout: OnceLock::new(),
        }
    }

    /// Says which game it is of.
    pub(crate) fn of_game(self, name: &str, version: &str) -> Self {
        Self { game: name.into(), game_version: version.into(), ..self }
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

/// Adds their arguments to the names of a generic type's instances, if the game lists several.
fn with_instance_names(registered: &[Class]) -> Vec<Class> {
    let mut counts = FxHashMap::<&str, usize>::default();
    for class in registered {
        *counts.entry(class.source.name).or_default() += 1;
    }
    let mut classes = registered.to_vec();
    for class in classes.iter_mut().filter(|class| counts[class.source.name] > 1) {
        class.source.name = intern(class.instance_name());
    }
    classes
}

impl Index<TypeIndex> for Catalog {
    type Output = Class;

    #[inline]
    fn index(&self, index: TypeIndex) -> &Class {
        &self.classes[index.index()]
    }
}
