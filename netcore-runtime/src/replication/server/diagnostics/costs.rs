//! What was sent: counts that are always kept, and costs by field that are kept when asked for.

use crate::schema::{Schema, TypeIndex};

/// One connection's totals.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct SendCounts {
    /// The share of recent sends in which something had to wait.
    pub(crate) saturation: f32,
    /// How often an actor was due, and had to wait.
    pub(crate) actors_left: u64,
    pub(crate) actors_sent: u64,
}

impl SendCounts {
    #[inline]
    pub(crate) fn note_send(&mut self, is_saturated: bool) {
        self.saturation += (f32::from(is_saturated) - self.saturation) / 30.0;
        // Decaying into the denormal numbers would slow every later send.
        if self.saturation < 1e-6 {
            self.saturation = 0.0;
        }
    }
}

/// The bits of one field in one encoding.
#[derive(Debug, Clone, Copy)]
pub(crate) struct FieldCost {
    pub(crate) class: TypeIndex,
    pub(crate) field: usize,
    pub(crate) bits: usize,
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

    pub(crate) fn of(&mut self, class: TypeIndex) -> &mut TypeCosts {
        &mut self.0[class.index()]
    }
}

/// What one record costs, and how often it was sent.
struct RecordCost {
    class: TypeIndex,
    bits: usize,
    /// Where its fields end in [`RecordCosts::fields`].
    end: usize,
    uses: u64,
}

/// The records of one send, by the order in which they were written. Empty unless costs are wanted.
#[derive(Default)]
pub(crate) struct RecordCosts {
    is_on: bool,
    records: Vec<RecordCost>,
    fields: Vec<FieldCost>,
}

impl RecordCosts {
    #[inline]
    pub(crate) fn is_on(&self) -> bool {
        self.is_on
    }

    pub(crate) fn switch(&mut self, on: bool) {
        self.is_on = on;
    }

    /// Where the fields of the next record go.
    #[inline]
    pub(crate) fn fields(&mut self) -> Option<&mut Vec<FieldCost>> {
        self.is_on.then_some(&mut self.fields)
    }

    /// Ends a record.
    #[inline]
    pub(crate) fn add(&mut self, class: TypeIndex, bits: usize) {
        if self.is_on {
            self.records.push(RecordCost { class, bits, end: self.fields.len(), uses: 0 });
        }
    }

    /// Forgets the fields of a record that is not kept.
    pub(crate) fn discard(&mut self) {
        self.fields.truncate(self.records.last().map_or(0, |record| record.end));
    }

    #[inline]
    pub(crate) fn note_use(&mut self, record: usize) {
        if let Some(record) = self.records.get_mut(record) {
            record.uses += 1;
        }
    }

    /// Moves everything to `costs`. Without those, nothing more is counted.
    pub(crate) fn settle(&mut self, costs: Option<&mut Costs>) {
        self.is_on = costs.is_some();
        if let Some(costs) = costs {
            let mut start = 0;
            for &RecordCost { class, bits, end, uses } in &self.records {
                costs.of(class).updates.add(uses, bits);
                for &FieldCost { class, field, bits } in &self.fields[start..end] {
                    costs.of(class).fields[field].add(uses, bits);
                }
                start = end;
            }
        }
        self.records.clear();
        self.fields.clear();
    }
}
