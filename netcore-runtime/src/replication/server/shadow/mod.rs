//! Every object's replicated state in wire form, with the tick at which each field last changed.
//!
//! Updates are written from here and never from the world, so each is a state that the server had
//! at one send. A shadow outlives its object for as long as anything pins it, and holds its slot.

mod blob;
mod capture;
mod edit_log;
mod field_table;
mod moves;
mod older_forms;
mod withdrawals;

use std::ops::{Index, IndexMut};

use smallvec::SmallVec;

pub(crate) use self::capture::{CaptureScratch, Capturing};
pub(crate) use self::field_table::ShadowFields;
use self::field_table::{FieldTable, ShadowFieldsMut};
pub(crate) use self::moves::PartMove;
use self::older_forms::OlderForm;
use self::withdrawals::Withdrawals;
use crate::interest::{UpdateTimer, WriteFlow};
use crate::replication::builds::AcceptedBuilds;
use crate::replication::shown_at::ShownAt;
use crate::schema::{Cond, Schema, TypeIndex, TypeInfo};
use crate::wire::SpawnKey;
use crate::wire::{History, NetId, Slot, Tick, prefetch, prefetch_at};
use crate::world::{ALL_MARKS, Dormancy, Group, Links, Origin, Touch, World};

/// One object's last captured state, apart from its fields, which are in a [`FieldTable`].
///
/// It fills two cache lines. The first has all that writing a plain update needs.
#[derive(Debug)]
#[repr(C, align(64))]
pub(super) struct Shadow {
    /// The tick of its first capture. `NEVER` before that.
    pub(super) created: Tick,
    /// The tick of its last change. For an actor, that of its subobjects too.
    pub(super) version: Tick,
    /// The version before that.
    pub(super) previous: Tick,
    /// For an actor, when its links or anything about its subobjects last changed.
    pub(super) extras_changed: Tick,
    /// For an actor, when anything but a lane of it or of a subobject last changed.
    pub(super) irregular_changed: Tick,
    extras: Option<Box<ShadowExtras>>,
    row: u32,
    pub(super) class: TypeIndex,
    /// What has happened to the actor since the last capture, other than writes.
    pub(super) touch: Touch,
    /// Clients build it themselves, with the values that it had when it was created.
    pub(super) placed: bool,
    pub(super) alive: bool,
    /// This, `is_dormant_from_start` and the periods in `timer` are copies of the actor's settings.
    pub(super) flow: WriteFlow,
    pub(super) is_dormant_from_start: bool,
    /// Whether `ShadowExtras::conds` has anything.
    pub(super) has_switches: bool,
    /// For an actor, whether a subobject was written since the last capture.
    pub(super) has_marked_parts: bool,
    is_present: bool,

    pub(super) timer: UpdateTimer,
    /// Bit `n` says whether it changed `n` ticks before `version`.
    pub(super) recent_changes: u32,
    /// How many things need the shadow: the living object, connections, calls, and its actor's
    /// list.
    pins: u32,
    pub(super) id: NetId,
    /// The members that were written since the last capture.
    pub(super) marks: u64,
}

/// What few shadows need. The fields that an update reads of an actor come first, and then those of
/// a subobject.
#[derive(Debug, Default)]
#[repr(C)]
pub(super) struct ShadowExtras {
    // For an actor.
    /// Each after its parent.
    pub(super) parts: SmallVec<[Slot; 2]>,
    pub(super) parts_changed: Tick,
    pub(super) links_changed: Tick,
    pub(super) withdrawals: Withdrawals,

    // For a subobject.
    pub(super) parent: Option<Slot>,
    pub(super) is_static: bool,
    /// Whether it is among its actor's `parts`.
    pub(super) is_listed: bool,
    pub(super) cond: Cond,
    /// When its condition or its place last changed, after which it is sent whole.
    pub(super) cond_changed: Tick,
    pub(super) actor: Option<Slot>,
    /// When it or a subobject above it last moved.
    pub(super) moved: Tick,
    /// The send at which it was found to be gone.
    pub(super) removed: Tick,

    pub(super) groups: Vec<Group>,
    /// Each field's condition, and when that last changed. Empty while all are as declared.
    pub(super) conds: Vec<(Cond, Tick)>,
    /// For an actor.
    pub(super) links: Links,
    /// For an actor that lives in shown time, when clients draw its spawn.
    pub(crate) begins_at: Option<ShownAt>,
    /// For an actor that a tick has spawned.
    pub(crate) spawn_key: Option<SpawnKey>,
    /// Beside each of its type's conversions for accepted builds.
    older_forms: Vec<OlderForm>,
}

impl Shadow {
    fn absent() -> Self {
        Self {
            id: NetId::default(),
            marks: ALL_MARKS,
            created: Tick::NEVER,
            version: Tick::NEVER,
            previous: Tick::NEVER,
            extras_changed: Tick::NEVER,
            irregular_changed: Tick::NEVER,
            extras: None,
            row: 0,
            recent_changes: 0,
            pins: 0,
            class: TypeIndex(0),
            touch: Touch::default(),
            placed: false,
            alive: true,
            flow: WriteFlow::Stopped,
            is_dormant_from_start: false,
            has_switches: false,
            has_marked_parts: false,
            timer: UpdateTimer::default(),
            is_present: false,
        }
    }

    #[inline]
    pub(super) fn extras(&self) -> Option<&ShadowExtras> {
        self.extras.as_deref()
    }

    pub(super) fn extras_mut(&mut self) -> &mut ShadowExtras {
        self.extras.get_or_insert_default()
    }

    #[inline]
    pub(super) fn parts(&self) -> &[Slot] {
        self.extras().map_or(&[], |extras| &extras.parts)
    }

    #[inline]
    pub(super) fn groups(&self) -> &[Group] {
        self.extras().map_or(&[], |extras| &extras.groups)
    }

    /// Each field's condition, and when that last changed. Empty while all are as declared.
    #[inline(always)]
    pub(super) fn switches(&self) -> &[(Cond, Tick)] {
        self.extras().filter(|_| self.has_switches).map_or(&[], |extras| &extras.conds)
    }

    /// The present condition of a field.
    #[inline]
    pub(super) fn condition(&self, info: &TypeInfo, field: usize) -> Cond {
        self.switches().get(field).map_or(info.fields[field].cond, |&(cond, _)| cond)
    }

    /// Whether a client that built it has all there is to know.
    pub(super) fn is_pristine(&self) -> bool {
        self.placed && self.version == self.created
    }

    /// Copies the actor's settings.
    pub(super) fn follow(&mut self, world: &World, actor: Slot) {
        let settings = &world.store().details(actor).settings;
        self.timer.follow(settings);
        self.flow = WriteFlow::of(world, actor);
        self.is_dormant_from_start = settings.dormancy == Dormancy::Initial;
    }

    /// Notes a change at `tick`.
    #[inline]
    pub(super) fn bump(&mut self, tick: Tick) {
        debug_assert!(tick >= self.version, "ticks never go back");
        if self.version != tick {
            let ticks = tick.since(self.version).min(u32::BITS.into()) as u32;
            self.recent_changes = self.recent_changes.unbounded_shl(ticks) | 1;
            self.previous = std::mem::replace(&mut self.version, tick);
        }
    }
}

/// See [`Shadows::prefetch_parts`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum PartsStep {
    List,
    Shadows,
    Fields,
}

pub(super) struct Shadows {
    by_slot: Vec<Shadow>,
    tables: Vec<FieldTable>,
    pub(super) history: History,
    /// Shadows whose last pin is gone.
    unpinned: Vec<Slot>,
}

impl Shadows {
    pub(super) fn new(schema: &Schema, builds: &AcceptedBuilds) -> Self {
        let classes = (0..).map(TypeIndex).zip(schema.types());
        let tables =
            classes.map(|(class, info)| FieldTable::new(info, builds.row_words(class, info)));
        let tables = tables.collect();
        Self { by_slot: Vec::new(), tables, history: History::default(), unpinned: Vec::new() }
    }

    #[inline]
    pub(super) fn get(&self, slot: Slot) -> Option<&Shadow> {
        self.by_slot.get(slot.index()).filter(|shadow| shadow.is_present)
    }

    pub(super) fn is_listed(&self, part: Slot) -> bool {
        self.get(part).and_then(Shadow::extras).is_some_and(|extras| extras.is_listed)
    }

    /// Whether a subobject is on the list of this actor, and not on that of another.
    pub(super) fn is_listed_in(&self, actor: Slot, part: Slot) -> bool {
        let extras = self.get(part).and_then(Shadow::extras);
        extras.is_some_and(|extras| extras.is_listed && extras.actor == Some(actor))
    }

    /// The extras of a subobject, and then of the subobjects above it. A removed one that has moved
    /// may outlast those.
    pub(super) fn path_to_actor(&self, part: Slot) -> impl Iterator<Item = &ShadowExtras> {
        let above = std::iter::successors(self[part].extras(), |it| self.get(it.parent?)?.extras());
        above.take_while(|extras| extras.parent.is_some())
    }

    /// Gives the object a shadow if it has none. The living object holds the first pin.
    #[inline]
    pub(super) fn ensure(&mut self, world: &World, slot: Slot) -> &mut Shadow {
        if self.get(slot).is_none() {
            self.insert(world, slot);
        }
        &mut self[slot]
    }

    fn insert(&mut self, world: &World, slot: Slot) {
        let object = &world.store()[slot];
        let details = world.store().details(slot);
        let placed = details.origin == Origin::Placed;
        let as_part = |parent| ShadowExtras {
            parent: Some(parent),
            actor: Some(object.actor),
            is_static: details.is_static,
            ..ShadowExtras::default()
        };
        if self.by_slot.len() <= slot.index() {
            self.by_slot.resize_with(slot.index() + 1, Shadow::absent);
        }
        self.by_slot[slot.index()] = Shadow {
            id: object.id,
            class: object.class,
            row: self.tables[object.class.index()].allocate(world.store().type_at(slot)),
            placed,
            // A late joiner must be told that a placed object is gone, so its level pins it too.
            pins: 1 + u32::from(placed),
            extras: details.parent.map(as_part).map(Box::new),
            is_present: true,
            ..Shadow::absent()
        };
    }

    #[inline(always)]
    pub(super) fn fields(&self, shadow: &Shadow) -> ShadowFields<'_> {
        self.tables[shadow.class.index()].row(shadow.row)
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, slot: Slot) {
        if let Some(shadow) = self.by_slot.get(slot.index()) {
            prefetch(&shadow.version);
            prefetch(&shadow.timer);
        }
    }

    /// Prefetches the half of a shadow that updates read.
    #[inline(always)]
    pub(super) fn prefetch_version(&self, slot: Slot) {
        prefetch_at(&self.by_slot, slot.index());
    }

    /// Prefetches the next thing that writing the actor's subobjects will read, if any has changed
    /// after `baseline`. Each step reads what the step before has prefetched.
    #[inline(always)]
    pub(super) fn prefetch_parts(&self, actor: Slot, baseline: Tick, step: PartsStep) {
        let shadow = &self[actor];
        let Some(extras) = shadow.extras().filter(|_| shadow.extras_changed > baseline) else {
            return;
        };
        if step == PartsStep::List {
            prefetch(&extras.parts);
            return prefetch(&extras.links_changed);
        }
        for &part in extras.parts.iter().take(4) {
            if step == PartsStep::Shadows {
                self.prefetch_version(part);
            } else if let Some(extras) = self[part].extras() {
                prefetch(&extras.parent);
                prefetch(&extras.cond_changed);
                self.prefetch_fields(part);
            }
        }
    }

    /// Prefetches an object's fields. It reads the shadow, so call `prefetch` some time before.
    #[inline(always)]
    pub(super) fn prefetch_fields(&self, slot: Slot) {
        let shadow = &self[slot];
        self.tables[shadow.class.index()].prefetch(shadow.row);
    }

    #[inline(always)]
    pub(super) fn open(&mut self, slot: Slot) -> (&mut Shadow, ShadowFieldsMut<'_>, &mut History) {
        let shadow = &mut self.by_slot[slot.index()];
        let fields = self.tables[shadow.class.index()].row_mut(shadow.row);
        (shadow, fields, &mut self.history)
    }

    #[inline]
    pub(super) fn pin(&mut self, slot: Slot) {
        self[slot].pins += 1;
    }

    #[inline]
    pub(super) fn unpin(&mut self, slot: Slot) {
        debug_assert!(self[slot].pins > 0, "every unpin follows a pin");
        self[slot].pins -= 1;
        if self[slot].pins == 0 {
            self.unpinned.push(slot);
        }
    }

    /// Drops the shadows that nothing needs, and hands their slots back to the world.
    pub(super) fn release_unpinned(&mut self, world: &mut World) {
        while let Some(slot) = self.unpinned.pop() {
            let shadow = std::mem::replace(&mut self[slot], Shadow::absent());
            self.tables[shadow.class.index()].free(&world.schema()[shadow.class], shadow.row);
            for &part in shadow.parts() {
                self.unpin(part);
            }
            world.store_mut().release_slot(slot);
        }
    }
}

const MISSING: &str = "whatever refers to a slot pins its shadow";

impl Index<Slot> for Shadows {
    type Output = Shadow;

    #[inline]
    fn index(&self, slot: Slot) -> &Shadow {
        debug_assert!(self.get(slot).is_some(), "{MISSING}");
        &self.by_slot[slot.index()]
    }
}

impl IndexMut<Slot> for Shadows {
    #[inline]
    fn index_mut(&mut self, slot: Slot) -> &mut Shadow {
        debug_assert!(self.get(slot).is_some(), "{MISSING}");
        &mut self.by_slot[slot.index()]
    }
}
