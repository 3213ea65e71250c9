//! How players and bots enter and leave the game, and what the server changes about them.

use std::collections::HashSet;
use std::time::Duration;

use netcore_runtime::wire::{NetId, NetRef};
use netcore_runtime::world::{DisconnectReason, Spawn, World};

use super::members::{Identity, Member, MemberStatus, Members, Presence};
use super::player_state::{PlayerState, clean_name, default_name};
use super::scoreboard::Scoreboard;
use super::view::ViewChannel;
use super::{members, restart};
use crate::framework::installed;
use crate::framework::login::{GameSession, Login};
use crate::framework::mode::{GameMode, running_mode};
use crate::player::PlayerController;
use crate::sealed::WorldAccess;

/// The methods of [`World`] that list and change players, on a server with a mode.
pub trait Roster: WorldAccess {
    /// The controllers of those who play in this map: with bots, and without spectators and those
    /// who are still loading it.
    fn players(&self) -> Vec<NetRef<PlayerController>> {
        let playing = members::present(self.as_world())
            .filter(|(member, here)| here.has_entered && !member.is_spectator);
        playing.map(|(_, here)| here.controller).collect()
    }

    /// Gives a player another name, cleaned and cut as [`PlayerState::name`] says, and sends it at
    /// once. If nothing is left of the name, the old one stays.
    fn rename_player(&mut self, player: NetRef<PlayerController>, name: &str) {
        let world = self.as_world_mut();
        let Some((member, name)) = members::of_mut(world, player).zip(clean_name(name)) else {
            return;
        };
        member.name.clone_from(&name);
        if let Some(state) = member.state {
            edit_now(world, state, |state| state.name = name);
        }
    }

    /// Adds to the score of the player whose controller, pawn or other property `object` is.
    fn add_score(&mut self, object: impl Into<NetId>, points: i32) {
        let state = self.as_world().player_state(object);
        if let Some(mut state) = state.and_then(|state| self.as_world_mut().get_mut(state)) {
            state.score = state.score.saturating_add(points);
        }
    }

    /// Adds a player without a connection: a controller and a [`PlayerState`]. The mode's `login`
    /// and `post_login` follow in this frame, and it gets pawns as anyone does. Give the controller
    /// a subobject to think with.
    ///
    /// On a client or without a mode, the result does not resolve.
    fn add_bot(&mut self, name: &str) -> NetRef<PlayerController> {
        let world = self.as_world_mut();
        let is_open = running_mode::is_installed(world);
        let Some(id) = world.resource_mut::<Members>().filter(|_| is_open).map(Members::new_id)
        else {
            tracing::warn!(
                "`add_bot` did nothing: call it on a server, in a map with a `GameMode`"
            );
            return NetRef::default();
        };
        let bot = world.spawn(PlayerController::default());
        let member = Member {
            id,
            identity: Identity::Bot,
            controller: bot,
            account: None,
            is_exclusive: false,
            applicant: None,
            address: None,
            peer: None,
            asked_name: None,
            name: clean_name(name).unwrap_or_else(|| default_name(id)),
            is_spectator: false,
            state: None,
            status: MemberStatus::Here(Presence::new(bot, None)),
            is_held: false,
        };
        add_member(world, member, bot);
        running_mode::order(world, move |world| {
            running_mode::run(world, |mode, world| mode.login(world, bot, &mut Login::default()));
            enter(world, bot, |mode, world, bot| mode.post_login(world, bot));
        });
        bot
    }

    /// Takes a bot out of the game in this frame, with its pawn, after the mode's `logout`.
    fn remove_bot(&mut self, bot: NetRef<PlayerController>) {
        running_mode::order(self.as_world_mut(), move |world| dismiss_bot(world, bot));
    }
}

impl<T: WorldAccess> Roster for T {}

/// Changes a state, and sends that without waiting for its turn.
fn edit_now(world: &mut World, state: NetRef<PlayerState>, edit: impl FnOnce(&mut PlayerState)) {
    if let Some(mut state) = world.get_mut(state) {
        edit(&mut state);
    }
    world.force_update(state);
}

/// Makes the game state's list that of the members who are here.
pub(crate) fn list_players(world: &mut World) -> Option<()> {
    let here: Vec<_> = members::present(world).filter_map(|(member, _)| member.state).collect();
    let game_state = world.game_state()?;
    world.force_update(game_state);
    let listed = &mut world.get_mut(game_state)?.players;
    let mut unlisted: HashSet<_> = here.iter().copied().collect();
    let staying: HashSet<_> =
        listed.as_slice().iter().copied().filter(|state| unlisted.remove(state)).collect();
    listed.retain(|state| staying.contains(state));
    for state in here {
        if unlisted.contains(&state) {
            listed.push(state);
        }
    }
    Some(())
}

/// Adds a member, and gives their new controller their kept state, or else a new one.
pub(crate) fn add_member(world: &mut World, mut member: Member, player: NetRef<PlayerController>) {
    let kept = member.state;
    let state = kept.unwrap_or_else(|| {
        let is_bot = member.identity == Identity::Bot;
        let state = PlayerState { id: member.id, is_bot, ..PlayerState::default() };
        world.spawn_with(state, Spawn::new().owner(player))
    });
    world.set_owner(state, player);
    world.configure(state, |settings| settings.always_relevant());
    edit_now(world, state, |state| {
        state.is_active = true;
        state.is_spectator = member.is_spectator;
        state.name.clone_from(&member.name);
    });
    member.state = Some(state);
    if let Some(members) = world.resource_mut::<Members>() {
        members.rearrange(|list| list.push(member));
    }
    list_players(world);
    world.add_subobject(player, ViewChannel::default());
    if kept.is_none() {
        installed::extend(world, state);
    }
    installed::extend(world, player);
}

/// Shows the mode a player who is new to this map, through `hook`.
pub(crate) fn enter(
    world: &mut World,
    player: NetRef<PlayerController>,
    hook: fn(&mut dyn GameMode, &mut World, NetRef<PlayerController>),
) {
    let Some(presence) = members::presence_mut(world, player) else { return };
    presence.has_entered = true;
    running_mode::run(world, |mode, world| hook(mode, world, player));
    // Behind the hook's own orders, which may bring a pawn.
    running_mode::order(world, move |world| restart::offer_pawn(world, player));
}

/// Tells the mode, and sets the player's state aside. The controller is the caller's to destroy.
pub(crate) fn leave(
    world: &mut World,
    player: NetRef<PlayerController>,
    reason: &DisconnectReason,
    is_expected: bool,
) {
    let here = members::presence_mut(world, player);
    if here.is_some_and(|here| std::mem::take(&mut here.has_entered)) {
        running_mode::run(world, |mode, world| mode.logout(world, player, reason));
    }
    let since = world.elapsed();
    let holds = world.resource().is_some_and(GameSession::holds_places);
    let Some(member) = members::of_mut(world, player) else { return };
    member.status = MemberStatus::Away { since, is_expected };
    let is_held = holds && !member.is_spectator;
    member.is_held = is_held;
    if let Some(state) = member.state {
        edit_now(world, state, |state| {
            state.is_active = false;
            state.ping_millis = 0;
        });
        if !is_held {
            world.configure(state, |settings| settings.only_relevant_to_owner());
        }
    }
    list_players(world);
}

fn dismiss_bot(world: &mut World, bot: NetRef<PlayerController>) {
    let member = members::of(world, bot).filter(|member| member.identity == Identity::Bot);
    let Some(id) = member.map(|member| member.id) else { return };
    leave(world, bot, &DisconnectReason::Left, false);
    if let Some(pawn) = world.pawn_of(bot) {
        world.destroy(pawn);
    }
    members::forget(world, id);
    world.destroy(bot);
}

/// Lets the bots that were carried here enter the map, and removes those whose controllers were
/// destroyed.
pub(crate) fn update_bots(world: &mut World) {
    let bots = members::present(world).filter(|(member, _)| member.identity == Identity::Bot);
    let untended = bots.filter(|(_, here)| !here.has_entered || !world.contains(here.controller));
    for bot in untended.map(|(_, here)| here.controller).collect::<Vec<_>>() {
        if world.contains(bot) {
            enter(world, bot, |mode, world, bot| mode.player_arrived(world, bot));
        } else {
            dismiss_bot(world, bot);
        }
    }
}

/// Pings change together and seldom, so that a game at rest sends nothing.
pub(crate) fn update_pings(world: &mut World, dt: Duration) {
    const PERIOD_SECONDS: u64 = 2;
    let period = |time: Duration| time.as_secs() / PERIOD_SECONDS;
    if period(world.elapsed()) != period(world.elapsed().saturating_sub(dt)) {
        let remote = members::present(world).filter(|(_, here)| here.connection.is_some());
        for state in remote.filter_map(|(member, _)| member.state).collect::<Vec<_>>() {
            update_ping(world, state);
        }
    }
}

pub(crate) fn update_ping(world: &mut World, state: NetRef<PlayerState>) -> Option<()> {
    let millis = world.get(state)?.ping_update(world.ping_of(state)?)?;
    edit_now(world, state, |state| state.ping_millis = millis);
    Some(())
}
