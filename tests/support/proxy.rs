//! A port on loopback that passes TCP on to a server, and never answers UDP.

use std::io::{Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream, UdpSocket};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc::channel;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use netcore::Url;

const POLL: Duration = Duration::from_millis(2);

#[derive(Default)]
struct Shared {
    is_stalled: AtomicBool,
    is_dropped: AtomicBool,
    /// Connections with a lower number pass nothing on any more.
    first_live: AtomicUsize,
    accepted: AtomicUsize,
    held_bytes: AtomicUsize,
    streams: Mutex<Vec<TcpStream>>,
}

/// It reads all that it is sent even while it stalls, as a link with deep buffers does.
pub struct Proxy {
    address: SocketAddr,
    shared: Arc<Shared>,
    _silent: UdpSocket,
}

impl Proxy {
    /// Starts one in front of a server on loopback.
    pub fn to(server: SocketAddr) -> Self {
        assert!(server.ip().is_loopback());
        let both = std::iter::repeat_with(|| {
            let listener = TcpListener::bind("127.0.0.1:0").unwrap();
            Some((UdpSocket::bind(listener.local_addr().unwrap()).ok()?, listener))
        });
        let (silent, listener) = both.take(100).flatten().next().unwrap();
        let address = listener.local_addr().unwrap();
        listener.set_nonblocking(true).unwrap();
        let proxy = Self { address, shared: Arc::default(), _silent: silent };
        let shared = proxy.shared.clone();
        thread::spawn(move || {
            while !shared.is_dropped.load(Ordering::SeqCst) {
                match listener.accept() {
                    Ok((client, _)) => join(&shared, client, server),
                    Err(_) => thread::sleep(POLL),
                }
            }
        });
        proxy
    }

    /// A server's URL, with this proxy's port.
    pub fn in_front_of(&self, url: &str) -> String {
        let port = url.parse::<Url>().unwrap().port();
        url.replacen(&format!(":{port}"), &format!(":{}", self.address.port()), 1)
    }

    /// Holds all bytes back, or lets them go.
    pub fn set_stalled(&self, is_stalled: bool) {
        self.shared.is_stalled.store(is_stalled, Ordering::SeqCst);
    }

    /// The connections so far fall silent for good, as they seem to while TCP backs off.
    pub fn silence_connections(&self) {
        self.shared.first_live.store(self.accepted(), Ordering::SeqCst);
    }

    /// Closes the connections so far, at both ends.
    pub fn cut_connections(&self) {
        for stream in self.shared.streams.lock().unwrap().drain(..) {
            _ = stream.shutdown(Shutdown::Both);
        }
    }

    /// How many connections it has taken.
    pub fn accepted(&self) -> usize {
        self.shared.accepted.load(Ordering::SeqCst)
    }

    /// How many bytes it has read and not passed on.
    pub fn held_bytes(&self) -> usize {
        self.shared.held_bytes.load(Ordering::SeqCst)
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.shared.is_dropped.store(true, Ordering::SeqCst);
        self.cut_connections();
    }
}

fn join(shared: &Arc<Shared>, client: TcpStream, server: SocketAddr) {
    let Ok(server) = TcpStream::connect(server) else { return };
    let number = shared.accepted.fetch_add(1, Ordering::SeqCst);
    for (from, to) in [(&client, &server), (&server, &client)] {
        from.set_nonblocking(false).unwrap();
        from.set_nodelay(true).unwrap();
        shared.streams.lock().unwrap().push(from.try_clone().unwrap());
        pass_on(shared, number, from.try_clone().unwrap(), to.try_clone().unwrap());
    }
}

fn pass_on(shared: &Arc<Shared>, number: usize, mut from: TcpStream, mut to: TcpStream) {
    let (hold, held) = channel();
    let reading = shared.clone();
    thread::spawn(move || {
        let mut buffer = [0; 4096];
        while let Ok(len @ 1..) = from.read(&mut buffer) {
            reading.held_bytes.fetch_add(len, Ordering::SeqCst);
            _ = hold.send(buffer[..len].to_vec());
        }
    });
    let shared = shared.clone();
    thread::spawn(move || {
        let is_live = || number >= shared.first_live.load(Ordering::SeqCst);
        for bytes in held {
            while shared.is_stalled.load(Ordering::SeqCst)
                && !shared.is_dropped.load(Ordering::SeqCst)
            {
                thread::sleep(POLL);
            }
            if is_live() {
                _ = to.write_all(&bytes);
            }
            shared.held_bytes.fetch_sub(bytes.len(), Ordering::SeqCst);
        }
        if is_live() {
            _ = to.shutdown(Shutdown::Write);
        }
    });
}
