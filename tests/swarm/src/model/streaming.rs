//! What unloading a level and moving a subobject mean for the model of one client.

use netcore::prelude::*;

use super::client::{ClientModel, Streaming};
use super::rules::Audience;
use super::server::ServerModel;
use super::views::View;
use crate::tally::{Event, Tally};

impl ClientModel {
    /// The client has asked to unload the streamed level.
    pub(crate) fn ask_to_unload(&mut self, server_model: &ServerModel) {
        self.has_unloaded = true;
        self.doubt_level(server_model);
    }

    /// From the next send on, the server may not be sending the streamed level.
    pub(crate) fn doubt_level(&mut self, server_model: &ServerModel) {
        if self.streaming == Streaming::No || self.audience == Audience::Recording {
            return;
        }
        self.streaming = Streaming::Unsure;
        // The grace time of the level's actors ends with it.
        for (_, [_, surely]) in
            self.last_seen.iter_mut().filter(|(actor, _)| server_model.streamed.contains(actor))
        {
            *surely = None;
        }
    }

    /// Lets a level's actor start over, if this is not the first time that the client has built it.
    pub(super) fn note_built(&mut self, actor: NetId, tally: &mut Tally) {
        let Some((copy, was_built)) = self.built.get_mut(&actor) else { return };
        if std::mem::replace(was_built, true) && self.has_unloaded {
            let history = self.histories.entry(actor).or_default();
            history.views.push((self.now, View::built(copy)));
            history.floor = history.views.len() - 1;
            history.is_rebuilt = true;
            tally.count(Event::LevelActorRebuilt);
        }
    }

    /// `members` have gone from the actor `from` to `to`, where they are below `above`.
    pub(crate) fn note_move(&mut self, members: &[NetId], above: &[NetId], from: NetId, to: NetId) {
        let old = self.histories.entry(from).or_default();
        let mut moved = members.to_vec();
        // A call that keeps one of them on the client keeps it in its new place too.
        let mut called: Vec<NetId> = Vec::new();
        if members.iter().any(|member| old.called.contains(member)) {
            called.extend(old.called.iter().chain(above));
            // The client may still have a called subobject below them that the server has taken away.
            moved.extend(&old.called);
        }
        old.moved.extend(&moved);
        old.called.extend(called.iter().copied());
        let new = self.histories.entry(to).or_default();
        new.moved.extend(moved);
        new.called.extend(called);
        for call in self.held.iter_mut().filter(|call| members.contains(&call.target)) {
            call.actor = to;
        }
    }
}
