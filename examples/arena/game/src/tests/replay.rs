//! A recorded match, seen through the same views as a live one.

use netcore::replay::{Playback, Recording, Replay};

use super::*;
use crate::{Scene, WeaponKind};

#[test]
fn a_replay_shows_any_players_view_with_their_ammunition() {
    let shotgun = Vec2::new(6.0, 4.0);
    let (mut sim, [ada, bob]) = yard([shotgun, shotgun + 2.0 * Vec2::X]);
    let path = std::env::temp_dir().join(format!("arena-test-{}.replay", std::process::id()));
    let recording = Recording::start(sim.server(), &path).unwrap();
    wait(&mut sim, 1);
    hold(&mut sim, ada, FIRE_EAST, 30);
    wait(&mut sim, 1);
    recording.finish().unwrap();
    let file = std::io::Cursor::new(std::fs::read(&path).unwrap());
    std::fs::remove_file(path).unwrap();

    let mut playback = Playback::new(game(), Replay::from_reader(file).unwrap()).unwrap();
    let [ada, bob] = [ada, bob].map(|client| standings(&sim, client).me().unwrap().who.player);
    for (time, kills, rounds, health) in
        [(playback.duration(), 1, 8, 0), (Duration::ZERO, 0, 10, 100)]
    {
        playback.seek(time).unwrap();
        let world = playback.world_ref();
        let scene = Scene::seen_by(world, ada).unwrap();
        assert_eq!((scene.focus, scene.rounds(WeaponKind::Shotgun)), (shotgun, Some(rounds)));
        assert_eq!(Standings::seen_by(world, ada).unwrap().me().unwrap().kills, kills);
        assert_eq!(Scene::seen_by(world, bob).unwrap().me().unwrap().health, health);
    }
}
