//! Counts what games have exercised, so that a feature that no game reaches is noticed.

use std::fmt;

macro_rules! events {
    ($($name:ident $label:literal,)+) => {
        #[derive(Debug, Clone, Copy)]
        pub(crate) enum Event {
            $($name,)+
        }

        const LABELS: &[&str] = &[$($label),+];
    };
}

events! {
    Game "games",
    FullGame "games with every feature and fault",
    ListenGame "games on a listen server",
    Frame "frames",
    StateChecked "new states of copies checked",
    Spawn "actors spawned",
    Destroy "objects destroyed",
    Write "writes to properties",
    CollectionEdit "edits to collections",
    SubobjectAdded "subobjects added",
    ConditionSwitched "conditions and groups switched",
    Handover "changes of owner or role",
    AiPossession "pawns possessed by an AI controller",
    OwnSubobject "subobjects that a client added to a copy",
    ReliableToClient "reliable calls run on clients",
    UnreliableToClient "unreliable calls run on clients",
    CallToServer "calls run on the server",
    Reply "responses that ended with their value",
    NoReply "responses that ended with an error",
    EarlierBuild "clients of an earlier build",
    ReferenceResolved "notifies with a resolved reference",
    LeftRelevancy "copies that left relevancy",
    DormantFrame "frames of a connection with a dormant actor",
    HeldWrite "held writes seen to stay on the server",
    TearOff "tear-offs",
    LevelStreamed "streamed levels loaded",
    LevelUnloaded "levels unloaded on the server",
    LevelLoadedAgain "levels loaded again on the server",
    LevelActorRebuilt "level actors that a client built again",
    FarCopy "far copies seen to be forgotten",
    SubobjectMoved "subobjects moved",
    MoveFollowed "copies of subobjects that changed their actor",
    SaturatedFrame "frames of a connection that was short of budget",
    Join "connections that joined",
    ReturningPlayer "logins that got their player state back",
    FullServer "refusals by a full server",
    GuestFrame "frames of a connection with a split screen",
    SpectatorFrame "frames with a spectator",
    InputRun "predicted inputs run on the server",
    Correction "corrections of a prediction",
    Rollback "rollbacks in games with an arena",
    PredictorsChanged "changes of who predicts an actor",
    SpawnConfirmed "predicted spawns that the server confirmed",
    SpawnRefused "predicted spawns that the server refused",
    EffectRun "effects run",
    EffectCancelled "effects cancelled",
    EvenStep "drawn moves that no correction or outage excused",
    JumpDrawn "jumps drawn",
    DrawnInThePast "frames of an interpolated actor checked against the server's time",
    OwnerValue "values of an owner that the server took",
    OwnerOverruled "writes of the server to an owner's field",
    ReplayFrame "frames of replays played and checked",
    Reload "actors saved, destroyed and restored",
    Restart "worlds restored on a fresh server and compared",
    SpreadSnapshot "snapshots spread over frames",
    SessionJoin "joins through a session",
    HardTravel "hard travels",
    SeamlessTravel "seamless travels",
    CarriedActor "actors carried to another map",
    HeldCall "calls held for a travelling client",
    LostPacket "packets lost",
    Partition "partitions",
    Stall "stalls",
    Reconnect "reconnects",
    Leave "players who left",
    Kick "kicks",
    TimeOut "time-outs",
    StalenessChecked "checks of a client's staleness under steady load",
    ShallowFrame "frames of a steady load behind a shallow queue",
    SpikeFrame "frames of a steady load in a latency spike",
    SlowClientFrame "frames of a steady load to a slow client",
}

#[derive(Debug, Clone)]
pub(crate) struct Tally([u64; LABELS.len()]);

impl Default for Tally {
    fn default() -> Self {
        Self([0; LABELS.len()])
    }
}

impl Tally {
    pub(crate) fn count(&mut self, event: Event) {
        self.add(event, 1_u64);
    }

    pub(crate) fn add(&mut self, event: Event, times: impl Into<u64>) {
        self.0[event as usize] += times.into();
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        for (ours, theirs) in self.0.iter_mut().zip(other.0) {
            *ours += theirs;
        }
    }

    /// The labels of the events that have never happened.
    pub(crate) fn idle(&self) -> Vec<&'static str> {
        LABELS.iter().zip(self.0).filter(|&(_, count)| count == 0).map(|(&it, _)| it).collect()
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        LABELS.iter().zip(self.0).try_for_each(|(label, count)| writeln!(f, "{count:>11}  {label}"))
    }
}
