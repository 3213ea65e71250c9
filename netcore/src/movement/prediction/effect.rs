//! Things that a tick causes and that must happen once: sounds, particles, a shake of the camera.

use std::any::{TypeId, type_name};
use std::collections::VecDeque;
use std::time::Duration;

use netcore_derive::NetValue;
use netcore_runtime::schema::lines_of;
use netcore_runtime::wire::{Format, NetId, NetValue, PackedBytes, Packer, WireType, unpack};
use netcore_runtime::world::{PredictionView, World};

use super::Rules;
use super::members::Order;
use super::simulation::{Simulation, TickRun};
use super::spawning::is_stand_in;
use super::time::TickNumber;
use crate::movement::view::RenderTime;

pub(super) const MAX_EFFECT_BYTES: usize = 256;
/// The most effects that wait to be drawn. Beyond it, the oldest run early.
const MAX_WAITING: usize = 1024;
/// How an effect's line in a schema starts. Stored replays have it.
const SUBJECT: &str = "the effect `";

/// Something that a [`Tick`](super::Tick) causes, and that each machine shows once. List the type with
/// [`Game::effect`](crate::Game::effect). A value is at most 256 bytes.
///
/// A client that predicts the effect runs it in that frame. Any other machine that has its source runs it
/// on the server's word, and so does a replay.
///
/// ```
/// use netcore::Effect;
/// use netcore::prelude::*;
///
/// #[derive(Default)]
/// struct Sounds(Vec<Vec2>);
///
/// #[derive(NetValue)]
/// struct Bounce {
///     at: Vec2,
/// }
///
/// impl Effect for Bounce {
///     fn run(&self, world: &mut World, _source: NetId) {
///         world.resource_mut::<Sounds>().unwrap().0.push(self.at);
///     }
/// }
///
/// #[derive(Replicate, Default)]
/// struct Ball {}
///
/// impl Actor for Ball {}
///
/// let game = Game::new("court").actor::<Ball>().effect::<Bounce>().simulate(|tick| {
///     for ball in tick.refs::<Ball>() {
///         tick.effect(ball, Bounce { at: Vec2::X });
///     }
/// });
/// let mut instance = GameInstance::standalone(game);
/// instance.world().insert_resource(Sounds::default());
/// instance.world().spawn(Ball {});
/// instance.tick(std::time::Duration::from_millis(10));
/// assert_eq!(instance.world().resource::<Sounds>().unwrap().0, [Vec2::X]);
/// ```
#[allow(unused_variables, reason = "the default names its arguments for the docs")]
pub trait Effect: NetValue {
    /// Shows the effect, after the frame's ticks. `source` is the actor that caused it, which may be gone.
    fn run(&self, world: &mut World, source: NetId);

    /// Runs on a client that has shown the effect, once it knows that the server had no such effect of
    /// this source within 100 ms.
    fn cancel(&self, world: &mut World, source: NetId) {}
}

/// Names a type of effect by a checksum of its wire type. So a replay of another build passes over an
/// effect that has changed, in place of misreading it.
#[derive(NetValue, Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct EffectKind(pub(super) u64);

/// What is to be done with an effect.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum EffectAction {
    Run,
    Cancel,
}

#[derive(Clone)]
pub(super) struct EffectType {
    pub(super) type_id: TypeId,
    pub(super) kind: EffectKind,
    wire_type: WireType,
    apply: fn(&mut World, &DueEffect),
}

impl EffectType {
    pub(super) fn of<E: Effect>() -> Self {
        let wire_type = Packer::<E>::new(Format::PLAIN).wire_type().clone();
        Self {
            type_id: TypeId::of::<E>(),
            kind: EffectKind(netcore_runtime::schema::checksum_of(&wire_type)),
            wire_type,
            apply: |world, due| match (unpack::<E>(&due.value, &Format::PLAIN), due.action) {
                (Some(effect), EffectAction::Run) => effect.run(world, due.source),
                (Some(effect), EffectAction::Cancel) => effect.cancel(world, due.source),
                (None, _) => {}
            },
        }
    }

    /// What both ends must agree on.
    pub(super) fn terms(&self) -> impl Iterator<Item = (String, String)> + use<> {
        lines_of(format!("{SUBJECT}{}`", self.wire_type), "an effect".into(), &self.wire_type)
    }
}

/// The name of the effect that a line of a schema is about, if it is about one.
#[cfg(feature = "replay")]
pub(crate) fn effect_named_in(subject: &str) -> Option<&str> {
    let (_, described) = subject.split_once(SUBJECT)?;
    described.trim_end_matches('`').split(" {").next()
}

/// Ends the wait of the effects that are yet to be drawn, as a replay's time stops or jumps. They run
/// only with `runs_them`.
#[cfg(feature = "replay")]
pub(crate) fn finish_unshown_effects(world: &mut World, runs_them: bool) {
    world.with_resource(|world, simulation: &mut Simulation| match runs_them {
        true => simulation.due_effects.run_until(world, &simulation.rules, f64::INFINITY),
        false => simulation.due_effects = DueEffects::default(),
    });
}

#[derive(Clone)]
pub(super) struct DueEffect {
    pub(super) kind: EffectKind,
    pub(super) value: PackedBytes,
    pub(super) source: NetId,
    pub(super) action: EffectAction,
}

/// The effects that are yet to run on this machine.
#[derive(Default)]
pub(super) struct DueEffects {
    /// They run at the end of this frame's ticks.
    now: Vec<DueEffect>,
    /// Their source is drawn in the past, so each waits until this time is.
    when_shown: VecDeque<(Duration, DueEffect)>,
}

impl DueEffects {
    pub(super) fn push(&mut self, effect: DueEffect) {
        self.now.push(effect);
    }

    fn push_when_shown(&mut self, time: Duration, effect: DueEffect) {
        if self.when_shown.len() == MAX_WAITING {
            self.now.extend(self.when_shown.pop_front().map(|(_, oldest)| oldest));
        }
        self.when_shown.push_back((time, effect));
    }

    pub(super) fn run(&mut self, world: &mut World, rules: &Rules) {
        let shown = RenderTime::of_frame(world).map_or(f64::INFINITY, |view| view.time);
        self.run_until(world, rules, shown);
    }

    fn run_until(&mut self, world: &mut World, rules: &Rules, shown: f64) {
        let count =
            self.when_shown.iter().take_while(|(time, _)| time.as_secs_f64() <= shown).count();
        let shown = self.when_shown.drain(..count).map(|(_, effect)| effect);
        for effect in shown.chain(self.now.drain(..)) {
            if let Some(listed) = rules.effects.iter().find(|listed| listed.kind == effect.kind) {
                (listed.apply)(world, &effect);
            }
        }
    }
}

impl Simulation {
    #[track_caller]
    pub(super) fn emit_effect<E: Effect>(
        &mut self,
        world: &mut World,
        run: TickRun,
        source: NetId,
        effect: &E,
    ) {
        let listed = self.rules.effects.iter().find(|listed| listed.type_id == TypeId::of::<E>());
        let Some(&EffectType { kind, .. }) = listed else {
            panic!(
                "the game does not list this effect: add `.effect::<{}>()` to its `Game`",
                type_name::<E>()
            );
        };
        let view = PredictionView::of(world);
        let Some(source) = view.find(source).map(|object| view.actor_of(object)) else {
            tracing::warn!(
                "the effect {} was dropped, as its source is gone. Call `effect` before `destroy`",
                type_name::<E>()
            );
            return;
        };
        let value =
            view.pack(effect, &Format::PLAIN).filter(|value| value.len() <= MAX_EFFECT_BYTES);
        let Some(value) = value else {
            tracing::warn!(
                "the effect {} was dropped, as it is over {MAX_EFFECT_BYTES} bytes or a `max_len`. Send \
                 large things by an RPC",
                type_name::<E>()
            );
            return;
        };
        let effect = DueEffect { kind, value, source: source.id(), action: EffectAction::Run };

        if world.has_authority(source.id()) {
            if let Some(stamp) = self.ensure_stamp(world, source) {
                world.rpc(stamp).effect(run.number, kind, effect.value.clone());
            }
            if !run.pass.is_replay() {
                self.due_effects.push(effect);
            }
        } else if !is_stand_in(view, source) {
            let source = Order::of(view, source);
            if self.client.effects.predict(source, run.number, &effect, self.tick) {
                self.due_effects.push(effect);
            }
        }
    }

    /// Takes in an effect that the server had in `tick`, of the actor that has this stamp.
    pub(super) fn receive_effect(
        &mut self,
        world: &World,
        stamp: NetId,
        tick: TickNumber,
        kind: EffectKind,
        value: PackedBytes,
    ) {
        let view = PredictionView::of(world);
        let Some(source) = view.find(stamp).map(|stamp| view.actor_of(stamp)) else { return };
        let effect = DueEffect { kind, value, source: source.id(), action: EffectAction::Run };
        if !self.client.effects.confirm(Order::of(view, source), tick, &effect, self.tick) {
            return;
        }
        match self.members.get(view, source).and_then(|member| member.predicted()) {
            Some(_) => self.due_effects.push(effect),
            None => self.due_effects.push_when_shown(self.tick.time_of(tick), effect),
        }
    }
}
