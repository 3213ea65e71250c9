//! A session on its host: the listing that follows from settings and game, and who is let in.

use std::collections::{BTreeSet, HashSet};

use super::invite::Code;
use super::listing::{ListingFields, accepts_property, can_share_key, with_key_of};
use super::status::{ServerStatus, SlotClaim, SlotRequest};
use super::text::clean_name;
use super::{
    Listing, Reply, SessionBackend, SessionError, SessionId, SessionPlayer, SessionSettings,
    SessionState,
};

/// The slots of a session for which neither the settings nor the game give a number.
const DEFAULT_SLOTS: u32 = 16;
const MAX_INVITES: usize = 4096;
const MAX_NAMED_PLAYERS: usize = 4096;

/// The game and build that a listing is for.
#[derive(Clone, Debug)]
pub(super) struct GameBuild {
    pub(super) game: String,
    pub(super) build_id: String,
    /// The versions of the earlier builds that the game accepts.
    pub(super) accepted: Vec<String>,
}

/// What a backend is to be told.
pub(super) enum SessionChange {
    Started,
    Ended,
    Registered(SessionPlayer),
    Unregistered(SessionPlayer),
    Updated,
}

impl SessionChange {
    pub(super) fn tell(
        self,
        backend: &mut dyn SessionBackend,
        listing: &Listing,
        reply: Reply<()>,
    ) {
        match self {
            Self::Started => backend.start(listing, reply),
            Self::Ended => backend.end(listing, reply),
            Self::Registered(player) => backend.register_player(&player, listing, reply),
            Self::Unregistered(player) => backend.unregister_player(&player, listing, reply),
            Self::Updated => backend.update(listing, reply),
        }
    }
}

pub(super) struct Hosted {
    /// `None` until the backend has answered `create`.
    pub(super) id: Option<SessionId>,
    pub(super) listing: Listing,
    /// The invite that its join code stands for.
    coded_invite: Option<Code>,
    /// The listing changed in a backend's reply, where the backend cannot be called. `follow` tells it.
    is_update_due: bool,
    inputs: ListingInputs,
}

/// All that a listing is made from.
struct ListingInputs {
    title: GameBuild,
    settings: SessionSettings,
    served: ServerStatus,
    state: SessionState,
    named: BTreeSet<String>,
    invites: HashSet<Code>,
}

impl Hosted {
    pub(super) fn new(
        title: GameBuild,
        settings: SessionSettings,
        served: ServerStatus,
    ) -> Result<Self, SessionError> {
        let state = served.state.unwrap_or_default();

        let inputs = ListingInputs {
            title,
            settings,
            served,
            state,
            named: BTreeSet::new(),
            invites: HashSet::new(),
        };
        let listing = inputs.listing(&inputs.served)?;
        Ok(Self { id: None, listing, coded_invite: None, is_update_due: false, inputs })
    }

    pub(super) fn settings(&self) -> &SessionSettings {
        &self.inputs.settings
    }

    pub(super) fn players(&self) -> impl Iterator<Item = SessionPlayer> {
        let named = self.inputs.named.iter().cloned().map(SessionPlayer::Named);
        self.inputs.served.players.keys().cloned().chain(named)
    }

    fn relist(&mut self) -> Result<(), SessionError> {
        self.listing = self.inputs.listing(&self.inputs.served)?;
        Ok(())
    }

    pub(super) fn update(
        &mut self,
        settings: SessionSettings,
    ) -> Result<SessionChange, SessionError> {
        let before = std::mem::replace(&mut self.inputs.settings, settings);
        self.relist().inspect_err(|_| self.inputs.settings = before)?;
        Ok(SessionChange::Updated)
    }

    pub(super) fn set_state(&mut self, state: SessionState) -> Result<SessionChange, SessionError> {
        let before = std::mem::replace(&mut self.inputs.state, state);
        self.relist()?;
        Ok(match (before, state) {
            _ if before == state => SessionChange::Updated,
            (_, SessionState::InProgress) => SessionChange::Started,
            (SessionState::InProgress, _) => SessionChange::Ended,
            _ => SessionChange::Updated,
        })
    }

    pub(super) fn register(&mut self, name: &str) -> Result<SessionChange, SessionError> {
        let name = clean_name(name);
        if self.inputs.named.contains(&name) {
            return Ok(SessionChange::Updated);
        }
        if self.listing.free_slots() == 0 && self.listing.free_private_slots() == 0 {
            return Err(SessionError::Full);
        }
        check_count(self.inputs.named.len(), MAX_NAMED_PLAYERS, "named players; unregister some")?;
        self.inputs.named.insert(name.clone());
        self.relist()?;
        Ok(SessionChange::Registered(SessionPlayer::Named(name)))
    }

    pub(super) fn unregister(&mut self, name: &str) -> Result<SessionChange, SessionError> {
        let Some(name) = self.inputs.named.take(&clean_name(name)) else {
            return Ok(SessionChange::Updated);
        };
        self.relist()?;
        Ok(SessionChange::Unregistered(SessionPlayer::Named(name)))
    }

    pub(super) fn add_invite(&mut self, code: Code) -> Result<(), SessionError> {
        if !self.inputs.settings.invites {
            return Err(SessionError::InvitesOff);
        }
        check_count(self.inputs.invites.len(), MAX_INVITES, "invites; revoke some")?;
        self.inputs.invites.insert(code);
        Ok(())
    }

    pub(super) fn revoke(&mut self, code: Code) -> Result<SessionChange, SessionError> {
        self.inputs.invites.remove(&code);
        self.relist()?;
        Ok(SessionChange::Updated)
    }

    /// Notes the invite behind a new join code, and revokes the one before. Players who came in by
    /// that one lose their claim to a private slot, which can change the listing.
    pub(super) fn set_coded_invite(&mut self, code: Code) {
        if let Some(earlier) = self.coded_invite.replace(code) {
            self.is_update_due |= self.revoke(earlier).is_ok();
        }
    }

    /// Updates the listing from the server's present state. Only a change of the match moves the
    /// session's state, so a `start` or `end` by hand holds until the next one.
    pub(super) fn follow(&mut self, now: &ServerStatus) -> Vec<SessionChange> {
        let is_update_due = std::mem::take(&mut self.is_update_due);
        if *now == self.inputs.served && !is_update_due {
            return Vec::new();
        }
        let before = std::mem::replace(&mut self.inputs.served, now.clone());
        let only_in = |one: &ServerStatus, other: &ServerStatus| -> Vec<_> {
            one.players.keys().filter(|key| !other.players.contains_key(key)).cloned().collect()
        };
        let mut changes: Vec<_> =
            only_in(&before, now).into_iter().map(SessionChange::Unregistered).collect();
        changes.extend(only_in(now, &before).into_iter().map(SessionChange::Registered));

        let state = match (self.inputs.state, now.state.filter(|_| now.state != before.state)) {
            // A lobby that is left was no match.
            (held, None) | (held @ SessionState::Waiting, Some(SessionState::Ended)) => held,
            (_, Some(next)) => next,
        };
        match self.set_state(state) {
            Ok(SessionChange::Updated) if !changes.is_empty() => {}
            Ok(moved) => changes.push(moved),
            Err(error) => tracing::warn!("the session cannot follow its server: {error}"),
        }
        changes
    }

    /// Whether someone may log in to the server as it is `now`.
    pub(super) fn admit(
        &self,
        now: &ServerStatus,
        applicant: &SlotRequest,
    ) -> Result<(), SessionError> {
        let listing = self.inputs.listing(now)?;
        let has_invite = applicant.shown.is_some_and(|shown| self.inputs.honours(shown));
        if !applicant.is_returning {
            listing.check_entry(has_invite)?;
        }
        if !applicant.needs_slot {
            return Ok(());
        }
        let needs_no_invite = applicant.shown == Some(SlotClaim::AtTheHost)
            || (applicant.is_returning && listing.is_private());
        if needs_no_invite && listing.free_private_slots() > 0 {
            return Ok(());
        }
        listing.check_room(has_invite)
    }
}

impl ListingInputs {
    fn honours(&self, shown: SlotClaim) -> bool {
        match shown {
            SlotClaim::AtTheHost => true,
            SlotClaim::Invite(code) => self.invites.contains(&code),
        }
    }

    fn listing(&self, served: &ServerStatus) -> Result<Listing, SessionError> {
        let settings = &self.settings;
        let private_slots = settings.private_slots;
        let public_slots = settings.public_slots.unwrap_or_else(|| {
            served.player_limit.unwrap_or(DEFAULT_SLOTS).saturating_sub(private_slots)
        });

        // Those with a claim fill the private slots first, and the others the public ones.
        let has_claim = |shown: &&SlotClaim| self.honours(**shown);
        let players = (served.players.len() + served.held_places + self.named.len()) as u32;
        let claims = served.players.values().flatten().filter(has_claim).count() + self.named.len();
        let in_private =
            (claims as u32).max(players.saturating_sub(public_slots)).min(private_slots);
        let room = served.player_limit.map_or(u32::MAX, |limit| limit.saturating_sub(players));
        let free_public_slots = public_slots.saturating_sub(players - in_private).min(room);

        let url = match (&settings.url, &served.url) {
            (Some(given), Some(own)) if given.key().is_none() && can_share_key(given, own) => {
                with_key_of(own, given)
            }
            (given, own) => given.as_ref().or(own.as_ref()).cloned(),
        };
        let mut properties = settings.properties.clone();
        if settings.build_id.is_none() {
            properties.extend(accepts_property(&self.title.accepted));
        }
        Listing::try_from(ListingFields {
            game: self.title.game.clone(),
            build_id: settings.build_id.as_ref().unwrap_or(&self.title.build_id).clone(),
            name: settings.name.clone(),
            map: served.map.clone(),
            url,
            state: self.state,
            advertised: settings.advertised,
            dedicated: served.is_dedicated,
            join_in_progress: settings.join_in_progress,
            invites: settings.invites,
            players,
            public_slots,
            private_slots,
            free_public_slots,
            free_private_slots: (private_slots - in_private).min(room - free_public_slots),
            properties,
        })
    }
}

fn check_count(count: usize, limit: usize, what_and_cure: &str) -> Result<(), SessionError> {
    if count < limit {
        return Ok(());
    }
    Err(SessionError::Limit(format!("the session has {limit} {what_and_cure}")))
}
