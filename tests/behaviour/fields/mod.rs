//! Replicated fields: their types, their writes and their notifies.

mod catching_up;
mod collections;
mod large_values;
mod notifies;
mod properties;
mod serde_fields;
mod values;
mod via;
mod writes;
