//! What replication tells tests and tools. Nothing here changes what is sent.

mod costs;
mod explain;

pub(crate) use self::costs::{Costs, FieldCost, RecordCosts, SendCounts};
pub(crate) use self::explain::{Expectation, explain_condition};
pub use self::explain::{Explanation, FieldExplanation};
