//! Where each machine notes its callbacks. It is a resource, so it outlives maps and connections.

use netcore::prelude::*;

use super::cast::Rpc;
use super::fields::Field;

#[derive(Debug)]
pub(crate) enum Entry {
    Began(NetId),
    Ended(NetId, EndPlay),
    Ran(Ran),
    /// The notify of a hero's `target` ran, and found this object.
    Resolved {
        hero: NetId,
        target: Option<NetId>,
    },
    RunnerBegan(NetId),
    /// A runner took a step, with the input of this number.
    Stepped {
        runner: NetId,
        input: u32,
    },
}

/// A call, and what it found.
#[derive(Debug)]
pub(crate) struct Ran {
    pub(crate) target: NetId,
    pub(crate) rpc: Rpc,
    pub(crate) number: u32,
    pub(crate) fields: Vec<Field>,
    pub(crate) map: Option<NetId>,
}

struct Diary(Vec<Entry>);

/// What a client does in a map of its own, between servers, is of no interest.
pub(crate) fn note(world: &mut World, entry: Entry) {
    if world.net_mode() == NetMode::Standalone {
        return;
    }
    match world.resource_mut::<Diary>() {
        Some(diary) => diary.0.push(entry),
        None => world.insert_resource(Diary(vec![entry])),
    }
}

pub(crate) fn take(world: &mut World) -> Vec<Entry> {
    world.resource_mut::<Diary>().map(|diary| std::mem::take(&mut diary.0)).unwrap_or_default()
}
