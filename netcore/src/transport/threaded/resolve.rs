//! Looks up a server's name.
//!
//! A system's resolver waits about five seconds before it repeats a lost query. So while there is
//! no answer, we start further look-ups beside the first.

use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use netcore_runtime::url::Url;
use tokio::net::lookup_host;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout as within};

use crate::transport::{TransportError, unreachable};

/// Long enough for a system's resolver to try a second name server.
const RESOLVE_LIMIT: Duration = Duration::from_secs(10);
/// When each look-up starts.
const STARTS: [Duration; 3] = [Duration::ZERO, Duration::from_secs(1), Duration::from_secs(3)];

pub(crate) async fn addresses_of(
    url: &Url,
    timeout: Duration,
) -> Result<Vec<SocketAddr>, TransportError> {
    let look_up = || {
        let name = (url.host().to_owned(), url.port());
        async move { Ok(lookup_host(name).await?.collect()) }
    };
    match within(timeout.min(RESOLVE_LIMIT), resolve(look_up)).await {
        Ok(Ok(addresses)) => Ok(addresses),
        Ok(Err(error)) => Err(unreachable(url, format!("the name did not resolve ({error})"))),
        Err(_) => Err(unreachable(url, "the name did not resolve in time".into())),
    }
}

/// Returns the result of the first look-up to finish, even a failure such as an unknown name.
async fn resolve<F>(look_up: impl Fn() -> F) -> io::Result<Vec<SocketAddr>>
where
    F: Future<Output = io::Result<Vec<SocketAddr>>> + Send + 'static,
{
    let mut attempts = JoinSet::new();
    for start in STARTS {
        let attempt = look_up();
        attempts.spawn(async move {
            if !start.is_zero() {
                sleep(start).await;
            }
            attempt.await
        });
    }
    let first = attempts.join_next().await.expect("there are attempts");
    first.map_err(io::Error::other)?
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[tokio::test]
    async fn a_lost_query_is_repeated() {
        let address = SocketAddr::from(([192, 0, 2, 1], 7777));
        let queries = Cell::new(0);
        let look_up = || {
            let is_lost = queries.replace(queries.get() + 1) == 0;
            async move {
                if is_lost {
                    std::future::pending::<()>().await;
                }
                Ok(vec![address])
            }
        };
        assert_eq!(resolve(look_up).await.unwrap(), [address]);
    }
}
