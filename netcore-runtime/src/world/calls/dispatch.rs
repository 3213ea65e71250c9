//! Where a call goes: the table of RPCs, and the answer that a sender gives.

use std::fmt;

use super::rpc::RpcId;
use crate::schema::{RpcDescriptor, RpcKind};
use crate::wire::{EncodeError, NetId, Slot};
use crate::world::World;
use crate::world::players::ConnectionId;
use crate::world::store::{Origin, OwningPlayer};

/// Where a call went.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dispatch {
    /// It ran on this machine, or will as soon as its target's callback returns.
    Local,
    /// It is on its way to the server.
    ToServer,
    /// It is on its way to this client.
    ToClient(ConnectionId),
    /// It runs on this server, and is on its way to each client that the target is relevant to.
    Multicast,
    /// It runs nowhere.
    Dropped(DropReason),
}

impl Dispatch {
    /// Whether the call runs nowhere.
    pub fn is_dropped(self) -> bool {
        matches!(self, Self::Dropped(_))
    }
}

impl fmt::Display for Dispatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Local => f.write_str("run on this machine"),
            Self::ToServer => f.write_str("sent to the server"),
            Self::ToClient(connection) => write!(f, "sent to {connection}"),
            Self::Multicast => f.write_str("run here, and sent to the clients that see the target"),
            Self::Dropped(reason) => write!(f, "dropped: {reason}"),
        }
    }
}

/// Why a call runs nowhere. It prints with the cure.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DropReason {
    /// The reference does not resolve on this machine.
    #[error("its target is not on this machine. Check that it has arrived, and is not destroyed")]
    NoTarget,
    /// A client called a `server` RPC on an object that it does not own.
    #[error(
        "it is a server RPC, and this client does not own its target. Call it on an actor that the \
         player owns, use `set_owner` on the server, or mark the RPC `any_client`"
    )]
    NotOwner,
    /// The server called a `client` RPC on an object whose player has left.
    #[error(
        "the player who owned its target has left. Use `set_owner` or `clear_owner` on the target"
    )]
    OwnerLeft,
    /// The server called a `client` RPC on an object that does not replicate.
    #[error("its target does not replicate, so its owner does not have it. Use `set_replicates`")]
    NotReplicated,
    /// An argument is more than the receiver accepts.
    #[error("an argument cannot be sent, as {0}")]
    Unsendable(EncodeError),
    /// The RPC's `validate` function refused a call made on this machine.
    #[error("its `validate` function refused the arguments")]
    ValidationFailed,
    /// A `server` RPC was called on a client's own object, in a build that lacks its body.
    #[error(
        "its target is this client's own, so it would run here, but `netcore_client_only` left its \
         body out of this build. Mark the RPC `keep_body`, or call it on an actor of the server's"
    )]
    ClientOnly,
    /// The reference names an object of another type, as after a wrong `cast`.
    #[error(
        "its target is of another type than the reference says. Check the `cast` that made the \
         reference, for instance with `World::type_of`"
    )]
    WrongType,
    /// It was made in a tick that is running again. It was made when that first ran.
    #[error("its tick is being replayed, and a call is made only when a tick first runs")]
    Replayed,
    /// A client called a `server` RPC on an actor that it has spawned ahead of the server.
    #[error(
        "this client spawned its target in a tick, and the server has yet to confirm that. Put the \
         order in the pawn's input, or call an RPC of the pawn"
    )]
    Unconfirmed,
    /// It is an RPC of a trait that the game does not list the target's type with.
    #[error(
        "it is an RPC of a trait, and the game does not list its target's type with that trait. Add \
         `.implements::<Type, dyn Trait>()` to the `Game`"
    )]
    NotImplemented,
    /// It is an RPC of a struct that the target flattens more than once.
    #[error(
        "its target flattens the RPC's struct more than once, so the call could mean either. Put the \
         RPC on the actor, or make the structs subobjects"
    )]
    Ambiguous,
    /// It returns a value, and 1,024 such calls on its connection wait for theirs.
    #[error("1,024 calls on its connection wait for a reply. Call again when some have ended")]
    TooManyRequests,
}

impl DropReason {
    fn topic(self) -> &'static str {
        match self {
            Self::NoTarget => "no target",
            Self::NotOwner => "not owner",
            Self::OwnerLeft => "owner left",
            Self::NotReplicated => "not replicated",
            Self::Unsendable(_) => "unsendable",
            Self::ValidationFailed => "invalid",
            Self::ClientOnly => "client only",
            Self::WrongType => "wrong type",
            Self::Replayed => "replayed",
            Self::Unconfirmed => "unconfirmed",
            Self::NotImplemented => "not implemented",
            Self::Ambiguous => "ambiguous",
            Self::TooManyRequests => "too many requests",
        }
    }
}

impl World {
    /// The table of RPCs.
    pub(super) fn route(&self, slot: Slot, rpc: &RpcDescriptor) -> Dispatch {
        let actor = self.store[slot].actor;
        let owning_player = self.store.owning_player_at(actor);
        if !self.is_server() {
            return match rpc.kind {
                RpcKind::Server if rpc.stripped && self.store.is_original(slot) => {
                    Dispatch::Dropped(DropReason::ClientOnly)
                }
                RpcKind::Server if self.store.is_original(slot) => Dispatch::Local,
                RpcKind::Server if self.store.details(slot).origin == Origin::Predicted => {
                    Dispatch::Dropped(DropReason::Unconfirmed)
                }
                RpcKind::Server if rpc.any_client || owning_player == OwningPlayer::Local => {
                    Dispatch::ToServer
                }
                RpcKind::Server => Dispatch::Dropped(DropReason::NotOwner),
                RpcKind::Client | RpcKind::Multicast => Dispatch::Local,
            };
        }
        match (rpc.kind, owning_player, self.store.replicates_at(actor)) {
            (RpcKind::Client, OwningPlayer::Remote(connection), true) => {
                Dispatch::ToClient(connection)
            }
            (RpcKind::Client, OwningPlayer::Remote(_), false) => {
                Dispatch::Dropped(DropReason::NotReplicated)
            }
            (RpcKind::Client, OwningPlayer::Departed, _) => {
                Dispatch::Dropped(DropReason::OwnerLeft)
            }
            (RpcKind::Multicast, _, true) => Dispatch::Multicast,
            _ => Dispatch::Local,
        }
    }

    pub(super) fn drop_call(&self, rpc: RpcId, target: NetId, reason: DropReason) -> Dispatch {
        self.warn_call_dropped(rpc, target, reason.topic(), reason);
        Dispatch::Dropped(reason)
    }
}
