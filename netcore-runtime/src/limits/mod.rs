//! What one end lets the other cost it: the settings, the refusals, and the means of counting.

mod connection_count;
mod identity;
mod limit;
mod log_throttle;
mod rates;
mod receive_limiter;
mod settings;
mod token_bucket;

pub use connection_count::{AddressGroup, ConnectionLimits};
pub(crate) use connection_count::{ConnectionCount, ConnectionPermit};
pub use identity::PeerIdentity;
pub use limit::Limit;
pub use log_throttle::{HeldBack, LogThrottle};
pub(crate) use rates::{End, Rates, WireRates};
pub(crate) use receive_limiter::ReceiveLimiter;
pub use settings::Limits;
pub(crate) use token_bucket::{ReceiveTime, TokenBucket};
