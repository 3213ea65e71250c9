//! What a search for actors means. Every word must match, whatever its case.

use netcore_runtime::endpoints::inspection::{Reading, Sighting, parse_id};

use super::Inquiry;
use super::row::{dormancy_word, role_word, visibility_word};
use crate::NetId;
use crate::inspector::http::Refusal;

const MAX_WORDS: usize = 8;

pub(super) struct Search {
    terms: Vec<Term>,
    /// These need the game's help.
    pub(super) tests: Vec<ValueTest>,
}

enum Term {
    /// `#41`: the actor, and what it owns.
    Id(NetId),
    /// `type:Door`: that type, and no other whose name has the word.
    Type(Vec<bool>),
    /// The types and connections whose names have the word, or a state by its whole name.
    Word { text: String, types: Vec<bool>, connections: Vec<u64> },
}

/// `health=0`, `health<20`, `health>20` or `name~ali`.
#[derive(Clone)]
pub(super) struct ValueTest {
    field: String,
    operator: char,
    operand: String,
}

impl Search {
    pub(super) fn parse(inquiry: &Inquiry<'_>, text: &str) -> Result<Self, Refusal> {
        let (text, mut terms, mut tests) = (text.to_lowercase(), Vec::new(), Vec::new());
        if text.split_whitespace().count() > MAX_WORDS {
            return Err(Refusal::Malformed(format!("a search has at most {MAX_WORDS} words")));
        }
        let types = |test: &dyn Fn(&str) -> bool| {
            inquiry.chronicle.identity.types.iter().map(|it| test(&it.to_lowercase())).collect()
        };
        let players = inquiry.chronicle.latest().map_or(&[][..], |it| &it.connections[..]);
        for word in text.split_whitespace() {
            if let Some(at) = word.find(['=', '<', '>', '~']).filter(|&at| at > 0) {
                let (field, operand) = (word[..at].into(), word[at + 1..].into());
                tests.push(ValueTest { field, operator: word.as_bytes()[at].into(), operand });
            } else if let Some(id) = parse_id(word.rsplit('#').next().unwrap_or(word)) {
                terms.push(Term::Id(id));
            } else if let Some(name) = word.strip_prefix("type:") {
                terms.push(Term::Type(types(&|it| it.replace(' ', "") == name)));
            } else {
                let is_named = |name: &String| name.to_lowercase().contains(word);
                let named = players.iter().filter(|it| it.name.as_ref().is_some_and(is_named));
                let connections = named.map(|it| it.number()).collect();
                let types = types(&|name| name.contains(word));
                terms.push(Term::Word { text: word.into(), types, connections });
            }
        }
        Ok(Self { terms, tests })
    }

    pub(super) fn admits(&self, actor: &Sighting) -> bool {
        let is_among = |types: &[bool]| types.get(actor.class) == Some(&true);
        self.terms.iter().all(|term| match term {
            Term::Id(id) => actor.id == *id || actor.owner == Some(*id),
            Term::Type(types) => is_among(types),
            Term::Word { text, types, connections } => {
                let states = [
                    Some(role_word(actor.role)),
                    Some(role_word(actor.remote_role)),
                    actor.dormancy.map(dormancy_word),
                    actor.visibility.map(visibility_word),
                ];
                is_among(types)
                    || actor.owning_connection.is_some_and(|it| connections.contains(&it.get()))
                    || states.contains(&Some(text.as_str()))
            }
        })
    }
}

impl ValueTest {
    pub(super) fn is_about(&self, field: &str) -> bool {
        field.eq_ignore_ascii_case(&self.field)
    }

    pub(super) fn passes(&self, reading: &Reading) -> bool {
        let (value, operand) = (reading.value.to_lowercase(), self.operand.trim_matches('"'));
        let numbers = value.parse::<f64>().ok().zip(operand.parse::<f64>().ok());
        match self.operator {
            '<' => numbers.is_some_and(|(value, operand)| value < operand),
            '>' => numbers.is_some_and(|(value, operand)| value > operand),
            '~' => value.contains(operand),
            _ => value.trim_matches('"') == operand || numbers.is_some_and(|(a, b)| a == b),
        }
    }
}
