//! What the macros' output refers to. It may change in any release.

pub mod bevy;
mod checks;
mod field_routes;
mod owner_routes;
#[cfg(feature = "__fuzzing")]
pub mod parsers;
mod routes;
mod validators;

pub use netcore_runtime::schema::{
    Cond, Field, FieldCapture, FieldReader, FieldWriter, Location, Member, Members, RpcDescriptor,
    RpcKind, Shape, StateKeeper,
};
pub use netcore_runtime::wire::{
    Converted, DecodeError, Decoder, Describer, Elements, Encoder, Entries, Format, GroupCoder,
    Native, NetId, NetValue, Part, Serde, WireType,
};
pub use netcore_runtime::world::{
    Call, Ctx, CustomField, Dispatch, DynamicField, ImplementedBy, Interface, NoRpcs, Notice,
    Params, RefTarget, Replicate, Response, RpcEntry, RpcTable, RpcTarget, Rpcs, Sender, Tracked,
    TraitCtx, TraitMut, World,
};

pub use self::checks::{
    HasNotify, HasValidator, NoClash, TakesMaxLen, TakesPrecision, TakesPredicted, TakesRange,
    Unclaimed, check_locations, check_rate, check_rpcs,
};
pub use self::field_routes::{
    ByField, ByFieldVia, ByInterpolated, ByMapEntry, ByMapKey, ByMapValue,
};
pub use self::owner_routes::{ByOwner, ByOwnerInterpolated};
pub use self::routes::{BySerde, ByValue, ByValueVia, Flattened, Skipped};
pub use self::validators::LendsAs;
pub use crate::movement::{OwnerRules, Proposal, ValidatorFn};

/// The format of a value without options.
pub const PLAIN: &Format = &Format::PLAIN;

/// Stands for a value in code that never runs: an arm for an index that does not exist, a check
/// that is only compiled, or the remains of an item with a mistake.
#[cold]
pub fn never<T>() -> T {
    unreachable!("generated code was asked for something that its tables do not list")
}
