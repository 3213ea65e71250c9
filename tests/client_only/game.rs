//! A vault whose secrets are in server code, and a client that opens it.

#![allow(unreachable_pub, reason = "it is a library's module in one build only")]

use std::time::Duration;

use netcore::prelude::*;

/// Anyone may try it.
#[derive(Replicate, Default)]
pub struct Vault {
    /// What it has given out.
    #[replicated]
    pub loot: String,
    /// How often it was knocked on, on this machine.
    pub knocks: u8,
}

impl Actor for Vault {}

#[rpcs]
impl Vault {
    /// Gives out the loot.
    #[rpc(server, reliable, any_client, validate, rate = 50)]
    pub fn open(&mut self, word: String) {
        self.loot = format!("{word}: secret-of-the-body, {}", bonus());
    }

    fn open_validate(&self, word: &str) -> bool {
        !word.contains("secret-of-the-validator")
    }

    /// Stays in every build.
    #[rpc(server, keep_body, any_client)]
    pub fn knock(&mut self) {
        self.knocks += 1;
        std::hint::black_box("text-of-the-kept-body");
    }

    /// Is no server code.
    #[rpc(multicast)]
    pub fn creak(&mut self) {
        std::hint::black_box("text-of-the-multicast");
    }
}

/// Something with a lock.
#[rpcs]
pub trait Locked {
    /// Tries the lock.
    #[rpc(server, reliable, any_client, validate)]
    fn pick(&mut self, word: String) -> String {
        format!("{word}: secret-of-the-default-body")
    }

    /// Forces the lock.
    #[rpc(server, reliable, any_client)]
    fn force(&mut self, ctx: &mut Ctx<Self>);
}

impl Locked for Vault {
    fn pick_validate(&self, word: &String) -> bool {
        !word.is_empty()
    }

    fn force_implementation(&mut self, _: &mut Ctx<Self>) {
        self.loot = "secret-of-the-override".into();
    }
}

fn bonus() -> &'static str {
    "secret-of-the-helper"
}

/// The clock brings in one of netcore's own `server` RPCs.
pub fn game() -> Game {
    let game = Game::new("vaults").actor::<Vault>().implements::<Vault, dyn Locked>();
    game.map("Bank", Map::new()).server_clock().on_start(|world| {
        if world.is_server() {
            world.spawn(Vault::default());
        }
    })
}

/// Joins the server in the first argument, opens its vault, and prints the loot.
pub fn play() {
    let url = std::env::args().nth(1).expect("a server's URL");
    let mut client = GameInstance::connect(game(), &url).unwrap();
    let frame = Duration::from_millis(5);
    let mut has_asked = false;
    for _ in 0..6000 {
        client.tick(frame);
        let world = client.world();
        if let Some(vault) = world.single::<Vault>() {
            let loot = &world.get(vault).unwrap().loot;
            if !loot.is_empty() {
                return println!("{loot}");
            }
            if !std::mem::replace(&mut has_asked, true) {
                world.rpc(vault).open("sesame".into());
            }
        }
        assert_eq!(client.disconnect_reason(), None);
        std::thread::sleep(frame);
    }
    panic!("the vault stayed shut");
}
