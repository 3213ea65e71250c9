//! Chests. Everyone sees one, but its contents exist only for those who have it open.

use std::time::Duration;

use netcore::prelude::*;

use crate::builder::Builder;

#[derive(Replicate, Default)]
pub(crate) struct Chest {
    #[replicated(location)]
    at: Vec2,
}

/// A subobject leaves a client that stops qualifying, where a field would keep its last value.
#[derive(Replicate, Default)]
pub(crate) struct Contents {
    /// By slot, so that a late `take` finds nothing, and not the item that has moved up.
    #[replicated]
    pub(crate) items: NetMap<u8, String>,
}

impl Subobject for Contents {}

impl Actor for Chest {
    /// Shuts for those who have gone away.
    fn tick(&mut self, ctx: &mut Ctx<Self>, _: Duration) {
        let lookers = Group::of(ctx.this());
        for member in ctx.members_of(lookers) {
            if ctx.pawn_of(member).is_some() && Builder::near(ctx, member, self.at).is_none() {
                ctx.leave_group(member, lookers);
            }
        }
    }
}

#[rpcs]
impl Chest {
    #[rpc(server, reliable, any_client, rate = 10)]
    pub(crate) fn set_open(&mut self, ctx: &mut Ctx<Self>, is_open: bool) {
        let Some(player) = ctx.caller() else { return };
        let lookers = Group::of(ctx.this());
        if is_open && Builder::near(ctx, player, self.at).is_some() {
            ctx.join_group(player, lookers);
        } else {
            ctx.leave_group(player, lookers);
        }
    }

    /// The server runs calls one by one, so of two who take the same item, the first gets it.
    #[rpc(server, reliable, any_client, rate = 10)]
    pub(crate) fn take(&mut self, ctx: &mut Ctx<Self>, slot: u8) {
        if let Some(player) = ctx.caller()
            && ctx.is_in_group(player, Group::of(ctx.this()))
            && let Some(builder) = ctx.pawn::<Builder>(player)
            && let Some(contents) = ctx.subobject::<Contents>(ctx.this())
            && let Some((mut builder, mut contents)) = ctx.get_pair_mut(builder, contents)
            && let Some(item) = contents.items.remove(&slot)
        {
            builder.bag.push(item);
        }
    }
}

pub(crate) fn spawn(world: &mut World, at: Vec2, items: &[&str]) -> NetRef<Chest> {
    let chest = world.spawn(Chest { at });
    let items = (0..=u8::MAX).zip(items.iter().map(ToString::to_string)).collect();
    let contents = world.add_subobject(chest, Contents { items });
    world.set_subobject_condition(contents, Cond::NetGroup);
    world.join_group(contents, Group::of(chest));
    chest
}

/// What this machine knows to be in a chest.
pub(crate) fn items(world: &World, chest: NetRef<Chest>) -> Option<Vec<&str>> {
    let contents = world.get(world.subobject::<Contents>(chest)?)?;
    Some(contents.items.values().map(String::as_str).collect())
}
