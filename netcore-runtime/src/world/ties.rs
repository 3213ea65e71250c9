//! An actor's links, and why a copy ends, as replays tell of them.

use super::Links;
use crate::wire::NetId;

/// An actor's ties to other actors.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub struct Ties {
    /// The actor that owns it.
    pub owner: Option<NetId>,
    /// The actor that caused it.
    pub instigator: Option<NetId>,
    /// The actor that it is attached to.
    pub attached_to: Option<NetId>,
    /// The controller that possesses it.
    pub controller: Option<NetId>,
    /// The pawn that it possesses.
    pub pawn: Option<NetId>,
    /// Whether it is hidden.
    pub hidden: bool,
}

impl Ties {
    pub(crate) fn of(links: Links) -> Self {
        let Links { owner, instigator, attached_to, controller, pawn, hidden } = links;
        Self { owner, instigator, attached_to, controller, pawn, hidden }
    }

    pub(crate) fn links(self) -> Links {
        let Self { owner, instigator, attached_to, controller, pawn, hidden } = self;
        Links { owner, instigator, attached_to, controller, pawn, hidden }
    }
}

/// Why an object leaves a replay.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Removal {
    /// The server destroyed it.
    Destroyed,
    /// It lives on, but is now for some players only.
    NoLongerRelevant,
    /// The server left it to each machine.
    TornOff,
}
