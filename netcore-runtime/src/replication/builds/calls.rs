//! How an accepted build numbers its RPCs and channels, and the forms that it has of their
//! arguments and replies.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use rustc_hash::FxHashMap;

use super::OlderBuild;
use super::outline::{BuildOutline, RpcEntry};
use crate::schema::{RpcInfo, RpcKind, Schema, TypeIndex};
use crate::wire::{
    BitReader, BitWriter, ChannelId, Conversion, DecodeError, MAX_CHANNELS, ValueLayout, WireType,
    width_of,
};
use crate::world::{Outbox, OutgoingCall, RequestId, RpcId};

#[derive(Debug)]
pub(crate) struct OlderRpcs {
    /// By the older build's indices of the type and the RPC.
    by_older_index: Vec<Vec<OlderRpc>>,
    /// Those indices, by this build's. `None` for an RPC that the older build lacks.
    older_indices: Vec<Vec<Option<(usize, usize)>>>,
    /// How many named channels it has. A connection to it has those, under its numbers.
    pub(crate) channel_count: usize,
}

/// An RPC that an older build has.
#[derive(Debug)]
pub(crate) enum OlderRpc {
    Kept(KeptRpc),
    Removed(RemovedRpc),
}

/// An RPC that both builds have.
#[derive(Debug)]
pub(crate) struct KeptRpc {
    pub(crate) id: RpcId,
    channel: ChannelId,
    /// Each from its sender's form to its receiver's. `None` if those are the same.
    arguments: Option<Box<Conversion>>,
    reply: Option<Box<Conversion>>,
}

/// An RPC that this build lacks.
#[derive(Debug)]
pub(crate) struct RemovedRpc {
    /// `Hero::fire`.
    name: String,
    /// The older build's.
    version: String,
    /// `Some` if its caller waits for a reply.
    pub(crate) reply_channel: Option<ChannelId>,
    is_reported: AtomicBool,
}

impl OlderRpcs {
    pub(super) fn new(schema: &Schema, old: &BuildOutline) -> Self {
        let all = old.types.iter().flat_map(|entry| &entry.rpcs);
        let channels: BTreeSet<&String> = all.filter_map(|rpc| rpc.channel.as_ref()).collect();
        // Only a damaged file has more.
        let channels: Vec<&String> = channels.into_iter().take(MAX_CHANNELS).collect();
        let channel_of = |rpc: &RpcEntry| {
            let place = channels.iter().position(|&name| Some(name) == rpc.channel.as_ref());
            place.map_or(ChannelId::DEFAULT, ChannelId::named)
        };

        let mut older_indices: Vec<_> =
            schema.types().iter().map(|info| vec![None; info.rpcs.len()]).collect();
        let mut by_older_index = Vec::new();
        for (type_place, entry) in old.types.iter().enumerate() {
            let class = schema.types().iter().position(|info| info.name == entry.name);
            let rpcs = entry.rpcs.iter().enumerate().map(|(place, rpc)| {
                let Some((id, info)) = class.and_then(|class| find(schema, class, &rpc.name))
                else {
                    return OlderRpc::Removed(RemovedRpc {
                        name: format!("{}::{}", entry.name, rpc.name),
                        version: old.version.clone(),
                        reply_channel: rpc.reply.is_some().then(|| channel_of(rpc)),
                        is_reported: AtomicBool::new(false),
                    });
                };
                older_indices[id.class.index()][id.index] = Some((type_place, place));
                OlderRpc::Kept(KeptRpc::new(id, channel_of(rpc), info, rpc))
            });
            by_older_index.push(rpcs.collect());
        }
        Self { by_older_index, older_indices, channel_count: channels.len() }
    }

    #[inline]
    fn kept(&self, rpc: RpcId) -> Option<&KeptRpc> {
        let (class, place) = self.older_indices[rpc.class.index()][rpc.index]?;
        match &self.by_older_index[class][place] {
            OlderRpc::Kept(kept) => Some(kept),
            OlderRpc::Removed(_) => None,
        }
    }

    #[inline]
    pub(crate) fn knows(&self, rpc: RpcId) -> bool {
        self.kept(rpc).is_some()
    }

    /// `None` if the arguments of an RPC have one form in both builds.
    #[inline]
    pub(crate) fn arguments_of(&self, rpc: RpcId) -> Option<&Conversion> {
        self.kept(rpc)?.arguments.as_deref()
    }

    /// As `arguments_of`, for its reply.
    pub(crate) fn reply_of(&self, rpc: RpcId) -> Option<&Conversion> {
        self.kept(rpc)?.reply.as_deref()
    }

    #[inline]
    pub(crate) fn channel_of(&self, rpc: RpcId) -> ChannelId {
        self.kept(rpc).map_or(ChannelId::DEFAULT, |kept| kept.channel)
    }

    /// Writes the older build's indices of an RPC that it knows, and of its type.
    pub(crate) fn write_indices(&self, rpc: RpcId, out: &mut BitWriter) {
        debug_assert!(self.knows(rpc), "a client is sent no call that it lacks");
        let (class, place) = self.older_indices[rpc.class.index()][rpc.index].unwrap_or_default();
        out.write(class as u64, index_width(&self.by_older_index));
        out.write(place as u64, index_width(&self.by_older_index[class]));
    }

    pub(crate) fn read_indices(&self, input: &mut BitReader<'_>) -> Result<&OlderRpc, DecodeError> {
        let class = input.read(index_width(&self.by_older_index))? as usize;
        let rpcs = self.by_older_index.get(class).ok_or(DecodeError::Invalid("a type's index"))?;
        let place = input.read(index_width(rpcs))? as usize;
        rpcs.get(place).ok_or(DecodeError::Invalid("an RPC's index"))
    }
}

impl KeptRpc {
    fn new(id: RpcId, channel: ChannelId, info: &RpcInfo, old: &RpcEntry) -> Self {
        let convert = |layout: &ValueLayout, own: &WireType, is_to_server: bool| {
            let older = layout.wire_type_within(own);
            let (from, to) = if is_to_server { (&older, own) } else { (own, &older) };
            (from != to).then(|| Box::new(Conversion::new(from, to)))
        };
        let is_to_server = info.kind() == RpcKind::Server;
        let replies = old.reply.as_ref().zip(info.reply.as_ref());
        Self {
            id,
            channel,
            arguments: convert(&old.arguments, &info.params, is_to_server),
            reply: replies.and_then(|(layout, own)| convert(layout, own, !is_to_server)),
        }
    }
}

impl RemovedRpc {
    /// Warns of a call of it, once for each build.
    pub(crate) fn warn_dropped(&self) {
        if !self.is_reported.swap(true, Ordering::Relaxed) {
            tracing::warn!(
                "a call of {} from a client of the build {:?} is dropped, as this build has no such \
                 RPC. Keep the RPC if those clients need it",
                self.name,
                self.version
            );
        }
    }
}

/// One send's arguments in older forms, so that the clients of a build share a multicast's.
#[derive(Default)]
pub(crate) struct ConvertedArguments {
    bits: BitWriter,
    /// Where in `bits`, by the build's number and the place in the outbox.
    places: FxHashMap<(usize, Range<usize>), Range<usize>>,
}

impl ConvertedArguments {
    /// Call it as the outbox is emptied.
    pub(crate) fn clear(&mut self) {
        self.bits.clear();
        self.places.clear();
    }

    /// Appends a call's arguments to `out`, in the form that a build has of them.
    pub(crate) fn write(
        &mut self,
        build: &OlderBuild,
        outbox: &Outbox,
        call: &OutgoingCall,
        out: &mut BitWriter,
    ) {
        let arguments = call.arguments.clone();
        let Some(conversion) = build.rpcs.arguments_of(call.rpc_id()) else {
            return out.append_range(&outbox.arguments, arguments);
        };
        let place = self.places.entry((build.number, arguments.clone())).or_insert_with(|| {
            let start = self.bits.len();
            convert_outgoing(conversion, outbox, arguments, call.request.is_some(), &mut self.bits);
            start..self.bits.len()
        });
        out.append_range(&self.bits, place.clone());
    }
}

/// Appends the older form of a value in the outbox. With `has_request`, a request's number comes first.
pub(crate) fn convert_outgoing(
    conversion: &Conversion,
    outbox: &Outbox,
    value: Range<usize>,
    has_request: bool,
    out: &mut BitWriter,
) {
    let mut bits = outbox.arguments.reader();
    let outcome = bits.take(value.start).map(drop).and_then(|()| {
        if has_request {
            RequestId::read(&mut bits)?.write(out);
        }
        conversion.run_on(bits, out)
    });
    debug_assert_eq!(outcome, Ok(()), "a value only gets smaller in an older form");
}

fn index_width<T>(list: &[T]) -> u32 {
    width_of(list.len().saturating_sub(1) as u64)
}

fn find<'a>(schema: &'a Schema, class: usize, name: &str) -> Option<(RpcId, &'a RpcInfo)> {
    let rpcs = &schema.types()[class].rpcs;
    let index = rpcs.iter().position(|rpc| rpc.name() == name)?;
    Some((RpcId { class: TypeIndex(class as u16), index }, &rpcs[index]))
}
