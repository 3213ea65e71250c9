//! Predicted fields under conditions, in subobjects, and with notifies.

use netcore::prelude::*;
use netcore::sim::{ClientId, Sim};
use netcore_test_support::logs::Logs;

use crate::pitch::assert_never_rolled_back;
use crate::{clean_link, join, ms, usual_link};

/// Each of its numbers counts the ticks while it runs.
#[derive(Replicate, Default)]
struct Machine {
    #[replicated(predicted)]
    is_running: bool,
    #[replicated(predicted, cond = OwnerOnly)]
    secret: u32,
    #[replicated(predicted, cond = Custom)]
    switched: u32,
    #[replicated(predicted, cond = Dynamic)]
    narrowed: u32,
    #[replicated(predicted, notify = on_rep_log)]
    log: Vec<u8>,
    notified: Vec<Vec<u8>>,
}

impl Machine {
    fn on_rep_log(&mut self, old: Vec<u8>) {
        self.notified.push(old);
    }
}

impl Actor for Machine {
    fn settings() -> ActorSettings {
        ActorSettings::new().predicted_by(PredictedBy::Everyone)
    }
}

impl Driven for Machine {
    /// A line for the log.
    type Input = Option<u8>;
}

#[derive(Replicate, Default)]
struct Gauge {
    #[replicated(predicted)]
    ticks: u32,
}

impl Subobject for Gauge {}

fn run_machines(tick: &mut Tick<'_>) {
    for id in tick.refs::<Machine>() {
        let line = tick.input(id);
        let mut machine = tick.get_mut(id).unwrap();
        machine.secret += u32::from(machine.is_running);
        machine.switched += u32::from(machine.is_running);
        machine.narrowed += u32::from(machine.is_running);
        if let Some(line) = line.filter(|line| !machine.log.contains(line)) {
            machine.log.push(line);
        }
    }
    for gauge in tick.refs::<Gauge>() {
        let machine = tick.actor_of(gauge).unwrap().cast::<Machine>();
        let is_running = tick.get(machine).unwrap().is_running;
        tick.get_mut(gauge).unwrap().ticks += u32::from(is_running);
    }
}

/// Returns the owner and a watcher of a running machine.
fn factory(seed: u64) -> (Sim, [ClientId; 2], NetRef<Machine>) {
    let game = Game::new("factory").driven::<Machine>().subobject::<Gauge>().simulate(run_machines);
    let game = game.on_join(|world, controller| {
        let machine = world.spawn(Machine { is_running: true, ..Machine::default() });
        world.possess(controller, machine);
    });
    let mut sim = Sim::dedicated(game, seed);
    let (owner, machine) =
        join::<Machine>(&mut sim, if seed == 0 { clean_link() } else { usual_link() });
    let (watcher, _) = join::<Machine>(&mut sim, usual_link());
    (sim, [owner, watcher], machine)
}

fn stop_and_converge(sim: &mut Sim) {
    for (_, mut machine) in sim.server().iter_mut::<Machine>() {
        machine.is_running = false;
    }
    sim.settle();
    sim.assert_converged();
}

#[test]
fn a_field_that_a_client_is_not_sent_causes_it_no_rollback() {
    let (mut sim, clients @ [owner, watcher], machine) = factory(1);
    sim.server().get_mut(machine).unwrap().secret = 1_000_000;
    sim.server().set_field_active(machine, Machine::SWITCHED_FIELD, false);
    sim.run_for(ms(2000));
    assert_eq!(clients.map(|client| sim.client_ref(client).rollbacks()), [1, 0]);
    assert!(sim.client(owner).get(machine).unwrap().secret > 1_000_000);
    assert!(sim.client(watcher).get(machine).unwrap().secret < 1000);

    sim.server().set_field_active(machine, Machine::SWITCHED_FIELD, true);
    stop_and_converge(&mut sim);
}

#[test]
fn subobjects_are_predicted_from_their_arrival_to_their_end() {
    let (mut sim, [owner, watcher], machine) = factory(2);
    let [open, private] = [(); 2].map(|()| sim.server().add_subobject(machine, Gauge::default()));
    sim.server().set_subobject_condition(private, Cond::OwnerOnly);
    sim.run_for(ms(2000));
    for (client, gauge) in [(owner, open), (owner, private), (watcher, open)] {
        assert!(
            sim.client_ref(client).get(gauge).unwrap().ticks
                > sim.server().get(gauge).unwrap().ticks
        );
        assert_never_rolled_back(sim.client(client));
    }

    sim.server().get_mut(private).unwrap().ticks = 0;
    sim.server().destroy(open);
    sim.run_for(ms(1000));
    assert_eq!(sim.client(owner).recent_rollbacks()[0].object, private.id());
    assert_never_rolled_back(sim.client(watcher));
    stop_and_converge(&mut sim);
}

#[test]
fn a_notify_runs_once_for_each_of_the_servers_changes_though_they_were_predicted() {
    let (mut sim, [owner, _], machine) = factory(0);
    sim.client(owner).get_mut(machine).unwrap().notified.clear();
    for line in [7, 8] {
        sim.client(owner).set_input(machine, Some(line));
        sim.step();
        assert_eq!(sim.client(owner).get(machine).unwrap().log.last(), Some(&line));
        sim.run_for(ms(500));
    }
    assert_eq!(sim.client(owner).get(machine).unwrap().notified, [vec![], vec![7]]);
    assert_never_rolled_back(sim.client(owner));
}

#[test]
fn a_clients_write_outside_of_a_tick_is_undone() {
    let (mut sim, [owner, _], machine) = factory(0);
    sim.client(owner).get_mut(machine).unwrap().log = vec![1, 2, 3];
    sim.step();
    assert!(sim.client(owner).get(machine).unwrap().log.is_empty());
    stop_and_converge(&mut sim);
}

#[test]
fn a_field_that_the_server_narrows_causes_no_rollback_where_it_is_no_longer_sent() {
    let (mut sim, clients, machine) = factory(1);
    sim.server().set_field_condition(machine, Machine::NARROWED_FIELD, Cond::OwnerOnly);
    sim.server().get_mut(machine).unwrap().narrowed = 1_000_000;
    sim.run_for(ms(2000));
    assert_eq!(clients.map(|client| sim.client_ref(client).rollbacks()), [1, 0]);
}

#[test]
fn a_predicted_actor_that_keeps_its_writes_back_is_warned_of() {
    let logs = Logs::capture();
    let (mut sim, _, machine) = factory(0);
    sim.server().configure(machine, |it| it.manual_flush().dormancy(Dormancy::DormantAll));
    sim.run_for(ms(500));
    logs.assert_once(&["no client's prediction of it is corrected"]);
}
