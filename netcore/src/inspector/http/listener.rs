//! Accepts connections, and gives each a thread for a bounded time.

use std::io::{self, Read};
use std::net::{Ipv4Addr, Ipv6Addr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::{HttpError, Request, Response};

const MAX_CONNECTIONS: usize = 32;
/// The wait for what a client still sends, after its answer, and the pause after a failed accept.
const SHORT_WAIT: Duration = Duration::from_millis(100);

pub(in crate::inspector) struct Listener {
    address: SocketAddr,
    is_closed: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Listener {
    pub(in crate::inspector) fn start(
        socket: TcpListener,
        respond: impl Fn(&Request) -> Response + Send + Sync + 'static,
    ) -> io::Result<Self> {
        let address = socket.local_addr()?;
        let is_closed = Arc::new(AtomicBool::new(false));
        let respond = Arc::new(respond);
        let must_stop = is_closed.clone();
        let thread = thread_builder().spawn(move || {
            for stream in socket.incoming().take_while(|_| !must_stop.load(Ordering::Acquire)) {
                match stream {
                    Err(_) => thread::sleep(SHORT_WAIT),
                    // Each connection's thread holds a clone of `respond`, so this counts them.
                    Ok(stream) if Arc::strong_count(&respond) > MAX_CONNECTIONS => {
                        _ = Response::from(HttpError::TooManyConnections).write(&stream, true);
                        _ = stream.shutdown(Shutdown::Write);
                    }
                    Ok(stream) => {
                        let respond = respond.clone();
                        _ = thread_builder().spawn(move || serve_connection(&stream, &*respond));
                    }
                }
            }
        })?;
        Ok(Self { address, is_closed, thread: Some(thread) })
    }

    pub(in crate::inspector) fn address(&self) -> SocketAddr {
        self.address
    }

    pub(in crate::inspector) fn url(&self) -> String {
        format!("http://{}/", self.reachable_address())
    }

    /// Loopback stands in for "every address", to which nothing can connect.
    fn reachable_address(&self) -> SocketAddr {
        match self.address {
            address if !address.ip().is_unspecified() => address,
            SocketAddr::V4(address) => (Ipv4Addr::LOCALHOST, address.port()).into(),
            SocketAddr::V6(address) => (Ipv6Addr::LOCALHOST, address.port()).into(),
        }
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.is_closed.store(true, Ordering::Release);
        // Only a connection wakes a thread that waits for one.
        if TcpStream::connect_timeout(&self.reachable_address(), SHORT_WAIT).is_ok()
            && let Some(thread) = self.thread.take()
        {
            _ = thread.join();
        }
    }
}

fn thread_builder() -> thread::Builder {
    thread::Builder::new().name("netcore-inspector".into())
}

fn serve_connection(
    mut stream: &TcpStream,
    respond: &dyn Fn(&Request) -> Response,
) -> io::Result<()> {
    stream.set_nodelay(true)?;
    match Request::read(stream)? {
        Ok(request) => respond(&request).write(stream, request.wants_body)?,
        Err(refusal) => Response::from(refusal).write(stream, true)?,
    }
    // Closing with unread bytes would reset the connection, and could cost the client its answer.
    stream.shutdown(Shutdown::Write)?;
    stream.set_read_timeout(Some(SHORT_WAIT))?;
    stream.read(&mut [0; 1 << 16]).map(drop)
}
