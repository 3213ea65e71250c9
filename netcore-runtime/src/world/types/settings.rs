//! How an actor replicates. Each actor starts with its type's settings.

use std::time::Duration;

/// Whether an actor sleeps. A sleeping actor's copy stays on a client that it is not relevant to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
#[non_exhaustive]
pub enum Dormancy {
    /// Not asleep.
    #[default]
    Awake,
    /// Not asleep, and `World::set_dormancy` cannot make it so.
    Never,
    /// Asleep for every connection.
    DormantAll,
    /// Asleep for the connections that `Actor::is_dormant_for` names.
    DormantPartial,
    /// For a level actor: asleep from the start, and `DormantAll` from its first flush.
    Initial,
}

/// The clients that simulate an actor ahead of the server. The others draw it as it was a moment ago.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
#[non_exhaustive]
pub enum PredictedBy {
    /// The client that owns it.
    #[default]
    Owner,
    /// Every client that has it.
    Everyone,
    /// Its owner, and each client that has a pawn within this distance of it.
    Within(f32),
    /// No client. Its owner's inputs still drive it on the server.
    Nobody,
}

impl PredictedBy {
    /// Whether a client that does not own the actor may predict it.
    #[inline]
    pub(crate) fn is_beyond_owner(self) -> bool {
        matches!(self, Self::Everyone | Self::Within(_))
    }
}

/// Who an actor is relevant to, before distance counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reach {
    ByRules,
    Everyone,
    Owner,
    Group,
}

/// How an actor replicates: to whom, how often and how urgently.
///
/// A method panics, with the cause, when given a number that makes no sense.
#[derive(Debug, Clone, Copy, PartialEq)]
#[must_use]
pub struct ActorSettings {
    pub(crate) replicates: bool,
    pub(crate) reach: Reach,
    pub(crate) use_owner_relevancy: bool,
    pub(crate) keep_out_of_view: bool,
    pub(crate) collides: bool,
    pub(crate) replicates_movement: bool,
    pub(crate) replicates_physics: bool,
    pub(crate) net_load_on_client: bool,
    pub(crate) lives_in_shown_time: bool,
    pub(crate) manual_flush: bool,
    pub(crate) dormancy: Dormancy,
    pub(crate) predicted_by: PredictedBy,
    pub(crate) cull_distance: f32,
    pub(crate) forget_distance: f32,
    pub(in crate::world) update_hz: f32,
    pub(in crate::world) min_update_hz: Option<f32>,
    pub(crate) priority: Option<f32>,
}

impl Default for ActorSettings {
    fn default() -> Self {
        Self::new()
    }
}

impl ActorSettings {
    /// Replicated, awake, relevant within 15,000, and sent up to 100 times a second.
    pub const fn new() -> Self {
        Self {
            replicates: true,
            reach: Reach::ByRules,
            use_owner_relevancy: false,
            keep_out_of_view: false,
            collides: false,
            replicates_movement: true,
            replicates_physics: false,
            net_load_on_client: true,
            lives_in_shown_time: false,
            manual_flush: false,
            dormancy: Dormancy::Awake,
            predicted_by: PredictedBy::Owner,
            cull_distance: 15_000.0,
            forget_distance: f32::INFINITY,
            update_hz: 100.0,
            min_update_hz: None,
            priority: None,
        }
    }

    /// With `false`, the actor stays on the server. Copies that clients already have freeze.
    pub const fn replicates(mut self, replicates: bool) -> Self {
        self.replicates = replicates;
        self
    }

    /// Relevant to everyone, at any distance.
    pub const fn always_relevant(mut self) -> Self {
        self.reach = Reach::Everyone;
        self
    }

    /// Relevant only to a player who owns it, views it or instigated it.
    pub const fn only_relevant_to_owner(mut self) -> Self {
        self.reach = Reach::Owner;
        self
    }

    /// As `only_relevant_to_owner`, and also to players who share a group with it.
    pub const fn only_relevant_to_group(mut self) -> Self {
        self.reach = Reach::Group;
        self
    }

    /// Undoes `always_relevant`, `only_relevant_to_owner`, `only_relevant_to_group` and
    /// `use_owner_relevancy`.
    pub const fn relevant_by_rules(mut self) -> Self {
        self.reach = Reach::ByRules;
        self.use_owner_relevancy = false;
        self
    }

    /// While it has an owner, the actor is as relevant and as urgent as that owner.
    pub const fn use_owner_relevancy(mut self) -> Self {
        self.use_owner_relevancy = true;
        self
    }

    /// A client to which the actor stops being relevant keeps a frozen copy.
    pub const fn keep_out_of_view(mut self) -> Self {
        self.keep_out_of_view = true;
        self
    }

    /// Undoes `keep_out_of_view`.
    pub const fn remove_out_of_view(mut self) -> Self {
        self.keep_out_of_view = false;
        self
    }

    /// With `true`, the actor stays relevant while it is hidden, as players can still bump into it.
    pub const fn collides(mut self, collides: bool) -> Self {
        self.collides = collides;
        self
    }

    /// With `false`, the actor's `location` field is sent to nobody. It still decides relevancy.
    pub const fn replicates_movement(mut self, replicates: bool) -> Self {
        self.replicates_movement = replicates;
        self
    }

    /// With `true`, an interpolated `Movement` is sent with its angular velocity and sleep, and
    /// fields under the `SimulatedOrPhysics` conditions go to the controlling player too.
    pub const fn replicates_physics(mut self, replicates: bool) -> Self {
        self.replicates_physics = replicates;
        self
    }

    /// Has the actor begin and end on a client when that draws the moments of its spawn and its
    /// destruction. Clients draw a little in the past, so a projectile would otherwise appear early,
    /// and vanish before it is seen to hit.
    ///
    /// Until it begins, game code on the client does not find it, and calls on it wait.
    pub const fn lives_in_shown_time(mut self) -> Self {
        self.lives_in_shown_time = true;
        self
    }

    /// Undoes [`lives_in_shown_time`](Self::lives_in_shown_time): it begins and ends as soon as a
    /// client hears of that.
    pub const fn lives_in_arrival_time(mut self) -> Self {
        self.lives_in_shown_time = false;
        self
    }

    /// Which clients predict the actor and its subobjects. By default, only its owner does.
    #[track_caller]
    pub const fn predicted_by(mut self, clients: PredictedBy) -> Self {
        if let PredictedBy::Within(distance) = clients {
            assert!(distance >= 0.0, "the distance of `PredictedBy::Within` must be zero or more");
        }
        self.predicted_by = clients;
        self
    }

    /// With `false`, clients leave this actor out when they build its level. If it replicates, it
    /// reaches them as a spawned actor does.
    pub const fn net_load_on_client(mut self, load: bool) -> Self {
        self.net_load_on_client = load;
        self
    }

    /// Whether the actor starts asleep.
    pub const fn dormancy(mut self, dormancy: Dormancy) -> Self {
        self.dormancy = dormancy;
        self
    }

    /// While the actor sleeps, writes to it wait for `World::flush_dormancy` or for it to wake.
    pub const fn manual_flush(mut self) -> Self {
        self.manual_flush = true;
        self
    }

    /// Undoes `manual_flush`.
    pub const fn automatic_flush(mut self) -> Self {
        self.manual_flush = false;
        self
    }

    /// How far from a viewer the actor is relevant. It may be zero or infinite.
    #[track_caller]
    pub fn cull_distance(mut self, distance: f32) -> Self {
        assert!(distance >= 0.0, "cull_distance must be zero or more, not {distance}");
        self.cull_distance = distance;
        self
    }

    /// How far from a client's viewers that client keeps its copy of an actor that is not relevant, as
    /// it does if the actor is dormant or has `keep_out_of_view`. Beyond that the copy ends, and it is
    /// spawned anew when the actor is relevant again. The default is infinite.
    ///
    /// An actor that a client has built with its level stays until that level is unloaded.
    #[track_caller]
    pub fn forget_distance(mut self, distance: f32) -> Self {
        assert!(distance >= 0.0, "forget_distance must be zero or more, not {distance}");
        self.forget_distance = distance;
        self
    }

    /// The most times a second that changes are sent. It may be infinite.
    #[track_caller]
    pub fn update_hz(mut self, hz: f32) -> Self {
        assert!(hz > 0.0, "update_hz must be above zero, not {hz}; to send nothing, use dormancy");
        self.update_hz = hz;
        self
    }

    /// Lets the rate sink towards `hz` while the actor changes rarely. It rises again with changes.
    #[track_caller]
    pub fn min_update_hz(mut self, hz: f32) -> Self {
        assert!(hz > 0.0, "min_update_hz must be above zero, not {hz}");
        self.min_update_hz = Some(hz);
        self
    }

    /// The actor's share of a connection that cannot carry everything. The default is 1, or 3
    /// while it is possessed.
    #[track_caller]
    pub fn priority(mut self, priority: f32) -> Self {
        assert!(
            priority > 0.0 && priority.is_finite(),
            "priority must be finite and above zero, not {priority}"
        );
        self.priority = Some(priority);
        self
    }

    /// What [`predicted_by`](Self::predicted_by) has set.
    pub const fn predictors(&self) -> PredictedBy {
        self.predicted_by
    }

    /// The least and the greatest time between sends.
    #[inline]
    pub(crate) fn periods(&self) -> (Duration, Duration) {
        let period = |hz: f32| Duration::from_nanos((1e9 / f64::from(hz)) as u64);
        let least = period(self.update_hz);
        (least, self.min_update_hz.map_or(least, |hz| period(hz).max(least)))
    }

    #[inline]
    pub(crate) fn is_dormant(&self) -> bool {
        !matches!(self.dormancy, Dormancy::Awake | Dormancy::Never)
    }
}
