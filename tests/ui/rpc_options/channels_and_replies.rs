use netcore::prelude::*;

#[derive(Replicate)]
struct Hero;

struct Unsent;

#[rpcs]
impl Hero {
    #[rpc(server, channel = "chat")]
    fn say(&mut self) {}

    #[rpc(server, reliable, channel = chat)]
    fn shout(&mut self) {}

    #[rpc(multicast, reliable)]
    fn vote(&mut self) -> bool {
        true
    }

    #[rpc(server, reliable)]
    fn title(&mut self) -> &str {
        "Sir"
    }

    #[rpc(server, reliable)]
    fn secret(&mut self) -> Unsent {
        Unsent
    }
}

fn main() {}
