use netcore::prelude::*;

trait Living {
    fn set_health(&mut self, health: u16);
}

#[derive(Replicate)]
struct Hero {
    #[replicated]
    health: u16,
}

impl Living for Hero {
    fn set_health(&mut self, health: u16) {
        self.health = health.min(100);
    }
}

fn main() {}
