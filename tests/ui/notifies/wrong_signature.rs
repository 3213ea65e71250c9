use netcore::prelude::*;

#[derive(Replicate)]
struct Hero {
    #[replicated(notify = wrong_type)]
    health: u16,
    #[replicated(notify = wrong_order)]
    ammo: u8,
    #[replicated(notify = returns)]
    name: String,
    #[replicated(notify = shared)]
    aim: f32,
}

impl Hero {
    fn wrong_type(&mut self, _old: u32) {}

    fn wrong_order(&mut self, _old: u8, _ctx: &mut Ctx<Self>) {}

    fn returns(&mut self) -> bool {
        true
    }

    fn shared(&self) {}
}

fn main() {}
