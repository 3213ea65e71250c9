//! The subobject that the server adds to an actor which clients may predict.
//!
//! An actor and its subobjects change as a whole on a client. So the stamp's tick is always that of the
//! predicted fields beside it, and the pawn's input reaches only clients that the pawn is relevant to.

use netcore_derive::{NetValue, Replicate, rpcs};
use netcore_runtime::wire::PackedBytes;
use netcore_runtime::world::{Ctx, PredictedBy, Subobject};

use super::effect::{EffectKind, MAX_EFFECT_BYTES};
use super::messages::MAX_INPUT_BYTES;
use super::simulation::Simulation;
use super::time::TickNumber;

/// [`PredictedBy`], as it is sent.
#[derive(NetValue, Debug, Clone, Copy, PartialEq, Default)]
pub(super) enum Predictors {
    #[default]
    Owner,
    Everyone,
    Within(#[net(non_finite)] f32),
    Nobody,
}

impl Predictors {
    pub(super) fn of(setting: PredictedBy) -> Self {
        match setting {
            PredictedBy::Owner => Self::Owner,
            PredictedBy::Everyone => Self::Everyone,
            PredictedBy::Within(distance) => Self::Within(distance),
            _ => Self::Nobody,
        }
    }

    pub(super) fn is_beyond_owner(self) -> bool {
        matches!(self, Self::Everyone | Self::Within(_))
    }
}

#[derive(Replicate, Default)]
#[replicated(name = "NetcorePrediction", transient)]
pub(super) struct PredictionStamp {
    #[replicated(cond = SkipReplay)]
    pub(super) predictors: Predictors,
    /// The tick after which the predicted fields had their values. It stays while they do.
    #[replicated(cond = Dynamic)]
    pub(super) tick: TickNumber,
    /// What the pawn's player was holding in that tick.
    #[replicated(cond = Dynamic, max_len = MAX_INPUT_BYTES)]
    pub(super) held_input: PackedBytes,
    /// The actor's predicted fields that the server has switched off for other clients, and for its
    /// owner, as the bits of a `FieldMask`.
    #[replicated(cond = SkipReplay)]
    pub(super) switched_off: (u64, u64),
    /// That tick destroyed the actor.
    #[replicated(cond = SkipReplay)]
    pub(super) is_destroyed: bool,
    /// The state of a `Predict`, if its field does not bring all of it to the owner.
    #[replicated(cond = AutonomousOnly)]
    pub(super) hidden_state: PackedBytes,
}

impl Subobject for PredictionStamp {}

#[rpcs]
impl PredictionStamp {
    /// A reliable call waits for its target's state. So this empty one makes a spawn arrive before
    /// `InputChannel::reached` says that its tick has run, even if the actor is destroyed at once.
    #[rpc(multicast, reliable)]
    pub(super) fn spawned(&mut self) {}

    /// The same, for an actor that only its owner predicts.
    #[rpc(client, reliable)]
    pub(super) fn spawned_for_owner(&mut self) {}

    #[rpc(multicast, reliable)]
    pub(super) fn effect(
        &mut self,
        ctx: &mut Ctx<Self>,
        tick: TickNumber,
        kind: EffectKind,
        #[net(max_len = MAX_EFFECT_BYTES)] value: PackedBytes,
    ) {
        let stamp = ctx.this().id();
        if !ctx.is_server() {
            ctx.with_resource(|world, simulation: &mut Simulation| {
                simulation.receive_effect(world, stamp, tick.bounded(), kind, value);
            });
        }
    }
}
