//! What an accepted build has for each of this build's types, fields, RPCs and levels. It is worked
//! out once, by name.

use std::sync::Arc;

use super::calls::OlderRpcs;
use super::outline::{BuildOutline, FieldEntry, TypeEntry};
use crate::schema::{Checksum, Schema, Storage, TypeIndex, TypeInfo};
use crate::wire::{
    BitWriter, Conversion, LaneGroup, LaneLayout, Slot, WireType, lane_sources, width_of,
};
use crate::world::{LevelIndex, World};

/// The earlier builds that a server accepts.
#[derive(Debug, Default)]
pub(crate) struct AcceptedBuilds {
    builds: Vec<Arc<OlderBuild>>,
    /// By type. Empty if no build is accepted.
    conversions: Vec<Vec<Arc<FieldConversion>>>,
}

/// An earlier build, seen from this one.
#[derive(Debug)]
pub(crate) struct OlderBuild {
    /// Its place among a server's builds, of which the server's own is 0.
    pub(crate) number: usize,
    pub(crate) version: String,
    checksum: Checksum,
    pub(crate) has_time_stamps: bool,
    /// By this build's type. `None` for one that the older build lacks.
    types: Vec<Option<OlderType>>,
    /// Beside each of `types`, whether it is there.
    pub(crate) known_types: Arc<[bool]>,
    index_width: u32,
    pub(crate) rpcs: OlderRpcs,
    /// Its fields that this build lacks, by its own indices of the type and the field, ascending.
    pub(crate) removed_fields: Vec<(u32, u32)>,
    /// The maps that both builds have, each with this build's index of each of the older one's levels.
    maps: Vec<(String, Vec<LevelIndex>)>,
}

#[derive(Debug)]
struct OlderType {
    /// Its place in the older schema.
    index: usize,
    /// `None` if they are the same as this build's.
    fields: Option<OlderFields>,
}

/// The fields that a type has in an older build, where those differ from this build's.
#[derive(Debug)]
pub(crate) struct OlderFields {
    /// With those that this build lacks.
    pub(crate) count: usize,
    /// Those that both builds have, in the older one's order.
    pub(crate) kept: Vec<KeptField>,
}

#[derive(Debug)]
pub(crate) struct KeptField {
    /// Its index in the older build.
    pub(crate) place: usize,
    /// Its index in this build.
    pub(crate) source: usize,
    /// The older build stores it as lanes.
    pub(crate) has_lanes: bool,
    /// `None` if its type is the same in both.
    pub(crate) conversion: Option<Arc<FieldConversion>>,
}

/// How a field whose structs have grown is brought into an older form. Builds that have the same
/// form share it.
#[derive(Debug)]
pub(crate) struct FieldConversion {
    /// Its place among its type's conversions.
    pub(crate) index: usize,
    /// The field's index in this build.
    pub(crate) source: usize,
    /// Where its version and its lanes start in an object's row.
    pub(crate) word: usize,
    /// If both builds store the field as lanes, this build's place of each of the older one's.
    pub(crate) lane_sources: Option<Vec<usize>>,
    wire_type: WireType,
    pub(crate) storage: OlderStorage,
    pub(crate) value: Conversion,
}

/// How an older build stores a field, which decides how its changes are coded.
#[derive(Debug)]
pub(crate) enum OlderStorage {
    Lanes(LaneLayout, Vec<LaneGroup>),
    Blob,
    Collection,
}

impl AcceptedBuilds {
    /// `own` is the outline of the build that has `schema`. It is compatible with each of `older`.
    pub(crate) fn new(schema: &Schema, own: &BuildOutline, older: &[&BuildOutline]) -> Self {
        let mut conversions = vec![Vec::new(); schema.types().len()];
        let mut builds: Vec<Arc<OlderBuild>> = Vec::new();
        for outline in older {
            let mut known = builds.iter().map(|build| build.checksum).chain([own.checksum()]);
            if !known.any(|checksum| checksum == outline.checksum()) {
                let number = builds.len() + 1;
                builds.push(Arc::new(OlderBuild::new(
                    number,
                    schema,
                    own,
                    outline,
                    &mut conversions,
                )));
            }
        }
        Self { builds, conversions }
    }

    pub(crate) fn find(&self, checksum: Checksum) -> Option<&Arc<OlderBuild>> {
        self.builds.iter().find(|build| build.checksum == checksum)
    }

    /// `None` for this build, and then the older ones: each at its number.
    pub(crate) fn with_own(&self) -> impl Iterator<Item = Option<&OlderBuild>> {
        [None].into_iter().chain(self.builds.iter().map(|build| Some(&**build)))
    }

    #[inline(always)]
    pub(crate) fn conversions_of(&self, class: TypeIndex) -> &[Arc<FieldConversion>] {
        self.conversions.get(class.index()).map_or(&[], Vec::as_slice)
    }

    /// How many words an object's row has, with those of its fields' older forms.
    pub(crate) fn row_words(&self, class: TypeIndex, info: &TypeInfo) -> usize {
        row_words(info, self.conversions_of(class))
    }
}

impl OlderBuild {
    fn new(
        number: usize,
        schema: &Schema,
        own: &BuildOutline,
        old: &BuildOutline,
        conversions: &mut [Vec<Arc<FieldConversion>>],
    ) -> Self {
        let types = schema.types().iter().zip(conversions).map(|(info, conversions)| {
            let index = old.types.iter().position(|entry| entry.name == info.name)?;
            let fields = OlderFields::new(info, &old.types[index], conversions);
            Some(OlderType { index, fields })
        });
        let types: Vec<Option<OlderType>> = types.collect();

        let mut removed_fields = Vec::new();
        for (entry, class) in old.types.iter().zip(0..) {
            let Some(kept) = own.find_type(&entry.name) else { continue };
            let is_gone = |field: &FieldEntry| kept.fields.iter().all(|it| it.name != field.name);
            let gone = entry.fields.iter().zip(0..).filter(|(field, _)| is_gone(field));
            removed_fields.extend(gone.map(|(_, field)| (class, field)));
        }

        let maps = old.maps.iter().filter_map(|map| {
            let ours = &own.maps.iter().find(|it| it.name == map.name)?.levels;
            let places =
                map.levels.iter().filter_map(|level| ours.iter().position(|it| it == level));
            Some((map.name.clone(), places.map(|place| LevelIndex(place as u16)).collect()))
        });
        Self {
            number,
            version: old.version.clone(),
            checksum: old.checksum(),
            has_time_stamps: old.has_time_stamps,
            known_types: types.iter().map(Option::is_some).collect(),
            types,
            index_width: width_of(old.types.len().saturating_sub(1) as u64),
            rpcs: OlderRpcs::new(schema, old),
            removed_fields,
            maps: maps.collect(),
        }
    }

    #[inline]
    pub(crate) fn knows(&self, class: TypeIndex) -> bool {
        self.known_types[class.index()]
    }

    /// Whether it has the type of an object, and of each one above it.
    pub(crate) fn knows_object(&self, world: &World, object: Slot) -> bool {
        world.store().path_to_actor(object).all(|member| self.knows(world.store()[member].class))
    }

    pub(crate) fn knows_field(&self, class: TypeIndex, index: usize) -> bool {
        let is_kept = |fields: &OlderFields| fields.kept.iter().any(|kept| kept.source == index);
        self.knows(class) && self.fields_of(class).is_none_or(is_kept)
    }

    /// `None` if a type's fields are the same as in this build.
    #[inline]
    pub(crate) fn fields_of(&self, class: TypeIndex) -> Option<&OlderFields> {
        self.types[class.index()].as_ref()?.fields.as_ref()
    }

    /// Writes its index of a type that it knows.
    #[inline]
    pub(crate) fn write_index(&self, class: TypeIndex, out: &mut BitWriter) {
        debug_assert!(self.knows(class), "a client is told nothing of a type that it lacks");
        let index = self.types[class.index()].as_ref().map_or(0, |older| older.index);
        out.write(index as u64, self.index_width);
    }

    /// This build's index of each level that it has in a map. `None` if it lacks the map.
    pub(crate) fn levels_of(&self, map: &str) -> Option<&[LevelIndex]> {
        self.maps.iter().find(|(name, _)| name == map).map(|(_, levels)| &levels[..])
    }
}

impl OlderFields {
    fn new(
        info: &TypeInfo,
        old: &TypeEntry,
        conversions: &mut Vec<Arc<FieldConversion>>,
    ) -> Option<Self> {
        let kept = old.fields.iter().enumerate().filter_map(|(place, entry)| {
            let source = info.fields.iter().position(|field| field.name == entry.name)?;
            let field = &info.fields[source];
            let wire_type = entry.layout.wire_type_within(&field.wire_type);
            let has_lanes = wire_type.lanes().is_some();
            let conversion = (wire_type != field.wire_type)
                .then(|| FieldConversion::shared(info, source, wire_type, conversions));
            Some(KeptField { place, source, has_lanes, conversion })
        });
        let fields = Self { count: old.fields.len(), kept: kept.collect() };
        let is_same = [fields.count, fields.kept.len()] == [info.fields.len(); 2]
            && fields.kept.iter().all(|it| it.place == it.source && it.conversion.is_none());
        (!is_same).then_some(fields)
    }
}

impl FieldConversion {
    /// Finds the conversion to `wire_type` among those of the field's type, or adds it.
    fn shared(
        info: &TypeInfo,
        source: usize,
        wire_type: WireType,
        known: &mut Vec<Arc<Self>>,
    ) -> Arc<Self> {
        if let Some(same) = known.iter().find(|it| it.source == source && it.wire_type == wire_type)
        {
            return same.clone();
        }
        let field = &info.fields[source];
        let storage = match (&field.storage, LaneLayout::of(&wire_type)) {
            (Storage::Collection(..), _) => OlderStorage::Collection,
            (_, Some(layout)) => OlderStorage::Lanes(layout, LaneGroup::all_of(&wire_type)),
            (_, None) => OlderStorage::Blob,
        };
        let value = Conversion::new(&field.wire_type, &wire_type);
        let conversion = Arc::new(Self {
            index: known.len(),
            source,
            word: row_words(info, known),
            lane_sources: lane_sources(&field.wire_type, &wire_type),
            wire_type,
            storage,
            value,
        });
        known.push(conversion.clone());
        conversion
    }
}

fn row_words(info: &TypeInfo, conversions: &[Arc<FieldConversion>]) -> usize {
    conversions.last().map_or(info.words(), |last| match &last.storage {
        OlderStorage::Lanes(layout, _) => last.word + 1 + layout.lanes.len(),
        OlderStorage::Blob | OlderStorage::Collection => last.word + 1,
    })
}
