//! Splits the text of a search into words and tests of values.

use crate::inspector::http::HttpError;

const MAX_TOKENS: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Operator {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Contains,
}

/// Longer signs come first, so that `<=` is not read as `<`.
const OPERATORS: [(&str, Operator); 8] = [
    ("<=", Operator::AtMost),
    (">=", Operator::AtLeast),
    ("!=", Operator::Unequal),
    ("==", Operator::Equal),
    ("=", Operator::Equal),
    ("<", Operator::Less),
    (">", Operator::Greater),
    ("~", Operator::Contains),
];

#[derive(Debug, Clone, Copy)]
pub(super) enum QueryToken<'a> {
    /// In quotes it may have spaces.
    Word(&'a str),
    Test {
        field: &'a str,
        operator: Operator,
        operand: &'a str,
    },
}

pub(super) fn tokens(text: &str) -> Result<Vec<QueryToken<'_>>, HttpError> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        if tokens.len() == MAX_TOKENS {
            return Err(HttpError::Malformed(format!("a search has at most {MAX_TOKENS} words")));
        }
        // A word may start with an operator, as a player's name can.
        let is_end = |at: usize| at > 0 && operator(&rest[at..]).is_some();
        let (word, after) = take_word(rest, is_end);
        let Some((operator, after)) = operator(after) else {
            tokens.push(QueryToken::Word(word));
            rest = after;
            continue;
        };
        if after.is_empty() {
            let cure = format!("the test of `{word}` lacks a value; write one as in `{word}<20`");
            return Err(HttpError::Malformed(cure));
        }
        let (operand, after) = take_word(after, |_| false);
        tokens.push(QueryToken::Test { field: word, operator, operand });
        rest = after;
    }
    Ok(tokens)
}

/// The operator that `text` starts with, and what follows it.
fn operator(text: &str) -> Option<(Operator, &str)> {
    let strip = |(sign, operator): (&str, Operator)| Some((operator, text.strip_prefix(sign)?));
    OPERATORS.into_iter().find_map(strip).map(|(operator, rest)| (operator, rest.trim_start()))
}

/// The first word and what follows it. Besides at a space, it ends at a place that `is_end`.
fn take_word(text: &str, is_end: impl Fn(usize) -> bool) -> (&str, &str) {
    let (word, rest) = match text.strip_prefix('"') {
        Some(quoted) => quoted.split_once('"').unwrap_or((quoted, "")),
        None => {
            let end = text.char_indices().find(|&(at, char)| char.is_whitespace() || is_end(at));
            text.split_at(end.map_or(text.len(), |(at, _)| at))
        }
    };
    (word, rest.trim_start())
}
