//! The ladder's world, and what happens in it each tick.

use netcore::prelude::*;

use super::dice::Dice;
use super::rungs::Rung;
use crate::settings::Settings;

const ENTITIES: usize = 10_000;
const MOVED_PER_TICK: usize = 1_000;
const REPLACED_PER_TICK: usize = 20;
/// The same entities keep moving for three seconds, as units do.
const TICKS_PER_TURN: usize = 90;
#[expect(clippy::approx_constant, reason = "the workload's yaw wraps at a multiple of its step")]
const FULL_TURN: f32 = 6.28;

#[derive(Replicate, Default)]
struct Unit {
    #[replicated(location, precision = 0.1)]
    at: Vec3,
    #[replicated(precision = 0.01)]
    yaw: f32,
    #[replicated]
    health: u16,
    #[replicated(cond = OwnerOnly)]
    orders: u16,
}

impl Actor for Unit {}

#[derive(Replicate, Default)]
struct Mover {
    #[replicated(location, precision = 0.1)]
    body: Interpolated<Movement>,
    #[replicated]
    health: u16,
    #[replicated(cond = OwnerOnly)]
    orders: u16,
}

impl Actor for Mover {}

#[derive(Replicate, Default)]
struct Weapon {
    #[replicated]
    heat: u8,
}

impl Subobject for Weapon {}

pub(super) fn game(rung: Rung) -> Game {
    let game = Game::new("ladder").actor::<Unit>().subobject::<Weapon>();
    let game = game.bandwidth(rung.budget);
    // Listing an interpolated type turns the server's clock on, which the other rungs must not pay for.
    if rung.is_interpolated {
        game.actor::<Mover>().interpolate(|mover: &mut Mover| &mut mover.body)
    } else {
        game
    }
}

#[derive(Clone, Copy)]
enum Body {
    Unit(NetRef<Unit>),
    Mover(NetRef<Mover>),
}

impl Body {
    fn id(self) -> NetId {
        match self {
            Self::Unit(unit) => unit.id(),
            Self::Mover(mover) => mover.id(),
        }
    }
}

#[derive(Clone, Copy)]
struct Entity {
    body: Body,
    weapon: Option<NetRef<Weapon>>,
    /// Its step in one tick.
    heading: Vec3,
}

pub(super) struct Scene {
    rung: Rung,
    dice: Dice,
    /// The clients' controllers.
    owners: Vec<NetId>,
    pawns: Vec<NetRef<Unit>>,
    entities: Vec<Entity>,
    moved_per_tick: usize,
    replaced_per_tick: usize,
    tick: usize,
}

impl Scene {
    pub(super) fn new(
        world: &mut World,
        rung: Rung,
        owners: Vec<NetId>,
        settings: &Settings,
    ) -> Self {
        let mut scene = Self {
            rung,
            dice: Dice(7),
            owners,
            pawns: Vec::new(),
            entities: Vec::new(),
            moved_per_tick: settings.scaled(MOVED_PER_TICK),
            replaced_per_tick: if rung.has_churn { settings.scaled(REPLACED_PER_TICK) } else { 0 },
            tick: 0,
        };
        for &owner in &scene.owners {
            let at = Vec3::new(scene.dice.within(6_000.0), scene.dice.within(6_000.0), 0.0);
            let pawn = world.spawn(Unit { at, ..Unit::default() });
            world.possess(owner, pawn);
            scene.pawns.push(pawn);
        }
        scene.entities = (0..settings.scaled(ENTITIES)).map(|_| scene.spawn(world)).collect();
        scene
    }

    fn spawn(&mut self, world: &mut World) -> Entity {
        let dice = &mut self.dice;
        let at = Vec3::new(dice.within(10_000.0), dice.within(10_000.0), 0.0);
        let cull_distance = if self.rung.is_culled { 5_000.0 } else { 1e6 };
        let mut settings = ActorSettings::new().cull_distance(cull_distance);
        if self.rung.has_update_rates {
            settings = settings.update_hz([10.0, 15.0, 30.0][dice.below(3)]);
        }
        let mut spawn = Spawn::new().settings(settings);
        if self.rung.has_owners {
            spawn = spawn.owner(self.owners[dice.below(self.owners.len())]);
        }

        let body = if self.rung.is_interpolated {
            let mover = Mover { body: Movement::at(at).into(), ..Mover::default() };
            Body::Mover(world.spawn_with(mover, spawn))
        } else {
            Body::Unit(world.spawn_with(Unit { at, ..Unit::default() }, spawn))
        };
        let weapon =
            self.rung.has_subobjects.then(|| world.add_subobject(body.id(), Weapon::default()));
        Entity { body, weapon, heading: Vec3::new(dice.within(20.0), dice.within(20.0), 0.0) }
    }

    /// Makes one tick's writes.
    pub(super) fn play(&mut self, world: &mut World) {
        let first = self.tick / TICKS_PER_TURN * self.moved_per_tick;
        for place in first..first + self.moved_per_tick {
            // Every seventh, so that those that move do not lie side by side in memory.
            self.advance(world, self.entities[place * 7 % self.entities.len()]);
        }
        for _ in 0..self.replaced_per_tick {
            let index = self.dice.below(self.entities.len());
            world.destroy(self.entities[index].body.id());
            self.entities[index] = self.spawn(world);
        }
        for &pawn in &self.pawns {
            world.get_mut(pawn).expect("no pawn is destroyed").at.x += 15.0;
        }
        self.tick += 1;
    }

    fn advance(&mut self, world: &mut World, entity: Entity) {
        let has_new_orders = self.rung.has_owners && self.dice.below(10) == 0;
        match entity.body {
            Body::Unit(unit) => {
                let mut unit = world.get_mut(unit).expect("each that ends is replaced");
                unit.at += entity.heading;
                unit.yaw = (unit.yaw + 0.05) % FULL_TURN;
                if has_new_orders {
                    unit.orders += 1;
                }
            }
            Body::Mover(mover) => {
                let mut mover = world.get_mut(mover).expect("each that ends is replaced");
                mover.body.location += entity.heading;
                mover.body.velocity = entity.heading * 30.0;
                mover.body.rotation = Quat::from_rotation_z(self.tick as f32 * 0.05);
                if has_new_orders {
                    mover.orders += 1;
                }
            }
        }
        if let Some(weapon) = entity.weapon
            && self.dice.below(10) == 0
        {
            world.get_mut(weapon).expect("it ends with its actor").heat = self.tick as u8;
        }
    }
}
