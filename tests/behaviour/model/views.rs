//! What one client may have of one actor at each send, and whether its copy is any of those.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use netcore::prelude::*;

use super::cast::{self, Field, Fields};
use super::rules::{Onlooker, Sight};
use super::scene::Links;
use super::{Checked, ensure};

/// The model leaves open the last frames of a grace time, when news of a level arrives, and the one
/// send for which a reliable call keeps its target.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Relevancy {
    No,
    Perhaps,
    Yes,
}

#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub(super) struct Standing {
    pub(super) is_owned: bool,
    is_autonomous: bool,
}

#[derive(Debug, PartialEq)]
pub(super) struct Shown {
    fields: Fields,
    sights: Vec<Sight>,
    /// A subobject that was removed just before the send, which only a call takes to a client.
    is_removed: bool,
}

#[derive(Debug, PartialEq)]
pub(super) struct View {
    pub(super) relevancy: Relevancy,
    standing: Standing,
    links: Links,
    /// Empty while the actor is not relevant.
    objects: BTreeMap<NetId, Shown>,
}

impl View {
    pub(super) fn new(onlooker: Onlooker<'_>, actor: NetId, relevancy: Relevancy) -> Self {
        let (scene, mut objects) = (onlooker.scene, BTreeMap::new());
        for (&id, object) in scene.objects.iter().filter(|(_, object)| object.actor == actor) {
            let most = onlooker.sight_of_object(id);
            if most != Sight::Hidden && relevancy != Relevancy::No {
                let sight = |field: &Field| onlooker.sight_of_field(object, field.cond).min(most);
                let (fields, sights) = (object.fields.clone(), object.fields.iter().map(sight));
                let is_removed = object.is_removed;
                objects.insert(id, Shown { fields, sights: sights.collect(), is_removed });
            }
        }
        let facts = &scene.actors[&actor];
        let standing =
            Standing { is_owned: onlooker.owns(facts), is_autonomous: onlooker.controls(facts) };
        Self { relevancy, standing, links: facts.links, objects }
    }

    /// A level actor as every machine builds it.
    pub(super) fn built(copy: &Replica) -> Self {
        let shown = |fields: &Fields| Shown {
            fields: fields.clone(),
            sights: vec![Sight::Current; fields.len()],
            is_removed: false,
        };
        let objects = copy.objects.iter().map(|(&id, fields)| (id, shown(fields))).collect();
        Self { relevancy: Relevancy::Perhaps, standing: copy.standing, links: copy.links, objects }
    }

    fn sight(&self, id: NetId, index: usize) -> Sight {
        self.objects.get(&id).map_or(Sight::Hidden, |shown| shown.sights[index])
    }

    /// Whether every field that is kept current has the value of this view.
    pub(super) fn agrees(&self, id: NetId, fields: &[Field]) -> Checked {
        let shown = self.objects.get(&id).ok_or_else(|| format!("{id} is not to be seen"))?;
        for ((ours, theirs), &sight) in shown.fields.iter().zip(fields).zip(&shown.sights) {
            let Field { name, value, .. } = ours;
            let is_right = sight != Sight::Current || ours == theirs;
            ensure!(is_right, "`{name}` of {id} is {:?}, not {value:?}", theirs.value);
        }
        Ok(())
    }
}

/// A client's copy of an actor.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Replica {
    pub(super) standing: Standing,
    pub(super) is_torn_off: bool,
    links: Links,
    pub(super) objects: BTreeMap<NetId, Fields>,
}

impl Replica {
    pub(super) fn read(world: &World, actor: NetId) -> Option<Self> {
        let mut objects = BTreeMap::from([(actor, cast::read(world, actor)?)]);
        for part in world.subobjects::<cast::Part>(actor) {
            objects.insert(part.id(), cast::read(world, part.id())?);
        }
        let (role, is_owned) = (world.role(actor), world.is_locally_owned(actor));
        Some(Self {
            standing: Standing { is_owned, is_autonomous: role == NetRole::AutonomousProxy },
            is_torn_off: role == NetRole::Authority && !world.is_server(),
            links: Links::read(world, actor),
            objects,
        })
    }
}

/// One actor and one client, over a whole run.
#[derive(Debug, Default)]
pub(super) struct History {
    /// Each with the time of the first send at which it held.
    pub(super) views: Vec<(Duration, View)>,
    /// The copy is known to be no older than this view.
    pub(super) floor: usize,
    /// The newest view at which a reliable call was made that has run.
    pub(super) called_at: usize,
    pub(super) copy: Option<Replica>,
    pub(super) statics: BTreeSet<NetId>,
    /// The subobjects that reliable calls may keep on the client for a while.
    pub(super) called: BTreeSet<NetId>,
}

impl History {
    pub(super) fn push(&mut self, now: Duration, view: View) {
        if self.views.last().is_none_or(|(_, last)| *last != view) {
            self.views.push((now, view));
        }
    }

    pub(super) fn since(&self, index: usize) -> impl Iterator<Item = &View> {
        self.views[index..].iter().map(|(_, view)| view)
    }

    /// Takes the client's present copy, which must be the floor's view or a later one.
    pub(super) fn advance(&mut self, world: &World, copy: Replica) -> Checked {
        let mut misfits = String::new();
        for index in self.floor.max(self.called_at)..self.views.len() {
            match self.fits(index, &copy).and_then(|()| self.keeps_secrets(index, world, &copy)) {
                Ok(()) => {
                    (self.floor, self.copy) = (index, Some(copy));
                    return Ok(());
                }
                Err(why) => misfits += &format!("\n  at {:.2?}: {why:.300}", self.views[index].0),
            }
        }
        Err(format!("its copy is no state that the server had since the last one:{misfits}"))
    }

    /// Whether the copy is this view, with nothing left over.
    pub(super) fn is_at(&self, index: usize, copy: &Replica) -> Checked {
        let view = &self.views[index].1;
        let is_due = |id| view.objects.get(id).is_some_and(|shown| !shown.is_removed);
        for id in copy.objects.keys() {
            ensure!(is_due(id) || self.statics.contains(id) || copy.is_torn_off, "{id} lingers");
        }
        self.fits(index, copy)
    }

    /// Whether a level actor's initial fields are from when it last came into view.
    pub(super) fn has_first_state(&self, copy: &Replica) -> Checked {
        let absence = self.views.iter().rposition(|(_, view)| view.relevancy == Relevancy::No);
        let stay = || self.since(absence.unwrap_or(0) + 1);
        for (&id, fields) in &copy.objects {
            for (at, field) in fields.iter().enumerate() {
                let is_initial = stay().all(|view| view.sight(id, at) == Sight::Initial);
                let is_right =
                    !is_initial || stay().any(|view| view.objects[&id].fields[at] == *field);
                ensure!(is_right, "`{}` of {id} is older than its arrival", field.name);
            }
        }
        Ok(())
    }

    fn fits(&self, index: usize, copy: &Replica) -> Checked {
        let view = &self.views[index].1;
        ensure!(view.relevancy != Relevancy::No, "not relevant");
        ensure!(view.links == copy.links, "it has {:?}, not {:?}", copy.links, view.links);
        // A frozen copy is still told whose it is.
        let was_told = || {
            let mut later = self.since(index).skip_while(|view| view.standing != copy.standing);
            later.any(|view| view.relevancy != Relevancy::Yes)
        };
        let stands_right = copy.is_torn_off || view.standing == copy.standing || was_told();
        ensure!(stands_right, "it has {:?}, not {:?}", copy.standing, view.standing);
        for (&id, _) in view.objects.iter().filter(|(_, shown)| !shown.is_removed) {
            view.agrees(id, copy.objects.get(&id).ok_or_else(|| format!("it lacks {id}"))?)?;
        }
        for id in copy.objects.keys() {
            let may_stay = self.statics.contains(id) || self.called.contains(id);
            ensure!(may_stay || view.objects.contains_key(id), "it has {id} too");
        }
        Ok(())
    }

    /// Checks the fields that the view does not keep current: each is as it was, or has a value
    /// that the client was entitled to on the way.
    fn keeps_secrets(&self, index: usize, world: &World, copy: &Replica) -> Checked {
        let passed = || self.since(self.floor).take(index + 1 - self.floor);
        let has_returned = self.since(0).any(|view| view.relevancy != Relevancy::Yes);
        for (&id, fields) in &copy.objects {
            let before = self.copy.as_ref().and_then(|copy| copy.objects.get(&id));
            let blank = before.is_none().then(|| cast::blank(world, id)).flatten();
            for (at, field) in fields.iter().enumerate() {
                let is_unsent = match (before, &blank) {
                    (Some(before), _) => before[at] == *field,
                    (None, blank) => {
                        let hides = |view: &View| {
                            view.relevancy != Relevancy::No && view.sight(id, at) == Sight::Hidden
                        };
                        blank.as_ref().is_some_and(|blank| blank[at] == *field)
                            && passed().any(hides)
                    }
                };
                if is_unsent {
                    continue;
                }
                let shows = |view: &View| {
                    view.sight(id, at) != Sight::Hidden && view.objects[&id].fields[at] == *field
                };
                let Field { name, value, .. } = field;
                ensure!(passed().any(shows), "`{name}` of {id} was never due to be {value:?}");
                let is_settled = before.is_some()
                    && !has_returned
                    && passed().all(|view| view.sight(id, at) == Sight::Initial);
                ensure!(!is_settled, "`{name}` of {id} has changed after its first state");
            }
        }
        Ok(())
    }
}
