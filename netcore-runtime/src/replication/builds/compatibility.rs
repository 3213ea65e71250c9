//! The rules of what may change from one build to a later one that accepts it.

use std::fmt;

use super::outline::{BuildOutline, FieldEntry, RpcEntry, StaticEntry, TypeEntry};
use crate::wire::{Direction, Misfit, MisfitKind};
use crate::world::is_command;

/// A change that keeps a server from accepting an earlier build. It prints as a sentence with the cure.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Incompatibility {
    /// Such as ``field `Hero::health` ``.
    pub subject: String,
    /// The rest of a sentence about it, such as `has another type`.
    pub cause: String,
    /// What would make the two builds compatible.
    pub cure: String,
}

impl Incompatibility {
    /// The text may come from a file, so what could command a terminal is replaced.
    #[doc(hidden)]
    pub fn new(subject: &str, cause: &str, cure: &str) -> Self {
        let safe = |text: &str| text.replace(is_command, "\u{fffd}");
        Self { subject: safe(subject), cause: safe(cause), cure: safe(cure) }
    }
}

impl fmt::Display for Incompatibility {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}: {}", self.subject, self.cause, self.cure)
    }
}

const KEEP: &str = "keep it as it was";
const RENAME: &str = "keep it as it was, or give the changed one a new name";

impl BuildOutline {
    /// All that keeps a server of the build `new` from accepting this one.
    pub fn incompatibilities(&self, new: &Self) -> Vec<Incompatibility> {
        let mut comparison = Comparison { old: self, new, found: Vec::new() };
        comparison.rules();
        for old in &self.types {
            if let Some(new) = new.find_type(&old.name) {
                comparison.types(old, new);
            }
        }
        comparison.maps();
        comparison.found
    }
}

struct Comparison<'a> {
    old: &'a BuildOutline,
    new: &'a BuildOutline,
    found: Vec<Incompatibility>,
}

impl Comparison<'_> {
    fn refuse(&mut self, subject: &str, cause: &str, cure: &str) {
        self.found.push(Incompatibility::new(subject, cause, cure));
    }

    fn rules(&mut self) {
        let Self { old, new, .. } = *self;
        // A rule such as a pawn's input comes and goes with the type that it names.
        let is_of_own_type = |subject: &str, build: &BuildOutline, other: &BuildOutline| {
            let name = subject.rsplit('`').nth(1).unwrap_or_default();
            build.find_type(name).is_some() && other.find_type(name).is_none()
        };
        for (subject, was) in &old.rules {
            match new.rules.iter().find(|(other, _)| other == subject) {
                Some((_, is)) if is == was => {}
                Some((_, is)) => self.refuse(subject, &format!("was `{was}`, and is `{is}`"), KEEP),
                None if is_of_own_type(subject, old, new) => {}
                None => self.refuse(subject, "is gone", KEEP),
            }
        }
        for (subject, _) in &new.rules {
            let is_new = old.rules.iter().all(|(other, _)| other != subject);
            if is_new && !is_of_own_type(subject, new, old) {
                self.refuse(subject, "is new", "leave it out until the earlier build is retired");
            }
        }
    }

    fn types(&mut self, old: &TypeEntry, new: &TypeEntry) {
        let name = &old.name;
        if old.is_actor != new.is_actor {
            let cause = "is an actor in one build and a subobject in the other";
            return self.refuse(&format!("type `{name}`"), cause, RENAME);
        }
        self.predicted_fields(old, new);
        self.static_subobjects(old, new);
        for field in &old.fields {
            if let Some(kept) = new.fields.iter().find(|it| it.name == field.name) {
                self.fields(&format!("field `{name}::{}`", field.name), field, kept);
            }
        }
        for rpc in &old.rpcs {
            if let Some(kept) = new.rpcs.iter().find(|it| it.name == rpc.name) {
                self.rpcs(&format!("RPC `{name}::{}`", rpc.name), rpc, kept);
            }
        }
    }

    /// A client compares these with the server's after each tick, and knows them by their places.
    fn predicted_fields(&mut self, old: &TypeEntry, new: &TypeEntry) {
        let [was, is] = [old, new].map(|entry| {
            let predicted = entry.fields.iter().filter(|field| field.is_predicted);
            predicted.map(|field| field.name.as_str()).collect::<Vec<_>>().join(", ")
        });
        if was != is {
            self.refuse(
                &format!("the predicted fields of `{}`", old.name),
                &format!("were [{was}], and are [{is}]"),
                "both builds must predict the same fields in the same order",
            );
        }
    }

    /// A spawn gives only their ids, so a client must be left with exactly those that it declares.
    fn static_subobjects(&mut self, old: &TypeEntry, new: &TypeEntry) {
        let build = self.old;
        let is_known =
            |it: &&StaticEntry| it.path.iter().all(|name| build.find_type(name).is_some());
        if !new.statics.iter().filter(is_known).eq(&old.statics) {
            self.refuse(
                &format!("the static subobjects of `{}`", old.name),
                "have changed",
                "keep them and their order, and add only ones of new types; \
                 `add_subobject` takes any type",
            );
        }
    }

    fn fields(&mut self, subject: &str, old: &FieldEntry, new: &FieldEntry) {
        let was = &old.condition.name;
        let is = &new.condition.name;
        if old.is_collection != new.is_collection {
            self.refuse(subject, "is a `NetVec` or a `NetMap` in only one of the builds", RENAME);
        } else if old.is_decided_by_owner != new.is_decided_by_owner {
            self.refuse(subject, "has `authority = Owner` in only one of the builds", RENAME);
        } else if old.is_decided_by_owner && old.layout != new.layout {
            self.refuse(subject, "is decided by its owner, and its type has changed", RENAME);
        } else if let Err(misfit) = old.layout.check_growth(&new.layout, Direction::ToClient) {
            self.misfit(subject, &misfit);
        } else if old.is_predicted && (old.layout != new.layout || was != is) {
            let cure = "keep its type and its condition, as both builds must simulate it alike";
            self.refuse(subject, "is predicted, and has changed", cure);
        } else if !old.condition.is_covered_by(&new.condition) {
            let cause = format!(
                "had the condition {was}, and has {is}, so earlier clients would lose changes \
                 that they count on"
            );
            self.refuse(subject, &cause, RENAME);
        }
    }

    fn rpcs(&mut self, subject: &str, old: &RpcEntry, new: &RpcEntry) {
        let (there, back) = match old.is_to_server {
            true => (Direction::ToServer, Direction::ToClient),
            false => (Direction::ToClient, Direction::ToServer),
        };
        if old.delivery != new.delivery {
            let cause = format!("was `{}`, and is `{}`", old.delivery, new.delivery);
            self.refuse(subject, &cause, RENAME);
        } else if old.any_client && !new.any_client {
            self.refuse(subject, "is no longer `any_client`", RENAME);
        } else if let Err(misfit) = old.arguments.check_growth(&new.arguments, there) {
            self.misfit(subject, &misfit);
        } else if old.reply.is_some() != new.reply.is_some() {
            self.refuse(subject, "returns a value in only one of the builds", RENAME);
        } else if let Some((old, new)) = old.reply.as_ref().zip(new.reply.as_ref())
            && let Err(misfit) = old.check_growth(new, back)
        {
            self.misfit(&format!("the reply of {subject}"), &misfit);
        }
    }

    fn misfit(&mut self, subject: &str, misfit: &Misfit) {
        let path = misfit.path.join(".");
        let at = if path.is_empty() { String::new() } else { format!(" at `{path}`") };
        let (cause, cure) = match misfit.kind {
            MisfitKind::Retyped => {
                (format!("has another type, range, precision or `max_len`{at}"), RENAME)
            }
            MisfitKind::MemberGone => (format!("has lost `{path}`"), RENAME),
            MisfitKind::OtherVariants => (format!("has other variants{at}"), RENAME),
            MisfitKind::OtherKeys => (format!("has another type of keys{at}"), RENAME),
            MisfitKind::NoZero => (
                format!("has gained `{path}`, whose type has no zero for earlier clients to send"),
                "make it an `Option`",
            ),
        };
        self.refuse(subject, &cause, cure);
    }

    fn maps(&mut self) {
        let Self { old, new, .. } = *self;
        let find = |name: &str| new.maps.iter().find(|map| map.name == name);
        let common: Vec<_> =
            old.maps.iter().filter_map(|map| Some((map, find(&map.name)?))).collect();
        if common.is_empty() {
            self.refuse("the maps", "are all new", "keep one that the earlier build has");
        }
        for (old, new) in common {
            let map = if old.name.is_empty() { "" } else { &format!(" of map `{}`", old.name) };
            for level in old.levels.iter().filter(|level| !new.levels.contains(level)) {
                let cure =
                    "keep it, as earlier clients build it, and destroy its actors in `on_start`";
                self.refuse(&format!("level `{level}`{map}"), "is gone", cure);
            }
        }
    }
}
