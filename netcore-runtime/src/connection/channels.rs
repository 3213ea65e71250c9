//! The reliable streams of a connection, one for each channel, and whose turn it is to send.
//!
//! The channels that have something to send get equal shares of the bytes, by start-time fair
//! queuing. One that was idle starts a packet ahead, so that a small call passes a download.

use super::Connection;
use super::packet::MAX_PACKET_BYTES;
use super::stream::{Reassembly, Stream, StreamOffset};
use crate::wire::ChannelId;

const HEAD_START: u64 = MAX_PACKET_BYTES as u64;

/// The named channels. The default one is `Connection::reliable`.
#[derive(Debug, Default)]
pub(super) struct NamedChannels {
    pub(super) streams: Vec<Stream>,
    /// By channel, the default one too: the virtual time at which its last chunk ended.
    served: Vec<u64>,
    /// The latest virtual time at which a chunk started.
    clock: u64,
    /// Where each stream ended at `mark_channels`.
    marks: Vec<StreamOffset>,
}

impl NamedChannels {
    /// The streams keep what they have.
    pub(super) fn open(&mut self, count: usize, limits: Reassembly) {
        self.streams.resize_with(count, || Stream::new(limits));
        self.served.resize(count + 1, 0);
    }

    #[inline]
    pub(super) fn has_chunk(&self) -> bool {
        self.streams.iter().any(|stream| stream.outgoing.has_chunk())
    }

    fn start_of(&self, channel: ChannelId) -> u64 {
        self.served[usize::from(channel.0)].max(self.clock.saturating_sub(HEAD_START))
    }

    pub(super) fn note_served(&mut self, channel: ChannelId, bytes: u64) {
        let start = self.start_of(channel);
        self.clock = self.clock.max(start);
        self.served[usize::from(channel.0)] = start + bytes;
    }
}

impl Connection {
    /// `channel` is one of the schema's.
    #[inline]
    pub(crate) fn channel(&self, channel: ChannelId) -> &Stream {
        channel.place().map_or(&self.reliable, |place| &self.named.streams[place])
    }

    #[inline]
    pub(crate) fn channel_mut(&mut self, channel: ChannelId) -> &mut Stream {
        match channel.place() {
            None => &mut self.reliable,
            Some(place) => &mut self.named.streams[place],
        }
    }

    #[inline]
    pub(crate) fn named_channels(&self) -> impl Iterator<Item = ChannelId> + use<> {
        (0..self.named.streams.len()).map(ChannelId::named)
    }

    /// The default channel, and then the named ones.
    #[inline]
    pub(crate) fn channels(&self) -> impl Iterator<Item = ChannelId> + use<> {
        std::iter::once(ChannelId::DEFAULT).chain(self.named_channels())
    }

    /// The sum of `bytes` over all channels.
    #[inline]
    pub(crate) fn sum_channels(&self, bytes: impl Fn(&Stream) -> usize) -> usize {
        bytes(&self.reliable) + self.named.streams.iter().map(bytes).sum::<usize>()
    }

    /// The channel whose chunk goes next, in a game that has named ones.
    pub(super) fn next_channel(&self) -> Option<ChannelId> {
        let waiting = self.channels().filter(|&id| self.channel(id).outgoing.has_chunk());
        waiting.min_by_key(|&id| self.named.start_of(id))
    }

    /// Notes what is queued in the named channels now. A message in the default one is not behind it.
    pub(crate) fn mark_channels(&mut self) {
        self.named.marks = self.named.streams.iter().map(|stream| stream.outgoing.end()).collect();
    }

    /// Where each named channel ended at `mark_channels`.
    pub(crate) fn channel_marks(&self) -> &[StreamOffset] {
        &self.named.marks
    }

    /// Whether all has arrived that was queued at `mark_channels`.
    pub(crate) fn has_delivered_marked(&self) -> bool {
        let mut marked = self.named.streams.iter().zip(&self.named.marks);
        marked.all(|(stream, &mark)| stream.outgoing.acked() >= mark)
    }
}
