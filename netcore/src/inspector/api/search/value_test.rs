//! A test of a field's value in a search, such as `health<=20` or `name~ali`.

use netcore_runtime::endpoints::inspection::FieldReading;

use super::query::Operator;
use crate::inspector::http::HttpError;

/// A field whose name is this close is suggested for a misspelt one.
const MOST_TYPOS: usize = 2;

/// One test. `field` and `operand` are in lower case.
pub(super) struct ValueTest {
    field: String,
    operator: Operator,
    operand: String,
    /// The operand, if it is a number.
    number: Option<f64>,
}

impl ValueTest {
    /// `fields` has the name of each field of the game.
    pub(super) fn new(
        fields: &[String],
        field: &str,
        operator: Operator,
        operand: &str,
    ) -> Result<Self, HttpError> {
        let number = operand.parse().ok();
        let test = Self { field: field.into(), operator, operand: operand.into(), number };
        if !fields.iter().any(|name| test.is_about(name)) {
            let typos = |name: &&String| strsim::damerau_levenshtein(&name.to_lowercase(), field);
            let nearest = fields.iter().min_by_key(typos).filter(|name| typos(name) <= MOST_TYPOS);
            let cure = nearest.map(|name| format!("; did you mean `{name}`?")).unwrap_or_default();
            return Err(HttpError::Malformed(format!("no type has a field `{field}`{cure}")));
        }
        let takes_text =
            matches!(operator, Operator::Equal | Operator::Unequal | Operator::Contains);
        if number.is_none() && !takes_text {
            let cause = format!("`{operand}` is no number; compare text with `=`, `!=` or `~`");
            return Err(HttpError::Malformed(cause));
        }
        Ok(test)
    }

    /// A field of a flattened struct may go by its last name alone.
    pub(super) fn is_about(&self, field: &str) -> bool {
        let is_it = |name: &str| name.eq_ignore_ascii_case(&self.field);
        is_it(field) || field.rsplit_once('.').is_some_and(|(_, last)| is_it(last))
    }

    pub(super) fn passes(&self, reading: &FieldReading) -> bool {
        let numbers = reading.value.parse::<f64>().ok().zip(self.number);
        let order = numbers.and_then(|(value, operand)| value.partial_cmp(&operand));
        let is_equal = || {
            order.is_some_and(|order| order.is_eq())
                || reading.value.to_lowercase().trim_matches('"') == self.operand
        };
        match self.operator {
            Operator::Less => order.is_some_and(|order| order.is_lt()),
            Operator::AtMost => order.is_some_and(|order| order.is_le()),
            Operator::Greater => order.is_some_and(|order| order.is_gt()),
            Operator::AtLeast => order.is_some_and(|order| order.is_ge()),
            Operator::Equal => is_equal(),
            Operator::Unequal => !is_equal(),
            Operator::Contains => reading.value.to_lowercase().contains(&self.operand),
        }
    }
}
