//! Takes the moves of subobjects into the shadows. It comes before any actor is captured, so that no
//! subobject is ever on two actors' lists.

use super::Capturing;
use crate::wire::{NetId, Slot};

/// A subobject that has gone from one actor's list to another actor.
#[derive(Debug, Clone, Copy)]
pub(crate) struct PartMove {
    pub(crate) part: NetId,
    pub(crate) from: Slot,
    pub(crate) to: Slot,
}

impl Capturing<'_> {
    /// Gives the shadows of `parts` their new places, and adds those that changed actors to `moves`.
    /// The new actor lists them when it is captured.
    pub(crate) fn moves(&mut self, parts: &[Slot], moves: &mut Vec<PartMove>) {
        // A withdrawal goes by the conditions of the old place, so no place changes before all are noted.
        for &part in parts {
            let shadow = self.shadows.ensure(self.world, part);
            let id = shadow.id;
            let listed = shadow.extras().filter(|extras| extras.is_listed);
            let Some(from) = listed.and_then(|extras| extras.actor) else { continue };
            let to = self.world.store()[part].actor;
            if from == to {
                // The new place may be hidden from a client that saw the old one.
                self.shadows[from].extras_mut().withdrawals.relist(self.tick);
            } else {
                self.withdraw(from, part);
                moves.push(PartMove { part: id, from, to });
            }
        }
        for &PartMove { part, from, .. } in &*moves {
            let part = part.slot();
            self.shadows[from].extras_mut().parts.retain(|listed| *listed != part);
            self.shadows[part].extras_mut().is_listed = false;
            self.shadows.unpin(part);
        }
        for &part in parts {
            let extras = self.shadows[part].extras_mut();
            extras.moved = self.tick;
            // A torn-off actor's last state may still be on its way, and no later move is part of it.
            if extras.is_listed
                && self.world.store().details(self.world.store()[part].actor).torn_off
            {
                continue;
            }
            extras.parent = self.world.store().details(part).parent;
            extras.actor = Some(self.world.store()[part].actor);
            extras.cond_changed = self.tick;
        }
    }
}
