//! The RPCs of one registered type: its own, those of its flattened structs, and those of its traits.

use std::any::TypeId;

use super::rpc::RpcEntry;
use crate::schema::{RpcSource, intern};
use crate::world::types::Replicate;

/// Generated code adds the flattened structs to it.
#[derive(Clone, Default)]
pub struct RpcTable {
    pub(super) entries: Vec<RpcEntry>,
    /// The parameter struct of each entry.
    params: Vec<TypeId>,
    /// The parameter structs of a struct that is flattened more than once. A call could mean either.
    ambiguous: Vec<TypeId>,
    /// How many entries come before those of traits.
    inherent: usize,
}

impl RpcTable {
    pub(in crate::world) fn of<T: Replicate>() -> Self {
        let mut table = Self::default();
        table.add_own(T::RPCS);
        T::add_flattened_rpcs(&mut table);
        table
    }

    fn add_own(&mut self, entries: &[RpcEntry]) {
        self.entries.extend(entries);
        self.inherent = self.entries.len();
        self.index();
    }

    /// Adds the RPCs of the flattened struct `T`, each named `member.method`.
    pub fn add_member<T: Replicate>(&mut self, member: &str) {
        self.merge(member, TypeId::of::<T>(), Self::of::<T>());
    }

    fn merge(&mut self, member: &str, part: TypeId, mut inner: Self) {
        let repeated = inner.params.iter().filter(|params| self.params.contains(params));
        self.ambiguous.extend(repeated.chain(&inner.ambiguous));
        for entry in &mut inner.entries {
            entry.part.get_or_insert(part);
            entry.descriptor.name = intern(format!("{member}.{}", entry.descriptor.name));
        }
        self.entries.extend(inner.entries);
        self.entries.retain(|entry| !self.ambiguous.contains(&(entry.params)()));
        self.add_own(&[]);
    }

    /// Adds the RPCs of a trait. They are sorted by name, so that the order in which a game lists
    /// its traits makes no difference on the wire. An error is a name that is taken.
    pub(in crate::world) fn add_trait(&mut self, entries: &[RpcEntry]) -> Result<(), &'static str> {
        let mut names = entries.iter().map(|entry| entry.descriptor.name);
        let is_taken = |name: &&str| self.entries.iter().any(|old| old.descriptor.name == *name);
        if let Some(name) = names.find(is_taken) {
            return Err(name);
        }
        self.entries.extend(entries);
        self.entries[self.inherent..].sort_by_key(|entry| entry.descriptor.name);
        self.index();
        Ok(())
    }

    fn index(&mut self) {
        self.params = self.entries.iter().map(|entry| (entry.params)()).collect();
    }

    /// The place of the RPC that has this parameter struct.
    #[inline]
    pub(super) fn find(&self, params: TypeId) -> Option<usize> {
        self.params.iter().position(|&known| known == params)
    }

    pub(super) fn is_ambiguous(&self, params: TypeId) -> bool {
        self.ambiguous.contains(&params)
    }

    pub(in crate::world) fn sources(&self) -> Vec<RpcSource> {
        let source = |entry: &RpcEntry| RpcSource {
            descriptor: entry.descriptor,
            params: entry.describe,
            reply: entry.describe_reply,
        };
        self.entries.iter().map(source).collect()
    }
}
