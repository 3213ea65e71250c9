//! What keeps two builds of a game from connecting.

use std::collections::BTreeMap;
use std::fmt;

use super::{ExportedSchema, SafeName};

/// One thing that two schemas disagree on. It prints as a sentence. Needs the feature `replay`.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// Such as ``field `Hero::health` ``.
    pub subject: String,
    /// Its signature in the old schema, if that has it.
    pub old: Option<String>,
    /// Its signature in the new schema, if that has it. It equals `old` if only its place differs.
    pub new: Option<String>,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let subject = &self.subject;
        match (&self.old, &self.new) {
            (None, Some(new)) => write!(f, "{subject} is new: `{new}`"),
            (_, None) => write!(f, "{subject} is gone"),
            (old, new) if old == new => write!(f, "{subject} is declared in another place"),
            (Some(old), Some(new)) => write!(f, "{subject} was `{old}`, and is `{new}`"),
        }
    }
}

type Terms = [(SafeName, SafeName)];

fn by_subject(terms: &Terms) -> BTreeMap<&SafeName, &SafeName> {
    terms.iter().map(|(subject, is)| (subject, is)).collect()
}

impl ExportedSchema {
    /// All that differs from here to `new`. There is nothing exactly when a client with one of the
    /// schemas passes the schema check of a server with the other.
    pub fn diff(&self, new: &Self) -> Vec<Difference> {
        let differ = |subject: &str, old: Option<&str>, new: Option<&str>| Difference {
            subject: subject.into(),
            old: old.map(Into::into),
            new: new.map(Into::into),
        };
        let mut differences = Vec::new();
        if self.protocol != new.protocol {
            let [old, new] = [self.protocol, new.protocol].map(|version| version.to_string());
            differences.push(differ("netcore's protocol", Some(&old), Some(&new)));
        }
        let old_terms = by_subject(&self.terms);
        let new_terms = by_subject(&new.terms);
        let gone = self.terms.iter().filter(|(subject, _)| !new_terms.contains_key(subject));
        differences.extend(gone.map(|(subject, was)| differ(subject, Some(was), None)));

        let mut old_order =
            self.terms.iter().filter(|(subject, _)| new_terms.contains_key(subject));
        for (subject, is) in &new.terms {
            let was = old_terms.get(subject).copied();
            let has_moved = was.is_some() && old_order.next().is_none_or(|old| old.0 != *subject);
            if was != Some(is) || has_moved {
                differences.push(differ(subject, was.map(|was| &**was), Some(is)));
            }
        }
        differences
    }
}
