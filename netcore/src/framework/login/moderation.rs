//! Changing a running server's limits, and banning.

use std::time::Duration;

use netcore_runtime::world::{DisconnectReason, World, WorldInternals};

use super::bans::{Ban, BanError, BanMarks, BanTarget, Bans};
use super::game_session::GameSession;
use crate::framework::players::{Member, members};
use crate::sealed::WorldAccess;

/// The methods of [`World`] that say who may be on a server. [`World::kick`] belongs with them.
///
/// Limits and bans last as long as the instance, through every travel.
pub trait Moderation: WorldAccess {
    /// The server's limits. `None` on a client, and in a game without a mode.
    fn game_session(&self) -> Option<&GameSession> {
        let world = self.as_world();
        world.resource().filter(|_| world.is_server())
    }

    /// Changes the server's limits: `world.configure_game_session(|session| session.with_max_players(4))`.
    fn configure_game_session(&mut self, change: impl FnOnce(GameSession) -> GameSession) {
        if let Some(session) = self.game_session().cloned() {
            self.as_world_mut().insert_resource(change(session));
            members::release_places(self.as_world_mut());
        }
    }

    /// Sends the target away with [`DisconnectReason::Banned`] and `message`, and keeps it out for
    /// `duration`, or else for good. The others on a split screen go too.
    ///
    /// # Errors
    /// If the list is full, or the player is unknown. Then nobody is sent away.
    fn ban(
        &mut self,
        target: impl Into<BanTarget>,
        message: impl Into<String>,
        duration: Option<Duration>,
    ) -> Result<(), BanError> {
        let _ = self.game_session().ok_or(BanError::NoMode)?;
        let world = self.as_world_mut();
        let target = target.into();
        let now = world.elapsed();
        let marks = marks_of_target(world, &target)?;
        let until = duration.map(|duration| now.saturating_add(duration));
        let ban = Ban { target, message: message.into(), until, marks };
        world.resource_mut::<Bans>().ok_or(BanError::NoMode)?.add(ban.clone(), now)?;

        let covered =
            members::present(world).filter(|(member, _)| ban.covers(&marks_of(member), true));
        let connections: Vec<_> = covered.filter_map(|(_, presence)| presence.connection).collect();
        for connection in connections {
            world.disconnect(connection, DisconnectReason::Banned(ban.message.clone()));
        }
        Ok(())
    }

    /// Lifts the ban that was made for this target, and says whether there was one.
    fn unban(&mut self, target: impl Into<BanTarget>) -> bool {
        let now = self.as_world().elapsed();
        let world = self.as_world_mut();
        world.resource_mut::<Bans>().is_some_and(|bans| bans.lift(&target.into(), now))
    }

    /// The bans that are in force, oldest first.
    fn bans(&self) -> impl Iterator<Item = &Ban> {
        let world = self.as_world();
        world.resource::<Bans>().into_iter().flat_map(|bans| bans.in_force(world.elapsed()))
    }
}

impl<T: WorldAccess> Moderation for T {}

fn marks_of(member: &Member) -> BanMarks {
    BanMarks {
        token: member.token(),
        account: member.account.clone(),
        address: member.address,
        peer: member.peer.clone(),
    }
}

fn marks_of_target(world: &World, target: &BanTarget) -> Result<BanMarks, BanError> {
    Ok(match target {
        BanTarget::Account(account) => {
            BanMarks { account: Some(account.clone()), ..BanMarks::default() }
        }
        BanTarget::Address(address) => BanMarks { address: Some(*address), ..BanMarks::default() },
        BanTarget::Identity(peer) => BanMarks { peer: Some(peer.clone()), ..BanMarks::default() },
        BanTarget::Player(id) => {
            let is_target = |member: &&Member| member.id == *id && member.token().is_some();
            let earlier = || Some(world.bans().find(|ban| ban.target == *target)?.marks.clone());
            let marks = members::all(world).iter().find(is_target).map(marks_of).or_else(earlier);
            let marks = marks.ok_or(BanError::UnknownPlayer(*id))?;
            BanMarks { address: marks.address.filter(|_| marks.account.is_none()), ..marks }
        }
    })
}
