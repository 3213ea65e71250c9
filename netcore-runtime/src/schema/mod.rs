//! What a game replicates: descriptors of its types, fields and RPCs, and their comparison.

mod codec;
mod comparison;
mod cond;
mod descriptor;
mod field_info;
mod generated;
mod lookup;
mod names;
mod registry;
mod rpc_info;
mod state;
mod type_info;

pub(crate) use codec::{
    ApplyTarget, BoxedValue, CaptureOutcome, CollectionCodec, CollectionShadow,
};
pub use codec::{Codec, Field};
pub use comparison::checksum_of;
pub(crate) use comparison::{Checksum, SchemaLine, first_difference};
pub use cond::Cond;
pub(crate) use cond::CondSet;
pub use descriptor::{Location, Member, Members, OwnerAuthority, RpcDescriptor, RpcKind, Shape};
pub use field_info::FieldInfo;
pub(crate) use field_info::{Storage, mark_of};
pub use generated::{FieldCapture, FieldReader, FieldWriter};
pub(crate) use generated::{FieldSet, FieldSize, LaneForm, store_lanes, write_whole_lanes};
pub use lookup::{FieldKey, FoundField, fields_of, find_field};
pub(crate) use registry::TypeIndex;
pub use registry::{Schema, lines_of, serde_subject};
pub use rpc_info::RpcInfo;
pub use state::StateKeeper;
pub(crate) use state::StateLayout;
pub use state::{FieldDifference, FieldMask, MAX_STATE_FIELD_BYTES};
pub use type_info::TypeInfo;
pub(crate) use type_info::{Describe, TypeKind, TypeSource};

pub(crate) use self::lookup::find_flattened;
pub(crate) use self::names::intern;
pub(crate) use self::rpc_info::RpcSource;
