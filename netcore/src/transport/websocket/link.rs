//! An open connection, which outlasts its sockets.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use tokio::sync::oneshot;
use tokio::time::{sleep, timeout as within};

use super::exchange::{Exchange, ServerDuties, message};
use super::socket::Socket;
use crate::transport::TransportError;
use crate::transport::framing::{Frame, NETWORK_PATH, broken};
use crate::transport::threaded::peer::{
    InboxOverflow, LinkEnding, Mailbox, OpenedLink, ThreadedPeer,
};

/// How long the last datagrams and the peer's answer may hold up a close.
pub(super) const CLOSE_LIMIT: Duration = Duration::from_secs(1);
/// How long a connection whose socket has broken waits for another.
const REPLACE_WITHIN: Duration = Duration::from_secs(3);

/// What differs between a server's end of a connection and a client's.
pub(super) trait LinkEnd: Send + 'static {
    fn duties(&self) -> Option<ServerDuties>;

    /// Waits for a socket that takes the place of the present one.
    fn next_socket(
        &mut self,
        present: &Exchange<'_>,
    ) -> impl Future<Output = Result<Socket, TransportError>> + Send;
}

pub(super) fn open(
    socket: Socket,
    address: SocketAddr,
    end: impl LinkEnd,
    timeout: Duration,
    overflow: Arc<InboxOverflow>,
) -> OpenedLink {
    let mailbox = Arc::new(Mailbox::new(overflow));
    let (sender, farewell) = oneshot::channel();
    let peer = ThreadedPeer::new(Some(address), NETWORK_PATH, mailbox.clone(), sender);
    (peer, Box::pin(run(socket, end, timeout, mailbox, farewell)))
}

async fn run(
    mut socket: Socket,
    mut end: impl LinkEnd,
    timeout: Duration,
    mailbox: Arc<Mailbox>,
    mut farewell: oneshot::Receiver<Vec<u8>>,
) {
    loop {
        let (mut writer, mut reader) = socket.split();
        if let Some(duties) = end.duties() {
            // A new socket has room for this. If it has broken, the exchange finds that out.
            _ = within(CLOSE_LIMIT, writer.send(message(&Frame::Welcome(duties.ticket)))).await;
        }
        let exchange = Exchange::new(&mailbox, end.duties());
        let serve = async {
            match exchange.run(&mut writer, &mut reader).await {
                Some(ending) => ending,
                None => {
                    sleep(REPLACE_WITHIN).await;
                    LinkEnding::Failed(broken())
                }
            }
        };
        let ending = tokio::select! {
            ending = serve => ending,
            farewell = &mut farewell => {
                let farewell = farewell.unwrap_or_default();
                _ = within(CLOSE_LIMIT, exchange.close(&mut writer, &mut reader, &farewell)).await;
                return;
            }
            next = end.next_socket(&exchange) => match next {
                Ok(next) => {
                    tracing::trace!("a new socket takes over the connection");
                    socket = next;
                    continue;
                }
                Err(error) => LinkEnding::Failed(error),
            },
            () = silence(&exchange, timeout) => LinkEnding::Failed(TransportError::TimedOut),
        };
        let is_orderly = matches!(ending, LinkEnding::Closed(_));
        mailbox.end(ending);
        if is_orderly {
            // A browser logs an error unless its close is answered.
            _ = within(CLOSE_LIMIT, writer.close()).await;
        }
        return;
    }
}

/// Returns once nothing has come for `timeout`.
async fn silence(exchange: &Exchange<'_>, timeout: Duration) {
    while let Some(left) = timeout.checked_sub(exchange.last_heard().elapsed()) {
        sleep(left).await;
    }
}
