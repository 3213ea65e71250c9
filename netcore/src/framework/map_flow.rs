//! A server's way from map to map: a new mode and game state each time, and who comes along.

use std::time::Duration;

use netcore_runtime::wire::NetId;
use netcore_runtime::world::World;

use super::bans::Bans;
use super::game_state::GameState;
use super::handover::Handover;
use super::match_state::MatchState;
use super::members::{self, Identity, Member, Members, Presence, Whereabouts};
use super::places::Applications;
use super::rules::Rules;
use super::session::GameSession;
use super::{extensions, match_flow, roster, running_mode};

/// There from the start of a `server_travel` until the next map starts.
struct Journey {
    is_seamless: bool,
    began: Duration,
    handover: Handover,
}

pub(super) fn is_in_hard_travel(world: &World) -> bool {
    world.resource::<Journey>().is_some_and(|journey| !journey.is_seamless)
}

pub(super) fn start(world: &mut World, rules: &Rules) {
    if world.resource::<Members>().is_none() {
        world.insert_resource(Members::default());
        world.insert_resource(Applications::default());
        world.insert_resource(Bans::default());
        world.insert_resource(rules.extensions.clone());
    }
    let session = world.resource::<GameSession>().unwrap_or(&rules.session);
    world.insert_resource(
        session.clone().with_options(world.options()).unwrap_or_else(|_| session.clone()),
    );
    let journey = world.remove_resource::<Journey>();
    muster(world, journey.as_ref().map(|journey| journey.began));

    let (name, mode) = rules.make_mode(world.map_name().unwrap_or_default(), world.options());
    running_mode::install(world, mode);
    let game_state = world.spawn(GameState::new(name, world.elapsed()));
    roster::list_players(world);
    extensions::extend(world, game_state);
    let mut handover = journey.map(|journey| journey.handover).unwrap_or_default();
    running_mode::run(world, |mode, world| mode.start(world, &mut handover));
    match_flow::change(world, MatchState::WaitingToStart);
}

/// Sets the record right about who and what has come along. Only `server_travel` brings anyone.
fn muster(world: &mut World, travel_began: Option<Duration>) {
    let Some(mut members) = world.remove_resource::<Members>() else { return };
    let since = world.elapsed();
    let is_on_the_way = |left: Duration| travel_began.is_some_and(|began| left >= began);
    let comes_along = |member: &mut Member| {
        member.state = member.state.filter(|&state| world.get(state).is_some());
        member.whereabouts = match member.whereabouts {
            Whereabouts::Here(here) if world.get(here.controller).is_some() => {
                Whereabouts::Here(Presence::new(here.controller, here.connection))
            }
            Whereabouts::Here(_) if member.identity == Identity::Bot => return false,
            // The server's own players, who log in again after a hard travel.
            Whereabouts::Here(_) => Whereabouts::Away { since, is_expected: true },
            // Nobody could come back while the server was loading.
            Whereabouts::Away { since: left, is_expected: true } if is_on_the_way(left) => {
                Whereabouts::Away { since, is_expected: true }
            }
            away @ Whereabouts::Away { .. } => away,
        };
        travel_began.is_some()
    };
    members.rearrange(|list| list.retain_mut(comes_along));
    world.insert_resource(members);
}

pub(super) fn set_out(world: &mut World, is_seamless: bool) {
    let (began, handover) = match world.remove_resource::<Journey>() {
        Some(Journey { began, handover, .. }) => (began, handover),
        None => (world.elapsed(), Handover::default()),
    };
    world.insert_resource(Journey { is_seamless, began, handover });
    match_flow::change(world, MatchState::LeavingMap);
}

/// Lists every player's state, also of those who may yet come back, and the bots.
pub(super) fn carry(world: &mut World, actors: &mut Vec<NetId>) {
    running_mode::run(world, |mode, world| mode.carry(world, actors));
    actors.extend(members::all(world).iter().filter_map(|member| Some(member.state?.id())));
    actors.extend(members::present(world).map(|(_, here)| here.controller.id()));
}

pub(super) fn end(world: &mut World) {
    let mut handover = Handover::default();
    running_mode::run(world, |mode, world| mode.end(world, &mut handover));
    if let Some(journey) = world.resource_mut::<Journey>() {
        journey.handover = handover;
    }
}
