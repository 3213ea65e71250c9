//! The views of one actor that one client has been entitled to, and whether its copy is any of
//! them.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use netcore::prelude::*;

use super::rules::Visibility;
use super::views::{Relevancy, Replica, View};
use crate::breach::{Checked, Compared, Guarantee, ensure};
use crate::game::fields::Field;
use crate::game::types;

/// How many views a report compares a copy with.
const MAX_MISMATCHES: usize = 12;

/// One actor and one client, over a whole run.
#[derive(Debug, Default)]
pub(crate) struct History {
    /// The views in order, each with the time of the first send at which it held.
    pub(crate) views: Vec<(Duration, View)>,
    /// The copy is known to be no older than this view.
    pub(crate) floor: usize,
    /// The newest view at which a reliable call was made that has run.
    pub(crate) called_at: usize,
    pub(crate) copy: Option<Replica>,
    /// The actor's static subobjects, which a copy always has.
    pub(crate) statics: BTreeSet<NetId>,
    /// The subobjects that reliable calls may keep on the client for a while.
    pub(crate) called: BTreeSet<NetId>,
    /// The subobjects that have moved to, from or within the actor.
    pub(crate) moved: BTreeSet<NetId>,
    /// The client has ended a copy with its level.
    pub(crate) was_unloaded: bool,
    /// The last view is that of a level that was built again, and says nothing of the server.
    pub(crate) is_rebuilt: bool,
}

/// The histories of a client's other actors, from which a subobject may bring values.
pub(crate) type Others<'a> = &'a BTreeMap<NetId, History>;

impl History {
    pub(crate) fn push(&mut self, now: Duration, view: View) {
        if self.views.last().is_none_or(|(_, last)| *last != view) {
            self.views.push((now, view));
        }
    }

    pub(crate) fn since(&self, index: usize) -> impl Iterator<Item = &View> {
        self.views[index..].iter().map(|(_, view)| view)
    }

    /// Accepts the client's present copy, and raises `floor` to the view that it matches. Fails
    /// unless that is the view at `floor` or a later one.
    pub(crate) fn advance(&mut self, world: &World, copy: Replica, others: Others<'_>) -> Checked {
        let due = self.floor.max(self.called_at)..self.views.len();
        let check =
            |at| self.fits(at, &copy).and_then(|()| self.keeps_secrets(at, world, &copy, others));
        let Some(index) = due.clone().find(|&index| check(index).is_ok()) else {
            let mismatch = |at: usize| {
                check(at).err().map(|why| format!("\n    at {:.2?}: {why}", self.views[at].0))
            };
            let mismatches: String = due.filter_map(mismatch).take(MAX_MISMATCHES).collect();
            let (guarantee, what) = self.diagnose(&copy);
            return Err(guarantee.breach(format!("its copy {what}{mismatches}")));
        };
        self.floor = index;
        self.copy = Some(copy);
        Ok(())
    }

    /// Names the guarantee that a copy breaks, when it matches none of the views that it may have.
    fn diagnose(&self, copy: &Replica) -> (Guarantee, &'static str) {
        let is_allowed = |id| self.statics.contains(id) || self.has_shown(*id);
        match (0..self.views.len()).rfind(|&index| self.fits(index, copy).is_ok()) {
            Some(index) if index < self.floor => {
                (Guarantee::NeverBackwards, "has gone back to an older state")
            }
            Some(index) if index < self.called_at => {
                (Guarantee::StateBeforeCall, "is older than a call that has run")
            }
            None if copy.objects.keys().all(is_allowed) => {
                (Guarantee::Atomic, "is no state that the server had")
            }
            _ => (Guarantee::Secrecy, "has something that it has no right to"),
        }
    }

    fn has_shown(&self, id: NetId) -> bool {
        self.since(0).any(|view| view.objects.contains_key(&id))
    }

    /// Whether the copy is this view, with nothing left over.
    pub(crate) fn is_at(&self, index: usize, copy: &Replica) -> Compared {
        let view = &self.views[index].1;
        let is_due = |id| view.objects.get(id).is_some_and(|shown| !shown.is_removed);
        for id in copy.objects.keys() {
            ensure!(is_due(id) || self.statics.contains(id) || copy.is_torn_off, "{id} lingers");
        }
        self.fits(index, copy)
    }

    /// Whether a level actor's initial fields are from when it last came into view.
    pub(crate) fn has_first_state(&self, copy: &Replica) -> Compared {
        let absence = self.views.iter().rposition(|(_, view)| view.relevancy == Relevancy::No);
        let since_arrival = || self.since(absence.unwrap_or(0) + 1);
        // A subobject that has moved here keeps the first state that it had elsewhere.
        for (&id, fields) in copy.objects.iter().filter(|(id, _)| !self.moved.contains(id)) {
            for (at, field) in fields.iter().enumerate() {
                let is_initial =
                    since_arrival().all(|view| view.visibility(id, at) == Visibility::Initial);
                let is_right = !is_initial
                    || since_arrival().any(|view| view.objects[&id].fields[at] == *field);
                ensure!(is_right, "`{}` of {id} is older than its arrival", field.name);
            }
        }
        Ok(())
    }

    fn fits(&self, index: usize, copy: &Replica) -> Compared {
        let view = &self.views[index].1;
        ensure!(view.relevancy != Relevancy::No, "not relevant");
        ensure!(view.links == copy.links, "it has {:?}, not {:?}", copy.links, view.links);
        // A copy that gets no more updates is still told when its ownership changes.
        let was_told = || {
            let mut later = self.since(index).skip_while(|view| view.standing != copy.standing);
            later.any(|view| view.relevancy != Relevancy::Yes)
        };
        let stands_right = copy.is_torn_off || view.standing == copy.standing || was_told();
        ensure!(stands_right, "it has {:?}, not {:?}", copy.standing, view.standing);
        // A copy that gets no more updates loses a subobject to the actor that has it now.
        let may_be_frozen = || self.since(index).any(|view| view.relevancy != Relevancy::Yes);
        for (&id, shown) in view.objects.iter().filter(|(_, shown)| !shown.is_removed) {
            let Some(fields) = copy.objects.get(&id) else {
                let parent_of = |id: &NetId| view.objects.get(id)?.parent;
                let mut lineage = std::iter::successors(Some(id), parent_of);
                let has_moved = lineage.any(|id| self.moved.contains(&id));
                ensure!(has_moved && may_be_frozen(), "it lacks {id}");
                continue;
            };
            view.agrees(id, fields)?;
            let parent = copy.parents.get(&id).copied();
            ensure!(parent == shown.parent, "{id} is below {parent:?}, not {:?}", shown.parent);
        }
        for id in copy.objects.keys() {
            let may_stay = self.statics.contains(id) || self.called.contains(id);
            ensure!(may_stay || view.objects.contains_key(id), "it has {id} too");
        }
        Ok(())
    }

    /// Checks the fields that the view does not keep current: each is as it was, or has a value
    /// that the client was entitled to on the way.
    fn keeps_secrets(
        &self,
        index: usize,
        world: &World,
        copy: &Replica,
        others: Others<'_>,
    ) -> Compared {
        let passed = || self.since(self.floor).take(index + 1 - self.floor);
        let has_returned = self.since(0).any(|view| view.relevancy != Relevancy::Yes);
        for (&id, fields) in &copy.objects {
            let before = self.copy.as_ref().and_then(|copy| copy.objects.get(&id));
            let blank = before.is_none().then(|| types::blank(world, id)).flatten();
            for (at, field) in fields.iter().enumerate() {
                let is_unsent = match (before, &blank) {
                    (Some(before), _) => before[at] == *field,
                    (None, blank) => {
                        let hides = |view: &View| {
                            view.relevancy != Relevancy::No
                                && view.visibility(id, at) == Visibility::Hidden
                        };
                        blank.as_ref().is_some_and(|blank| blank[at] == *field)
                            && passed().any(hides)
                    }
                };
                if is_unsent {
                    continue;
                }
                let shows = |view: &View| view.shows(id, at, field);
                let is_from_elsewhere = || {
                    let histories =
                        others.values().chain([self]).filter(|it| it.moved.contains(&id));
                    types::blank(world, id).is_some_and(|blank| blank[at] == *field)
                        || histories.flat_map(|history| history.since(0)).any(shows)
                };
                if self.moved.contains(&id) && is_from_elsewhere() {
                    continue;
                }
                let Field { name, value, .. } = field;
                ensure!(passed().any(shows), "`{name}` of {id} was never due to be {value:?}");
                let is_settled = before.is_some()
                    && !has_returned
                    && passed().all(|view| view.visibility(id, at) == Visibility::Initial);
                ensure!(!is_settled, "`{name}` of {id} has changed after its first state");
            }
        }
        Ok(())
    }
}
