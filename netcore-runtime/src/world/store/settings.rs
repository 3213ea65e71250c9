//! The orders that change how one actor replicates: its settings, its dormancy and its tear-off.

use super::Store;
use super::journal::Touch;
use crate::wire::{NetId, Slot};
use crate::world::types::{ActorSettings, Dormancy};

impl Store {
    pub(in crate::world) fn configure(
        &mut self,
        actor: NetId,
        change: impl FnOnce(ActorSettings) -> ActorSettings,
    ) {
        let Some(actor) = self.authoritative_actor(actor, "configure") else { return };
        let old = self.objects.details(actor).settings;
        let mut new = change(old);
        if old.dormancy == Dormancy::Never && new.is_dormant() {
            let why =
                "its dormancy is `Never`, so it stays awake; set `Awake` first if it should sleep";
            self.warn_misuse("set_dormancy", actor, why);
            new.dormancy = Dormancy::Never;
        }
        if new == old {
            return;
        }
        self.objects.details_mut(actor).settings = new;
        self.note_if_predictable(actor);
        self.touch(actor, Touch::SETTINGS);
        if new.replicates_physics != old.replicates_physics
            || new.replicates_movement != old.replicates_movement
        {
            self.touch(actor, Touch::STRUCTURE);
        }
        // It must not sit out a wait that the old rate set.
        if new.periods().1 < old.periods().1 {
            self.touch(actor, Touch::FORCE_UPDATE);
        }
        // Writes from before it sleeps are sent, and so are those held while it slept.
        if (new.dormancy, new.manual_flush) != (old.dormancy, old.manual_flush) {
            self.touch(actor, Touch::FLUSHED);
        }
    }

    pub(in crate::world) fn set_replicates(&mut self, actor: NetId, replicates: bool) {
        let Some(actor) = self.authoritative_actor(actor, "set_replicates") else { return };
        if replicates && self.objects.details(actor).torn_off {
            let why = "it is torn off, which is for good; spawn a new actor";
            return self.warn_misuse("set_replicates", actor, why);
        }
        self.configure(self.objects[actor].id, |settings| settings.replicates(replicates));
    }

    pub(in crate::world) fn tear_off(&mut self, actor: NetId) {
        let Some(actor) = self.authoritative_actor(actor, "tear_off") else { return };
        if self.objects.details(actor).is_player {
            return self.warn_misuse("tear_off", actor, "a player's controller cannot be torn off");
        }
        if !self.objects.details(actor).torn_off {
            self.touch(actor, Touch::TORN_OFF | Touch::FLUSHED);
        }
    }

    /// The send that tells clients of the tear-off is done.
    pub(crate) fn finish_tear_off(&mut self, actor: Slot) {
        self.objects.details_mut(actor).torn_off = true;
        self.touch(actor, Touch::SETTINGS);
    }

    /// A torn-off actor replicates up to the send that says so.
    #[inline]
    pub(crate) fn replicates_at(&self, actor: Slot) -> bool {
        let details = self.objects.details(actor);
        details.settings.replicates && !details.torn_off
    }

    /// A level actor that was dormant from the start has been flushed for the first time.
    pub(crate) fn end_initial_dormancy(&mut self, actor: Slot) {
        self.objects.details_mut(actor).settings.dormancy = Dormancy::DormantAll;
    }

    /// Notes an order that the next send carries out, if this machine has authority over the actor.
    pub(in crate::world) fn order(&mut self, actor: NetId, operation: &'static str, touch: Touch) {
        if let Some(actor) = self.authoritative_actor(actor, operation) {
            self.touch(actor, touch);
        }
    }
}
