//! Copies actors, one at a time.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{
    Extras, Lent, Position, SavedGroup, SavedLayout, SavedLevel, SavedObject, SavedSetting,
    SavedWorld, SnapshotError, Taken, saved_layout,
};
use crate::schema::{Cond, FieldInfo, TypeIndex};
use crate::wire::{EncodeError, NetId, Slot};
use crate::world::World;
use crate::world::store::{LevelIndex, Store};

/// The room for all values is guessed from those of so many objects.
const SAMPLE: usize = 256;
const MAX_GUESS: usize = 256 << 20;

#[derive(Debug)]
pub(super) struct Saver {
    pub(super) layout: Arc<SavedLayout>,
    pub(super) saved: SavedWorld,
    /// The ids that the saved objects hold, some of them twice. A world's snapshot needs none.
    pub(super) referenced: Option<Vec<NetId>>,
    /// About how many objects there will be.
    expected: usize,
    /// The place of each level in `saved`, by its index.
    level_places: FxHashMap<u16, u16>,
    /// The objects of the present actor that are saved so far.
    members: Vec<Slot>,
}

impl Saver {
    pub(super) fn new(world: &World) -> Result<Self, SnapshotError> {
        if !world.is_server() {
            return Err(SnapshotError::NotServer);
        }
        Ok(Self {
            layout: saved_layout(world),
            saved: SavedWorld::default(),
            referenced: Some(Vec::new()),
            expected: 0,
            level_places: FxHashMap::default(),
            members: Vec::new(),
        })
    }

    /// As `new`, for all of a world.
    pub(super) fn for_world(world: &World) -> Result<Self, SnapshotError> {
        let mut saver = Self { referenced: None, ..Self::new(world)? };
        // A spread snapshot copies some actors again.
        let slots = world.store().capacity();
        saver.expect(slots + slots / 4);
        Ok(saver)
    }

    /// Makes room ahead, as a list that grows is copied whole, and in one frame.
    pub(super) fn expect(&mut self, objects: usize) {
        self.expected = objects;
        self.saved.objects.reserve(objects);
    }

    #[inline]
    fn note_reference(&mut self, id: Option<NetId>) {
        if let Some(referenced) = &mut self.referenced {
            referenced.extend(id);
        }
    }

    #[inline]
    pub(super) fn is_transient(&self, store: &Store, object: Slot) -> bool {
        self.layout.types[store[object].class.index()].is_transient
    }

    /// Appends an actor and its subobjects. On an error it appends no object.
    pub(super) fn add_actor(
        &mut self,
        store: &Store,
        actor: Slot,
        lent: Option<Lent<'_>>,
    ) -> Result<(), SnapshotError> {
        let objects = self.saved.objects.len();
        let values = self.saved.values.bytes.len();
        self.add_members(store, actor, lent).inspect_err(|_| {
            self.saved.objects.truncate(objects);
            self.saved.values.bytes.truncate(values);
        })
    }

    fn add_members(
        &mut self,
        store: &Store,
        actor: Slot,
        lent: Option<Lent<'_>>,
    ) -> Result<(), SnapshotError> {
        self.members.clear();
        let extras = self.extras_of_actor(store, actor);
        self.add_object(store, actor, Position::Actor, extras, lent)?;
        for (place, &part) in store.details(actor).parts.iter().enumerate() {
            let details = store.details(part);
            // The parent is missing if it is transient, and then all below it are.
            let parent = self.members.iter().position(|&member| Some(member) == details.parent);
            let Some(parent) = parent.filter(|_| !self.is_transient(store, part)) else { continue };
            let parent = parent as u16;
            let (position, declared) = if details.is_static {
                let of_actor = &self.layout.types[store[actor].class.index()];
                (Position::Static { parent }, of_actor.declared_cond(place))
            } else {
                (Position::Dynamic { parent }, Cond::None)
            };
            let cond = Some(details.cond).filter(|&cond| cond != declared);
            self.add_object(store, part, position, Extras { cond, ..Extras::default() }, lent)?;
        }
        Ok(())
    }

    #[inline]
    fn extras_of_actor(&mut self, store: &Store, actor: Slot) -> Extras {
        let details = store.details(actor);
        let links = &details.links;
        for link in [links.owner, links.instigator, links.attached_to] {
            self.note_reference(link);
        }
        let usual = &self.layout.types[store[actor].class.index()].settings;
        Extras {
            settings: SavedSetting::differences(usual, &details.settings),
            level: details.level.map(|level| self.place_of_level(store, level)),
            owner: links.owner,
            instigator: links.instigator,
            attached_to: links.attached_to,
            is_possessed: links.controller.is_some(),
            is_hidden: links.hidden,
            is_autonomous: details.autonomous,
            is_torn_off: store.is_torn_off(actor),
            ..Extras::default()
        }
    }

    /// `extras` has what only an actor or only a subobject has.
    #[inline]
    fn add_object(
        &mut self,
        store: &Store,
        slot: Slot,
        position: Position,
        mut extras: Extras,
        lent: Option<Lent<'_>>,
    ) -> Result<(), SnapshotError> {
        let values = self.saved.values.end();
        if self.saved.objects.len() == SAMPLE {
            // Half as much again costs nothing, as memory that is not written is not taken.
            let guess = (values as usize / SAMPLE + 1).saturating_mul(self.expected);
            self.saved.values.reserve(guess.saturating_add(guess / 2).min(MAX_GUESS));
        }
        self.add_values(store, slot, lent)?;

        let details = store.details(slot);
        extras.lasting_id = store.own_lasting_id(slot);
        for group in &details.groups {
            let object = group.object();
            self.note_reference(object);
            extras.groups.push(object.map_or(SavedGroup::Numbered(group.get()), SavedGroup::Of));
        }
        for &(field, cond) in &details.switches {
            extras.switches.push((store.type_at(slot).fields[field].name.clone(), cond));
        }
        self.members.push(slot);
        self.saved.objects.push(SavedObject {
            id: store[slot].id,
            saved_type: store[slot].class.0,
            position,
            values,
            stored_values: 0,
            extras: (extras != Extras::default()).then(|| Box::new(extras)),
        });
        Ok(())
    }

    fn add_values(
        &mut self,
        store: &Store,
        slot: Slot,
        lent: Option<Lent<'_>>,
    ) -> Result<(), SnapshotError> {
        let lent = || lent.filter(|lent| lent.id == store[slot].id).map(|lent| lent.value);
        let Some(object) = store.members(slot).or_else(lent) else {
            return Err(SnapshotError::Busy { object: store.label(slot) });
        };
        let fields = &store.type_at(slot).fields;
        for saved in &self.layout.types[store[slot].class.index()].fields {
            let field = &fields[saved.index];
            let values = &mut self.saved.values;
            if let Err(error) = field.encode_untimed(field.get(object), &mut values.encoder) {
                return Err(unsavable(store, slot, field, error));
            }
            if !values.push_encoded() {
                return Err(SnapshotError::TooLarge);
            }
            if let Some(referenced) = &mut self.referenced {
                for &id in &values.encoder.refs {
                    referenced.push(id);
                }
            }
        }
        Ok(())
    }

    fn place_of_level(&mut self, store: &Store, level: LevelIndex) -> u16 {
        *self.level_places.entry(level.0).or_insert_with(|| {
            let name = store.catalog().levels[level.index()].name.clone();
            self.saved.levels.push(SavedLevel { name, placed: None });
            (self.saved.levels.len() - 1) as u16
        })
    }

    /// Makes the saved actors plain spawned ones.
    pub(super) fn forget_levels(&mut self) {
        for extras in self.saved.objects.iter_mut().filter_map(|object| object.extras.as_mut()) {
            extras.level = None;
            extras.lasting_id.take_if(|id| id.place().is_some());
        }
        self.saved.levels.clear();
        self.level_places.clear();
    }

    /// Says that every actor of a level is saved, so that those which are not had been destroyed.
    pub(super) fn cover_level(&mut self, store: &Store, level: LevelIndex) {
        let types = self.layout.types.iter().zip(0..).filter(|(of, _)| !of.is_transient);
        let placed = types.filter_map(|(of, class)| {
            let (_, count) = store.roster(level, TypeIndex(class))?;
            Some((of.name.to_owned(), count))
        });
        let placed = placed.collect();
        let place = self.place_of_level(store, level);
        self.saved.levels[usize::from(place)].placed = Some(placed);
    }

    /// `outside` are the objects that are not saved, and that the saved ones may refer to.
    pub(super) fn finish(mut self, world: &World, mut outside: Vec<Slot>) -> Taken {
        let store = world.store();
        outside.sort_unstable();
        outside.dedup();
        let lasting =
            outside.into_iter().filter_map(|it| Some((store[it].id, store.lasting_id(it)?)));
        self.saved.outside = lasting.collect();
        self.saved.map = world.map_name().unwrap_or_default().to_owned();
        Taken { layout: self.layout, saved: self.saved, left_out: Vec::new() }
    }
}

#[cold]
fn unsavable(store: &Store, slot: Slot, field: &FieldInfo, error: EncodeError) -> SnapshotError {
    let cause = match error {
        EncodeError::TooLarge => "it takes over 64 MiB; split it up".into(),
        EncodeError::TooDeep => "it nests deeper than 128 or the stack allows; flatten it".into(),
        other => other.to_string(),
    };
    SnapshotError::Unsavable { object: store.label(slot), field: field.name.clone(), cause }
}
