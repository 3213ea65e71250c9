//! What a search for actors means. Every word must match, whatever its case.
//!
//! `query` splits the text, `value_test` compares a field's value, and `matches` runs a search.

pub(super) mod matches;
mod query;
mod value_test;

use std::collections::BTreeMap;

use netcore_runtime::endpoints::inspection::{ActorSummary, parse_id};
use netcore_runtime::wire::NetId;

use self::query::{QueryToken, tokens};
use self::value_test::ValueTest;
use super::RequestContext;
use super::row::{dormancy_word, role_word, visibility_word};
use crate::inspector::http::HttpError;

pub(super) struct ActorSearch {
    terms: Vec<Term>,
    /// The tests of values, which must run on the game's thread.
    tests: Vec<ValueTest>,
}

enum Term {
    /// `#41`: the actor, and what it owns.
    Id(NetId),
    /// `type:Door`: that type, and no other whose name has the word.
    Type(Vec<bool>),
    /// `Player 2`: several words that are a player's name, or a part of it.
    Players(Vec<u64>),
    /// The types and players whose names have the word, or a state by its whole name.
    Word { text: String, types: Vec<bool>, players: Vec<u64> },
}

impl ActorSearch {
    /// `players` has each player's name by their number.
    pub(super) fn parse(
        context: &RequestContext<'_>,
        players: &BTreeMap<u64, String>,
        text: &str,
    ) -> Result<Self, HttpError> {
        let identity = &context.history.identity;
        let types = |test: &dyn Fn(&str) -> bool| {
            identity.types.iter().map(|it| test(&it.to_lowercase())).collect()
        };
        let text = text.to_lowercase();
        let tokens = tokens(&text)?;
        let mut search = Self { terms: Vec::new(), tests: Vec::new() };
        let mut rest = &tokens[..];
        while let Some(&token) = rest.first() {
            if let Some((words, named)) = longest_name(players, rest) {
                search.terms.push(Term::Players(named));
                rest = &rest[words..];
                continue;
            }
            rest = &rest[1..];
            let word = match token {
                QueryToken::Word(word) => word,
                QueryToken::Test { field, operator, operand } => {
                    search.tests.push(ValueTest::new(&identity.fields, field, operator, operand)?);
                    continue;
                }
            };
            search.terms.push(if let Some(id) = word.rsplit('#').next().and_then(parse_id) {
                Term::Id(id)
            } else if let Some(name) = word.strip_prefix("type:") {
                Term::Type(types(&|it| it.replace(' ', "") == name))
            } else {
                let players = named(players, |name| name.contains(word));
                Term::Word { text: word.into(), types: types(&|name| name.contains(word)), players }
            });
        }
        Ok(search)
    }

    pub(super) fn admits(&self, actor: &ActorSummary) -> bool {
        let is_among = |types: &[bool]| types.get(actor.class) == Some(&true);
        let is_owned = |players: &[u64]| {
            actor.owning_connection.is_some_and(|owner| players.contains(&owner.get()))
        };
        self.terms.iter().all(|term| match term {
            Term::Id(id) => actor.id == *id || actor.owner == Some(*id),
            Term::Type(types) => is_among(types),
            Term::Players(players) => is_owned(players),
            Term::Word { text, types, players } => {
                let states = [
                    Some(role_word(actor.role)),
                    Some(role_word(actor.remote_role)),
                    actor.dormancy.map(dormancy_word),
                    actor.visibility.map(visibility_word),
                ];
                is_among(types) || is_owned(players) || states.contains(&Some(text.as_str()))
            }
        })
    }
}

fn named(players: &BTreeMap<u64, String>, is_wanted: impl Fn(&str) -> bool) -> Vec<u64> {
    let wanted = players.iter().filter(|(_, name)| is_wanted(&name.to_lowercase()));
    wanted.map(|(&number, _)| number).collect()
}

/// How many of the first tokens, two or more, make up a name, and whose it is. A whole name goes
/// before a part, so that `Player 2` is not also `Player 20`.
fn longest_name(
    players: &BTreeMap<u64, String>,
    tokens: &[QueryToken<'_>],
) -> Option<(usize, Vec<u64>)> {
    let words = tokens.iter().map_while(|token| match token {
        QueryToken::Word(word) => Some(*word),
        QueryToken::Test { .. } => None,
    });
    let words: Vec<&str> = words.collect();
    (2..=words.len()).rev().find_map(|count| {
        let phrase = words[..count].join(" ");
        let mut found = named(players, |name| name == phrase);
        if found.is_empty() {
            found = named(players, |name| name.contains(&phrase));
        }
        (!found.is_empty()).then_some((count, found))
    })
}
