//! The three places where sessions are listed, each private to one test.

use std::net::{Ipv4Addr, SocketAddr, TcpListener, UdpSocket};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use netcore::session::{Directory, InMemory, Lan, SessionBackend};
use netcore_directory::{Config, Server};
use tokio::sync::oneshot;

pub(crate) trait Service: 'static {
    fn start() -> Self;

    fn backend(&self) -> impl SessionBackend + use<Self>;

    /// Lets the time of one frame pass.
    fn pass(&self) {
        thread::sleep(Duration::from_millis(3));
    }
}

impl Service for InMemory {
    fn start() -> Self {
        Self::new()
    }

    fn backend(&self) -> impl SessionBackend + use<> {
        InMemory::backend(self)
    }

    fn pass(&self) {
        thread::sleep(Duration::from_millis(1));
        self.advance(Duration::from_millis(200));
    }
}

/// A range of loopback ports that nothing else uses.
pub(crate) struct LanPorts {
    pub(crate) first: SocketAddr,
    /// Holding the TCP port of the same number keeps other tests out of the range.
    _claim: TcpListener,
}

impl LanPorts {
    pub(crate) const COUNT: u16 = 4;

    pub(crate) fn lan(&self) -> Lan {
        Lan::at(self.first).ports(Self::COUNT).timeout(Duration::from_millis(240))
    }
}

impl Service for LanPorts {
    fn start() -> Self {
        let claim = |port: u16| {
            let first = SocketAddr::from((Ipv4Addr::LOCALHOST, port));
            let claim = TcpListener::bind(first).ok()?;
            let is_free = |port| UdpSocket::bind((first.ip(), port)).is_ok();
            (port..port + Self::COUNT).all(is_free).then_some(Self { first, _claim: claim })
        };
        // Below the ports that the system hands out by itself.
        let mut ranges = (0..100).map(|_| 20_000 + Self::COUNT * fastrand::u16(..2_500));
        ranges.find_map(claim).expect("some range is free")
    }

    fn backend(&self) -> impl SessionBackend + use<> {
        self.lan()
    }
}

/// A directory on a thread of its own.
pub(crate) struct RunningDirectory {
    pub(crate) address: SocketAddr,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl RunningDirectory {
    pub(crate) const EXPIRY: Duration = Duration::from_millis(1200);

    pub(crate) fn with(change: impl FnOnce(&mut Config)) -> Self {
        Self::at((Ipv4Addr::LOCALHOST, 0).into(), change)
    }

    pub(crate) fn at(address: SocketAddr, change: impl FnOnce(&mut Config)) -> Self {
        let mut config = Config::default();
        config.max_requests_per_second = 10_000;
        change(&mut config);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let server = runtime.block_on(Server::bind(address, config)).unwrap();
        let address = server.local_addr();
        let (stop, stopped) = oneshot::channel();
        let thread = thread::spawn(move || {
            runtime.spawn(server.run());
            _ = runtime.block_on(stopped);
        });
        Self { address, running: Some((stop, thread)) }
    }

    pub(crate) fn client(&self) -> Directory {
        Directory::new(&format!("http://{}", self.address)).unwrap()
    }

    pub(crate) fn stop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            thread.join().unwrap();
        }
    }
}

impl Drop for RunningDirectory {
    fn drop(&mut self) {
        self.stop();
    }
}

impl Service for RunningDirectory {
    fn start() -> Self {
        Self::with(|config| config.expiry = Self::EXPIRY)
    }

    fn backend(&self) -> impl SessionBackend + use<> {
        self.client()
    }
}
