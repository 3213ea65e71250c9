//! The traits that a game's types implement.

use std::any::TypeId;
use std::ops::DerefMut;
use std::time::Duration;

use super::ctx::Ctx;
use super::event::{EndPlay, Hook};
use super::settings::ActorSettings;
use super::static_subobjects::StaticSubobjects;
use super::viewer::Viewer;
use crate::schema::{Shape, TypeKind};
use crate::wire::NetId;
use crate::world::callbacks::Notice;
use crate::world::calls::{RpcEntry, RpcTable};
use crate::world::store::{NetRole, Tracked};

/// A struct with replicated fields. Derive it; its items are for generated code.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not derive `Replicate`",
    note = "add `#[derive(Replicate)]` to the struct"
)]
pub trait Replicate: Shape {
    /// The handle that `World::get_mut` gives. It derefs to the struct, and has `set_x` and `x_mut`
    /// for each replicated field `x`.
    type Mut<'w>: DerefMut<Target = Self>;

    #[doc(hidden)]
    const RPCS: &'static [RpcEntry];

    #[doc(hidden)]
    fn add_flattened_rpcs(_table: &mut RpcTable) {}

    #[doc(hidden)]
    fn handle(tracked: Tracked<'_, Self>) -> Self::Mut<'_>;

    /// Whether it has a `notify_member` of its own. If not, no code is generated to reach that.
    #[doc(hidden)]
    const HAS_NOTIFIES: bool = false;

    /// Hands `notice` to the notify of the member at `member`, or to a flattened struct there.
    #[doc(hidden)]
    fn notify_member(&mut self, _member: usize, _notice: Notice<'_>) {}
}

/// A thing in the world, which replicates from the server to the clients.
///
/// Every method has a default, so `impl Actor for Door {}` is enough. A client builds its copy
/// with `Default`.
#[allow(unused_variables, reason = "the defaults name their arguments for the docs")]
pub trait Actor: Replicate + Default {
    /// The settings that each actor of this type starts with.
    fn settings() -> ActorSettings {
        ActorSettings::new()
    }

    /// Declares the subobjects that every actor of this type has, on every machine.
    fn subobjects(subobjects: &mut StaticSubobjects) {}

    /// Runs when the actor enters this machine's world: on a client, after its first state.
    fn begin_play(&mut self, ctx: &mut Ctx<'_, Self>) {}

    /// Runs once a frame, on every machine. Types that leave it out cost nothing.
    fn tick(&mut self, ctx: &mut Ctx<'_, Self>, dt: Duration) {
        ctx.note_default(TypeKind::Actor, Hook::Tick);
    }

    /// Runs when the actor leaves this machine's world.
    fn end_play(&mut self, ctx: &mut Ctx<'_, Self>, reason: EndPlay) {}

    /// Runs on the server just before the actor's changes are collected, once for all connections.
    /// It runs at the update rate while the actor is awake, and in any frame in which the actor or
    /// one of its subobjects was written to, so no write is ever sent ahead of it.
    fn pre_replication(&mut self, ctx: &mut Ctx<'_, Self>) {
        ctx.note_default(TypeKind::Actor, Hook::PreReplication);
    }

    /// Runs on every machine when the actor gets another owner, or none.
    fn owner_changed(&mut self, ctx: &mut Ctx<'_, Self>, old: Option<NetId>) {}

    /// Runs on a client when the actor's role there changes: on possession, or on being torn off.
    fn role_changed(&mut self, ctx: &mut Ctx<'_, Self>, old: NetRole) {}

    /// Runs on every machine when a controller takes this actor as its pawn, and after `begin_play`
    /// on a client where it arrives as one. A client has only its own players' controllers.
    fn possessed(&mut self, ctx: &mut Ctx<'_, Self>, controller: NetId) {}

    /// Runs on every machine when that controller has let go, unless the pawn is ending.
    fn unpossessed(&mut self, ctx: &mut Ctx<'_, Self>, controller: NetId) {}

    /// Replaces the rules of relevancy, whose answer is `by_rules`. The server asks it for each
    /// actor of the type and each viewer at every send, so keep it for types with few actors.
    fn is_relevant(&self, viewer: &Viewer<'_>, by_rules: bool) -> bool {
        viewer.note_default(TypeId::of::<Self>());
        by_rules
    }

    /// Replaces the score, `by_rules`, that decides what goes first on a saturated connection.
    fn score(&self, viewer: &Viewer<'_>, by_rules: f32) -> f32 {
        by_rules
    }

    /// Under `Dormancy::DormantPartial`, whether the actor sleeps for this viewer.
    fn is_dormant_for(&self, viewer: &Viewer<'_>) -> bool {
        true
    }
}

/// A part of an actor, with its own replicated fields and RPCs, that travels with the actor.
///
/// Every method has a default, so `impl Subobject for Weapon {}` is enough.
#[allow(unused_variables, reason = "the defaults name their arguments for the docs")]
pub trait Subobject: Replicate + Default {
    /// Runs when the subobject enters this machine's world, before its actor's if they come together.
    fn begin_play(&mut self, ctx: &mut Ctx<'_, Self>) {}

    /// Runs once a frame, on every machine. Types that leave it out cost nothing.
    fn tick(&mut self, ctx: &mut Ctx<'_, Self>, dt: Duration) {
        ctx.note_default(TypeKind::Subobject, Hook::Tick);
    }

    /// Runs when the subobject leaves this machine's world, after its actor's if they go together.
    fn end_play(&mut self, ctx: &mut Ctx<'_, Self>, reason: EndPlay) {}

    /// Runs on every machine that keeps the subobject while `World::move_subobject` gives it another
    /// parent. It does not run for those below it, whose parents stay.
    fn parent_changed(&mut self, ctx: &mut Ctx<'_, Self>, old: NetId) {}

    /// As `Actor::pre_replication`.
    fn pre_replication(&mut self, ctx: &mut Ctx<'_, Self>) {
        ctx.note_default(TypeKind::Subobject, Hook::PreReplication);
    }
}
