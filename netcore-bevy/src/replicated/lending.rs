//! The way to write to components, which differs for those that are immutable.

use bevy_ecs::component::{Immutable, Mutable};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;

use super::column::Row;

/// Lends components of a type that is mutable. One that is not must be inserted again.
pub trait Lending<C> {
    /// What it keeps between calls.
    type Query: Send;

    /// A new one.
    fn query(world: &mut World) -> Self::Query;

    /// Visits each row, with its component if that can be lent.
    fn lend(
        query: &mut Self::Query,
        world: &mut World,
        rows: &[Row],
        visit: impl FnMut(Row, Option<&mut C>),
    );
}

impl<C: Component<Mutability = Mutable>> Lending<C> for Mutable {
    type Query = QueryState<&'static mut C, Allow<Disabled>>;

    fn query(world: &mut World) -> Self::Query {
        QueryState::new(world)
    }

    #[inline]
    fn lend(
        query: &mut Self::Query,
        world: &mut World,
        rows: &[Row],
        mut visit: impl FnMut(Row, Option<&mut C>),
    ) {
        let mut query = query.query_mut(world);
        for &row in rows {
            visit(row, query.get_mut(row.1).ok().map(Mut::into_inner));
        }
    }
}

impl<C> Lending<C> for Immutable {
    type Query = ();

    fn query(_: &mut World) {}

    fn lend(_: &mut (), _: &mut World, rows: &[Row], mut visit: impl FnMut(Row, Option<&mut C>)) {
        for &row in rows {
            visit(row, None);
        }
    }
}
