//! Delivers a state that reliable calls wait for, when no later update may repeat it.
//!
//! A lost update is normally made good by a newer one. That fails once the client loses its right
//! to the calls' target, so the state of the last send is frozen into a transfer first. All of this
//! happens before the capture, which may take in secrets.

use super::encodings::Encoding;
use super::peer::Transfer;
use super::presence::Presence;
use super::sections::transfer_of;
use super::stay::Phase;
use super::update::{self, Source, UpdateWriter};
use crate::interest::Audience;
use crate::schema::Cond;
use crate::wire::{BitWriter, SendTime, Slot};
use crate::world::Group;

/// Whether an audience gets a subobject, and whether it gets its changes too. Less is less.
fn access(audience: &Audience, cond: Cond, groups: &[Group]) -> (bool, bool) {
    (audience.gets_part(cond, groups), audience.meets(groups).contains(cond))
}

impl Presence<'_> {
    /// The actor's audience or conditions have changed, which may hide a subobject that was called.
    pub(super) fn hand_over_hidden_parts(&mut self, actor: Slot) {
        let Some(stay) = self.peer.stays.get(actor).filter(|stay| !stay.terms().held.is_empty())
        else {
            return;
        };
        let world = self.world;
        let shadows = &*self.shadows;
        let audience = self.audience_of(actor);
        let is_lost = |&slot: &Slot| {
            let Some(part) = shadows[slot].extras() else { return false };
            let before = access(&stay.terms().audience, part.cond, &part.groups);
            if shadows.is_listed(slot) {
                access(
                    &audience,
                    world.store().part_cond(slot),
                    &world.store().details(slot).groups,
                ) < before
            } else {
                audience != stay.terms().audience && part.removed >= stay.entitled_since()
            }
        };
        if stay.terms().held.keys().any(is_lost) {
            self.hand_over(actor);
        }
    }

    /// Does nothing unless a call is waiting.
    pub(super) fn hand_over(&mut self, actor: Slot) {
        let stay = self.peer.stays.get_mut(actor);
        let Some(stay) = stay.filter(|stay| stay.phase == Phase::Live && stay.is_awaited()) else {
            return;
        };
        let tick = self.tick.previous();
        let time = SendTime::at(self.world.elapsed());
        let source = Source { schema: self.world.schema(), shadows: self.shadows, tick, time };
        let mut body = BitWriter::default();
        let mut writer = UpdateWriter {
            source: &source,
            baseline: stay.acked(),
            view: &stay.view(),
            out: &mut body,
            scratch: &mut update::Scratch::default(),
            costs: None,
        };
        writer.actor(actor);
        let payload = transfer_of(actor, stay, Encoding::of_all(&body), source.header(), &body);
        let end = self.connection.queue_transfer(&payload);
        let surplus = if stay.terms().transfers > 0 { body.len() / 8 } else { 0 };
        stay.terms_mut().transfers += 1;
        stay.note_sent(tick, self.now.into());
        self.peer.surplus += surplus;
        self.peer.transfers.push_back(Transfer { end, actor, tick, surplus });
        self.peer.stays.mark_behind(actor);
    }
}
