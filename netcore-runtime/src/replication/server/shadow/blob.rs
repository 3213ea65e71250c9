//! The wire form of a field whose values vary in shape, such as a `String` or a `Vec`.

use super::edit_log::EditLog;
use crate::wire::{BitWriter, Bits, Tick, write_patch};

#[derive(Debug, Default)]
pub(crate) struct Blob {
    pub(crate) bits: Bits,
    /// `Some` while the value is large, and clients hold its wire form.
    patches: Option<Box<EditLog>>,
}

impl Blob {
    /// Takes on `value`, and says whether that was different. `is_held` says whether clients will
    /// keep its wire form. `patch` is scratch space.
    #[inline]
    pub(super) fn assign(
        &mut self,
        value: &BitWriter,
        tick: Tick,
        is_held: bool,
        patch: &mut BitWriter,
    ) -> bool {
        if self.bits.equals(value) {
            return false;
        }
        match &mut self.patches {
            _ if !is_held => self.patches = None,
            None => self.patches = Some(Box::new(EditLog::new(tick))),
            Some(patches) => {
                patch.clear();
                write_patch(&self.bits, value, patch);
                patches.push(tick, patch, value.len());
            }
        }
        self.bits.assign(value);
        true
    }

    /// Writes what brings a client from `baseline` to `tick`: the patches, or else the whole.
    #[inline]
    pub(crate) fn write_changes(&self, baseline: Option<Tick>, tick: Tick, out: &mut BitWriter) {
        match &self.patches {
            Some(patches) if patches.write(baseline, tick, out) => return,
            Some(_) => {}
            None => out.write_bit(false),
        }
        out.append_bits(&self.bits);
    }
}
