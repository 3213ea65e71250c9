//! Rewrites a batch of edits for an older build, whose elements lack some members.

use super::batch::BatchContent;
use super::vec::Script;
use crate::wire::{
    BitReader, BitWriter, Conversion, DecodeError, Decoder, MAX_VALUE_BYTES, WireType, skip,
};

/// No list is longer, as each element takes a bit. It stands in for the length of the edited list.
const LONGEST_LIST: usize = 8 * MAX_VALUE_BYTES;

/// `wire_type` is that of the collection in this build, and `conversion` starts from it.
pub(crate) fn convert_batch(
    wire_type: &WireType,
    conversion: &Conversion,
    batch: BitReader<'_>,
    out: &mut BitWriter,
) -> Result<(), DecodeError> {
    let input = &mut Decoder::new(batch.clone());
    let count = match (BatchContent::read(&mut input.bits)?, wire_type) {
        (BatchContent::Whole, _) => input.count()?,
        (BatchContent::Edits, WireType::Map { key, .. }) => {
            for _ in 0..input.bits.read_small(0)? {
                skip(key, input)?;
            }
            input.bits.read_small(0)? as usize
        }
        (BatchContent::Edits, _) => Script::read(&mut input.bits, LONGEST_LIST)?.value_count(),
    };
    // The elements come last, and all before them is the same in both builds.
    batch.clone().take(batch.remaining() - input.bits.remaining())?.copy_to(out);
    conversion.run_on_elements(count, input, out)
}
