//! An actor's settings as plain data.

use netcore::prelude::*;

#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub(crate) enum Reach {
    #[default]
    ByRules,
    Everyone,
    Owner,
    Group,
}

#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub(crate) struct Settings {
    pub(crate) is_local: bool,
    pub(crate) reach: Reach,
    pub(crate) follows_owner: bool,
    pub(crate) is_kept: bool,
    pub(crate) collides: bool,
    pub(crate) has_physics: bool,
    pub(crate) dormancy: Dormancy,
    pub(crate) manual_flush: bool,
    pub(crate) cull_distance: Option<f32>,
    pub(crate) forget_distance: Option<f32>,
    /// The greatest and the least update rate.
    pub(crate) rates: Option<(f32, f32)>,
}

impl Settings {
    pub(crate) fn build(self) -> ActorSettings {
        let (hz, min_hz) = self.rates.unwrap_or((100.0, 100.0));
        let settings = ActorSettings::new()
            .replicates(!self.is_local)
            .collides(self.collides)
            .replicates_physics(self.has_physics)
            .dormancy(self.dormancy)
            .cull_distance(self.cull_distance.unwrap_or(15_000.0))
            .forget_distance(self.forget_distance.unwrap_or(f32::INFINITY))
            .update_hz(hz)
            .min_update_hz(min_hz);
        let settings = match self.reach {
            Reach::ByRules => settings,
            Reach::Everyone => settings.always_relevant(),
            Reach::Owner => settings.only_relevant_to_owner(),
            Reach::Group => settings.only_relevant_to_group(),
        };
        let settings = if self.follows_owner { settings.use_owner_relevancy() } else { settings };
        let settings = if self.is_kept { settings.keep_out_of_view() } else { settings };
        if self.manual_flush { settings.manual_flush() } else { settings }
    }
}
