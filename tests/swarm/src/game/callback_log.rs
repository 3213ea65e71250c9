//! Records each machine's callbacks. The log is a resource, so it outlives maps and connections.

use netcore::prelude::*;

use super::fields::Field;
use super::types::Rpc;

#[derive(Debug)]
pub(crate) enum Callback {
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

/// A call that has run, with the state that its target had at that moment.
#[derive(Debug)]
pub(crate) struct Ran {
    pub(crate) target: NetId,
    pub(crate) rpc: Rpc,
    pub(crate) number: u32,
    pub(crate) fields: Vec<Field>,
    pub(crate) map: Option<NetId>,
}

struct CallbackLog(Vec<Callback>);

/// Adds to the log. A client that is between servers plays alone, and the model ignores that.
pub(crate) fn log_callback(world: &mut World, entry: Callback) {
    if world.net_mode() == NetMode::Standalone {
        return;
    }
    match world.resource_mut::<CallbackLog>() {
        Some(callbacks) => callbacks.0.push(entry),
        None => world.insert_resource(CallbackLog(vec![entry])),
    }
}

/// Returns the callbacks since the last call, and empties the log.
pub(crate) fn take(world: &mut World) -> Vec<Callback> {
    world
        .resource_mut::<CallbackLog>()
        .map(|callbacks| std::mem::take(&mut callbacks.0))
        .unwrap_or_default()
}
