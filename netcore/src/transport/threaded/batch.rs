//! A run of received datagrams in one buffer.
//!
//! They are copied out of the socket's buffers, where one small datagram can keep a large one alive.

/// A batch never shrinks its buffer below this.
const KEPT_BYTES: usize = 16 * 1024;

#[derive(Default)]
pub(crate) struct DatagramBatch {
    bytes: Vec<u8>,
    lengths: Vec<u16>,
}

impl DatagramBatch {
    pub(crate) fn len(&self) -> usize {
        self.lengths.len()
    }

    pub(crate) fn bytes(&self) -> usize {
        self.bytes.len()
    }

    /// The datagram must be shorter than 64 KiB.
    pub(crate) fn push(&mut self, datagram: &[u8]) {
        debug_assert!(u16::try_from(datagram.len()).is_ok(), "a datagram's length fits 16 bits");
        self.bytes.extend_from_slice(datagram);
        self.lengths.push(datagram.len() as u16);
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &[u8]> {
        let mut rest = self.bytes.as_slice();
        self.lengths.iter().map_while(move |&len| rest.split_off(..usize::from(len)))
    }

    /// Empties the batch, and gives back the memory of a burst that has passed.
    pub(crate) fn clear(&mut self) {
        self.bytes.shrink_to(KEPT_BYTES.max(4 * self.bytes.len()));
        self.bytes.clear();
        self.lengths.clear();
    }
}
