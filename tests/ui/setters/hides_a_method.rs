use netcore::prelude::*;

#[derive(Replicate)]
struct Hero {
    #[replicated]
    health: u16,
}

impl Hero {
    fn set_health(&mut self, health: u16) {
        self.health = health.min(100);
    }
}

fn main() {}
