//! How an actor comes to a client, changes its audience there, and leaves.

use std::time::Duration;

use super::Peer;
use crate::connection::Connection;
use crate::interest::{Audience, INITIAL, OwnerFlags, SlotList, SlotSet, sleeps_for};
use crate::replication::Tick;
use crate::replication::calls::owner_flags_message;
use crate::replication::record::Removal;
use crate::replication::server::shadow::Shadows;
use crate::replication::server::tracking::{ActorPhase, PhaseEvent, TrackedActor, Urgency};
use crate::wire::{Slot, look_ahead};
use crate::world::{OwningPlayer, Player, World};

/// A new actor competes for bandwidth as if it had waited this long already.
const HEAD_START: Duration = Duration::from_secs(1);

/// One client, with all that a send needs to change what it has.
pub(crate) struct PeerContext<'a> {
    pub(crate) peer: &'a mut Peer,
    pub(crate) connection: &'a mut Connection,
    pub(crate) world: &'a World,
    pub(crate) shadows: &'a mut Shadows,
    pub(crate) tick: Tick,
    pub(crate) now: Duration,
}

impl Peer {
    pub(super) fn players<'a>(&'a self, world: &'a World) -> impl Iterator<Item = &'a Player> {
        self.observer
            .controllers
            .iter()
            .filter_map(|&controller| world.player_list().get(controller))
    }

    pub(crate) fn sleeps(&self, world: &World, actor: Slot) -> bool {
        sleeps_for(world, actor, self.players(world))
    }
}

impl PeerContext<'_> {
    /// The actor's entry. An actor in step becomes tracked.
    pub(crate) fn track(&mut self, actor: Slot) -> Option<&mut TrackedActor> {
        self.peer.actors.track(actor, self.shadows, self.tick)
    }

    /// Visits those of `actors` that this client has or is getting.
    #[inline]
    pub(crate) fn for_known(&mut self, actors: &SlotList, mut visit: impl FnMut(&mut Self, Slot)) {
        for &word in actors.words() {
            for actor in self.peer.actors.intersect(word).slots() {
                visit(self, actor);
            }
        }
    }

    /// Prefetches what `enter` or `leave` will read.
    #[inline]
    pub(crate) fn prefetch(&self, actor: Slot) {
        self.shadows.prefetch(actor);
        self.world.store().prefetch_details(actor);
        self.peer.actors.tracked.prefetch_index(actor);
    }

    /// As `enter`, for those of `actors` that are `relevant`.
    pub(crate) fn enter_all(&mut self, actors: &[Slot], relevant: &SlotSet) {
        let Some(&first) = actors.first() else { return };
        let is_ordinary = !Audience::may_be_special(self.world, &self.peer.observer);
        let own = OwningPlayer::Remote(self.peer.observer.connection);
        let sent_at = self.now.saturating_sub(HEAD_START).into();
        if !self.shadows[first].placed {
            self.peer.actors.tracked.reserve(actors.len());
            self.peer.actors.tracked.prefetch_free(actors.len());
        }
        for (at, &actor) in actors.iter().enumerate() {
            look_ahead(actors, at, |actor| self.prefetch(actor), |_| {});
            if !relevant.contains(actor) {
                continue;
            }
            let is_plain_spawn = is_ordinary
                && !self.shadows[actor].placed
                && self.world.store().details(actor).owning_player != own
                && !self.peer.actors.contains(actor);
            if is_plain_spawn {
                tracing::trace!(slot = actor.0, "actor is due to spawn");
                let tracked = TrackedActor::new(self.tick, None, sent_at);
                self.peer.actors.insert(actor, tracked, self.shadows);
            } else {
                self.enter(actor);
            }
        }
    }

    /// Gives the client an actor that has become relevant. Call it after the capture.
    pub(super) fn enter(&mut self, actor: Slot) {
        if self.peer.actors.in_step.contains(actor) {
            return;
        }
        let tick = self.tick;
        let shadow = &self.shadows[actor];
        let Some(tracked) = self.peer.actors.get_mut(actor) else {
            let audience = Audience::of(self.world, actor, &self.peer.observer);
            if shadow.is_pristine() && audience.is_common() {
                return self.peer.actors.insert_in_step(actor, self.shadows);
            }
            let sent_at = self.now.saturating_sub(HEAD_START).into();
            if shadow.placed {
                let tracked = TrackedActor::placed(tick, shadow.created, sent_at);
                self.peer.actors.insert(actor, tracked, self.shadows);
                return self.unfreeze(actor);
            }
            tracing::trace!(slot = actor.0, "actor is due to spawn");
            let tracked = TrackedActor::new(tick, None, sent_at).with_audience(audience);
            return self.peer.actors.insert(actor, tracked, self.shadows);
        };
        match tracked.phase() {
            ActorPhase::Frozen | ActorPhase::Closing(Removal::NoLongerRelevant) => {
                self.unfreeze(actor)
            }
            // The client may or may not have removed it. A spawn is right for both.
            ActorPhase::Removing(Removal::NoLongerRelevant) => {
                let audience = Audience::of(self.world, actor, &self.peer.observer);
                tracked.restart(tick, audience);
                self.peer.actors.change_phase(actor, PhaseEvent::BecameRelevant);
            }
            _ => {}
        }
    }

    /// Resumes the updates of a copy that the client has kept.
    fn unfreeze(&mut self, actor: Slot) {
        self.peer.actors.change_phase(actor, PhaseEvent::BecameRelevant);
        if let Some(tracked) = self.peer.actors.get_mut(actor) {
            tracked.extras_mut().entitled_at = self.tick;
            tracked.add_resend(self.tick, |resend| {
                resend.conds |= INITIAL;
                resend.after_absence = true;
            });
        }
        self.refresh_audience(actor);
    }

    /// Takes away an actor that is no longer relevant. Call it before the capture, which may take
    /// in values that this client must not see.
    pub(crate) fn leave(&mut self, actor: Slot) {
        if !self.peer.actors.contains(actor) {
            return;
        }
        let shadow = &self.shadows[actor];
        if shadow.is_pristine() && self.peer.actors.in_step.contains(actor) {
            return self.peer.actors.remove(actor);
        }
        let details = self.world.store().details(actor);
        let has_level = details.level.is_none_or(|level| !self.peer.is_leaving(level));
        let must_keep = shadow.placed || (has_level && !self.world.store().replicates_at(actor));
        let may_keep =
            has_level && (details.settings.keep_out_of_view || self.peer.sleeps(self.world, actor));
        if may_keep && !must_keep && details.settings.forget_distance.is_finite() {
            self.peer.kept.insert(actor);
        }
        let Some(tracked) = self.track(actor) else { return };
        if tracked.phase().is_leaving() {
            return;
        }
        let keeps_copy = must_keep || (may_keep && tracked.acked().is_some());
        if keeps_copy && tracked.phase() != ActorPhase::Frozen && !tracked.has_what_is_owed() {
            // A frozen copy gets no update that would repeat a lost change of its owner flags.
            let owner_flags = tracked.owner_flags();
            self.send_owner_flags(actor, self.tick.previous(), owner_flags);
        }
        self.transfer_awaited_state(actor);
        self.peer.actors.change_phase(actor, PhaseEvent::BecameIrrelevant { keeps_copy });
        self.peer.actors.advance(actor, self.tick);
    }

    /// The client's audience for an actor. It includes the groups of removed subobjects, whose
    /// fields are still owed while a call waits for them.
    pub(super) fn audience_of(&self, actor: Slot) -> Audience {
        let world = self.world;
        let observer = &self.peer.observer;
        let mut audience = Audience::of(world, actor, observer);
        let held = self
            .peer
            .actors
            .get(actor)
            .into_iter()
            .flat_map(|tracked| tracked.extras().held.keys());
        let removed = held.map(|&part| &self.shadows[part]).filter(|it| !world.contains(it.id));
        for part in removed.filter_map(|shadow| shadow.extras()) {
            audience.add_shared(world, &part.groups, observer);
        }
        audience
    }

    /// Has the actor scored anew when it next waits for room.
    #[inline]
    pub(crate) fn forget_score(&mut self, actor: Slot) {
        if let Some(tracked) = self.peer.actors.get_mut(actor) {
            tracked.urgency = Urgency::default();
        }
    }

    /// As `refresh_audience`, for each of `actors`.
    pub(crate) fn refresh_audiences(&mut self, actors: &SlotList) {
        let mut may_be_special = None;
        let own = OwningPlayer::Remote(self.peer.observer.connection);
        self.for_known(actors, |this, actor| {
            let is_common = this.peer.actors.get(actor).is_none_or(TrackedActor::has_common_view);
            let is_special = || Audience::may_be_special(this.world, &this.peer.observer);
            if !is_common
                || this.world.store().details(actor).owning_player == own
                || *may_be_special.get_or_insert_with(is_special)
            {
                this.refresh_audience(actor);
            }
        });
    }

    /// Sends what the client newly may see, after a change of the actor's owner, role or groups, or
    /// of the client's groups.
    fn refresh_audience(&mut self, actor: Slot) {
        if !self.peer.actors.contains(actor) {
            return;
        }
        let audience = self.audience_of(actor);
        let tick = self.tick;
        if audience.is_common() && self.peer.actors.in_step.contains(actor) {
            return;
        }
        let Some(tracked) =
            self.track(actor).filter(|tracked| tracked.extras().audience != audience)
        else {
            return;
        };
        if tracked.phase().is_leaving() {
            return;
        }
        let conds = tracked.extras().audience.difference(&audience);
        let owner_flags = audience.owner_flags;
        tracked.add_resend(tick, |resend| resend.conds |= conds);
        let extras = tracked.extras_mut();
        extras.entitled_at = tick;
        let has_new_flags =
            std::mem::replace(&mut extras.audience, audience).owner_flags != owner_flags;
        if has_new_flags {
            extras.owed = tick;
        }
        if tracked.phase() != ActorPhase::Frozen {
            self.peer.actors.change_phase(actor, PhaseEvent::AudienceChanged);
        } else if has_new_flags {
            self.send_owner_flags(actor, tick, owner_flags);
        }
    }

    fn send_owner_flags(&mut self, actor: Slot, tick: Tick, owner_flags: OwnerFlags) {
        self.connection
            .reliable
            .outgoing
            .push(owner_flags_message(actor, tick, owner_flags).as_bytes());
    }

    /// Starts the removal of an actor that was destroyed, unloaded or torn off. `has_level` says
    /// whether the client has built the actor's level, and so has a copy that was never
    /// sent.
    pub(crate) fn end(&mut self, actor: Slot, why: Removal, has_level: bool) {
        let tick = self.tick;
        let shadow = &self.shadows[actor];
        let has_built_it = shadow.placed && has_level && self.peer.knows(shadow.class);
        if has_built_it && !self.peer.actors.contains(actor) {
            let tracked = TrackedActor::placed(tick, shadow.created, self.now.into());
            self.peer.actors.insert(actor, tracked, self.shadows);
        }
        if why == Removal::Destroyed
            && self.world.store().details(actor).settings.lives_in_shown_time
        {
            self.queue_shown_end(actor);
        }
        let Some(tracked) = self.track(actor) else { return };
        let event = PhaseEvent::Ended(why);
        let Some(phase) = tracked.phase().after(event) else { return };
        if phase == ActorPhase::Finishing(Removal::TornOff) {
            tracked.extras_mut().owed = tick;
        }
        self.peer.actors.change_phase(actor, event);
        self.peer.actors.advance(actor, tick);
    }
}
