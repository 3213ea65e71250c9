//! What all heroes can do. This crate knows none of them.

use netcore::prelude::*;

/// Something that can be hurt.
#[rpcs]
pub trait Mortal {
    /// The hit points that are left.
    fn health(&mut self) -> &mut u8;

    /// Takes a blow, and returns the health that is left.
    #[rpc(server, reliable, any_client, validate)]
    fn hit(&mut self, ctx: &mut Ctx<Self>, damage: u8) -> u8 {
        *self.health() = self.health().saturating_sub(damage);
        ctx.rpc().flinch();
        *self.health()
    }

    /// No weapon does more than this.
    fn hit_validate(&self, damage: &u8) -> bool {
        *damage <= 50
    }

    /// Shows the blow on every screen.
    #[rpc(multicast)]
    fn flinch(&mut self) {}
}
