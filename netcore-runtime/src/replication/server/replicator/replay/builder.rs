//! Copies what a replay may see of one send out of the shadows.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{ReplayEvent, ReplayFrame};
use crate::interest::{Audience, INITIAL, is_public};
use crate::replication::Tick;
use crate::replication::server::encoding::{FieldReceiver, Selection};
use crate::replication::server::shadow::{Shadow, Shadows};
use crate::schema::CondSet;
use crate::wire::{BitWriter, NetId, Slot};
use crate::world::{Outbox, OutgoingCall, Recipients, Removal, Ties, Touch, World};

/// An object that the replay has.
#[derive(Default)]
pub(super) struct RecordedObject {
    /// It gets changes. Otherwise it is frozen, or was only built with its level or its actor.
    pub(super) is_live: bool,
    /// It is a subobject that may have missed changes, as under an initial condition.
    is_behind: bool,
    /// For an actor, its subobjects, each after its parent.
    parts: Vec<NetId>,
    /// For a subobject, its place in the replay, and the tick of the move that led there.
    actor: NetId,
    parent: NetId,
    moved: Tick,
}

/// Which of an object's fields are taken.
#[derive(Clone, Copy, PartialEq)]
enum Portion {
    Changed,
    /// All that are kept current.
    Current,
    /// Those of the first state too.
    First,
}

impl Portion {
    fn of(is_first: bool) -> Self {
        if is_first { Self::First } else { Self::Changed }
    }
}

pub(super) struct FrameBuilder<'a> {
    world: &'a World,
    shadows: &'a Shadows,
    tick: Tick,
    audience: Audience,
    known: &'a mut FxHashMap<NetId, RecordedObject>,
    bits: &'a mut BitWriter,
    selection: Selection,
    frame: ReplayFrame,
    /// The removals. They go last in the frame, so that calls still find their targets.
    leaving: Vec<(NetId, Removal)>,
    /// The subobjects that have got another place in this frame, and so do not leave with the old one.
    moved: FxHashSet<NetId>,
    /// The actors that have lost a subobject, and may still list some that were below it.
    reduced: Vec<NetId>,
}

impl<'a> FrameBuilder<'a> {
    pub(super) fn new(
        world: &'a World,
        shadows: &'a Shadows,
        tick: Tick,
        known: &'a mut FxHashMap<NetId, RecordedObject>,
        bits: &'a mut BitWriter,
        frame: ReplayFrame,
    ) -> Self {
        let mut audience = Audience::default();
        audience.replay = true;
        let selection = Selection::default();
        Self {
            world,
            shadows,
            tick,
            audience,
            known,
            bits,
            selection,
            frame,
            leaving: Vec::new(),
            moved: FxHashSet::default(),
            reduced: Vec::new(),
        }
    }

    /// Decides anew whether the replay has the actor, and gets its changes.
    pub(super) fn review(&mut self, actor: Slot) {
        let world = self.world;
        let shadows = self.shadows;
        let Some(shadow) = shadows.get(actor).filter(|shadow| shadow.created != Tick::NEVER) else {
            return;
        };
        if world.store().details(actor).torn_off {
            return;
        }
        let replicates = world.store().replicates_at(actor);
        let is_live = replicates && is_public(world, actor);
        if (is_live || shadow.placed) && self.introduce(shadow) {
            let is_static = |part: &&Shadow| part.extras().is_some_and(|it| it.is_static);
            for part in shadow.parts().iter().map(|&part| &shadows[part]).filter(is_static) {
                self.introduce_part(shadow, part);
            }
        }
        let Some(known) = self.known.get_mut(&shadow.id) else { return };
        let was_live = std::mem::replace(&mut known.is_live, is_live);
        if is_live {
            self.changes(actor, !was_live);
        } else if replicates && shadow.alive && !shadow.placed {
            self.leaving.push((shadow.id, Removal::NoLongerRelevant));
        }
    }

    pub(super) fn update(&mut self, actor: Slot) {
        if self.is_live(self.shadows[actor].id) {
            self.changes(actor, false);
        }
    }

    fn is_live(&self, id: NetId) -> bool {
        self.known.get(&id).is_some_and(|known| known.is_live)
    }

    /// False if the replay has the object already.
    fn introduce(&mut self, shadow: &Shadow) -> bool {
        if self.known.contains_key(&shadow.id) {
            return false;
        }
        let class = shadow.class.index();
        let mut known = RecordedObject::default();
        let as_part = shadow.extras().and_then(|extras| {
            known.actor = self.shadows.get(extras.actor?)?.id;
            known.parent = self.shadows.get(extras.parent?)?.id;
            known.moved = extras.moved;
            Some(ReplayEvent::Subobject {
                class,
                parent: known.parent,
                is_static: extras.is_static,
            })
        });
        self.known.insert(shadow.id, known);
        self.frame.events.push((shadow.id, as_part.unwrap_or(ReplayEvent::Actor { class })));
        true
    }

    /// Gives the replay a subobject of `actor`, or moves it there.
    fn introduce_part(&mut self, actor: &Shadow, part: &Shadow) {
        if self.introduce(part) || self.follow_move(actor, part) {
            self.known.entry(actor.id).or_default().parts.push(part.id);
        }
    }

    /// Takes a subobject off its actor's list if it has moved, and says whether it has.
    fn follow_move(&mut self, actor: &Shadow, part: &Shadow) -> bool {
        let Some((extras, known)) = part.extras().zip(self.known.get_mut(&part.id)) else {
            return false;
        };
        let Some(parent) = extras.parent.filter(|_| extras.moved != known.moved) else {
            return false;
        };
        known.moved = extras.moved;
        known.parent = self.shadows[parent].id;
        // The replay may not have got the changes of its old actor.
        known.is_behind = true;
        self.frame.events.push((part.id, ReplayEvent::Move { parent: known.parent }));
        let from = std::mem::replace(&mut known.actor, actor.id);
        self.moved.insert(part.id);
        self.unlist(from, part.id);
        true
    }

    fn unlist(&mut self, actor: NetId, part: NetId) {
        if let Some(known) = self.known.get_mut(&actor) {
            known.parts.retain(|&listed| listed != part);
            self.reduced.push(actor);
        }
    }

    fn changes(&mut self, actor: Slot, is_first: bool) {
        let shadow = &self.shadows[actor];
        let Some(extras) = shadow.extras() else {
            return self.fields(shadow, Portion::of(is_first));
        };
        if extras.links_changed == self.tick || (is_first && extras.links_changed != Tick::NEVER) {
            self.frame
                .events
                .push((shadow.id, ReplayEvent::Ties(Box::new(Ties::of(extras.links)))));
        }
        self.fields(shadow, Portion::of(is_first));
        for &part in &extras.parts {
            self.part(actor, part, is_first);
        }
        if is_first || extras.parts_changed == self.tick {
            let shadows = self.shadows;
            let known = &self.known[&shadow.id];
            let is_listed =
                |id: &NetId| shadows.is_listed_in(actor, id.slot()) && shadows[id.slot()].id == *id;
            let gone = known.parts.iter().filter(|id| !is_listed(id));
            self.leaving.extend(gone.map(|&id| (id, Removal::Destroyed)));
            let parts = &mut self.known.entry(shadow.id).or_default().parts;
            parts.retain(is_listed);
        }
    }

    fn part(&mut self, actor: Slot, part: Slot, is_actor_first: bool) {
        let shadows = self.shadows;
        let audience = &self.audience;
        let shadow = &shadows[part];
        let path_to_actor = || shadows.path_to_actor(part);
        let is_visible = shadow.created != Tick::NEVER
            && path_to_actor().all(|extras| audience.gets_part(extras.cond, &extras.groups));
        let is_initial = path_to_actor().any(|extras| INITIAL.contains(extras.cond));
        if is_visible {
            self.introduce_part(&shadows[actor], shadow);
        }
        let Some(known) = self.known.get_mut(&shadow.id) else { return };
        let is_first = !std::mem::replace(&mut known.is_live, is_visible) || is_actor_first;
        let was_behind = std::mem::replace(&mut known.is_behind, is_initial);
        if is_visible && (is_first || !is_initial) {
            let catches_up = was_behind && !is_first;
            self.fields(shadow, if catches_up { Portion::Current } else { Portion::of(is_first) });
        } else if !is_visible && !shadow.extras().is_some_and(|extras| extras.is_static) {
            self.leaving.push((shadow.id, Removal::Destroyed));
        }
    }

    fn fields(&mut self, shadow: &Shadow, portion: Portion) {
        let info = &self.world.schema()[shadow.class];
        let stored = self.shadows.fields(shadow);
        let receiver = FieldReceiver {
            visible: self.audience.meets(&[]) | INITIAL.when(portion == Portion::First),
            baseline: if portion == Portion::Changed { self.tick.previous() } else { Tick::NEVER },
            revealed: CondSet::EMPTY,
            // A replay is also read without the game, which alone can build a level.
            has_built_it: false,
        };
        let mut selection = std::mem::take(&mut self.selection);
        selection.choose(info, shadow, stored, receiver);
        for index in selection.chosen.iter() {
            self.bits.clear();
            stored.write_value(&info.fields[index], self.bits);
            let class = shadow.class.index();
            let value = self.keep_bits();
            self.frame.events.push((shadow.id, ReplayEvent::Field { class, index, value }));
        }
        self.selection = selection;
    }

    fn keep_bits(&mut self) -> Range<usize> {
        let start = self.frame.values.len();
        self.frame.values.extend_from_slice(self.bits.as_bytes());
        start..self.frame.values.len()
    }

    /// Keeps a multicast that is for everyone.
    pub(super) fn call(&mut self, call: &OutgoingCall, outbox: &Outbox) {
        let world = self.world;
        let shadows = self.shadows;
        let target = call.target.slot();
        let actor = world.store()[target].actor;
        if call.recipients != Recipients::Everyone(None)
            || !self.is_live(world.store()[actor].id)
            || !self.audience.gets(world, target)
        {
            return;
        }
        // A subobject that went in this frame has a last state, and perhaps never had another.
        let is_removed = |part: &Slot| *part != actor && !shadows.is_listed(*part);
        let removed: Vec<Slot> = world.store().path_to_actor(target).filter(is_removed).collect();
        for shadow in removed.into_iter().rev().filter_map(|part| shadows.get(part)) {
            let is_first = !self.known.contains_key(&shadow.id);
            self.introduce_part(&shadows[actor], shadow);
            self.moved.remove(&shadow.id);
            self.fields(shadow, Portion::of(is_first));
            self.leaving.push((shadow.id, Removal::Destroyed));
        }
        if self.known.contains_key(&call.target) {
            self.bits.clear();
            self.bits.append_range(&outbox.arguments, call.arguments.clone());
            let class = call.class.index();
            let arguments = self.keep_bits();
            self.frame
                .events
                .push((call.target, ReplayEvent::Call { class, index: call.rpc, arguments }));
        }
    }

    pub(super) fn end(&mut self, actor: Slot, touch: Touch) {
        if touch.has(Touch::TORN_OFF | Touch::DESTROYED) {
            let why = match touch.has(Touch::TORN_OFF) {
                true => Removal::TornOff,
                false if touch.has(Touch::UNLOADED) => Removal::Unloaded,
                false => Removal::Destroyed,
            };
            self.leaving.push((self.shadows[actor].id, why));
        }
    }

    pub(super) fn finish(mut self) -> ReplayFrame {
        for (id, why) in std::mem::take(&mut self.leaving) {
            if !self.moved.contains(&id) {
                self.remove(id, why);
            }
        }
        self.reduced.sort_unstable();
        self.reduced.dedup();
        for actor in std::mem::take(&mut self.reduced) {
            if !self.is_live(actor) {
                self.remove_orphans(actor);
            }
        }
        self.frame
    }

    fn remove(&mut self, id: NetId, why: Removal) {
        // A subobject whose parent has moved away in this frame would not leave with the actor.
        if !self.moved.is_empty() {
            self.remove_orphans(id);
        }
        let Some(known) = self.known.remove(&id) else { return };
        for part in &known.parts {
            self.known.remove(part);
        }
        self.unlist(known.actor, id);
        self.frame.events.push((id, ReplayEvent::Removal(why)));
    }

    /// Removes the subobjects whose parent has left the actor, where no changes of the actor say so.
    fn remove_orphans(&mut self, actor: NetId) {
        let Some(known) = self.known.get(&actor) else { return };
        for part in known.parts.clone() {
            let Some(parent) = self.known.get(&part).map(|known| known.parent) else { continue };
            if parent != actor && self.known.get(&parent).is_none_or(|it| it.actor != actor) {
                self.remove(part, Removal::Destroyed);
            }
        }
    }
}
