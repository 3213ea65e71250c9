//! A mode's answer to a player who wants to join, now or later, and what it brings to the login.

use std::any::Any;
use std::net::SocketAddr;
use std::sync::mpsc::{self, Receiver, SyncSender, TryRecvError};

use netcore_runtime::endpoints::LoginVerdict;
use netcore_runtime::limits::PeerIdentity;
use netcore_runtime::url::Options;
use netcore_runtime::world::DisconnectReason;

use crate::framework::mode::Handover;

/// The answer of [`GameMode::pre_login`](crate::GameMode::pre_login).
///
/// ```
/// use netcore::prelude::*;
///
/// struct Ticketed;
///
/// impl GameMode for Ticketed {
///     fn pre_login(&mut self, _: &mut World, applicant: &Applicant) -> Admission {
///         let Some(ticket) = applicant.credential.clone() else {
///             return Admission::refuse("bring a ticket");
///         };
///         let (admission, answer) = Admission::later();
///         std::thread::spawn(move || answer.send(ask_the_box_office(&ticket)));
///         admission
///     }
/// }
///
/// fn ask_the_box_office(ticket: &Credential) -> Admission {
///     match ticket.as_bytes() {
///         b"golden" => Admission::accept().account("charlie").named("Charlie"),
///         _ => Admission::refuse("that ticket is forged"),
///     }
/// }
/// ```
#[derive(Debug)]
#[must_use]
pub struct Admission {
    decision: Decision,
    pub(crate) name: Option<String>,
    pub(crate) account: Option<String>,
    pub(crate) is_exclusive: bool,
    pub(crate) values: Handover,
}

#[derive(Debug)]
enum Decision {
    Accept,
    Refuse(String),
    Later(Receiver<Admission>),
}

/// The way to answer an [`Admission::later`], from any thread or task. Dropping it refuses the
/// player.
#[derive(Debug)]
#[must_use = "dropping it refuses the player"]
pub struct Answer(SyncSender<Admission>);

impl Admission {
    fn new(decision: Decision) -> Self {
        Self {
            decision,
            name: None,
            account: None,
            is_exclusive: false,
            values: Handover::default(),
        }
    }

    /// Lets the player in.
    pub fn accept() -> Self {
        Self::new(Decision::Accept)
    }

    /// Turns the player away, with [`DisconnectReason::Refused`] and this message.
    pub fn refuse(message: impl Into<String>) -> Self {
        Self::new(Decision::Refuse(message.into()))
    }

    /// Keeps the player waiting while the game goes on. Return the admission, and send the real
    /// one through the answer within [`Limits::login_timeout`](crate::Limits::login_timeout).
    pub fn later() -> (Self, Answer) {
        let (sender, receiver) = mpsc::sync_channel(1);
        (Self::new(Decision::Later(receiver)), Answer(sender))
    }

    /// Gives the player this name, whatever they asked for.
    pub fn named(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// Says who the player has proved to be. Bans and reconnecting then go by this.
    pub fn account(mut self, account: impl Into<String>) -> Self {
        self.account = Some(account.into());
        self
    }

    /// As [`account`](Self::account), and allows the account only one login on this server. An
    /// earlier one ends with [`DisconnectReason::Replaced`], and leaves this one its place and its
    /// state. Then [`GameMode::load_profile`](crate::GameMode::load_profile) runs.
    ///
    /// Name only an account that the player has proved to own.
    pub fn exclusive_account(mut self, account: impl Into<String>) -> Self {
        self.is_exclusive = true;
        self.account(account)
    }

    /// Adds a value for [`Login::take`], such as the player's profile.
    pub fn with(mut self, value: impl Any + Send) -> Self {
        self.values.put(value);
        self
    }

    /// Adds the name and the values of `load_profile`'s answer.
    pub(super) fn add_profile(&mut self, profile: Self) {
        self.name = profile.name.or(self.name.take());
        self.values.append(profile.values);
    }

    /// The account, if it is an exclusive one.
    pub(super) fn exclusive(&self) -> Option<&str> {
        self.account.as_deref().filter(|_| self.is_exclusive)
    }

    /// The answer so far. One that has come takes this one's place.
    pub(crate) fn poll(&mut self) -> LoginVerdict {
        let refuse =
            |message: &str| LoginVerdict::Refuse(DisconnectReason::Refused(message.into()));
        loop {
            match &self.decision {
                Decision::Accept => return LoginVerdict::Accept,
                Decision::Refuse(message) => return refuse(message),
                Decision::Later(receiver) => match receiver.try_recv() {
                    Ok(answer) => *self = answer,
                    Err(TryRecvError::Empty) => return LoginVerdict::Pending,
                    Err(TryRecvError::Disconnected) => {
                        return refuse("the server's check of the login ended without an answer");
                    }
                },
            }
        }
    }
}

impl Answer {
    /// Gives the answer. It never blocks, and does nothing if the player has gone meanwhile.
    pub fn send(self, admission: Admission) {
        _ = self.0.try_send(admission);
    }
}

/// What [`GameMode::login`](crate::GameMode::login) knows about how a player came in.
#[derive(Debug, Default)]
pub struct Login {
    pub(crate) options: Options,
    pub(crate) address: Option<SocketAddr>,
    pub(super) peer: Option<PeerIdentity>,
    pub(super) is_returning: bool,
    pub(crate) values: Handover,
}

impl Login {
    /// The options of the player's URL. The player chose them, so check what you use.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Where a remote player connects from, if the transport has addresses.
    pub fn address(&self) -> Option<SocketAddr> {
        self.address
    }

    /// Who the transport has proved a remote player's machine to be, if it proves that.
    pub fn identity(&self) -> Option<&PeerIdentity> {
        self.peer.as_ref()
    }

    /// Whether the player has reconnected, and got their earlier
    /// [`PlayerState`](crate::PlayerState) back.
    pub fn is_returning(&self) -> bool {
        self.is_returning
    }

    /// Takes a value that [`Admission::with`] added.
    pub fn take<T: Any + Send>(&mut self) -> Option<T> {
        self.values.take()
    }
}
