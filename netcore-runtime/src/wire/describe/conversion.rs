//! Rewrites a value's bits for a type whose structs have other members, which are matched by name.
//!
//! A member that the target lacks is left out, and one that the source lacks is written as zero.
//! All else is copied bit for bit, so nothing is rounded twice.

use std::ops::Range;

use smallvec::SmallVec;

use super::pieces::skip;
use crate::limits::Limit;
use crate::wire::{
    BitReader, BitWriter, Bits, DecodeError, Decoder, Encoder, Format, LENGTH_ORDER, Lane, NetId,
    NetValue, WireType,
};

/// The steps from one wire type to another. One of the two has grown out of the other.
#[derive(Debug)]
pub(crate) struct Conversion(Step);

#[derive(Debug)]
enum Step {
    Copy(WireType),
    Option(Box<Step>),
    /// So many elements, or with `None` as many as the value says.
    Elements(Option<usize>, Box<Step>),
    /// A tuple, or a map's entry.
    Sequence(Vec<Step>),
    Struct(Members),
    Enum(Vec<Members>),
    /// The step of an enclosing struct or enum.
    Recursive(usize),
}

#[derive(Debug)]
struct Members {
    /// One for each member of the source.
    steps: Vec<Step>,
    /// One for each member of the target.
    targets: Vec<Target>,
    /// The members that both have are in the same order.
    is_in_order: bool,
}

#[derive(Debug)]
enum Target {
    /// The source's member at this place.
    Member(usize),
    Zero(Bits),
}

/// The structs and enums around a step, from the inside out.
struct Enclosing<'a> {
    step: &'a Step,
    outer: Option<&'a Enclosing<'a>>,
}

impl Conversion {
    pub(crate) fn new(from: &WireType, to: &WireType) -> Self {
        Self(Step::new(from, to))
    }

    /// Appends the next value of `input` to `out`, within the decoder's limits.
    pub(crate) fn run(&self, input: &mut Decoder<'_>, out: &mut BitWriter) -> Converted {
        let most_bits = out.len() + input.limits.bits();
        Converter { input, out, most_bits }.value(&self.0, None)
    }

    /// As `run`, for bits that this machine wrote.
    pub(crate) fn run_on(&self, bits: BitReader<'_>, out: &mut BitWriter) -> Converted {
        self.run(&mut Decoder::new(bits), out)
    }

    /// As `run`, for `count` elements of the list or map that this converts.
    pub(crate) fn run_on_elements(
        &self,
        count: usize,
        input: &mut Decoder<'_>,
        out: &mut BitWriter,
    ) -> Converted {
        let Step::Elements(_, element) = &self.0 else {
            return Err(DecodeError::Invalid("the type of a collection"));
        };
        Converter { input, out, most_bits: usize::MAX }.elements(count, element, None)
    }
}

impl Step {
    fn new(from: &WireType, to: &WireType) -> Self {
        use WireType as W;
        let boxed = |from, to| Box::new(Self::new(from, to));
        match (from, to) {
            (W::Recursive(_, levels), _) => Self::Recursive(*levels),
            _ if from == to && !from.is_recursive() => Self::Copy(from.clone()),
            (W::Alias(_, from), W::Alias(_, to)) => Self::new(from, to),
            (W::Option(from), W::Option(to)) => Self::Option(boxed(from, to)),
            (W::Array(from, len), W::Array(to, _)) => Self::Elements(Some(*len), boxed(from, to)),
            (W::List { element: from, .. }, W::List { element: to, .. }) => {
                Self::Elements(None, boxed(from, to))
            }
            (W::Map { key, value: from, .. }, W::Map { value: to, .. }) => {
                let entry = vec![Self::new(key, key), Self::new(from, to)];
                Self::Elements(None, Box::new(Self::Sequence(entry)))
            }
            (W::Tuple(from), W::Tuple(to)) => {
                Self::Sequence(from.iter().zip(to).map(|(from, to)| Self::new(from, to)).collect())
            }
            (W::Struct(_, from), W::Struct(_, to)) => Self::Struct(Members::new(from, to)),
            (W::Enum(_, from), W::Enum(_, to)) => {
                let variants = from.iter().zip(to);
                Self::Enum(variants.map(|((_, from), (_, to))| Members::new(from, to)).collect())
            }
            _ => Self::Copy(from.clone()),
        }
    }
}

impl Members {
    fn new(from: &[(&str, WireType)], to: &[(&str, WireType)]) -> Self {
        let steps = from.iter().map(|(name, source)| {
            let target = to.iter().find(|(other, _)| other == name);
            Step::new(source, target.map_or(source, |(_, target)| target))
        });
        let targets = to.iter().map(|(name, target)| {
            let place = from.iter().position(|(other, _)| other == name);
            place.map_or_else(|| Target::Zero(zero_of(target)), Target::Member)
        });
        let targets: Vec<Target> = targets.collect();
        let places = targets.iter().filter_map(|target| match target {
            Target::Member(place) => Some(place),
            Target::Zero(_) => None,
        });
        Self { steps: steps.collect(), is_in_order: places.is_sorted_by(|a, b| a < b), targets }
    }
}

type Converted = Result<(), DecodeError>;
type Around<'a> = Option<&'a Enclosing<'a>>;

struct Converter<'a, 'bits> {
    input: &'a mut Decoder<'bits>,
    out: &'a mut BitWriter,
    /// Zeros make a value longer, so a short one from a client could otherwise fill the memory.
    most_bits: usize,
}

impl Converter<'_, '_> {
    fn value(&mut self, step: &Step, around: Around<'_>) -> Converted {
        let inside = Enclosing { step, outer: around };
        match step {
            Step::Copy(wire_type) => {
                let mut start = self.input.bits.clone();
                skip(wire_type, self.input)?;
                start.take(start.remaining() - self.input.bits.remaining())?.copy_to(self.out);
            }
            Step::Option(inner) => {
                let is_some = self.input.is_some()?;
                self.out.write_bit(is_some);
                if is_some {
                    self.value(inner, around)?;
                }
            }
            Step::Elements(Some(count), element) => self.elements(*count, element, around)?,
            Step::Elements(None, element) => {
                let count = self.input.count()?;
                self.out.write_small(count as u32, LENGTH_ORDER);
                self.elements(count, element, around)?;
            }
            Step::Sequence(parts) => parts.iter().try_for_each(|part| self.value(part, around))?,
            Step::Struct(members) => self.members(members, Some(&inside))?,
            Step::Enum(variants) => {
                let count = variants.len() as u32;
                let index = self.input.variant(count)?;
                Lane::of_variants(count).write(index.into(), self.out);
                self.members(&variants[index as usize], Some(&inside))?;
            }
            Step::Recursive(levels) => {
                let meant = std::iter::successors(around, |it| it.outer).nth(*levels);
                let meant = meant.ok_or(DecodeError::Invalid("a recursive type"))?;
                let out = &mut *self.out;
                let most_bits = self.most_bits;
                self.input.nested(|input| {
                    Converter { input, out, most_bits }.value(meant.step, meant.outer)
                })?;
            }
        }
        if self.out.len() > self.most_bits {
            return Err(DecodeError::Exceeded(Limit::ValueBytes));
        }
        Ok(())
    }

    /// An element of no bits is padded to one, on either side.
    fn elements(&mut self, count: usize, element: &Step, around: Around<'_>) -> Converted {
        for _ in 0..count {
            let unread = self.input.bits.remaining();
            let start = self.out.len();
            self.value(element, around)?;
            self.input.skip_padding(unread)?;
            if self.out.len() == start {
                self.out.write_bit(false);
            }
        }
        Ok(())
    }

    fn members(&mut self, members: &Members, around: Around<'_>) -> Converted {
        if !members.is_in_order {
            return self.reordered_members(members, around);
        }
        let mut next = 0;
        for target in &members.targets {
            match target {
                Target::Zero(bits) => self.out.append_bits(bits),
                Target::Member(place) => {
                    self.leave_out(&members.steps[next..*place], around)?;
                    self.value(&members.steps[*place], around)?;
                    next = place + 1;
                }
            }
        }
        self.leave_out(&members.steps[next..], around)
    }

    fn leave_out(&mut self, steps: &[Step], around: Around<'_>) -> Converted {
        let end = self.out.len();
        for step in steps {
            self.value(step, around)?;
            self.out.truncate(end);
        }
        Ok(())
    }

    fn reordered_members(&mut self, members: &Members, around: Around<'_>) -> Converted {
        let mut converted = BitWriter::default();
        let mut ranges = SmallVec::<[Range<usize>; 8]>::new();
        let most_bits = self.most_bits.saturating_sub(self.out.len());
        for step in &members.steps {
            let start = converted.len();
            Converter { input: self.input, out: &mut converted, most_bits }.value(step, around)?;
            ranges.push(start..converted.len());
        }
        // Each level of a nested value copies it once more, which counts against its limit.
        self.input.charge(converted.len() / 8)?;
        for target in &members.targets {
            match target {
                Target::Zero(bits) => self.out.append_bits(bits),
                Target::Member(place) => self.out.append_range(&converted, ranges[*place].clone()),
            }
        }
        Ok(())
    }
}

fn zero_of(wire_type: &WireType) -> Bits {
    let mut out = Encoder::default();
    write_zero(wire_type, &mut out);
    out.bits.to_bits()
}

/// Writes the plainest value of a type: zero or the nearest number in range, `false`, `None`, an
/// empty list, an enum's first variant, no rotation.
pub(super) fn write_zero(wire_type: &WireType, out: &mut Encoder) {
    match wire_type {
        WireType::Bool | WireType::Option(_) => out.bits.write_bit(false),
        WireType::Integer(integer) => _ = out.integer(integer, 0),
        WireType::Float(float) => _ = out.float(float, 0.0),
        WireType::Id(_) => NetId::default().encode(out, &Format::PLAIN),
        WireType::String { .. } | WireType::List { .. } | WireType::Map { .. } => {
            out.count(0, None);
        }
        WireType::Alias(_, form) => write_zero(form, out),
        WireType::Vector { component, count, .. } => {
            for axis in 0..*count {
                match &**component {
                    WireType::Float(float) if axis == 3 && wire_type.holds_rotations() => {
                        out.float(float, 1.0);
                    }
                    component => write_zero(component, out),
                }
            }
        }
        WireType::Array(element, len) => {
            (0..*len).for_each(|_| out.element(|out| write_zero(element, out)));
        }
        WireType::Tuple(parts) => parts.iter().for_each(|part| write_zero(part, out)),
        WireType::Struct(_, fields) => fields.iter().for_each(|(_, field)| write_zero(field, out)),
        WireType::Enum(_, variants) => {
            out.variant(0, variants.len() as u32);
            for (_, field) in variants.iter().take(1).flat_map(|(_, fields)| fields) {
                write_zero(field, out);
            }
        }
        // A build in which one of these would be needed is not accepted.
        WireType::Serde { .. } | WireType::Recursive(..) => {}
    }
}
