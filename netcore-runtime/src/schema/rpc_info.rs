//! One RPC of a registered type.

use std::fmt;

use super::{Describe, RpcDescriptor, RpcKind};
use crate::wire::{ChannelId, Describer, Format, WireType};

/// An RPC as the macros describe it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct RpcSource {
    pub(crate) descriptor: RpcDescriptor,
    pub(crate) params: Describe,
    pub(crate) reply: Describe,
}

/// An RPC. It prints as its line in the schema.
#[derive(Debug)]
pub struct RpcInfo {
    pub(crate) descriptor: RpcDescriptor,
    pub(crate) params: WireType,
    pub(crate) reply: Option<WireType>,
    pub(crate) channel: ChannelId,
}

impl RpcInfo {
    pub(super) fn new(source: &RpcSource, describer: &mut Describer<'_>) -> Self {
        let descriptor = source.descriptor;
        Self {
            descriptor,
            params: (source.params)(describer, &Format::PLAIN),
            reply: descriptor.has_reply.then(|| (source.reply)(describer, &Format::PLAIN)),
            channel: ChannelId::DEFAULT,
        }
    }

    /// The method's name. In a trait it is `Trait::method`, and in a flattened struct `member.method`.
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

    /// The name of its channel, if it has one.
    pub fn channel(&self) -> Option<&'static str> {
        self.descriptor.channel
    }

    /// Whether it returns a value.
    pub fn has_reply(&self) -> bool {
        self.descriptor.has_reply
    }

    /// All about the RPC that both ends must agree on.
    pub(super) fn signature(&self) -> String {
        let params = match &self.params {
            WireType::Struct(_, params) => {
                params.iter().map(|(name, param)| format!("{name}: {param}")).collect()
            }
            other => vec![other.to_string()],
        };
        let any_client = if self.descriptor.any_client { ", any_client" } else { "" };
        let reply = self.reply.as_ref().map(|reply| format!(" -> {reply}")).unwrap_or_default();
        format!("({}){reply}, {}{any_client}", params.join(", "), self.delivery())
    }

    /// The options that say how it travels.
    pub(crate) fn delivery(&self) -> String {
        let kind = format!("{:?}", self.kind()).to_lowercase();
        let reliable = if self.is_reliable() { ", reliable" } else { "" };
        let when_shown = if self.descriptor.when_shown { ", when_shown" } else { "" };
        let channel =
            self.channel().map(|name| format!(", channel = {name:?}")).unwrap_or_default();
        format!("{kind}{reliable}{when_shown}{channel}")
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
