//! When a field's notify runs, and what it sees.

use netcore::prelude::*;
use netcore::sim::{Link, Sim};
use netcore_test_support::links::on_both_links;

use crate::probe::*;

#[derive(Replicate)]
struct Lamp {
    #[replicated(notify = on_watts)]
    watts: u32,
    #[replicated(notify = on_colour, notify_always)]
    colour: u8,
    #[replicated(notify = on_lit, notify_server)]
    lit: u8,
}

impl Default for Lamp {
    fn default() -> Self {
        Self { watts: 60, colour: 0, lit: 0 }
    }
}

impl Actor for Lamp {}

impl Lamp {
    fn on_lit(&mut self, ctx: &mut Ctx<Self>, old: u8) {
        note(ctx, format!("lit {old} to {}", self.lit));
    }

    fn on_colour(&mut self, ctx: &mut Ctx<Self>) {
        note(ctx, format!("colour {}", self.colour));
    }

    fn on_watts(&mut self, ctx: &mut Ctx<Self>, old: &u32) {
        note(ctx, format!("watts {old} to {}, lit {}", self.watts, self.lit));
    }
}

fn lamps() -> Game {
    game().actor::<Lamp>()
}

#[test]
fn notifies_run_in_declaration_order_after_the_whole_update() {
    on_both_links(|link, seed| {
        let (mut sim, [client]) = joined(lamps(), link, seed);
        let lamp = sim.server().spawn(Lamp::default());
        settle_and_forget(&mut sim, &[client]);
        let mut original = sim.server().get_mut(lamp).unwrap();
        original.set_lit(1);
        original.set_watts(40);
        sim.settle();
        assert_eq!(events(sim.client(client)), ["watts 60 to 40, lit 1", "lit 0 to 1"]);
        assert_eq!(events(sim.server()), ["lit 0 to 1"]);
    });
}

#[test]
fn a_first_state_notifies_what_differs_from_the_default() {
    let (mut sim, [client]) = joined(lamps(), Link::perfect(), 0);
    sim.server().spawn(Lamp::default());
    sim.settle();
    assert_eq!(events(sim.client(client)), ["colour 0"]);
    sim.server().spawn(Lamp { watts: 0, colour: 2, lit: 1 });
    sim.settle();
    assert_eq!(events(sim.client(client)), ["watts 60 to 0, lit 1", "colour 2", "lit 0 to 1"]);
    assert_eq!(events(sim.server()), NOTHING);
}

#[test]
fn a_value_that_the_client_predicted_notifies_only_if_the_field_says_always() {
    let (mut sim, [client]) = joined(lamps(), Link::perfect(), 0);
    let lamp = sim.server().spawn(Lamp::default());
    settle_and_forget(&mut sim, &[client]);
    *sim.client(client).get_mut(lamp).unwrap() = Lamp { watts: 5, colour: 5, lit: 0 };
    *sim.server().get_mut(lamp).unwrap() = Lamp { watts: 5, colour: 5, lit: 0 };
    sim.settle();
    assert_eq!(events(sim.client(client)), ["colour 5"]);
}

#[test]
fn a_listen_server_is_notified_once_at_the_send_with_the_value_from_before() {
    on_both_links(|link, seed| {
        let mut sim = Sim::listen(lamps(), seed);
        let clients = [sim.connect(link), sim.connect(link)];
        let lamp = sim.server().spawn(Lamp { lit: 1, ..Lamp::default() });
        settle_and_forget(&mut sim, &clients);
        let mut write = |values: &[u8]| {
            for &lit in values.iter() {
                sim.server().get_mut(lamp).unwrap().lit = lit;
            }
            assert_eq!(events(sim.server()), NOTHING);
            sim.step();
            let on_server = events(sim.server());
            sim.settle();
            assert_eq!(events(sim.client(clients[0])), on_server);
            on_server
        };
        assert_eq!(write(&[2, 3]), ["lit 1 to 3"]);
        assert_eq!(write(&[9, 3]), NOTHING);
        assert_eq!(write(&[1]), ["lit 3 to 1"]);
    });
}

#[test]
fn a_standalone_game_gets_its_server_notifies() {
    let mut instance = GameInstance::standalone(lamps());
    let lamp = instance.world().spawn_local(Lamp::default());
    instance.world().get_mut(lamp).unwrap().lit = 1;
    instance.tick(Sim::FRAME);
    assert_eq!(events(instance.world()), ["lit 0 to 1"]);
}
