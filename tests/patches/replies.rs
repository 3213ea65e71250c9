//! Replies, channels and the RPCs of traits, with a client of an older build.

use netcore::prelude::*;
use netcore::{CallError, Response};
use netcore_test_support::links::on_both_links;

use crate::{Mixed, note, take_heard};

mod before {
    use super::*;

    #[derive(NetValue, Debug, PartialEq)]
    pub(super) struct Receipt {
        pub(super) price: u16,
    }

    #[derive(Replicate, Default)]
    pub(super) struct Shop {
        #[replicated]
        pub(super) stock: u8,
    }

    impl Actor for Shop {}

    #[rpcs]
    impl Shop {
        #[rpc(server, reliable, channel = "trade")]
        pub(super) fn buy(&mut self, count: u8) -> Result<Receipt, String> {
            Ok(Receipt { price: count.into() })
        }

        #[rpc(server, reliable, channel = "rumours")]
        pub(super) fn haggle(&mut self) -> bool {
            true
        }

        #[rpc(client, reliable)]
        pub(super) fn offer(&mut self, times: u16) -> Receipt {
            Receipt { price: 3 * times }
        }

        #[rpc(client, reliable, channel = "download")]
        pub(super) fn catalogue(&mut self, ctx: &mut Ctx<Self>, pages: Vec<Receipt>) {
            note(ctx, format!("{} pages", pages.len()));
        }

        #[rpc(client, reliable)]
        pub(super) fn greet(&mut self, ctx: &mut Ctx<Self>) {
            note(ctx, "hello".into());
        }
    }

    pub(super) fn game() -> Game {
        Game::new("shop").actor::<Shop>()
    }
}

mod after {
    use super::*;

    #[derive(NetValue, Debug, PartialEq, Clone)]
    pub(super) struct Receipt {
        pub(super) tax: u8,
        pub(super) price: u16,
    }

    #[derive(Replicate, Default)]
    pub(super) struct Shop {
        #[replicated]
        pub(super) stock: u8,
    }

    impl Actor for Shop {}

    /// The new channels come first by name, so each kept one has another number.
    #[rpcs]
    impl Shop {
        #[rpc(client, reliable, channel = "adverts")]
        pub(super) fn advertise(&mut self) -> bool {
            true
        }

        #[rpc(client, reliable, channel = "alarms")]
        pub(super) fn alarm(&mut self) {}

        #[rpc(client, reliable)]
        pub(super) fn greet(&mut self) {}

        #[rpc(client, reliable, channel = "download")]
        pub(super) fn catalogue(&mut self, pages: Vec<Receipt>) {
            _ = pages;
        }

        #[rpc(client, reliable)]
        pub(super) fn offer(&mut self, _is_final: bool, times: u16) -> Receipt {
            Receipt { tax: 1, price: times }
        }

        #[rpc(server, reliable, channel = "trade")]
        pub(super) fn buy(&mut self, coupon: Option<u8>, count: u8) -> Result<Receipt, String> {
            self.stock -= count;
            Ok(Receipt { tax: 9, price: u16::from(count) * 10 - coupon.map_or(0, u16::from) })
        }
    }

    #[rpcs]
    pub(super) trait Lockable {
        #[rpc(server, reliable)]
        fn lock(&mut self) {}
    }

    impl Lockable for Shop {}

    pub(super) fn game() -> Game {
        Game::new("shop").actor::<Shop>().implements::<Shop, dyn Lockable>()
    }
}

/// Runs `case` with a shop that the old client owns.
fn with_shop(case: impl Fn(&mut Mixed, NetId)) {
    on_both_links(|link, seed| {
        let mut game = Mixed::of(before::game(), after::game(), link, seed);
        let owner = Spawn::new().owner(game.sim.controller(game.old));
        let shop = game.sim.server().spawn_with(after::Shop { stock: 9 }, owner);
        game.settle();
        case(&mut game, shop.id());
        game.settle();
    });
}

fn wait<T: Send + 'static>(game: &mut Mixed, mut response: Response<T>) -> Result<T, CallError> {
    game.sim.run_until(|_| !response.is_pending());
    response.try_take().unwrap()
}

#[test]
fn an_old_client_gets_a_reply_in_its_own_form_after_the_state() {
    with_shop(|game, shop| {
        let shop = shop.cast::<before::Shop>();
        let response = game.sim.client(game.old).rpc(shop).buy(2);
        assert_eq!(wait(game, response), Ok(Ok(before::Receipt { price: 20 })));
        assert_eq!(game.sim.client_ref(game.old).get(shop).unwrap().stock, 7);
    });
}

#[test]
fn the_server_fills_in_an_old_clients_reply() {
    with_shop(|game, shop| {
        let response = game.sim.server().rpc(shop.cast::<after::Shop>()).offer(true, 5);
        assert_eq!(wait(game, response), Ok(after::Receipt { tax: 0, price: 15 }));
    });
}

#[test]
fn a_request_that_the_other_build_lacks_ends_without_a_time_out() {
    with_shop(|game, shop| {
        let response = game.sim.client(game.old).rpc(shop.cast::<before::Shop>()).haggle();
        assert_eq!(wait(game, response), Err(CallError::TargetGone));
        let response = game.sim.server().rpc(shop.cast::<after::Shop>()).advertise();
        assert_eq!(wait(game, response), Err(CallError::TargetGone));
    });
}

#[test]
fn a_small_call_passes_a_download_on_an_old_clients_connection() {
    with_shop(|game, shop| {
        let shop = shop.cast::<after::Shop>();
        game.sim.server().rpc(shop).catalogue(vec![after::Receipt { tax: 1, price: 2 }; 40_000]);
        game.sim.server().rpc(shop).greet();
        game.settle();
        assert_eq!(take_heard(game.sim.client(game.old)), ["hello", "40000 pages"]);
    });
}
