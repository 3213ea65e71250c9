//! A player who asks to log in.

use std::net::SocketAddr;

use super::credential::Credential;
use crate::limits::PeerIdentity;
use crate::url::Options;
use crate::world::{ConnectionId, LoginInfo, ReconnectToken, clean_text};

/// The longest name, in characters.
const MAX_NAME: usize = 32;

/// Names one attempt to log in. A later attempt has a higher number. That of a machine's first player
/// begins as the machine connects, and lasts through a change of map.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ApplicantId(pub(crate) u64);

/// A player who asks to log in. All that a client says of itself may be made up.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Applicant {
    #[doc(hidden)]
    pub id: ApplicantId,
    /// `None` for a player at the server itself.
    pub connection: Option<ConnectionId>,
    /// Where the connection comes from, if the transport knows.
    pub address: Option<SocketAddr>,
    /// Who the transport has proved the machine to be, if it proves that.
    pub identity: Option<PeerIdentity>,
    /// The options of the client's URL, without `key` and `token`; in split screen, this player's own.
    pub options: Options,
    /// What the client's `Game::credentials` gave for this login. Only `pre_login` sees it.
    pub credential: Option<Credential>,
    /// The reconnect token that the client presents.
    pub token: Option<ReconnectToken>,
    /// The live connection that was given that token. It is closed just before this player logs in.
    pub replaces: Option<ConnectionId>,
    /// Whether the token is that of a player who is here, whom a hard travel dropped, or whose
    /// state is kept. If the mode then names another account, the player starts anew all the same.
    pub is_returning: bool,
    /// Whether the client says that `send_player` sent it away, and that it could not join there.
    pub came_back: bool,
    /// Whether they come to watch: by `?spectate`, or as they did before they left.
    pub is_spectator: bool,
    /// 0 for a machine's first player, and from 1 in split screen.
    pub local_index: u8,
    /// How many players the machine brings in all.
    pub local_players: u8,
    /// The version of the client's build, if that is one which the game `accepts`. `None` for the
    /// server's own build.
    pub older_build: Option<String>,
}

impl Applicant {
    /// The `name` option, safe to show: at most 32 characters, none of which commands a terminal or
    /// reorders a line. `None` if nothing is left.
    pub fn name(&self) -> Option<String> {
        Some(clean_text(self.options.get("name")?, MAX_NAME)).filter(|name| !name.is_empty())
    }

    /// What `World::spawn_controller` takes.
    #[doc(hidden)]
    pub fn login_info(&self) -> LoginInfo {
        let Self { connection, address, local_index: index, .. } = *self;
        let older_build = self.older_build.clone();
        LoginInfo { connection, index, address, options: self.options.clone(), older_build }
    }
}
