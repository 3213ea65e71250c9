use netcore::prelude::*;

#[derive(Replicate)]
struct Hero {
    #[replicated]
    health: u16,
}

mod rules {
    impl super::Hero {
        fn health_mut(&mut self) -> &mut u16 {
            &mut self.health
        }
    }
}

fn main() {}
