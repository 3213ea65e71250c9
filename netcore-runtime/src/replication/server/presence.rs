//! How an actor comes to a client, changes its standing there, and leaves.

use std::time::Duration;

use super::peer::Peer;
use super::shadow::Shadows;
use super::stay::{Phase, Stay};
use super::urgency::Urgency;
use crate::connection::Connection;
use crate::interest::{Audience, INITIAL, OwnerFlags, SlotList, SlotSet, sleeps_for};
use crate::replication::Tick;
use crate::replication::calls::owner_flags_message;
use crate::replication::record::Removal;
use crate::wire::{Slot, look_ahead};
use crate::world::{OwningPlayer, Player, World};

/// A new actor competes for bandwidth as if it had waited this long already.
const HEAD_START: Duration = Duration::from_secs(1);

/// One client during one send.
pub(super) struct Presence<'a> {
    pub(super) peer: &'a mut Peer,
    pub(super) connection: &'a mut Connection,
    pub(super) world: &'a World,
    pub(super) shadows: &'a mut Shadows,
    pub(super) tick: Tick,
    pub(super) now: Duration,
}

impl Peer {
    pub(super) fn players<'a>(&'a self, world: &'a World) -> impl Iterator<Item = &'a Player> {
        self.observer
            .controllers
            .iter()
            .filter_map(|&controller| world.player_list().get(controller))
    }

    pub(super) fn sleeps(&self, world: &World, actor: Slot) -> bool {
        sleeps_for(world, actor, self.players(world))
    }
}

impl Presence<'_> {
    pub(super) fn stay(&mut self, actor: Slot) -> Option<&mut Stay> {
        self.peer.stays.track(actor, self.shadows, self.tick)
    }

    /// Visits those of `actors` that this client has or is getting.
    #[inline]
    pub(super) fn for_own(&mut self, actors: &SlotList, mut visit: impl FnMut(&mut Self, Slot)) {
        for &word in actors.words() {
            for actor in self.peer.stays.intersect(word).slots() {
                visit(self, actor);
            }
        }
    }

    /// Asks for what the actor's coming or going will read.
    #[inline]
    pub(super) fn prefetch(&self, actor: Slot) {
        self.shadows.prefetch(actor);
        self.world.store().prefetch_details(actor);
        self.peer.stays.tracked.prefetch_index(actor);
    }

    /// As `enter`, for those of `actors` that are `relevant`.
    pub(super) fn enter_all(&mut self, actors: &[Slot], relevant: &SlotSet) {
        let Some(&first) = actors.first() else { return };
        let is_ordinary = !Audience::may_be_special(self.world, &self.peer.observer);
        let own = OwningPlayer::Remote(self.peer.observer.connection);
        let sent_at = self.now.saturating_sub(HEAD_START).into();
        if !self.shadows[first].placed {
            self.peer.stays.tracked.reserve(actors.len());
            self.peer.stays.tracked.prefetch_free(actors.len());
        }
        for (at, &actor) in actors.iter().enumerate() {
            look_ahead(actors, at, |actor| self.prefetch(actor), |_| {});
            if !relevant.contains(actor) {
                continue;
            }
            let is_plain_spawn = is_ordinary
                && !self.shadows[actor].placed
                && self.world.store().details(actor).owning_player != own
                && !self.peer.stays.contains(actor);
            if is_plain_spawn {
                let stay = Stay::new(self.tick, None, sent_at);
                self.peer.stays.insert(actor, stay, self.shadows);
            } else {
                self.enter(actor);
            }
        }
    }

    /// The actor is relevant. Call it after the capture.
    pub(super) fn enter(&mut self, actor: Slot) {
        if self.peer.stays.in_step.contains(actor) {
            return;
        }
        let tick = self.tick;
        let shadow = &self.shadows[actor];
        let Some(stay) = self.peer.stays.get_mut(actor) else {
            let audience = Audience::of(self.world, actor, &self.peer.observer);
            if shadow.is_pristine() && audience.is_common() {
                return self.peer.stays.insert_in_step(actor, self.shadows);
            }
            let sent_at = self.now.saturating_sub(HEAD_START).into();
            if shadow.placed {
                let stay = Stay::new(tick, Some(shadow.created), sent_at);
                self.peer.stays.insert(actor, stay, self.shadows);
                return self.thaw(actor);
            }
            let stay = Stay::new(tick, None, sent_at).with_audience(audience);
            return self.peer.stays.insert(actor, stay, self.shadows);
        };
        match stay.phase {
            Phase::Frozen | Phase::Closing(Removal::NoLongerRelevant) => self.thaw(actor),
            // The client may or may not have removed it. A spawn is right for both.
            Phase::Removing(Removal::NoLongerRelevant) => {
                let audience = Audience::of(self.world, actor, &self.peer.observer);
                let sent = stay.sent;
                *stay = Stay::new(tick, None, stay.sent_at).with_audience(audience);
                stay.sent = sent;
                self.peer.stays.mark_behind(actor);
            }
            _ => {}
        }
    }

    fn thaw(&mut self, actor: Slot) {
        self.peer.stays.set_phase(actor, Phase::Live);
        if let Some(stay) = self.peer.stays.get_mut(actor) {
            stay.terms_mut().entitled_at = self.tick;
            stay.add_fresh(self.tick, |fresh| {
                fresh.conds |= INITIAL;
                fresh.after_absence = true;
            });
        }
        self.refresh_audience(actor);
    }

    /// The actor is not relevant. Call it before the capture, which may take in secrets.
    pub(super) fn leave(&mut self, actor: Slot) {
        if !self.peer.stays.contains(actor) {
            return;
        }
        let shadow = &self.shadows[actor];
        if shadow.is_pristine() && self.peer.stays.in_step.contains(actor) {
            return self.peer.stays.remove(actor);
        }
        let must_stay = shadow.placed || !self.world.store().replicates_at(actor);
        let may_stay = self.world.store().details(actor).settings.keep_out_of_view
            || self.peer.sleeps(self.world, actor);
        let Some(stay) = self.stay(actor) else { return };
        if !matches!(stay.phase, Phase::Live | Phase::Asleep | Phase::Frozen) {
            return;
        }
        let stays_behind = must_stay || (may_stay && stay.acked().is_some());
        if stays_behind && stay.phase != Phase::Frozen && !stay.has_what_is_owed() {
            // No update will repeat a change of standing that is still on its way.
            let owner_flags = stay.owner_flags();
            self.send_owner_flags(actor, self.tick.previous(), owner_flags);
        }
        self.hand_over(actor);
        let phase =
            if stays_behind { Phase::Frozen } else { Phase::Closing(Removal::NoLongerRelevant) };
        self.peer.stays.set_phase(actor, phase);
        self.peer.stays.review(actor, self.tick);
    }

    /// A removed subobject's fields are still owed to its groups, while a call waits for them.
    pub(super) fn audience_of(&self, actor: Slot) -> Audience {
        let world = self.world;
        let observer = &self.peer.observer;
        let mut audience = Audience::of(world, actor, observer);
        let held = self.peer.stays.get(actor).into_iter().flat_map(|stay| stay.terms().held.keys());
        let removed = held.map(|&part| &self.shadows[part]).filter(|it| !world.contains(it.id));
        for part in removed.filter_map(|shadow| shadow.extras()) {
            audience.add_shared(world, &part.groups, observer);
        }
        audience
    }

    /// Has the actor scored anew when it next waits for room.
    #[inline]
    pub(super) fn forget_score(&mut self, actor: Slot) {
        if let Some(stay) = self.peer.stays.get_mut(actor) {
            stay.urgency = Urgency::default();
        }
    }

    /// As `refresh_audience`, for each of `actors`.
    pub(super) fn refresh_audiences(&mut self, actors: &SlotList) {
        let mut may_be_special = None;
        let own = OwningPlayer::Remote(self.peer.observer.connection);
        self.for_own(actors, |this, actor| {
            let is_common = this.peer.stays.get(actor).is_none_or(Stay::has_common_view);
            let is_special = || Audience::may_be_special(this.world, &this.peer.observer);
            if !is_common
                || this.world.store().details(actor).owning_player == own
                || *may_be_special.get_or_insert_with(is_special)
            {
                this.refresh_audience(actor);
            }
        });
    }

    /// The actor's owner, role or groups may have changed, or the client's groups.
    fn refresh_audience(&mut self, actor: Slot) {
        if !self.peer.stays.contains(actor) {
            return;
        }
        let audience = self.audience_of(actor);
        let tick = self.tick;
        if audience.is_common() && self.peer.stays.in_step.contains(actor) {
            return;
        }
        let Some(stay) = self.stay(actor).filter(|stay| stay.terms().audience != audience) else {
            return;
        };
        if !matches!(stay.phase, Phase::Live | Phase::Asleep | Phase::Frozen) {
            return;
        }
        let conds = stay.terms().audience.difference(&audience);
        let owner_flags = audience.owner_flags;
        stay.add_fresh(tick, |fresh| fresh.conds |= conds);
        let terms = stay.terms_mut();
        terms.entitled_at = tick;
        let is_news = std::mem::replace(&mut terms.audience, audience).owner_flags != owner_flags;
        if is_news {
            terms.owed = tick;
        }
        if stay.phase != Phase::Frozen {
            self.peer.stays.set_phase(actor, Phase::Live);
        } else if is_news {
            self.send_owner_flags(actor, tick, owner_flags);
        }
    }

    fn send_owner_flags(&mut self, actor: Slot, tick: Tick, owner_flags: OwnerFlags) {
        self.connection
            .reliable
            .outgoing
            .push(owner_flags_message(actor, tick, owner_flags).as_bytes());
    }

    /// The actor is destroyed or torn off. `has_level` says whether the client has built its level.
    pub(super) fn end(&mut self, actor: Slot, why: Removal, has_level: bool) {
        let tick = self.tick;
        let shadow = &self.shadows[actor];
        if shadow.placed && has_level && !self.peer.stays.contains(actor) {
            let mut stay = Stay::new(tick, Some(shadow.created), self.now.into());
            stay.phase = Phase::Frozen;
            self.peer.stays.insert(actor, stay, self.shadows);
        }
        let Some(stay) = self.stay(actor) else { return };
        let phase = match stay.phase {
            Phase::Live | Phase::Asleep => Phase::Finishing(why),
            Phase::Frozen => Phase::Closing(why),
            Phase::Closing(Removal::NoLongerRelevant) if why == Removal::Destroyed => {
                Phase::Closing(why)
            }
            _ => return,
        };
        if phase == Phase::Finishing(Removal::TornOff) {
            stay.terms_mut().owed = tick;
        }
        self.peer.stays.set_phase(actor, phase);
        self.peer.stays.review(actor, tick);
    }
}
