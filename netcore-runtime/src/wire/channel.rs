//! The number of a channel of reliable calls.

/// How many named channels a game may have.
pub(crate) const MAX_CHANNELS: usize = 32;

/// Zero is the channel of the calls that name none. The others follow in the order of their names.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ChannelId(pub(crate) u8);

impl ChannelId {
    pub(crate) const DEFAULT: Self = Self(0);

    /// The named channel at `place` among the named ones.
    pub(crate) fn named(place: usize) -> Self {
        Self(place as u8 + 1)
    }

    /// Its place among the named channels.
    #[inline]
    pub(crate) fn place(self) -> Option<usize> {
        usize::from(self.0).checked_sub(1)
    }
}
