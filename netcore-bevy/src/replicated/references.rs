//! Which components name which entities, so that one is copied again when its target comes or goes.

use std::collections::{BTreeMap, BTreeSet};

use bevy_ecs::prelude::*;
use netcore::NetId;

use super::column::ColumnIndex;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Target {
    /// Named by a component that was stored.
    Entity(Entity),
    /// Named by a state that was loaded.
    Object(NetId),
}

#[derive(Default)]
pub(super) struct References {
    by_holder: BTreeMap<Entity, BTreeMap<ColumnIndex, Vec<Target>>>,
    by_target: BTreeMap<Target, BTreeSet<(ColumnIndex, Entity)>>,
}

impl References {
    /// Replaces what one component names.
    pub(super) fn set(&mut self, holder: Entity, column: ColumnIndex, targets: Vec<Target>) {
        let old = self.by_holder.get_mut(&holder).and_then(|columns| columns.remove(&column));
        self.unlist(holder, column, &old.unwrap_or_default());
        if targets.is_empty() {
            return;
        }
        for &target in &targets {
            self.by_target.entry(target).or_default().insert((column, holder));
        }
        self.by_holder.entry(holder).or_default().insert(column, targets);
    }

    pub(super) fn forget(&mut self, holder: Entity) {
        for (column, targets) in self.by_holder.remove(&holder).unwrap_or_default() {
            self.unlist(holder, column, &targets);
        }
    }

    pub(super) fn holders(&self, target: Target) -> impl Iterator<Item = (ColumnIndex, Entity)> {
        self.by_target.get(&target).into_iter().flatten().copied()
    }

    fn unlist(&mut self, holder: Entity, column: ColumnIndex, targets: &[Target]) {
        for target in targets {
            if let Some(holders) = self.by_target.get_mut(target) {
                holders.remove(&(column, holder));
                if holders.is_empty() {
                    self.by_target.remove(target);
                }
            }
        }
    }
}
