//! Where pawns appear.

use glam::{Quat, Vec3};
use netcore_derive::Replicate;
use netcore_runtime::world::{Actor, ActorSettings, World};

/// A place for pawns to appear. Place some in a level, or spawn them; they stay on the server.
///
/// [`GameMode::choose_start`](crate::GameMode::choose_start) may also make one up.
#[derive(Replicate, Default, Debug, Clone)]
#[replicated(transient)]
pub struct PlayerStart {
    /// Where the pawn appears.
    #[replicated(location)]
    pub location: Vec3,
    /// Which way it faces.
    pub rotation: Quat,
    /// The one team that starts here, or `None` for players without starts of their team.
    pub team: Option<u8>,
    /// Higher for one that was used more recently.
    turn: u64,
}

impl Actor for PlayerStart {
    fn settings() -> ActorSettings {
        ActorSettings::new().replicates(false).net_load_on_client(false)
    }
}

impl PlayerStart {
    /// A start for anyone.
    #[must_use]
    pub fn at(location: Vec3) -> Self {
        Self { location, ..Self::default() }
    }

    /// Turns it.
    #[must_use]
    pub fn facing(self, rotation: Quat) -> Self {
        Self { rotation, ..self }
    }

    /// Keeps it for one team.
    #[must_use]
    pub fn for_team(self, team: u8) -> Self {
        Self { team: Some(team), ..self }
    }

    /// Takes the start that has gone unused the longest: of the team's own if it has any, else of
    /// those for anyone, else of all. `None` if the world has no start.
    pub fn next_for(world: &mut World, team: Option<u8>) -> Option<Self> {
        let turn = world.iter::<Self>().map(|(_, start)| start.turn).max()? + 1;
        let rank = |start: &Self| (start.team != team, start.team.is_some(), start.turn);
        let (id, _) = world.iter::<Self>().min_by_key(|&(id, start)| (rank(start), id))?;
        let mut start = world.get_mut(id)?;
        start.turn = turn;
        Some(Self::clone(&start))
    }
}
