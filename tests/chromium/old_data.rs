//! The inspector's page never shows old data as current, or one thing's data as another's.

use std::io::{self, Cursor};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use netcore::replay::Replay;
use netcore_tests::village::{Tree, id, inspector, recorded_duel};

use crate::browser::Browser;
use crate::live_village::LiveVillage;

/// One port for the page, behind which a test swaps inspectors. While `target` is locked, connections
/// open and get no answer, as with a process that a debugger has stopped.
struct Port {
    url: String,
    target: Arc<Mutex<String>>,
}

impl Port {
    fn before(url: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let target = Arc::new(Mutex::new(url.to_owned()));
        let port = Self { url: format!("http://{}/", listener.local_addr().unwrap()), target };
        let target = port.target.clone();
        thread::spawn(move || {
            for page in listener.incoming().flatten() {
                let url = target.lock().unwrap().clone();
                thread::spawn(move || relay(page, &url));
            }
        });
        port
    }

    fn open(&self, fragment: &str) -> Browser {
        let browser = Browser::start();
        browser.open(&format!("{}#{fragment}", self.url));
        browser
    }

    fn lead_to(&self, url: &str) {
        *self.target.lock().unwrap() = url.into();
    }
}

fn relay(mut page: TcpStream, url: &str) -> io::Result<()> {
    let mut inspector =
        TcpStream::connect(url.trim_start_matches("http://").trim_end_matches('/'))?;
    let mut from_page = page.try_clone()?;
    let mut to_inspector = inspector.try_clone()?;
    thread::spawn(move || io::copy(&mut from_page, &mut to_inspector));
    io::copy(&mut inspector, &mut page)?;
    page.shutdown(Shutdown::Both)
}

fn text_of(browser: &Browser, selector: &str) -> String {
    browser.eval(&format!("document.querySelector('{selector}').innerText")).to_string()
}

#[test]
fn a_stopped_process_is_called_stalled_and_then_goes_on() {
    let game = LiveVillage::start(0);
    let port = Port::before(&game.url);
    let browser = port.open("actors?search=hero+ada");
    browser.wait_for_text("#actor-list td", "health 100");
    browser.wait_for_text("#pulse", "Live");

    let stop = port.target.lock().unwrap();
    browser.wait_for_text("#pulse", "Stalled");
    game.order(|it| it.sim.server().get_mut(it.heroes[0]).unwrap().health = 55);
    drop(stop);
    browser.wait_for_text("#actor-list td", "health 55");
    browser.wait_for_text("#pulse", "Live");
}

#[test]
fn nothing_of_a_replay_stays_when_a_game_takes_its_port() {
    let (file, hero) = recorded_duel("port");
    let replay = Replay::from_reader(Cursor::new(file)).unwrap();
    let shown = inspector().show_replay(replay, drop).unwrap();
    let port = Port::before(&shown.url());
    let browser = port.open(&format!("actors?actor={}", id(hero)));
    browser.wait_for_text("#detail h2", "Hero");
    browser.press("1");
    browser.wait_for_text("#member-costs td", "Hero.health");

    // The game has an actor with the same id, and a tree, which the replay has not.
    let game = LiveVillage::start(0);
    game.order(|it| _ = it.sim.server().spawn(Tree::default()));
    assert_eq!(game.heroes[0], hero);
    port.lead_to(&game.url);
    browser.wait_for_text("#trouble", "Restarted");
    browser.wait_for("!location.hash.includes('actor=')");
    browser.wait_for_text("#type-costs", "Tree");
}

#[test]
fn without_a_game_another_player_has_no_answer() {
    let game = LiveVillage::start(0);
    let browser = game.open(&format!("actors?actor={}&player=1", id(game.heroes[0])));
    browser.wait_for_text("#detail .verdict", "owned by this player");
    game.stop();
    browser.wait_for_text("#trouble", "Disconnected");
    browser.press("]");
    browser.wait_for_text("#detail", "No answer");
    assert!(!text_of(&browser, "#detail").contains("owned by this player"));
}

#[test]
fn a_frozen_page_shows_a_clicked_actor_as_it_was() {
    let game = LiveVillage::start(0);
    let browser = game.open("actors?search=hero+ada");
    browser.wait_for_text("#actor-list td", "health 100");
    browser.press(" ");
    browser.wait_for_text("#pulse", "Frozen");
    game.order(|it| it.sim.server().get_mut(it.heroes[0]).unwrap().health = 4321);
    browser.click("#actor-list tbody tr");
    browser.wait_for_text("#detail .field", "100");
    assert!(!text_of(&browser, "body").contains("4321"));
    browser.click("#pulse");
    browser.wait_for_text("#detail .field", "4321");
}
