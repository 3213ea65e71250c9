//! The earlier builds of a game that a server accepts, and what each knows of this one.
//!
//! A client names its build by a checksum, and reads and writes by its own schema. Only the server
//! adapts, by what it was given of that build before it started.
//!
//! | Module | Job |
//! |---|---|
//! | [`outline`] | A build as plain data, which is exported with its schema. |
//! | [`compatibility`] | What keeps one build from serving another. |
//! | [`older`] | The tables by which a server writes for an accepted build. |
//! | [`calls`] | The same for RPCs, in both directions. |

mod calls;
mod compatibility;
mod older;
mod outline;

pub(crate) use self::calls::{ConvertedArguments, KeptRpc, OlderRpc, RemovedRpc, convert_outgoing};
pub use self::compatibility::Incompatibility;
pub(crate) use self::older::{
    AcceptedBuilds, FieldConversion, KeptField, OlderBuild, OlderFields, OlderStorage,
};
pub use self::outline::BuildOutline;
pub(crate) use self::outline::MapLevels;
