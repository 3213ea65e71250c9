//! A web page that shows what a running game sends, and the same figures for Prometheus.
//! Needs the feature `inspector`.
//!
//! ```
//! use netcore::inspector::Inspector;
//! use netcore::prelude::*;
//!
//! let mut game = GameInstance::standalone(Game::new("empty"));
//! let inspector = Inspector::bind("127.0.0.1:0")?;
//! println!("inspect it at {}", inspector.url());
//! game.set_inspector(inspector);
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! Requests are served by threads of their own. The game leaves them a sample twice a second, and
//! answers their questions about actors at the end of each frame, for a quarter of a millisecond. A new
//! search by value gets more.

// On the game's thread, `recorder` writes samples to `history`, and runs the jobs that requests have
// put in `jobs`. A job looks at a `source`, which is a running game or a replay.
//
// On the requests' threads, `http` reads a request and `routes` picks its answer: a file of the page
// (`assets`), `metrics`, or JSON from `api`. `survey` gathers the list of actors for those.
mod api;
mod assets;
mod history;
mod http;
mod jobs;
mod metrics;
mod recorder;
mod routes;
mod source;
mod survey;

use std::net::{Ipv4Addr, SocketAddr, TcpListener, ToSocketAddrs};
use std::ops::Range;
use std::sync::Arc;
use std::{fmt, io};

pub(crate) use self::history::FramePhase;
use self::http::Listener;
use self::jobs::JobRunner;
pub(crate) use self::recorder::Recorder;
use self::routes::SiteState;
pub(crate) use self::source::live::LiveGame;
pub use self::source::replay::ReplayInspector;

const USUAL_PORTS: Range<u16> = 7790..7800;

/// The inspector's web server. Give it to a game with
/// [`GameInstance::set_inspector`](crate::GameInstance::set_inspector). Dropping it frees its port.
/// Needs the feature `inspector`.
///
/// It changes nothing in the game, but it has no login: whoever reaches it reads every replicated value.
pub struct Inspector {
    // Declared first, so that a drop releases the waiting requests before it joins the listener.
    runner: JobRunner,
    site: Arc<SiteState>,
    listener: Listener,
}

impl Inspector {
    /// Listens for this machine alone, at `127.0.0.1:7790`, or at the first free port up to 7799.
    ///
    /// # Errors
    /// If none of those ports can be had.
    pub fn local() -> io::Result<Self> {
        let addresses: Vec<_> =
            USUAL_PORTS.map(|port| SocketAddr::from((Ipv4Addr::LOCALHOST, port))).collect();
        Self::bind(&addresses[..])
    }

    /// Listens at an address of your choice. Port 0 picks a free one.
    ///
    /// # Errors
    /// If the address cannot be read, or is in use.
    pub fn bind(address: impl ToSocketAddrs) -> io::Result<Self> {
        let socket = TcpListener::bind(address).map_err(|error| {
            io::Error::new(error.kind(), format!("the inspector cannot listen there: {error}"))
        })?;
        let address = socket.local_addr()?;
        let is_private = address.ip().to_canonical().is_loopback();
        if !is_private {
            tracing::warn!(
                "the inspector listens at {address}, and shows every replicated value to whoever \
                 reaches it. Bind it to 127.0.0.1 unless a firewall guards it"
            );
        }
        let (runner, queue) = jobs::open();
        let site = Arc::new(SiteState::new(queue, is_private));
        let served = site.clone();
        let listener = Listener::start(socket, move |request| served.respond(request))?;
        Ok(Self { runner, site, listener })
    }

    /// Also answers requests for this host name. Otherwise it answers only for `localhost` and IP
    /// addresses, so that no web site can point a name of its own at it.
    #[must_use]
    pub fn allow_host(self, name: impl Into<String>) -> Self {
        self.site.hosts.allow(name.into());
        self
    }

    /// Where a browser on this machine finds the page, such as `http://127.0.0.1:7790/`.
    pub fn url(&self) -> String {
        self.listener.url()
    }

    /// The address that it is bound to, with the port that was picked for port 0.
    pub fn local_addr(&self) -> SocketAddr {
        self.listener.address()
    }
}

impl fmt::Debug for Inspector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Inspector").field("address", &self.local_addr()).finish_non_exhaustive()
    }
}
