//! The `range`, `precision` and `max_len` of a field, as the macros hand them over.
//!
//! `range` and `precision` reach every number inside a container. `max_len` stops at the outermost
//! container that has a length.

/// How a field's value is packed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Format {
    pub(crate) range: Option<Bounds>,
    pub(crate) step: Option<Step>,
    pub(crate) max_len: Option<usize>,
}

/// An inclusive range in both forms, as the macros do not know the field's type.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Bounds {
    pub(crate) float: (f64, f64),
    pub(crate) integer: (i128, i128),
}

/// The distance between quantised values. They lie on a grid through zero.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Step {
    pub(crate) size: f64,
    /// Dividing by this gives 0.3 for three steps of 0.1, where multiplying by `size` does not.
    pub(crate) per_unit: f64,
}

impl Format {
    /// No options: every value arrives exactly.
    pub const PLAIN: Self = Self { range: None, step: None, max_len: None };

    /// Sets the range, given as its ends cast to both types.
    #[track_caller]
    pub const fn range(mut self, float: (f64, f64), integer: (i128, i128)) -> Self {
        assert!(
            float.0 <= float.1 && integer.0 <= integer.1,
            "this range is empty: write the smaller end first"
        );
        self.range = Some(Bounds { float, integer });
        self
    }

    /// Checks the range against the type's [`HasRange::INTEGERS`](crate::wire::HasRange::INTEGERS).
    #[track_caller]
    pub const fn within(self, integers: Option<(i128, i128)>) -> Self {
        if let (Some(Bounds { float, integer }), Some((min, max))) = (self.range, integers) {
            assert!(
                min <= integer.0 && integer.1 <= max,
                "this range goes beyond what the type holds: narrow the range, or use a wider type"
            );
            assert!(
                float.0 == integer.0 as f64 && float.1 == integer.1 as f64,
                "this range has a fraction, but the type is an integer: write whole numbers"
            );
        }
        self
    }

    /// Does nothing. Generated code passes a constant that only a fitting type has.
    pub const fn given(self, _proof: ()) -> Self {
        self
    }

    /// Sets the precision.
    #[track_caller]
    pub const fn precision(mut self, size: f64) -> Self {
        assert!(
            size > 1e-300 && size < 1e300,
            "a precision must be above zero and finite: write the smallest step that matters"
        );
        let per_unit = 1.0 / size;
        // A precision that was an `f32` constant is a little off the decimal that it stands for.
        let whole = (per_unit + 0.5) as u64 as f64;
        let per_unit = if (per_unit - whole).abs() < per_unit * 1e-7 { whole } else { per_unit };
        let size = if per_unit < 1.0 { size } else { 1.0 / per_unit };
        self.step = Some(Step { size, per_unit });
        self
    }

    /// Sets the greatest length.
    pub const fn max_len(mut self, max: usize) -> Self {
        self.max_len = Some(max);
        self
    }

    /// The format of this container's elements.
    #[inline]
    pub(crate) const fn inner(&self) -> Self {
        Self { max_len: None, ..*self }
    }
}
