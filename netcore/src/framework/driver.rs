//! Where the runtime enters the framework: at each step of a login or a travel, and once a frame.
//!
//! No actor's callback is running at any of these, so each ends by carrying out the mode's orders.

use std::sync::Arc;
use std::time::Duration;

use netcore_runtime::endpoints::{Applicant, Framework, LoginVerdict, Phase, Setup};
use netcore_runtime::url::Options;
use netcore_runtime::wire::NetId;
use netcore_runtime::world::{DisconnectReason, World};

use super::login::OnlineSlots;
use super::matches::{MatchState, map_flow, match_flow};
use super::mode::{FrameworkRules, carry_out_orders, running_mode};
use super::players::{Scoreboard, members, restart, roster, spectating};
use super::{hud, login};
use crate::clock::ServerClock;

struct Driver {
    rules: FrameworkRules,
    online_slots: &'static dyn OnlineSlots,
}

/// Hands a game's rules to the runtime. The framework's system then runs last.
pub(crate) fn install(
    rules: FrameworkRules,
    online_slots: &'static dyn OnlineSlots,
    setup: &mut Setup,
) {
    let driver = Arc::new(Driver { rules, online_slots });
    setup.framework = driver.clone();
    let finish = move |world: &mut World, dt| driver.finish_frame(world, dt);
    setup.every_map.systems.push((Phase::PostTick, Arc::new(finish)));
}

/// Runs `step` behind the orders that wait, and then those that it gave.
fn in_turn<R>(world: &mut World, step: impl FnOnce(&mut World) -> R) -> R {
    carry_out_orders(world);
    let result = step(world);
    carry_out_orders(world);
    result
}

impl Driver {
    fn finish_frame(&self, world: &mut World, dt: Duration) {
        if running_mode::is_installed(world) {
            in_turn(world, roster::update_bots);
            in_turn(world, restart::restart_those_due);
            in_turn(world, |world| running_mode::run(world, |mode, world| mode.tick(world, dt)));
            in_turn(world, match_flow::advance);
            members::forget_overdue(world);
            roster::update_pings(world, dt);
        }
        in_turn(world, |world| self.announce_match_states(world));
        in_turn(world, |world| {
            hud::for_each(world, |hud, world, player| hud.tick(world, player, dt))
        });
        if running_mode::is_installed(world) {
            spectating::update_views(world);
        }
    }

    fn announce_match_states(&self, world: &mut World) {
        for (old, new) in match_flow::take_unannounced(world) {
            for hook in &self.rules.on_match_state {
                hook(world, old, new);
            }
            hud::for_each(world, |hud, world, player| {
                hud.match_state_changed(world, player, old, new)
            });
        }
    }
}

impl Framework for Driver {
    fn check_map(&self, _map: &str, options: &Options) -> Result<(), String> {
        self.rules.picked(options)?;
        self.rules.session.clone().with_options(options).map(drop)
    }

    fn start_map(&self, world: &mut World) {
        in_turn(world, |world| map_flow::start(world, &self.rules, self.online_slots));
    }

    fn pre_login(&self, world: &mut World, applicant: &Applicant) -> LoginVerdict {
        in_turn(world, |world| login::pre_login(world, applicant))
    }

    fn poll_pre_login(&self, world: &mut World, applicant: &Applicant) -> LoginVerdict {
        in_turn(world, |world| login::poll(world, applicant))
    }

    fn abandon(&self, world: &mut World, applicant: &Applicant) {
        login::withdraw(world, applicant);
    }

    fn login(&self, world: &mut World, applicant: &Applicant) -> Result<NetId, DisconnectReason> {
        in_turn(world, |world| login::login(world, applicant)).map(NetId::from)
    }

    fn post_login(&self, world: &mut World, controller: NetId) {
        if let Some(state) = world.player_state(controller) {
            roster::update_ping(world, state);
        }
        in_turn(world, |world| {
            roster::enter(world, controller.cast(), |mode, world, player| {
                mode.post_login(world, player)
            });
        });
    }

    fn player_arrived(&self, world: &mut World, controller: NetId) {
        in_turn(world, |world| {
            roster::enter(world, controller.cast(), |mode, world, player| {
                mode.player_arrived(world, player)
            });
        });
    }

    fn logout(&self, world: &mut World, controller: NetId, reason: &DisconnectReason) {
        let is_hard_travel = map_flow::is_in_hard_travel(world);
        in_turn(world, |world| login::logout(world, controller.cast(), reason, is_hard_travel));
    }

    fn leaving_map(&self, world: &mut World, seamless: bool) {
        in_turn(world, |world| map_flow::begin_travel(world, seamless));
    }

    fn carry(&self, world: &mut World, actors: &mut Vec<NetId>) {
        carry_out_orders(world);
        for list in &self.rules.carry {
            list(world, actors);
        }
        if world.is_server() {
            map_flow::carry(world, actors);
        }
    }

    fn end_map(&self, world: &mut World, _seamless: bool) {
        in_turn(world, |world| match_flow::change(world, MatchState::LeavingMap));
        // A client need not have heard of it.
        let now = world.server_time();
        let state = world.game_state();
        if let Some(mut state) = state.and_then(|state| world.get_mut(state))
            && state.match_state() != MatchState::LeavingMap
        {
            state.enter(MatchState::LeavingMap, now);
        }
        self.announce_match_states(world);
        in_turn(world, map_flow::end);
    }

    fn local_player_added(&self, world: &mut World, controller: NetId) {
        for make in &self.rules.huds {
            hud::add(world, controller.cast(), make());
        }
        // Visiting the HUDs starts the new ones.
        in_turn(world, |world| hud::for_each(world, |_, _, _| {}));
    }

    fn local_player_removed(&self, world: &mut World, controller: NetId) {
        hud::remove(world, controller.cast());
    }
}
