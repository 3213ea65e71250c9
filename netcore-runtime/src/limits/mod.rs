//! What one end lets the other cost it: the settings, the refusals, and the means of counting.

mod crowd;
mod limit;
mod log_throttle;
mod settings;

pub use crowd::{AddressGroup, CrowdLimits};
pub use limit::Limit;
pub use log_throttle::{HeldBack, LogThrottle};
pub use settings::Limits;
