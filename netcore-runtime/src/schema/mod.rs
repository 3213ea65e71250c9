//! What a game replicates: descriptors of its types, fields and RPCs, and their comparison.

mod codec;
mod comparison;
mod cond;
mod descriptor;
mod layout;
mod lookup;
mod registry;

pub(crate) use codec::{Applying, Capture, CollectionCodec, Mirror, Stored};
pub use codec::{Codec, Field};
pub(crate) use comparison::{Checksum, Line, first_difference};
pub use cond::Cond;
pub(crate) use cond::CondSet;
pub use descriptor::{Location, Member, Members, RpcDescriptor, RpcKind, Shape};
pub(crate) use layout::{Describe, Storage, TypeKind, TypeSource, mark_of};
pub use layout::{FieldInfo, RpcInfo, TypeInfo};
pub use lookup::format_of;
pub use registry::Schema;
pub(crate) use registry::TypeIndex;
