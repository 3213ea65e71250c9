//! The way to write to components, which differs for those that are immutable.

use bevy_ecs::component::{Immutable, Mutable};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use netcore::__private::bevy::prefetch_whole;

/// Lends components of a type that is mutable. One that is not must be inserted again.
pub trait Lending<C> {
    /// What it keeps between calls.
    type Query: Send;

    /// A new one.
    fn query(world: &mut World) -> Self::Query;

    /// Visits each entity with its state, and with its component if that can be lent.
    fn lend<S>(
        query: &mut Self::Query,
        world: &mut World,
        rows: &[(Entity, &S)],
        visit: impl FnMut(Entity, &S, Option<&mut C>),
    );
}

impl<C: Component<Mutability = Mutable>> Lending<C> for Mutable {
    type Query = QueryState<&'static mut C, Allow<Disabled>>;

    fn query(world: &mut World) -> Self::Query {
        QueryState::new(world)
    }

    #[inline]
    fn lend<S>(
        query: &mut Self::Query,
        world: &mut World,
        rows: &[(Entity, &S)],
        mut visit: impl FnMut(Entity, &S, Option<&mut C>),
    ) {
        let mut query = query.query_mut(world);
        prefetch_components(&query, rows.iter().map(|&(entity, _)| entity));
        for &(entity, state) in rows {
            visit(entity, state, query.get_mut(entity).ok().map(Mut::into_inner));
        }
    }
}

impl<C> Lending<C> for Immutable {
    type Query = ();

    fn query(_: &mut World) {}

    fn lend<S>(
        _: &mut (),
        _: &mut World,
        rows: &[(Entity, &S)],
        mut visit: impl FnMut(Entity, &S, Option<&mut C>),
    ) {
        for &(entity, state) in rows {
            visit(entity, state, None);
        }
    }
}

/// A loop that writes to components would wait for each one's memory in turn. In this short one, the
/// processor waits for several at once.
#[inline]
pub(super) fn prefetch_components<C: Component<Mutability = Mutable>>(
    query: &Query<'_, '_, &'static mut C, Allow<Disabled>>,
    entities: impl Iterator<Item = Entity>,
) {
    for entity in entities {
        if let Ok(component) = query.get(entity) {
            prefetch_whole(component);
        }
    }
}
