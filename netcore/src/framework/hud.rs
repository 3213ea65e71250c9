//! Code that runs for each player at this machine.

use std::any::Any;
use std::time::Duration;

use netcore_runtime::wire::NetRef;
use netcore_runtime::world::World;

use super::matches::MatchState;
use super::players::Scoreboard;
use crate::player::PlayerController;
use crate::sealed::WorldAccess;

/// What one player sees and does at their own machine: a display, a menu, their input.
///
/// [`Game::hud`](crate::Game::hud) makes one for each local player, so a dedicated server has none.
/// It is no actor, and is not in the schema. It lasts as long as the player's controller, through
/// seamless travel too.
///
/// In every method but `end`, the [`GameState`](crate::GameState) and the player's own
/// [`PlayerState`](crate::PlayerState) have arrived.
#[allow(unused_variables, reason = "the defaults name their arguments for the docs")]
pub trait Hud: Any + Send {
    /// Runs first. The match may be in any state by then.
    fn start(&mut self, world: &mut World, player: NetRef<PlayerController>) {}

    /// Runs last in every frame's update, but not between maps.
    fn tick(&mut self, world: &mut World, player: NetRef<PlayerController>, dt: Duration) {}

    /// Runs for each change of the match's state.
    fn match_state_changed(
        &mut self,
        world: &mut World,
        player: NetRef<PlayerController>,
        old: MatchState,
        new: MatchState,
    ) {
    }

    /// Runs once the controller is gone.
    fn end(&mut self, world: &mut World, player: NetRef<PlayerController>) {}
}

struct LocalHud {
    player: NetRef<PlayerController>,
    has_started: bool,
    /// `None` during one of its methods.
    hud: Option<Box<dyn Hud>>,
}

#[derive(Default)]
struct LocalHuds(Vec<LocalHud>);

/// The methods of [`World`] that reach a local player's [`Hud`].
pub trait Huds: WorldAccess {
    /// The player's HUD of this type, once it has started, unless one of its methods is running.
    fn hud<H: Hud>(&self, player: NetRef<PlayerController>) -> Option<&H> {
        let huds = self.as_world().resource::<LocalHuds>()?.0.iter();
        huds.filter(|local| local.player == player && local.has_started)
            .find_map(|local| (local.hud.as_deref()? as &dyn Any).downcast_ref())
    }

    /// As [`hud`](Self::hud), to change.
    fn hud_mut<H: Hud>(&mut self, player: NetRef<PlayerController>) -> Option<&mut H> {
        let huds = self.as_world_mut().resource_mut::<LocalHuds>()?.0.iter_mut();
        huds.filter(|local| local.player == player && local.has_started)
            .find_map(|local| (local.hud.as_deref_mut()? as &mut dyn Any).downcast_mut())
    }
}

impl<T: WorldAccess> Huds for T {}

pub(super) fn add(world: &mut World, player: NetRef<PlayerController>, hud: Box<dyn Hud>) {
    let mut huds = world.remove_resource::<LocalHuds>().unwrap_or_default();
    huds.0.push(LocalHud { player, has_started: false, hud: Some(hud) });
    world.insert_resource(huds);
}

pub(super) fn remove(world: &mut World, player: NetRef<PlayerController>) {
    let Some(LocalHuds(huds)) = world.resource_mut() else { return };
    let gone: Vec<_> = huds.extract_if(.., |local| local.player == player).collect();
    for mut hud in gone.into_iter().filter(|local| local.has_started).filter_map(|local| local.hud)
    {
        hud.end(world, player);
    }
}

/// Runs `method` on each HUD whose player is in the game, after `start` if that is still to come.
pub(super) fn for_each(
    world: &mut World,
    method: impl Fn(&mut dyn Hud, &mut World, NetRef<PlayerController>),
) -> Option<()> {
    for index in 0..world.resource::<LocalHuds>()?.0.len() {
        let player = world.resource::<LocalHuds>()?.0.get(index)?.player;
        if !world.player_states().any(|(state, _)| world.owner(state) == Some(player.id())) {
            continue;
        }
        let local = world.resource_mut::<LocalHuds>()?.0.get_mut(index)?;
        let mut hud = local.hud.take()?;
        if !std::mem::replace(&mut local.has_started, true) {
            hud.start(world, player);
        }
        method(&mut *hud, world, player);
        world.resource_mut::<LocalHuds>()?.0.get_mut(index)?.hud = Some(hud);
    }
    Some(())
}
