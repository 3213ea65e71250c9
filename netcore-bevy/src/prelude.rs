//! What nearly every app uses: `use netcore_bevy::prelude::*;`. No name clashes with Bevy's prelude.

pub use netcore::{Players as _, Prediction as _, ServerClock as _};

pub use crate::{
    AttachedTo, Attachments, Disconnected, Instances as _, Joined, Left, LocallyOwned, MapStarted,
    Mirroring as _, Net, NetHidden, NetObject, NetPlugin, NetSystems, Removed, Replica, ToApp as _,
    ToBevy as _, ToNet as _, TravelFailed, is_client, is_connected, is_server,
};
pub use crate::{
    GameComponents as _, MissingParent, NetComponent, NetEvent, NetGroups, NetInput, NetPlayer,
    NetSettings, NetState, OwnedBy, PawnOf, Possesses, Predicted, PriorityByDistance, Replicated,
    Rpc, SendRpc as _, Simulate, Simulated, SimulatedTick, Teleport as _, TranslationDecimals,
    WriteBack as _,
};
