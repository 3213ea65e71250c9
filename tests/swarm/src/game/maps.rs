//! Maps that take some frames to load. A *visit* is one stay in a map, from its load to the next
//! travel.

use netcore::prelude::*;

pub(crate) const MAPS: [&str; 3] = ["Port", "Reef", "Cove"];
pub(crate) const STREAMED: &str = "cellar";

/// An actor that is placed in each map. No id is used twice, so its id names one visit, and is the
/// same on every machine.
#[derive(Replicate, Default)]
pub(crate) struct Landmark {}

impl Actor for Landmark {
    fn settings() -> ActorSettings {
        ActorSettings::new().replicates(false)
    }
}

/// The visit that a machine is on. `None` between maps.
pub(crate) fn visit(world: &World) -> Option<NetId> {
    world.single::<Landmark>().map(NetRef::id)
}

/// How many frames each load takes on this machine.
pub(crate) struct LoadingFrames(pub(crate) u32);

struct FramesLoaded(u32);

pub(crate) fn load(world: &mut World) -> Loading {
    let frames = world.resource::<FramesLoaded>().map_or(0, |frames| frames.0);
    world.insert_map_resource(FramesLoaded(frames + 1));
    let needed = world.resource::<LoadingFrames>().map_or(0, |setting| setting.0);
    if frames < needed { Loading::Pending } else { Loading::Done }
}
