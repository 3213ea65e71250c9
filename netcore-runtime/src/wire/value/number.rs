//! Maps integers and floats onto lanes, by their range and precision.

use std::fmt;

use super::format::Step;
use crate::wire::bits::width_of;
use crate::wire::{DecodeError, Decoder, Encoder, Format, Lane};

const OUT_OF_RANGE: DecodeError = DecodeError::Invalid("a number's range");

/// How an integer of at most 64 bits is packed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Integer {
    min: i128,
    max: i128,
    pub(crate) lane: Lane,
}

impl Integer {
    /// Whether it can be below zero.
    #[inline]
    pub fn is_signed(&self) -> bool {
        self.min < 0
    }

    /// How many bits its values need.
    pub fn bits(&self) -> u8 {
        width_of((self.max - self.min) as u64) as u8
    }

    /// That of the type with so many bits, if there is one.
    pub fn of_type(bits: u8, is_signed: bool) -> Option<Self> {
        let values = [8, 16, 32, 64].contains(&bits).then(|| 1_i128 << bits)?;
        let min = if is_signed { -values / 2 } else { 0 };
        Some(Self::new(min, min + values - 1, &Format::PLAIN))
    }

    /// For a type whose values span `min..=max`.
    #[inline(always)]
    pub(crate) fn new(min: i128, max: i128, format: &Format) -> Self {
        let (low, high) = format.range.map_or((min, max), |range| range.integer);
        let (min, max) = (low.clamp(min, max), high.clamp(min, max));
        let lane = match width_of((max - min) as u64) {
            width if width <= 16 || format.range.is_some() => Lane::Fixed(width as u8),
            _ if min < 0 => Lane::Signed,
            _ => Lane::Unsigned,
        };
        Self { min, max, lane }
    }

    #[inline(always)]
    pub(crate) fn encode(self, value: i128, out: &mut Encoder) {
        let clamped = value.clamp(self.min, self.max);
        out.clamped |= clamped != value;
        let origin = if matches!(self.lane, Lane::Fixed(_)) { self.min } else { 0 };
        out.lane(self.lane, (clamped - origin) as u64);
    }

    #[inline(always)]
    pub(crate) fn decode(self, input: &mut Decoder<'_>) -> Result<i128, DecodeError> {
        let code = input.lane(self.lane)?;
        let value = match self.lane {
            Lane::Fixed(_) => self.min + i128::from(code),
            Lane::Signed => i128::from(code as i64),
            _ => i128::from(code),
        };
        if (self.min..=self.max).contains(&value) { Ok(value) } else { Err(OUT_OF_RANGE) }
    }
}

/// For a type whose values span `min..=max`. Without a range it folds to a few instructions.
#[inline(always)]
pub(super) fn encode_integer(
    value: i128,
    min: i128,
    max: i128,
    format: &Format,
    out: &mut Encoder,
) {
    #[inline(never)]
    fn in_range(value: i128, min: i128, max: i128, format: &Format, out: &mut Encoder) {
        Integer::new(min, max, format).encode(value, out);
    }
    if format.range.is_none() || out.is_exact() {
        Integer::new(min, max, &Format::PLAIN).encode(value, out);
    } else {
        in_range(value, min, max, format, out);
    }
}

#[inline(always)]
pub(super) fn decode_integer(
    min: i128,
    max: i128,
    format: &Format,
    input: &mut Decoder<'_>,
) -> Result<i128, DecodeError> {
    #[inline(never)]
    fn in_range(
        min: i128,
        max: i128,
        format: &Format,
        input: &mut Decoder<'_>,
    ) -> Result<i128, DecodeError> {
        Integer::new(min, max, format).decode(input)
    }
    if format.range.is_none() || input.is_exact() {
        Integer::new(min, max, &Format::PLAIN).decode(input)
    } else {
        in_range(min, max, format, input)
    }
}

/// For a float with a range or a precision.
/// A precision without a range is the usual case, and needs no [`Float`].
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn encode_float(value: f64, exact: Lane, format: &Format, out: &mut Encoder) {
    #[inline(never)]
    fn any(value: f64, exact: Lane, format: &Format, out: &mut Encoder) {
        Float::new(exact, format).encode(value, out);
    }
    match (&format.range, format.step) {
        (None, Some(step)) => out.lane(Lane::Signed, nearest_step(value, step) as u64),
        _ => any(value, exact, format, out),
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn decode_float(
    exact: Lane,
    format: &Format,
    input: &mut Decoder<'_>,
) -> Result<f64, DecodeError> {
    #[inline(never)]
    fn any(exact: Lane, format: &Format, input: &mut Decoder<'_>) -> Result<f64, DecodeError> {
        Float::new(exact, format).decode(input)
    }
    match (&format.range, format.step) {
        (None, Some(step)) => Ok(value_of_step(input.lane(Lane::Signed)? as i64, step)),
        _ => any(exact, format, input),
    }
}

impl fmt::Display for Integer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = width_of((self.max - self.min) as u64);
        match (self.lane, width) {
            (Lane::Unsigned, _) => write!(f, "u{width}"),
            (Lane::Signed, _) => write!(f, "i{width}"),
            (_, 8 | 16) if self.min == 0 && self.max + 1 == 1 << width => write!(f, "u{width}"),
            (_, 8 | 16) if self.min == -(1 << (width - 1)) && self.max == !self.min => {
                write!(f, "i{width}")
            }
            _ => write!(f, "integer in {}..={}", self.min, self.max),
        }
    }
}

/// How a float is packed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Float {
    /// [`Lane::Single`] or [`Lane::Double`].
    pub(crate) exact: Lane,
    range: Option<(f64, f64)>,
    step: Option<Step>,
}

/// Counts of steps from here up hold a float's own bits, so that huge values and NaN survive.
const FIRST_ESCAPE: i64 = 1 << 50;

#[inline]
fn nearest_step(value: f64, step: Step) -> i64 {
    let steps = value * step.per_unit;
    if steps.abs() < (FIRST_ESCAPE - 1) as f64 {
        // Adding a full half would carry the float just below it up to one.
        return (steps + 0.5_f64.next_down().copysign(steps)) as i64;
    }
    escape(value)
}

#[cold]
fn escape(value: f64) -> i64 {
    let magnitude = if value.is_nan() { f64::NAN } else { value }.abs().to_bits() as i64;
    if value < 0.0 { -(FIRST_ESCAPE + magnitude) } else { FIRST_ESCAPE + magnitude }
}

#[inline]
fn value_of_step(steps: i64, step: Step) -> f64 {
    match steps.unsigned_abs().checked_sub(FIRST_ESCAPE as u64) {
        None if step.size > 1.0 => steps as f64 * step.size,
        None => steps as f64 / step.per_unit,
        Some(magnitude) => f64::from_bits(magnitude).copysign(steps as f64),
    }
}

impl Float {
    /// Whether it is an `f32`.
    pub fn is_single(&self) -> bool {
        self.exact == Lane::Single
    }

    /// Whether it has neither a range nor a precision.
    pub fn is_plain(&self) -> bool {
        self.range.is_none() && self.step.is_none()
    }

    /// How many steps of its precision make one.
    #[inline]
    pub fn steps_per_unit(&self) -> Option<f64> {
        self.step.map(|step| step.per_unit)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn new(exact: Lane, format: &Format) -> Self {
        // The ends are rounded as the values are, so that a value at an end is inside.
        let round = |end: f64| if exact == Lane::Single { f64::from(end as f32) } else { end };
        let range = format.range.map(|range| (round(range.float.0), round(range.float.1)));
        Self { exact, range, step: format.step }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn steps(&self, step: Step) -> Integer {
        let Some((min, max)) = self.range else {
            return Integer { min: i64::MIN.into(), max: i64::MAX.into(), lane: Lane::Signed };
        };
        let min = i128::from(nearest_step(min, step));
        let max = i128::from(nearest_step(max, step));
        // An end that is huge or infinite would make every value take 63 bits.
        if max.max(-min) >= FIRST_ESCAPE.into() {
            return Integer { min, max, lane: Lane::Signed };
        }
        Integer { min, max, lane: Lane::Fixed(width_of((max - min) as u64) as u8) }
    }

    /// What its lane holds for zero, if it has a precision.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn lane_of_zero(&self) -> u64 {
        match self.step.map(|step| self.steps(step)) {
            Some(Integer { min, lane: Lane::Fixed(_), .. }) => (-min) as u64,
            _ => 0,
        }
    }

    pub(crate) fn lane(&self) -> Lane {
        self.step.map_or(self.exact, |step| self.steps(step).lane)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn encode(&self, mut value: f64, out: &mut Encoder) {
        if let Some((min, max)) = self.range.filter(|&(min, max)| !(min..=max).contains(&value)) {
            value = if value.is_nan() { 0.0 } else { value }.clamp(min, max);
            out.clamped = true;
        }
        match (self.step, self.exact) {
            (Some(step), _) => self.steps(step).encode(nearest_step(value, step).into(), out),
            (None, Lane::Single) => out.lane(Lane::Single, (value as f32).to_bits().into()),
            (None, _) => out.lane(Lane::Double, value.to_bits()),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn decode(&self, input: &mut Decoder<'_>) -> Result<f64, DecodeError> {
        let value = match (self.step, self.exact) {
            (Some(step), _) => {
                let value = value_of_step(self.steps(step).decode(input)? as i64, step);
                self.range.map_or(value, |(min, max)| value.clamp(min, max))
            }
            (None, Lane::Single) => f32::from_bits(input.lane(Lane::Single)? as u32).into(),
            (None, _) => f64::from_bits(input.lane(Lane::Double)?),
        };
        match self.range {
            Some((min, max)) if !(min..=max).contains(&value) => Err(OUT_OF_RANGE),
            _ => Ok(value),
        }
    }

    /// A value as its own type prints it.
    pub(crate) fn show(&self, value: f64) -> String {
        if self.exact == Lane::Single {
            format!("{:?}", value as f32)
        } else {
            format!("{value:?}")
        }
    }
}

impl fmt::Display for Float {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.exact == Lane::Single { "f32" } else { "f64" })?;
        if let Some((min, max)) = self.range {
            write!(f, " in {}..={}", self.show(min), self.show(max))?;
        }
        self.step.map_or(Ok(()), |step| write!(f, " by {}", step.size))
    }
}
