//! What a replay sees: every actor that a player could see from the right place.

use super::facts::linked;
use crate::wire::Slot;
use crate::world::{Reach, World};

/// A longer chain of leaders is taken to be a cycle. No actor on one is private.
const MAX_LEADERS: usize = 1024;

/// False for a player's controller, for an actor that is for its owner or its groups alone, and for
/// those that are as relevant as one of these.
pub(crate) fn is_public(world: &World, mut actor: Slot) -> bool {
    for _ in 0..MAX_LEADERS {
        let details = world.store().details(actor);
        let owner = details.links.owner.filter(|_| details.settings.use_owner_relevancy);
        actor = match (details.settings.reach, linked(world, owner)) {
            _ if details.is_player => return false,
            (Reach::Everyone, _) => return true,
            (_, Some(owner)) => owner,
            (Reach::Owner | Reach::Group, None) => return false,
            (Reach::ByRules, None) => match linked(world, details.links.attached_to) {
                Some(parent) => parent,
                None => return true,
            },
        };
    }
    true
}
