//! What a client must have once nothing has happened for a while.

use std::time::Duration;

use netcore::prelude::*;

use super::client::{ClientModel, Streaming};
use super::history::History;
use super::rules::Audience;
use super::server::ServerModel;
use super::views::{Relevancy, Replica};
use crate::breach::{Compared, ensure};

impl ClientModel {
    pub(crate) fn has_converged(&self, server_model: &ServerModel) -> Compared {
        self.has_run_calls_before(u32::MAX)?;
        self.histories.iter().try_for_each(|(&actor, history)| {
            self.is_done_with(server_model, actor, history).map_err(|why| format!("{actor}: {why}"))
        })
    }

    pub(crate) fn has_run_calls_before(&self, number: u32) -> Compared {
        self.to_client.is_done_before(number).and(self.to_server.is_done_before(number))
    }

    /// Whether the client got the send at this time, in the present map. A playback skips whatever
    /// ends in its first frame, so that send does not count.
    fn has_seen(&self, send: Duration) -> bool {
        match self.audience {
            Audience::Recording => self.arrived_at < Some(send),
            _ => self.arrived_at <= Some(send),
        }
    }

    /// Whether a copy stays when its actor is not relevant.
    pub(crate) fn keeps(&self, server_model: &ServerModel, actor: NetId) -> bool {
        let actor_model = &server_model.actors[&actor];
        let rules = self.rules(server_model);
        let has_level = !actor_model.is_streamed || self.streaming != Streaming::No;
        let may_keep = actor_model.settings.is_kept || rules.is_dormant(actor_model);
        has_level
            && (actor_model.is_placed
                || actor_model.settings.is_local
                || (may_keep && !rules.forgets(actor)))
    }

    fn is_done_with(
        &self,
        server_model: &ServerModel,
        actor: NetId,
        history: &History,
    ) -> Compared {
        let copy = history.copy.as_ref();
        if history.views.is_empty() {
            return Ok(());
        }
        if let Some(&at) = server_model.tear_offs.get(&actor) {
            ensure!(copy.is_none_or(|copy| copy.is_torn_off), "it is not torn off");
            if history.was_unloaded && copy.is_none() {
                return Ok(());
            }
            return match history.views.iter().rposition(|&(since, _)| since <= at) {
                Some(last)
                    if history.views[last].1.relevancy == Relevancy::Yes && self.has_seen(at) =>
                {
                    history.is_at(last, copy.ok_or("it is missing")?)
                }
                _ => Ok(()),
            };
        }
        let Some(actor_model) = server_model.actors.get(&actor) else {
            ensure!(copy.is_none(), "it has outlived its original");
            return Ok(());
        };
        let last = history.views.len() - 1;
        let is_built =
            actor_model.is_placed && (!actor_model.is_streamed || self.streaming != Streaming::No);
        match (history.views[last].1.relevancy, copy) {
            (Relevancy::Yes, Some(copy)) if actor_model.is_placed => {
                history.is_at(last, copy).and(history.has_first_state(copy))
            }
            (Relevancy::Yes, copy) => history.is_at(last, copy.ok_or("it is missing")?),
            (Relevancy::No, Some(copy)) => self.is_frozen_right(server_model, actor, copy),
            (_, None) if is_built => Err("it is missing from its level".into()),
            _ => Ok(()),
        }
    }

    fn is_frozen_right(
        &self,
        server_model: &ServerModel,
        actor: NetId,
        copy: &Replica,
    ) -> Compared {
        ensure!(self.keeps(server_model, actor), "it is still there, but not relevant");
        let is_owned = self.rules(server_model).owns(&server_model.actors[&actor]);
        ensure!(is_owned || !copy.standing.is_owned, "its frozen copy still counts as owned");
        Ok(())
    }
}
