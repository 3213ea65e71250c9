//! Copies between a component and the subobject that is sent for it.

use bevy_ecs::prelude::*;
use netcore::{Cond, Interpolated, NetId, NetValue, Subobject};

use super::references::Target;
use crate::entities::NetEntities;

/// A component that replicates. [Derive](macro@crate::NetComponent) it: its items are for generated code,
/// and may change in any release.
///
/// ```
/// use bevy_ecs::prelude::*;
/// use netcore_bevy::prelude::*;
///
/// #[derive(Component, NetComponent)]
/// struct Turret {
///     #[replicated(interpolate, precision = 0.01)]
///     angle: f32,
///     #[replicated(cond = OwnerOnly)]
///     shells: u8,
///     target: Option<Entity>,
/// }
/// ```
#[diagnostic::on_unimplemented(note = "add `#[derive(NetComponent)]` to the component")]
pub trait NetComponent: Component + Sized {
    #[doc(hidden)]
    type State: Subobject;

    #[doc(hidden)]
    const COND: Cond;
    #[doc(hidden)]
    const IS_INTERPOLATED: bool;
    #[doc(hidden)]
    const IS_PREDICTED: bool;
    #[doc(hidden)]
    const HAS_OWNED_FIELDS: bool;
    #[doc(hidden)]
    const HAS_ENTITIES: bool;

    #[doc(hidden)]
    fn store(&self, state: &mut Self::State, copying: &mut Copying<'_>);

    /// Stores the fields that the owner decides.
    #[doc(hidden)]
    fn store_owned(&self, state: &mut Self::State, copying: &mut Copying<'_>);

    #[doc(hidden)]
    fn load(&mut self, state: &Self::State, copying: &mut Copying<'_>);

    #[doc(hidden)]
    fn make(state: &Self::State, copying: &mut Copying<'_>) -> Self;
}

/// Which value of an interpolated field a component holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    /// Between ticks.
    Shown,
    /// In a tick.
    Newest,
}

impl Moment {
    /// That value.
    #[inline]
    pub fn of<T>(self, field: &Interpolated<T>) -> &T {
        match self {
            Self::Shown => field.shown(),
            Self::Newest => field,
        }
    }
}

/// A write to another field of the component must not put what is shown in place of the newest value.
#[inline]
pub fn store_interpolated<T: Clone + PartialEq>(
    value: &T,
    field: &mut Interpolated<T>,
    moment: Moment,
) {
    if moment.of(field) != value {
        T::clone_from(field, value);
    }
}

/// What one copy needs, and the entities and objects that it came across.
pub struct Copying<'a> {
    entities: &'a NetEntities,
    moment: Moment,
    /// Whether entities count that are about to be despawned.
    is_for_call: bool,
    pub(crate) is_server: bool,
    pub(crate) targets: Vec<Target>,
    /// Whether any of them has no counterpart.
    pub(crate) is_incomplete: bool,
}

impl<'a> Copying<'a> {
    #[inline]
    pub(crate) fn new(entities: &'a NetEntities, moment: Moment) -> Self {
        Self {
            entities,
            moment,
            is_for_call: false,
            is_server: false,
            targets: Vec::new(),
            is_incomplete: false,
        }
    }

    pub(crate) fn for_call(entities: &'a NetEntities) -> Self {
        Self { is_for_call: true, ..Self::new(entities, Moment::Shown) }
    }

    /// Which values the component holds.
    #[inline]
    pub fn moment(&self) -> Moment {
        self.moment
    }

    pub(crate) fn id(&mut self, entity: Entity) -> Option<NetId> {
        let id = self.entities.id(entity);
        self.targets.push(Target::Entity(entity));
        self.is_incomplete |= id.is_none();
        id
    }

    fn entity(&mut self, id: NetId) -> Option<Entity> {
        let entity = match self.is_for_call {
            true => self.entities.entity_or_departing(id),
            false => self.entities.entity(id),
        };
        self.targets.push(Target::Object(id));
        self.is_incomplete |= entity.is_none();
        entity
    }
}

impl std::fmt::Debug for Copying<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Copying").field("moment", &self.moment).finish_non_exhaustive()
    }
}

/// A field that names entities, which are sent as the ids of their objects.
#[diagnostic::on_unimplemented(
    message = "the entities in a `{Self}` cannot be sent",
    note = "use `Entity`, `Option<Entity>` or `Vec<Entity>`"
)]
pub trait EntityField: Sized {
    /// What is sent for it.
    type Sent: NetValue + PartialEq;

    /// An entity without an object gives an id that names nothing.
    fn to_sent(&self, copying: &mut Copying<'_>) -> Self::Sent;

    /// An object without an entity gives `None`, or else `Entity::PLACEHOLDER`.
    fn from_sent(sent: &Self::Sent, copying: &mut Copying<'_>) -> Self;

    /// A server keeps the value that `sent` was made from, which may name entities that it cannot send.
    fn load(&mut self, sent: &Self::Sent, copying: &mut Copying<'_>) {
        let received = Self::from_sent(sent, copying);
        let mut probe = Copying::new(copying.entities, copying.moment);
        if !copying.is_server || self.to_sent(&mut probe) != *sent {
            *self = received;
        }
    }
}

impl EntityField for Entity {
    type Sent = NetId;

    fn to_sent(&self, copying: &mut Copying<'_>) -> NetId {
        copying.id(*self).unwrap_or_default()
    }

    fn from_sent(sent: &NetId, copying: &mut Copying<'_>) -> Self {
        copying.entity(*sent).unwrap_or(Self::PLACEHOLDER)
    }
}

impl EntityField for Option<Entity> {
    type Sent = Option<NetId>;

    fn to_sent(&self, copying: &mut Copying<'_>) -> Self::Sent {
        copying.id((*self)?)
    }

    fn from_sent(sent: &Self::Sent, copying: &mut Copying<'_>) -> Self {
        copying.entity((*sent)?)
    }
}

impl EntityField for Vec<Entity> {
    type Sent = Vec<NetId>;

    fn to_sent(&self, copying: &mut Copying<'_>) -> Self::Sent {
        self.iter().map(|entity| entity.to_sent(copying)).collect()
    }

    fn from_sent(sent: &Self::Sent, copying: &mut Copying<'_>) -> Self {
        sent.iter().map(|id| Entity::from_sent(id, copying)).collect()
    }
}
