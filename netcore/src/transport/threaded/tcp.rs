//! Opens a TCP connection as soon as the link allows. TCP itself waits a second before it repeats a
//! lost first packet.

use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use tokio::net::TcpStream;
use tokio::task::JoinSet;
use tokio::time::{MissedTickBehavior, interval, timeout as within};

/// How long one try lasts.
pub(crate) const TRY_LIMIT: Duration = Duration::from_secs(2);

/// Starts a try at the next address in each `period`, and returns the first that connects. It fails
/// once every address has refused.
pub async fn connect_soonest(
    addresses: &[SocketAddr],
    period: Duration,
) -> io::Result<(TcpStream, SocketAddr)> {
    let mut left = addresses.to_vec();
    let mut failure = io::Error::other("the name has no address");
    let mut tries = JoinSet::new();
    let mut ticks = interval(period);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    while let Some(&address) = left.first() {
        tokio::select! {
            _ = ticks.tick() => {
                left.rotate_left(1);
                tries.spawn(async move { (address, within(TRY_LIMIT, TcpStream::connect(address)).await) });
            }
            Some(Ok((address, outcome))) = tries.join_next() => match outcome {
                Ok(Ok(stream)) => return Ok((stream, address)),
                Ok(Err(error)) => {
                    left.retain(|&other| other != address);
                    failure = error;
                }
                Err(_timed_out) => {}
            },
        }
    }
    Err(failure)
}
