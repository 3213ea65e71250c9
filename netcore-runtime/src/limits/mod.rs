//! What one end lets the other cost it: the settings, the refusals, and the means of counting.

mod allowance;
mod crowd;
mod limit;
mod log_throttle;
mod rates;
mod receive_limiter;
mod settings;

pub(crate) use allowance::{ReceiveTime, TokenBucket};
pub use crowd::{AddressGroup, ConnectionLimits};
pub(crate) use crowd::{ConnectionCount, ConnectionPermit};
pub use limit::Limit;
pub use log_throttle::{HeldBack, LogThrottle};
pub(crate) use rates::{End, Rates, WireRates};
pub(crate) use receive_limiter::ReceiveLimiter;
pub use settings::Limits;
