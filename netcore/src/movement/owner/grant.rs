//! The subobject that lets an owner write one field, and brings it the server's own writes.
//!
//! An actor and its subobjects change as a whole on a client. So a revision arrives together with the
//! ownership that it is for, and with whatever else the server wrote in that frame.

use netcore_derive::{NetValue, Replicate};
use netcore_runtime::wire::{NetRef, PackedBytes};
use netcore_runtime::world::{Ctx, EndPlay, OwnerField, Subobject, World, unreplicated_state};

use super::client::ClientSide;
use super::server::ServerSide;
use crate::movement::timeline::Teleports;

/// A field's value as it is sent.
#[derive(NetValue, Debug, Clone, PartialEq)]
pub(super) struct WireValue {
    pub(super) teleports: Teleports,
    pub(super) bytes: PackedBytes,
}

/// Counts the times that the server has overruled a field's owner, or given the field another.
#[derive(NetValue, Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(super) struct Revision(u32);

impl Revision {
    pub(super) fn next(self) -> Self {
        Self(self.0.wrapping_add(1))
    }
}

/// It lies directly below the object that has the field, under `OwnerOnly`.
#[derive(Replicate, Default)]
#[replicated(name = "NetcoreOwnerGrant", transient)]
pub(super) struct Grant {
    /// By name, as a client of an older build numbers its fields differently.
    #[replicated]
    pub(super) field: String,
    #[replicated(notify = on_revision)]
    pub(super) revision: Revision,
    /// The server's value at the start of the revision. `None` if it cannot be sent.
    #[replicated]
    pub(super) value: Option<WireValue>,
    /// The field's count of teleports on the server, which confirms the owner's.
    #[replicated]
    pub(super) teleports: Teleports,
    /// Where the owner's values of a revision have led, for an owner who gets the object anew.
    #[replicated(cond = InitialOnly)]
    pub(super) newest: Option<(Revision, WireValue)>,
    pub(super) server: Option<Box<ServerSide>>,
    pub(super) client: Option<Box<ClientSide>>,
}

impl Subobject for Grant {
    fn end_play(&mut self, ctx: &mut Ctx<'_, Self>, _: EndPlay) {
        if let Some(client) = &mut self.client {
            client.release(ctx);
        }
    }
}

impl Grant {
    /// Runs among the actor's notifies, and so before its `begin_play`.
    fn on_revision(&mut self, ctx: &mut Ctx<Self>) {
        let this = ctx.this();
        self.follow(ctx, this);
        if let Some(notice) = self.client.as_mut().and_then(|client| client.notice.take()) {
            notice.deliver(ctx);
        }
    }

    /// The field that it is for. A client of an older build may lack that.
    pub(super) fn find_field(&self, world: &World, this: NetRef<Self>) -> Option<OwnerField> {
        OwnerField::all_of(world, world.parent(this)?).find(|field| field.name(world) == self.field)
    }

    pub(super) fn all(world: &World, is_wanted: impl Fn(&Self) -> bool) -> Vec<NetRef<Self>> {
        world.iter::<Self>().filter(|(_, grant)| is_wanted(grant)).map(|(id, _)| id).collect()
    }

    /// Lends out a grant beside the world. That marks nothing, and `work` must run no game code which
    /// can change the world.
    pub(super) fn with<R>(
        world: &mut World,
        this: NetRef<Self>,
        work: impl FnOnce(&mut Self, &mut World) -> R,
    ) -> Option<R> {
        let mut grant = std::mem::take(unreplicated_state(world, this)?);
        let result = work(&mut grant, world);
        *unreplicated_state(world, this)? = grant;
        Some(result)
    }
}
