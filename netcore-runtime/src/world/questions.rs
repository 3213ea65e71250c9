//! Puts questions about one actor and one player to the actor's type.

use super::{Class, Viewer};

impl Viewer<'_> {
    /// The type's own answer, or `None` if the type leaves relevancy to the rules.
    pub(crate) fn ask_relevancy(&self, by_rules: bool) -> Option<bool> {
        let ask = self.class().is_relevant;
        let answer = ask(self.world.members(self.actor)?, self, by_rules);
        (!self.answered_by_default.get()).then_some(answer)
    }

    pub(crate) fn ask_score(&self, by_rules: f32) -> f32 {
        let actor = self.world.members(self.actor);
        actor.map_or(by_rules, |actor| (self.class().score)(actor, self, by_rules))
    }

    pub(crate) fn ask_dormancy(&self) -> bool {
        self.world
            .members(self.actor)
            .is_some_and(|actor| (self.class().is_dormant_for)(actor, self))
    }

    fn class(&self) -> &Class {
        &self.world.catalog[self.world.objects[self.actor].class]
    }
}
