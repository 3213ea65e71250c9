//! Decides which of an object's fields a receiver is sent. Clients and replays both go by this.

use crate::replication::server::shadow::{Shadow, ShadowFields};
use crate::schema::{Cond, CondSet, FieldSet, TypeInfo};
use crate::wire::Tick;

/// What a receiver may see of one object, and what it has.
#[derive(Debug, Clone, Copy)]
pub(crate) struct FieldReceiver {
    /// The conditions under which it gets a field now.
    pub(crate) visible: CondSet,
    /// It has the fields as of this tick or later. `NEVER` if it has none.
    pub(crate) baseline: Tick,
    /// The conditions that it may only just have come to meet, so that it lacks those fields.
    pub(crate) revealed: CondSet,
    /// It built the object itself, with the values that the object was created with.
    pub(crate) has_built_it: bool,
}

/// The outcome of [`Selection::choose`]. The space is reused.
#[derive(Debug, Default)]
pub(crate) struct Selection {
    pub(crate) chosen: FieldSet,
    /// The chosen fields of which the receiver's value is unknown, as they were hidden from it.
    pub(crate) revealed: FieldSet,
}

impl Selection {
    /// Chooses the visible fields that have changed since the baseline, or were hidden then.
    #[inline(always)]
    pub(crate) fn choose(
        &mut self,
        info: &TypeInfo,
        shadow: &Shadow,
        stored: ShadowFields<'_>,
        receiver: FieldReceiver,
    ) {
        self.chosen.clear();
        self.revealed.clear();
        let switches = shadow.switches();
        let may_be_revealed = !switches.is_empty() || receiver.revealed != CondSet::EMPTY;
        for (index, field) in info.fields.iter().enumerate() {
            let changed = stored.changed(field);
            let mut cond = field.cond;
            let mut is_changed = changed > receiver.baseline;
            if may_be_revealed && changed != Tick::NEVER {
                let switched;
                (cond, switched) = switches.get(index).copied().unwrap_or((cond, Tick::NEVER));
                let is_always_known = changed == shadow.created
                    && (receiver.has_built_it || field.cond == Cond::InitialOnly);
                let is_revealed = !is_always_known
                    && (switched > receiver.baseline || receiver.revealed.contains(cond));
                self.revealed.insert_if(index, is_revealed && receiver.visible.contains(cond));
                is_changed |= is_revealed;
            }
            self.chosen.insert_if(index, is_changed & receiver.visible.contains(cond));
        }
    }

    /// Amends the choice for the fields that their owner decides. The owner is ahead of the server, and
    /// is not sent them. A former owner has values of its own in them, and gets them whole.
    #[inline(never)]
    pub(crate) fn amend_owner_fields(
        &mut self,
        info: &TypeInfo,
        shadow: &Shadow,
        stored: ShadowFields<'_>,
        receiver: FieldReceiver,
        is_owner: bool,
    ) {
        let may_have_owned = receiver.revealed.contains(Cond::SkipOwner);
        for &(index, _) in &info.owner_fields {
            if is_owner {
                self.chosen.remove(index);
                self.revealed.remove(index);
            } else if may_have_owned
                && stored.changed(&info.fields[index]) != Tick::NEVER
                && receiver.visible.contains(shadow.condition(info, index))
            {
                self.chosen.insert(index);
                self.revealed.insert(index);
            }
        }
    }
}
