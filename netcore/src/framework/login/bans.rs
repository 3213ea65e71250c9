//! Who is kept out, and for how long.

use std::net::{IpAddr, Ipv6Addr};
use std::time::Duration;

use netcore_runtime::limits::PeerIdentity;
use netcore_runtime::world::ReconnectToken;

use crate::framework::players::PlayerId;

const MAX_BANS: usize = 10_000;

/// Whom a ban keeps out.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BanTarget {
    /// A player who is here, or whose state is still kept. They are known again by their token, their
    /// account and their [`PeerIdentity`]. Without an account, newcomers from their address are kept
    /// out too.
    Player(PlayerId),
    /// Whoever logs in with this [`Admission::account`](crate::Admission::account).
    Account(String),
    /// Everyone at this address. For IPv6 that is its whole /64 network, as one household has.
    Address(IpAddr),
    /// Whoever a transport proves to have this identity.
    Identity(PeerIdentity),
}

impl From<PlayerId> for BanTarget {
    fn from(player: PlayerId) -> Self {
        Self::Player(player)
    }
}

impl From<IpAddr> for BanTarget {
    fn from(address: IpAddr) -> Self {
        Self::Address(address)
    }
}

impl From<PeerIdentity> for BanTarget {
    fn from(identity: PeerIdentity) -> Self {
        Self::Identity(identity)
    }
}

/// Why nobody was banned.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BanError {
    /// The list has as many bans as it may.
    #[error("the server has {MAX_BANS} bans already; lift some, or keep them in `pre_login`")]
    ListFull,
    /// The id is not that of a remote player whom the server still remembers.
    #[error("the server knows no remote player {0}; ban their account or address")]
    UnknownPlayer(PlayerId),
    /// This is a client, or a game without a mode.
    #[error("only a server with a `GameMode` keeps bans; give the `Game` one")]
    NoMode,
}

/// All that a server can know a player by.
#[derive(Debug, Clone, Default)]
pub(crate) struct BanMarks {
    pub(crate) token: Option<ReconnectToken>,
    pub(crate) account: Option<String>,
    pub(crate) address: Option<IpAddr>,
    pub(crate) peer: Option<PeerIdentity>,
}

/// One entry of a server's list of bans.
#[derive(Debug, Clone)]
pub struct Ban {
    pub(crate) target: BanTarget,
    pub(super) message: String,
    pub(super) until: Option<Duration>,
    pub(super) marks: BanMarks,
}

impl Ban {
    /// Whom it was made for.
    pub fn target(&self) -> &BanTarget {
        &self.target
    }

    /// What they are told.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The server's time at which it ends, if it does.
    pub fn until(&self) -> Option<Duration> {
        self.until
    }

    /// The account that it keeps out, if any.
    pub fn account(&self) -> Option<&str> {
        self.marks.account.as_deref()
    }

    /// The address that it keeps out, if any.
    pub fn address(&self) -> Option<IpAddr> {
        self.marks.address
    }

    /// The identity that it keeps out, if any.
    pub fn identity(&self) -> Option<&PeerIdentity> {
        self.marks.peer.as_ref()
    }

    /// One who `is_known` has shown to be another player, and only shares a banned one's address.
    pub(super) fn covers(&self, marks: &BanMarks, is_known: bool) -> bool {
        fn same<T: PartialEq>(a: Option<T>, b: Option<T>) -> bool {
            a.is_some() && a == b
        }
        let is_neighbour = is_known && matches!(self.target, BanTarget::Player(_));
        same(self.marks.token, marks.token)
            || same(self.account(), marks.account.as_deref())
            || same(self.identity(), marks.peer.as_ref())
            || (!is_neighbour && same(self.address().map(network), marks.address.map(network)))
    }

    fn holds_at(&self, now: Duration) -> bool {
        self.until.is_none_or(|until| now < until)
    }

    fn is_for(&self, target: &BanTarget) -> bool {
        match (&self.target, target) {
            (BanTarget::Address(ours), BanTarget::Address(theirs)) => {
                network(*ours) == network(*theirs)
            }
            (ours, theirs) => ours == theirs,
        }
    }
}

/// What all addresses of one household have in common.
fn network(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}

#[derive(Debug, Default)]
pub(crate) struct Bans(Vec<Ban>);

impl Bans {
    pub(super) fn in_force(&self, now: Duration) -> impl Iterator<Item = &Ban> {
        self.0.iter().filter(move |ban| ban.holds_at(now))
    }

    /// It takes the place of any other for its target.
    pub(crate) fn add(&mut self, ban: Ban, now: Duration) -> Result<(), BanError> {
        self.lift(&ban.target, now);
        if self.0.len() >= MAX_BANS {
            return Err(BanError::ListFull);
        }
        self.0.push(ban);
        Ok(())
    }

    pub(super) fn lift(&mut self, target: &BanTarget, now: Duration) -> bool {
        let was_banned = self.in_force(now).any(|ban| ban.is_for(target));
        self.0.retain(|ban| ban.holds_at(now) && !ban.is_for(target));
        was_banned
    }
}
