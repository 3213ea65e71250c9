//! The guarantees, and how a check says that one is broken.

use std::fmt;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Guarantee {
    /// A copy is a state that the server had at one send.
    Atomic,
    /// A copy never goes back to an older state.
    NeverBackwards,
    /// No value, object or call reaches a client that has no right to it.
    Secrecy,
    /// Reliable calls run once and in order. Unreliable ones run at most once, and never late.
    CallOrder,
    /// A reliable call finds its target, with a state at least as new as itself.
    StateBeforeCall,
    /// Every response ends, with its own value or with an error.
    Reply,
    /// Only an owner's calls run on the server.
    Ownership,
    /// An id names one object for good, and a notify runs when its target arrives.
    References,
    /// `begin_play` and `end_play` come in pairs, and with a cause.
    Lifecycle,
    /// Held writes stay on the server, and a copy that is to be kept does not end.
    Dormancy,
    /// In the end every client has all that it should, and nothing else.
    Convergence,
    /// Under steady load, nothing that a client has is older than its link explains.
    Staleness,
    /// Nothing of one map turns up in another, and calls from before the order are not lost.
    Travel,
    /// No connection ends without a cause, and both ends agree on who is there.
    Connection,
    /// Limits hold, and a player who comes back is the same player.
    Login,
    /// Each input runs at most once, in order, and no faster than time passes.
    Prediction,
    /// An effect runs at most once more than it is cancelled, and those that stand are the server's.
    Effects,
    /// What is drawn moves evenly, lies in the server's past unless it is predicted, and is never between
    /// the ends of a teleport.
    Drawn,
    /// The server takes only the owner's values, in order, and none that it refuses or has overruled.
    /// The last reaches everyone.
    OwnerFields,
    /// A session's listing follows its server.
    Sessions,
    /// A recording is complete, and plays.
    Replay,
    /// What is restored is what was saved.
    Snapshots,
    /// Memory does not grow with time.
    FlatMemory,
    NoPanic,
}

impl Guarantee {
    pub(crate) fn breach(self, detail: impl fmt::Display) -> Breach {
        Breach { guarantee: self, detail: detail.to_string() }
    }
}

/// A guarantee that did not hold. It prints as the guarantee's name, and what was seen.
#[derive(Debug)]
pub struct Breach {
    pub(crate) guarantee: Guarantee,
    detail: String,
}

impl Breach {
    /// Puts the machine, actor or time that the breach concerns in front of its message.
    pub(crate) fn context(self, subject: impl fmt::Display) -> Self {
        self.guarantee.breach(format_args!("{subject}: {}", self.detail))
    }

    /// Adds to the end of its message.
    pub(crate) fn followed_by(self, more: impl fmt::Display) -> Self {
        self.guarantee.breach(format_args!("{}{more}", self.detail))
    }
}

impl fmt::Display for Breach {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {}", self.guarantee, self.detail)
    }
}

pub(crate) type Checked<T = ()> = Result<T, Breach>;

/// The outcome of a comparison, whose caller knows which guarantee is at stake.
pub(crate) type Compared = Result<(), String>;

/// Returns a [`Breach`] of a guarantee, unless the condition holds.
macro_rules! uphold {
    ($guarantee:ident, $holds:expr, $($why:tt)+) => {
        match $holds {
            true => {}
            false => return Err($crate::breach::Guarantee::$guarantee.breach(format!($($why)+))),
        }
    };
}
pub(crate) use uphold;

/// Fails a comparison, unless the condition holds.
macro_rules! ensure {
    ($holds:expr, $($why:tt)+) => {
        match $holds {
            true => {}
            false => return Err(format!($($why)+)),
        }
    };
}
pub(crate) use ensure;
