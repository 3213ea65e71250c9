//! What one end lets the other cost it: the settings, the refusals, and the means of counting.

mod allowance;
mod crowd;
mod inflow;
mod limit;
mod log_throttle;
mod rates;
mod settings;

pub(crate) use allowance::{Allowance, Beat};
pub use crowd::{AddressGroup, CrowdLimits};
pub(crate) use crowd::{Crowd, Pass};
pub(crate) use inflow::Inflow;
pub use limit::Limit;
pub use log_throttle::{HeldBack, LogThrottle};
pub(crate) use rates::{End, Rates, WireRates};
pub use settings::Limits;
