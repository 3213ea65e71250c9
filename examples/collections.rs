//! An inventory that travels as edits, and a client that is told what changed.
//!
//! `cargo run --example collections`

use netcore::prelude::*;
use netcore::sim::{Link, Sim};

#[derive(NetValue)]
struct Stack {
    name: String,
    count: u16,
}

#[derive(Replicate, Default)]
struct Backpack {
    #[replicated(notify = on_rep_stacks)]
    stacks: NetVec<Stack>,
    /// Which map tiles the player has seen, and how often.
    #[replicated]
    visits: NetMap<u32, u8>,
}

impl Actor for Backpack {}

impl Backpack {
    fn on_rep_stacks(&mut self, changes: &NetVecChanges<Stack>) {
        for change in changes {
            match change {
                NetVecChange::Added { index } => {
                    let Stack { name, count } = &self.stacks[*index];
                    println!("  client: got {count} {name}");
                }
                NetVecChange::Changed { index, old } => {
                    let Stack { name, count } = &self.stacks[*index];
                    println!("  client: {name} went from {} to {count}", old.count);
                }
                NetVecChange::Removed { value, .. } => {
                    println!("  client: lost the {}", value.name)
                }
                _ => {}
            }
        }
    }
}

fn stack(name: &str, count: u16) -> Stack {
    Stack { name: name.into(), count }
}

fn main() {
    let mut sim = Sim::dedicated(Game::new("collections").actor::<Backpack>(), 1);
    let client = sim.connect(Link::perfect());
    let backpack = sim.server().spawn(Backpack::default());
    sim.settle();

    let mut show = |title: &str, edit: fn(&mut Backpack)| {
        println!("server: {title}");
        let before = sim.bytes_to(client);
        edit(&mut sim.server().get_mut(backpack).expect("it was just spawned"));
        sim.settle();
        sim.assert_converged();
        println!("  {} bytes", sim.bytes_to(client) - before);
    };
    show("packs", |pack| pack.stacks.extend([stack("apples", 3), stack("arrows", 20)]));
    show("shoots", |pack| pack.stacks[1].count -= 1);
    show("eats", |pack| pack.stacks.retain(|stack| stack.name != "apples"));
    show("explores 10,000 tiles", |pack| pack.visits.extend((0..10_000).map(|tile| (tile, 1))));
    show("returns to one", |pack| *pack.visits.entry(4711).or_default() += 1);
}
