//! What was sent: counts that are always kept, and costs by field that are kept when asked for.

use crate::schema::{Schema, TypeIndex};

/// One connection's totals.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Counts {
    /// The share of recent sends in which something had to wait.
    pub(crate) saturation: f32,
    /// How often an actor was due, and had to wait.
    pub(crate) actors_left: u64,
    pub(crate) actors_sent: u64,
}

/// The bits of one field in one encoding.
#[derive(Debug, Clone, Copy)]
pub(super) struct FieldCost {
    pub(super) class: TypeIndex,
    pub(super) field: usize,
    pub(super) bits: usize,
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Cost {
    pub(crate) count: u64,
    pub(crate) bits: u64,
}

impl Cost {
    pub(crate) fn bytes(&self) -> u64 {
        self.bits.div_ceil(8)
    }

    pub(crate) fn add(&mut self, count: u64, bits_each: usize) {
        self.count += count;
        self.bits += count * bits_each as u64;
    }
}

#[derive(Debug, Clone)]
pub(crate) struct TypeCosts {
    /// Whole records, with those of the actor's subobjects.
    pub(crate) updates: Cost,
    pub(crate) fields: Vec<Cost>,
    pub(crate) calls_sent: Vec<Cost>,
    pub(crate) calls_received: Vec<Cost>,
}

/// By type, summed over connections.
#[derive(Debug, Clone)]
pub(crate) struct Costs(pub(crate) Vec<TypeCosts>);

impl Costs {
    pub(crate) fn new(schema: &Schema) -> Self {
        let zeros = |count| vec![Cost::default(); count];
        let types = schema.types().iter().map(|info| TypeCosts {
            updates: Cost::default(),
            fields: zeros(info.fields.len()),
            calls_sent: zeros(info.rpcs.len()),
            calls_received: zeros(info.rpcs.len()),
        });
        Self(types.collect())
    }

    pub(super) fn of(&mut self, class: TypeIndex) -> &mut TypeCosts {
        &mut self.0[class.index()]
    }
}
