//! What a game saves of each of its types.

use std::sync::Arc;

use crate::schema::{Cond, TypeIndex, TypeKind};
use crate::wire::WireType;
use crate::world::World;
use crate::world::store::Store;
use crate::world::types::ActorSettings;

/// A game's types, as far as snapshots need them. Between equal ones, no value needs converting.
#[derive(Debug, PartialEq)]
#[allow(missing_docs, reason = "the names say it")]
pub struct SavedLayout {
    pub game: String,
    pub game_version: String,
    /// In the order of the schema.
    pub types: Vec<SavedType>,
}

/// An actor or subobject type.
#[derive(Debug, PartialEq)]
#[allow(missing_docs, reason = "the names say it")]
pub struct SavedType {
    pub name: &'static str,
    pub is_actor: bool,
    pub is_transient: bool,
    /// Without the transient ones.
    pub fields: Vec<SavedField>,
    pub transient_fields: Vec<String>,
    pub(super) settings: ActorSettings,
    /// The condition that each static subobject is declared with.
    pub(super) static_conds: Vec<Cond>,
}

/// A field that is saved.
#[derive(Debug, PartialEq)]
pub struct SavedField {
    /// Its name.
    pub name: String,
    /// The exact wire form of its values.
    pub exact: WireType,
    /// How it is sent, with every range and length. If that changes, saved values may no longer fit.
    pub sent_as: String,
    /// Among all of the type's fields.
    pub(super) index: usize,
}

/// The layout of the game that runs in `world`.
pub fn saved_layout(world: &World) -> Arc<SavedLayout> {
    let store = world.store();
    let catalog = store.catalog();
    let describe = || {
        let classes = (0..catalog.classes.len()).map(|index| TypeIndex(index as u16));
        Arc::new(SavedLayout {
            game: catalog.game.clone(),
            game_version: catalog.game_version.clone(),
            types: classes.map(|class| SavedType::of(store, class)).collect(),
        })
    };
    catalog.saved_layout.get_or_init(describe).clone()
}

impl SavedType {
    fn of(store: &Store, class: TypeIndex) -> Self {
        let info = &store.schema()[class];
        let saved = info.fields.iter().enumerate().filter(|(_, field)| !field.is_transient);
        let fields = saved.map(|(index, field)| SavedField {
            name: field.name.clone(),
            exact: field.exact_type(),
            sent_as: field.wire_type.to_string(),
            index,
        });
        let transient = info.fields.iter().filter(|field| field.is_transient);
        let statics = store.static_subobjects(class).declared;
        Self {
            name: info.name,
            is_actor: info.kind == TypeKind::Actor,
            is_transient: store.catalog()[class].is_transient,
            fields: fields.collect(),
            transient_fields: transient.map(|field| field.name.clone()).collect(),
            settings: (store.catalog()[class].settings)(),
            static_conds: statics.iter().map(|declared| declared.cond).collect(),
        }
    }

    /// The condition that an actor's subobject starts with, by its place among them all. The static
    /// ones come first.
    pub(super) fn declared_cond(&self, place: usize) -> Cond {
        self.static_conds.get(place).copied().unwrap_or_default()
    }
}
