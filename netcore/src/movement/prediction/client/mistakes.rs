//! Finds where a prediction differs from the server's state, and reports the first such place.
//!
//! One push can make hundreds of actors wrong, so only the one that is reported is put into words.

use netcore_runtime::schema::{FieldDifference, FieldMask};
use netcore_runtime::wire::NetId;
use netcore_runtime::world::{PredictionView, StateKind, World};

use super::copies::Verdict;
use crate::movement::prediction::Rollback;
use crate::movement::prediction::members::Member;
use crate::movement::prediction::report::RollbackLog;
use crate::movement::prediction::simulation::Simulation;
use crate::movement::prediction::time::TickNumber;

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Mistake {
    tick: TickNumber,
    pub(super) object: NetId,
    /// What the client made of the actor, if it took it not to be there.
    absence: Option<&'static str>,
    difference: Option<Box<FieldDifference>>,
}

/// The first way in which the prediction for `tick` differs from the server's state.
pub(super) fn find_mistake(world: &World, member: &Member, tick: TickNumber) -> Option<Mistake> {
    let view = PredictionView::of(world);
    let copy = member.predicted()?;
    let mistake = |object, absence| Mistake { tick, object, absence, difference: None };
    if copy.since > tick {
        return Some(mistake(member.actor.id(), Some("not spawned")));
    }
    if copy.destroyed_at.is_some_and(|destroyed_at| destroyed_at <= tick) {
        return Some(mistake(member.actor.id(), Some("destroyed")));
    }
    let wrong = member.objects.iter().find(|object| {
        let states = [object.history.at(tick), &object.server_state];
        view.differences(object.handle, StateKind::Predicted, states) & object.sent
            != FieldMask::NONE
    })?;
    Some(mistake(wrong.handle.id(), None))
}

fn mistake_of(member: &Member) -> Option<&Mistake> {
    match &member.predicted()?.verdict {
        Verdict::Wrong(mistake) => Some(mistake),
        _ => None,
    }
}

impl Simulation {
    /// Puts the earliest mistake into words, while the history still has its tick.
    pub(super) fn describe_first_mistake(&mut self, world: &World) -> Option<&Mistake> {
        let wrong = self.members.iter_mut().filter(|member| mistake_of(member).is_some());
        let member = wrong.min_by_key(|member| mistake_of(member).map(|mistake| mistake.tick))?;
        let Mistake { tick, object, absence, ref difference } = *mistake_of(member)?;
        if absence.is_some() || difference.is_some() {
            return mistake_of(member);
        }
        let view = PredictionView::of(world);
        let object = member.objects.iter().find(|it| it.handle.id() == object);
        let difference = object.and_then(|object| {
            let states = [object.history.at(tick), &object.server_state];
            view.first_difference(object.handle, states, object.sent)
        });
        let Verdict::Wrong(mistake) = &mut member.predicted_mut()?.verdict else { return None };
        mistake.difference = difference.map(Box::new);
        Some(mistake)
    }

    /// Counts the corrections of a rollback to the tick `from`, and logs its cause.
    pub(super) fn report_mistakes(&mut self, world: &mut World, from: TickNumber, is_snap: bool) {
        let Some(first) = self.describe_first_mistake(world).cloned() else { return };
        let view = PredictionView::of(world);
        let (field, [predicted, server]) = match (first.absence, first.difference) {
            (None, Some(difference)) => (Some(difference.field), difference.values),
            (absence, _) => (None, [absence.unwrap_or("something else").into(), "there".into()]),
        };
        let rollback = Rollback {
            tick: first.tick.0,
            time: self.tick.time_of(first.tick),
            object: first.object,
            type_name: view.find(first.object).map_or("", |object| view.type_of(object).name()),
            field,
            predicted,
            server,
            replayed_ticks: self.newest.since(from),
            is_snap,
        };
        let log = RollbackLog::of(world);
        for member in self.members.iter().filter(|member| mistake_of(member).is_some()) {
            log.add_correction(member.actor.id());
        }
        log.add(rollback);
    }
}
