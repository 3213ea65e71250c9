//! The socket as quinn sees it. It hides what a server's [`PacketFilter`] turns away, and reads no
//! faster than a connection can keep up.
//!
//! The pacing is needed because quinn queues packets for a connection without a limit. It may read
//! thousands in one turn, while tokio lets the connection's task take 128.

use std::io::{self, IoSliceMut};
use std::net::{SocketAddr, UdpSocket};
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::task::{Context, Poll, ready};

use quinn::udp::{RecvMeta, Transmit};
use quinn::{AsyncUdpSocket, Runtime, TokioRuntime, UdpPoller};

use super::filter::PacketFilter;

/// The reader yields once for every so many datagrams that it hands over.
const DATAGRAMS_PER_TURN: usize = 64;

#[derive(Debug)]
pub(crate) struct FilteredSocket {
    socket: Arc<dyn AsyncUdpSocket>,
    filter: Option<Arc<PacketFilter>>,
    /// The datagrams that the reader has not yet yielded for.
    handed_over: AtomicUsize,
}

impl FilteredSocket {
    pub(crate) fn new(
        socket: UdpSocket,
        filter: Option<Arc<PacketFilter>>,
    ) -> io::Result<Arc<Self>> {
        let socket = TokioRuntime.wrap_udp_socket(socket)?;
        Ok(Arc::new(Self { socket, filter, handed_over: AtomicUsize::new(0) }))
    }
}

/// The system may join several datagrams of one source, each `stride` long but the last. This
/// moves those to keep to the front, and returns their length.
fn retain(joined: &mut [u8], stride: usize, mut keep: impl FnMut(&[u8]) -> bool) -> usize {
    let mut kept = 0;
    for start in (0..joined.len()).step_by(stride) {
        let end = joined.len().min(start + stride);
        if keep(&joined[start..end]) {
            if kept < start {
                joined.copy_within(start..end, kept);
            }
            kept += end - start;
        }
    }
    kept
}

impl AsyncUdpSocket for FilteredSocket {
    fn poll_recv(
        &self,
        context: &mut Context<'_>,
        buffers: &mut [IoSliceMut<'_>],
        metas: &mut [RecvMeta],
    ) -> Poll<io::Result<usize>> {
        if self.handed_over.load(Relaxed) >= DATAGRAMS_PER_TURN {
            self.handed_over.fetch_sub(DATAGRAMS_PER_TURN, Relaxed);
            ready!(pin!(tokio::task::yield_now()).poll(context));
        }
        let count = ready!(self.socket.poll_recv(context, buffers, metas))?;
        let filter = self.filter.as_deref().map(|filter| (filter, filter.now()));
        for (buffer, meta) in buffers.iter_mut().zip(metas).take(count) {
            let from = meta.addr;
            let stride = meta.stride.max(1);
            if let Some((filter, now)) = filter {
                let lets_in = |datagram: &[u8]| filter.lets_in(from, datagram, now);
                meta.len = retain(&mut buffer[..meta.len], stride, lets_in);
            }
            self.handed_over.fetch_add(meta.len.div_ceil(stride), Relaxed);
        }
        Poll::Ready(Ok(count))
    }

    fn create_io_poller(self: Arc<Self>) -> Pin<Box<dyn UdpPoller>> {
        self.socket.clone().create_io_poller()
    }

    fn try_send(&self, transmit: &Transmit<'_>) -> io::Result<()> {
        // A router marks a packet that announces ECN instead of dropping it, and our rate control
        // never hears of marks.
        self.socket.try_send(&Transmit { ecn: None, ..*transmit })
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        self.socket.local_addr()
    }

    fn max_transmit_segments(&self) -> usize {
        self.socket.max_transmit_segments()
    }

    fn max_receive_segments(&self) -> usize {
        self.socket.max_receive_segments()
    }

    fn may_fragment(&self) -> bool {
        self.socket.may_fragment()
    }
}

#[cfg(test)]
mod tests {
    use std::future::poll_fn;

    use quinn::udp::EcnCodepoint;

    use super::*;

    #[tokio::test]
    async fn no_packet_announces_ecn() {
        let open = || FilteredSocket::new(UdpSocket::bind("127.0.0.1:0").unwrap(), None).unwrap();
        let sender = open();
        let receiver = open();
        let transmit = Transmit {
            destination: receiver.local_addr().unwrap(),
            ecn: Some(EcnCodepoint::Ect0),
            contents: b"hello",
            segment_size: None,
            src_ip: None,
        };
        let mut poller = sender.clone().create_io_poller();
        poll_fn(|context| poller.as_mut().poll_writable(context)).await.unwrap();
        sender.try_send(&transmit).unwrap();

        let mut buffer = [0; 16];
        let mut metas = [RecvMeta::default()];
        let mut buffers = [IoSliceMut::new(&mut buffer)];
        poll_fn(|context| receiver.poll_recv(context, &mut buffers, &mut metas)).await.unwrap();
        assert_eq!((metas[0].len, metas[0].ecn), (5, None));
    }

    #[test]
    fn joined_datagrams_are_kept_one_by_one() {
        let mut joined = *b"aaaxxxbbbxxxc";
        let kept = super::retain(&mut joined, 3, |datagram| datagram[0] != b'x');
        assert_eq!(&joined[..kept], b"aaabbbc");
    }
}
