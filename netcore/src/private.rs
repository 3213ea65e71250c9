//! What the macros' output refers to. It may change in any release.

pub use netcore_runtime::schema::{
    Codec, Cond, Field, Member, Members, RpcDescriptor, RpcKind, Shape,
};
pub use netcore_runtime::wire::{
    DecodeError, Decoder, Describer, Encoder, Format, HasLength, HasPrecision, HasRange, Native,
    NetValue, Part, Serde, Via, WireType,
};
pub use netcore_runtime::world::{
    Call, Ctx, CustomField, Dispatch, DynamicField, NoRpcs, Notice, NotifyFn, Replicate, RpcEntry,
    Rpcs, Sender, Tracked,
};
