//! A server's way from map to map: a new mode and game state each time, and who comes along.

use std::time::Duration;

use netcore_runtime::wire::NetId;
use netcore_runtime::world::{World, WorldInternals};

use super::game_state::GameState;
use super::match_flow;
use super::match_state::MatchState;
use crate::framework::installed;
use crate::framework::installed::Installed;
use crate::framework::login::{Bans, GameSession, OnlineSlots, PendingAdmissions};
use crate::framework::mode::{FrameworkRules, Handover, running_mode};
use crate::framework::players::{
    Identity, Member, MemberStatus, Members, Presence, members, roster,
};

/// A resource from the start of a `server_travel` until the next map starts.
struct TravelInProgress {
    is_seamless: bool,
    began: Duration,
    handover: Handover,
}

pub(crate) fn is_in_hard_travel(world: &World) -> bool {
    world.resource::<TravelInProgress>().is_some_and(|travel| !travel.is_seamless)
}

pub(crate) fn start(
    world: &mut World,
    rules: &FrameworkRules,
    online_slots: &'static dyn OnlineSlots,
) {
    if world.resource::<Members>().is_none() {
        world.insert_resource(Members::default());
        world.insert_resource(PendingAdmissions::default());
        world.insert_resource(Bans::default());
        world.insert_resource(Installed { extensions: rules.extensions.clone(), online_slots });
    }
    let session = world.resource::<GameSession>().unwrap_or(&rules.session);
    world.insert_resource(
        session.clone().with_options(world.options()).unwrap_or_else(|_| session.clone()),
    );
    let travel = world.remove_resource::<TravelInProgress>();
    carry_members(world, travel.as_ref().map(|travel| travel.began));

    let (name, mode) = rules.make_mode(world.map_name().unwrap_or_default(), world.options());
    running_mode::install(world, mode);
    let game_state = world.spawn(GameState::new(name, world.elapsed()));
    world.count_as_placed(game_state.id());
    roster::list_players(world);
    installed::extend(world, game_state);
    let mut handover = travel.map(|travel| travel.handover).unwrap_or_default();
    running_mode::run(world, |mode, world| mode.start(world, &mut handover));
    match_flow::change(world, MatchState::WaitingToStart);
}

/// Updates the members for a new map. Only `server_travel` brings any along.
fn carry_members(world: &mut World, travel_began: Option<Duration>) {
    let Some(mut members) = world.remove_resource::<Members>() else { return };
    let since = world.elapsed();
    let is_on_the_way = |left: Duration| travel_began.is_some_and(|began| left >= began);
    let comes_along = |member: &mut Member| {
        member.state = member.state.filter(|&state| world.get(state).is_some());
        member.status = match member.status {
            MemberStatus::Here(here) if world.get(here.controller).is_some() => {
                MemberStatus::Here(Presence::new(here.controller, here.connection))
            }
            MemberStatus::Here(_) if member.identity == Identity::Bot => return false,
            // The server's own players, who log in again after a hard travel.
            MemberStatus::Here(_) => MemberStatus::Away { since, is_expected: true },
            // Nobody could come back while the server was loading.
            MemberStatus::Away { since: left, is_expected: true } if is_on_the_way(left) => {
                MemberStatus::Away { since, is_expected: true }
            }
            away @ MemberStatus::Away { .. } => away,
        };
        travel_began.is_some()
    };
    members.rearrange(|list| list.retain_mut(comes_along));
    world.insert_resource(members);
}

pub(crate) fn begin_travel(world: &mut World, is_seamless: bool) {
    let (began, handover) = match world.remove_resource::<TravelInProgress>() {
        Some(TravelInProgress { began, handover, .. }) => (began, handover),
        None => (world.elapsed(), Handover::default()),
    };
    world.insert_resource(TravelInProgress { is_seamless, began, handover });
    match_flow::change(world, MatchState::LeavingMap);
}

/// Lists every player's state, also of those who may yet come back, and the bots.
pub(crate) fn carry(world: &mut World, actors: &mut Vec<NetId>) {
    running_mode::run(world, |mode, world| mode.carry(world, actors));
    actors.extend(members::all(world).iter().filter_map(|member| Some(member.state?.id())));
    actors.extend(members::present(world).map(|(_, here)| here.controller.id()));
}

pub(crate) fn end(world: &mut World) {
    let mut handover = Handover::default();
    running_mode::run(world, |mode, world| mode.end(world, &mut handover));
    if let Some(travel) = world.resource_mut::<TravelInProgress>() {
        travel.handover = handover;
    }
}
