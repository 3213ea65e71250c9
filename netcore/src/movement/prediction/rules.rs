//! What a game has listed for its ticks, and the methods of [`Game`] that list it.

use std::any::{Any, TypeId};
use std::sync::Arc;
use std::time::Duration;

use netcore_runtime::endpoints::{Phase, PredictionRules};
use netcore_runtime::schema::lines_of;
use netcore_runtime::wire::{Format, PackedBytes, Packer, WireType, pack};
use netcore_runtime::world::{HookPoint, World, WorldHook, WorldInternals};

use super::channel::InputChannel;
use super::effect::EffectType;
use super::input::is_honest_input;
use super::predict::Stepping;
use super::simulation::{self, Simulation};
use super::stamp::PredictionStamp;
use super::time::{SHARED_TICK, TickLength};
use super::{Driven, Effect, Predict, Tick};
use crate::game::Game;
use crate::movement::platform::Platforms;

const DEFAULT_SMOOTHING: Duration = Duration::from_millis(200);
const DEFAULT_WINDOW: Duration = Duration::from_secs(1);
const LONGEST_WINDOW: Duration = Duration::from_secs(3);

type Simulate = dyn Fn(&mut Tick<'_>) + Send + Sync;
pub(super) type SavedState = Box<dyn Any + Send>;

/// A type of actor that takes inputs.
#[derive(Clone)]
pub(super) struct PawnType {
    pub(super) type_id: TypeId,
    pub(super) name: &'static str,
    pub(super) input: WireType,
    pub(super) default_input: PackedBytes,
    pub(super) is_honest: fn(&[u8]) -> bool,
    /// `Some` for a [`Predict`].
    pub(super) stepping: Option<Stepping>,
}

type LoadState = dyn Fn(&mut World, &SavedState) + Send + Sync;

/// The hooks of some state that lies outside of the fields.
#[derive(Clone)]
pub(super) struct ExternalState {
    pub(super) save: Arc<dyn Fn(&World) -> SavedState + Send + Sync>,
    pub(super) load: Arc<LoadState>,
}

#[derive(Clone, Default)]
pub(in crate::movement) struct Rules {
    pub(super) pawns: Vec<PawnType>,
    pub(super) simulate: Vec<Arc<Simulate>>,
    pub(super) effects: Vec<EffectType>,
    pub(super) external: Vec<ExternalState>,
    pub(in crate::movement) platforms: Platforms,
    platform_types: Vec<TypeId>,
    smoothing: Option<Duration>,
    window: Option<Duration>,
}

impl Rules {
    pub(in crate::movement) fn of(world: &World) -> Option<Arc<Self>> {
        world.resource::<PredictionRules>()?.0.clone().downcast().ok()
    }

    /// Whether a tick is more than each pawn's own step. The server cannot wait for late inputs then.
    pub(super) fn is_shared(&self) -> bool {
        !self.simulate.is_empty()
    }

    pub(super) fn tick(&self) -> TickLength {
        let steps = self.pawns.iter().filter_map(|pawn| Some(pawn.stepping.as_ref()?.length));
        steps.min().filter(|_| !self.is_shared()).unwrap_or(TickLength(SHARED_TICK))
    }

    pub(super) fn smoothing(&self) -> Duration {
        self.smoothing.unwrap_or(DEFAULT_SMOOTHING)
    }

    /// Pawns' steps alone cost little to run again, so such a game has the longest by default.
    pub(super) fn window(&self) -> Duration {
        self.window.unwrap_or(if self.is_shared() { DEFAULT_WINDOW } else { LONGEST_WINDOW })
    }

    pub(super) fn pawn_index(&self, type_id: TypeId) -> Option<usize> {
        self.pawns.iter().position(|pawn| pawn.type_id == type_id)
    }

    pub(in crate::movement) fn is_platform<T: 'static>(&self) -> bool {
        self.is_platform_type(TypeId::of::<T>())
    }

    pub(super) fn is_platform_type(&self, type_id: TypeId) -> bool {
        self.platform_types.contains(&type_id)
    }

    /// Platforms move before the game's own `simulate`, which may ask where they are.
    pub(in crate::movement) fn add_platform<T: 'static>(&mut self, simulate: fn(&mut Tick<'_>)) {
        self.simulate.insert(self.platform_types.len(), Arc::new(simulate));
        self.platform_types.push(TypeId::of::<T>());
    }
}

impl Game {
    /// Has a function run in each of 60 ticks a second, on the server and on each client that predicts
    /// anything. See [`Tick`]. Several run in the order in which they were added.
    ///
    /// The ticks run in a [`Phase::PostTick`] system, at the place of the game's first `simulate`,
    /// [`driven`](Game::driven) or [`predict`](Game::predict).
    pub fn simulate(self, simulate: impl Fn(&mut Tick<'_>) + Send + Sync + 'static) -> Self {
        self.with_prediction(|rules| rules.simulate.push(Arc::new(simulate)))
    }

    /// Lists an actor type that takes a player's input, which `simulate` reads with [`Tick::input`].
    #[track_caller]
    pub fn driven<T: Driven>(self) -> Self {
        T::__list(self)
    }

    /// Lists an actor type whose owner predicts it, and whose state everyone else interpolates. Its
    /// steps run in a [`Phase::PostTick`] system, so list it before those of yours that read it.
    ///
    /// # Panics
    /// If [`Predict::state`] is not a `#[replicated]` field.
    #[track_caller]
    pub fn predict<T: Predict>(self) -> Self {
        const {
            let millis = T::STEP.as_millis();
            assert!(4 <= millis && millis <= 100, "`Predict::STEP` must be from 4 ms to 100 ms");
        }
        self.with_pawn_type::<T>(Some(Stepping::of::<T>()))
    }

    /// Lists a type that [`Tick::effect`] takes.
    ///
    /// # Panics
    /// If another effect has the same name and the same fields.
    pub fn effect<E: Effect>(mut self) -> Self {
        let effect = EffectType::of::<E>();
        self.setup.terms.extend(effect.terms());
        self.with_prediction(|rules| {
            match rules.effects.iter().find(|listed| listed.kind == effect.kind) {
                None => rules.effects.push(effect),
                Some(listed) => assert!(
                    listed.type_id == effect.type_id,
                    "the effect `{}` has the name and the fields of another, so no machine could tell \
                     them apart. Rename one",
                    std::any::type_name::<E>()
                ),
            }
        })
    }

    /// Has state that lies outside of the fields, such as a physics engine's world, take part in rollback.
    ///
    /// A client that predicts calls `save` after each tick. Before it runs ticks again, it calls `load`
    /// with what was saved after the tick before them. The server calls neither. The state is not sent,
    /// so `simulate` must copy into it whatever the server may have corrected.
    pub fn rollback_state<S: Send + 'static>(
        self,
        save: impl Fn(&World) -> S + Send + Sync + 'static,
        load: impl Fn(&mut World, &S) + Send + Sync + 'static,
    ) -> Self {
        let state = ExternalState {
            save: Arc::new(move |world| Box::new(save(world))),
            load: Arc::new(move |world, saved| {
                load(
                    world,
                    saved.downcast_ref().expect("a state goes back to the hook beside its own"),
                );
            }),
        };
        self.with_prediction(|rules| rules.external.push(state))
    }

    /// How long what is drawn takes to glide to a corrected prediction: 200 ms by default. A [`Predict`]
    /// has its own [`SMOOTHING`](Predict::SMOOTHING).
    pub fn correction_smoothing(self, smoothing: Duration) -> Self {
        self.with_prediction(|rules| rules.smoothing = Some(smoothing))
    }

    /// The most time that a client runs again in one rollback. A client that is further ahead of what it
    /// hears takes the server's state as it is, and logs a warning.
    ///
    /// It is 1 s by default, or 3 s in a game without [`simulate`](Game::simulate).
    ///
    /// # Panics
    /// If `window` is over 3 s.
    #[track_caller]
    pub fn rollback_window(self, window: Duration) -> Self {
        assert!(
            window <= LONGEST_WINDOW,
            "a rollback_window of {window:?} is too long: give at most {LONGEST_WINDOW:?}"
        );
        self.with_prediction(|rules| rules.window = Some(window))
    }

    #[track_caller]
    pub(super) fn with_pawn_type<T: Driven>(self, stepping: Option<Stepping>) -> Self {
        if self.prediction_rules().pawn_index(TypeId::of::<T>()).is_some() {
            return self;
        }
        let mut game = self.actor::<T>();
        game.setup.add_predictable::<T>(stepping.as_ref().map(|stepping| stepping.field.key));

        let input = Packer::<T::Input>::new(Format::PLAIN).wire_type().clone();
        let signature = match &stepping {
            Some(stepping) => format!("{input} every {:?}", stepping.length.0),
            None => input.to_string(),
        };
        game.setup.terms.extend(lines_of(format!("the input of `{}`", T::NAME), signature, &input));
        let pawn = PawnType {
            type_id: TypeId::of::<T>(),
            name: T::NAME,
            input,
            default_input: pack(&T::Input::default(), &Format::PLAIN).unwrap_or_default(),
            is_honest: is_honest_input::<T>,
            stepping,
        };
        game.with_prediction(|rules| rules.pawns.push(pawn))
    }

    pub(in crate::movement) fn prediction_rules(&self) -> Arc<Rules> {
        self.setup.prediction.clone().and_then(|rules| rules.downcast().ok()).unwrap_or_default()
    }

    /// Changes the rules. The first change adds the system and the hooks that run the ticks.
    pub(in crate::movement) fn with_prediction(self, change: impl FnOnce(&mut Rules)) -> Self {
        let mut rules = Arc::unwrap_or_clone(self.prediction_rules());
        change(&mut rules);
        let mut game = if self.setup.prediction.is_some() { self } else { self.with_ticks() };
        game.setup.terms.insert("the length of a tick".into(), format!("{:?}", rules.tick().0));
        game.setup.prediction = Some(Arc::new(rules));
        game
    }

    fn with_ticks(self) -> Self {
        let hook = |run: fn(&mut Simulation, &mut World)| -> WorldHook {
            Arc::new(move |world| _ = world.with_resource(|world, it| run(it, world)))
        };
        let hooks = [
            (HookPoint::BeforeUpdates, hook(Simulation::before_updates)),
            (HookPoint::AfterUpdates, hook(Simulation::after_updates)),
            (HookPoint::BeforeSend, hook(Simulation::before_send)),
            (HookPoint::MapEnd, Arc::new(simulation::end_map) as WorldHook),
        ];
        let start = move |world: &mut World| {
            for (point, hook) in &hooks {
                world.add_hook(*point, hook);
            }
            simulation::start_map(world);
        };
        self.server_clock()
            .subobject::<PredictionStamp>()
            .with_predictable::<PredictionStamp>()
            .with_controller_part(|_| InputChannel::default())
            .on_start(start)
            .on_frame(simulation::start_frame)
            .system(Phase::PostTick, simulation::run_frame)
    }

    fn with_predictable<T: 'static>(mut self) -> Self {
        self.setup.add_predictable::<T>(None);
        self
    }
}
