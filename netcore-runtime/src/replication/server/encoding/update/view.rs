//! All that an update depends on beside its actor and its baseline.

use std::collections::BTreeMap;

use crate::interest::Audience;
use crate::replication::server::shadow::Shadow;
use crate::schema::CondSet;
use crate::wire::{Slot, Tick};

/// What a client may lack although it has the baseline. It is sent until that is acknowledged.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
pub(crate) struct Resend {
    /// Fields and subobjects under these conditions may just have become visible.
    pub(crate) conds: CondSet,
    /// The list of subobjects may differ for this connection alone.
    pub(crate) parts: bool,
    /// The client was not entitled to what happened since the baseline, only to the outcome.
    pub(crate) after_absence: bool,
}

/// The subobjects that reliable calls keep on the client, each with the number of those calls.
pub(crate) type CalledParts = BTreeMap<Slot, u32>;

static NONE_CALLED: CalledParts = CalledParts::new();

/// Connections with the same view and the same baseline get the same bits.
#[derive(Debug, Clone, Copy)]
pub(crate) struct ClientView<'a> {
    pub(crate) audience: &'a Audience,
    pub(crate) resend: Resend,
    pub(crate) held: &'a CalledParts,
    /// The last state of a held subobject that was removed before this tick may be a secret.
    pub(crate) entitled_since: Tick,
    /// The conditions that the audience meets for an object in no group.
    met: CondSet,
}

impl<'a> ClientView<'a> {
    /// The view of an audience that lacks nothing and has made no call.
    #[inline]
    pub(crate) fn of(audience: &'a Audience) -> Self {
        Self {
            audience,
            resend: Resend::default(),
            held: &NONE_CALLED,
            entitled_since: Tick::NEVER,
            met: audience.meets(&[]),
        }
    }

    /// This view, for a client that lacks something or has calls on their way.
    #[inline]
    pub(crate) fn with(self, resend: Resend, held: &'a CalledParts, entitled_since: Tick) -> Self {
        Self { resend, held, entitled_since, ..self }
    }

    #[inline(always)]
    pub(super) fn conditions_met(&self, object: &Shadow) -> CondSet {
        if self.audience.has_groups() { self.audience.meets(object.groups()) } else { self.met }
    }

    /// Whether it may need to hear of subobjects that have not changed.
    #[inline(always)]
    pub(super) fn may_relist_parts(&self) -> bool {
        self.resend != Resend::default() || !self.held.is_empty()
    }

    pub(super) fn holds(&self, part: Slot) -> bool {
        self.held.contains_key(&part)
    }
}
