//! Carries an unfinished sending from one thread to another.

use std::time::Duration;

use super::{Account, Connection, Contents, Sending};

/// A [`Sending`] that has let go of its connection, to go on elsewhere.
pub(crate) struct Paused {
    now: Duration,
    packets: (usize, usize),
    open: Option<Contents>,
    payload_at: Option<usize>,
    acks_written: bool,
    account: Account,
    paid_bits: usize,
}

impl Paused {
    pub(crate) fn new(sending: Sending<'_>) -> Self {
        let Sending { now, open, payload_at, acks_written, account, paid_bits, .. } = sending;
        let packets = (sending.packets_left, sending.packets_kept);
        Self { now, packets, open, payload_at, acks_written, account, paid_bits }
    }

    pub(crate) fn resume<'a>(
        self,
        connection: &'a mut Connection,
        emit: &'a mut dyn FnMut(&[u8]),
    ) -> Sending<'a> {
        let Self {
            now,
            packets: (packets_left, packets_kept),
            open,
            payload_at,
            acks_written,
            account,
            paid_bits,
        } = self;
        Sending {
            connection,
            emit,
            now,
            packets_left,
            packets_kept,
            open,
            payload_at,
            acks_written,
            account,
            paid_bits,
        }
    }
}
