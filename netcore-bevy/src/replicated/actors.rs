//! The actors that stand for replicated entities. A type's fields are predicted or not for all its
//! actors, and it has one type of input. So there is a type for each case, and a table that leads to it.

use std::any::TypeId;
use std::marker::PhantomData;

use bevy_transform::components::Transform;
use netcore::{
    Actor, Ctx, Driven, EndPlay, Interpolated, NetId, NetValue, Replicate, Spawn, StaticSubobjects,
    Subobject, Tick, Viewer,
};

use super::last_state;
use super::markers::PriorityByDistance;
use super::pass::Access;
use super::pose::Pose;

#[derive(Replicate, Default)]
#[replicated(name = "BevyEntity")]
pub(crate) struct PlainActor {
    #[replicated(location)]
    pub(super) pose: Interpolated<Pose>,
    priority: Option<PriorityByDistance>,
}

/// `I` is its input, or `()`.
#[derive(Replicate, Default)]
#[replicated(name = "BevyPredictedEntity")]
pub(crate) struct PredictedActor<I: NetValue> {
    #[replicated(location, predicted)]
    pose: Interpolated<Pose>,
    priority: Option<PriorityByDistance>,
    input: PhantomData<I>,
}

/// Takes the calls on a [`PredictedActor`], as an event cannot be listed for types that it does not know.
#[derive(Replicate, Default)]
#[replicated(name = "BevyCallTarget")]
pub(crate) struct CallTarget;

impl Subobject for CallTarget {}

/// Takes the multicasts that are for every client.
#[derive(Replicate, Default)]
#[replicated(name = "BevyBroadcaster", transient)]
pub(crate) struct Broadcaster;

impl Actor for Broadcaster {}

impl Actor for PlainActor {
    fn score(&self, viewer: &Viewer<'_>, by_rules: f32) -> f32 {
        by_rules * weight(self.priority, viewer)
    }

    fn end_play(&mut self, ctx: &mut Ctx<Self>, reason: EndPlay) {
        last_state::keep(ctx.this().id(), *self.pose, reason, ctx);
    }
}

impl<I: NetValue + Default> Actor for PredictedActor<I> {
    fn subobjects(subobjects: &mut StaticSubobjects) {
        subobjects.add(CallTarget);
    }

    fn score(&self, viewer: &Viewer<'_>, by_rules: f32) -> f32 {
        by_rules * weight(self.priority, viewer)
    }

    fn end_play(&mut self, ctx: &mut Ctx<Self>, reason: EndPlay) {
        last_state::keep(ctx.this().id(), *self.pose, reason, ctx);
    }
}

impl<I: NetValue + Clone + Default> Driven for PredictedActor<I> {
    type Input = I;
}

/// A child's translation is relative to its parent, so it counts as being where its root is.
fn weight(priority: Option<PriorityByDistance>, viewer: &Viewer<'_>) -> f32 {
    let Some(PriorityByDistance(weigh)) = priority else { return 1.0 };
    let world = viewer.world();
    let location = world.location(root_of(world, viewer.actor()));
    location.map_or(1.0, |location| weigh(location.distance_squared(viewer.location())))
}

pub(super) fn root_of(world: &netcore::World, mut actor: NetId) -> NetId {
    while let Some(parent) = world.attached_to(actor) {
        actor = parent;
    }
    actor
}

type Edit<'a> = &'a mut dyn FnMut(&mut Interpolated<Pose>, &mut Option<PriorityByDistance>);

/// Leads to the fields of one type of actor.
pub(crate) struct ActorKind {
    pub(crate) rust_type: TypeId,
    pub(crate) is_predicted: bool,
    pub(super) spawn: fn(&mut netcore::World, Pose, Spawn) -> NetId,
    pub(super) pose: fn(&netcore::World, NetId) -> Option<&Interpolated<Pose>>,
    pub(super) edit: fn(&mut Access<'_, '_>, NetId, Edit<'_>),
    pub(super) simulated: fn(&Tick<'_>) -> Vec<NetId>,
}

impl ActorKind {
    pub(crate) fn newest_transform(&self, world: &netcore::World, id: NetId) -> Option<Transform> {
        (self.pose)(world, id)?.transform()
    }
}

macro_rules! actor_kind {
    (is_predicted: $is_predicted:literal) => {
        pub(crate) const KIND: &'static ActorKind = &ActorKind {
            rust_type: TypeId::of::<Self>(),
            is_predicted: $is_predicted,
            spawn: |world, pose, spawn| {
                world.spawn_with(Self { pose: pose.into(), ..Self::default() }, spawn).id()
            },
            pose: |world, id| Some(&world.get(id.cast::<Self>())?.pose),
            edit: |net, id, edit| {
                if let Some(mut actor) = net.get_mut(id.cast::<Self>()) {
                    let Self { pose, priority, .. } = &mut *actor;
                    edit(pose, priority);
                }
            },
            simulated: |tick| tick.refs::<Self>().iter().map(|actor| actor.id()).collect(),
        };
    };
}

impl PlainActor {
    actor_kind!(is_predicted: false);
}

impl<I: NetValue + Default> PredictedActor<I> {
    actor_kind!(is_predicted: true);
}
