//! One RPC of a registered type.

use std::fmt;

use super::{RpcDescriptor, RpcKind};
use crate::wire::WireType;

/// An RPC. It prints as its line in the schema.
#[derive(Debug)]
pub struct RpcInfo {
    pub(crate) descriptor: RpcDescriptor,
    pub(crate) params: WireType,
}

impl RpcInfo {
    /// The method's name.
    pub fn name(&self) -> &'static str {
        self.descriptor.name
    }

    /// Where it runs.
    pub fn kind(&self) -> RpcKind {
        self.descriptor.kind
    }

    /// Whether each call runs exactly once, in order.
    pub fn is_reliable(&self) -> bool {
        self.descriptor.reliable
    }

    /// All about the RPC that both ends must agree on.
    pub(super) fn signature(&self) -> String {
        let params = match &self.params {
            WireType::Struct(_, params) => {
                params.iter().map(|(name, param)| format!("{name}: {param}")).collect()
            }
            other => vec![other.to_string()],
        };
        let kind = format!("{:?}", self.kind()).to_lowercase();
        let reliable = if self.is_reliable() { ", reliable" } else { "" };
        let any_client = if self.descriptor.any_client { ", any_client" } else { "" };
        let when_shown = if self.descriptor.when_shown { ", when_shown" } else { "" };
        format!("({}), {kind}{reliable}{when_shown}{any_client}", params.join(", "))
    }
}

impl fmt::Display for RpcInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.name(), self.signature())?;
        if self.descriptor.validate {
            f.write_str(", validate")?;
        }
        self.descriptor.rate.map_or(Ok(()), |rate| write!(f, ", rate = {rate}"))
    }
}
