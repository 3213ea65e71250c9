//! The colours and symbols that the scene and the panels share.

use netcore::prelude::*;
use ratatui::style::{Color, Stylize};
use ratatui::text::Span;

use arena_game::pickup::Item;
use arena_game::player::{self, Player};
use arena_game::weapon::WeaponKind;

pub(crate) const BACKGROUND: Color = Color::Indexed(233);
pub(crate) const TEXT: Color = Color::Indexed(252);
pub(crate) const FAINT: Color = Color::Indexed(244);

const OWN_COLOUR: Color = Color::Indexed(51);
const SEAT_COLOURS: [u8; 8] = [203, 214, 141, 227, 205, 113, 75, 180];

pub(crate) fn colour_of(world: &World, player: NetRef<Player>) -> Color {
    if player::local(world) == Some(player) {
        return OWN_COLOUR;
    }
    let seat = world.get(player).map_or(0, |player| usize::from(player.seat));
    Color::Indexed(SEAT_COLOURS[seat % SEAT_COLOURS.len()])
}

pub(crate) fn name_of(world: &World, player: NetRef<Player>) -> Span<'static> {
    match world.get(player).and_then(|player| player.name.as_ref()) {
        Some(name) => name.to_string().fg(colour_of(world, player)),
        None => "someone".fg(FAINT),
    }
}

pub(crate) fn badge(item: Item) -> Span<'static> {
    match item {
        Item::Health => "[+]".light_green().bold(),
        Item::Weapon(WeaponKind::Pistol) => "[P]".into(),
        Item::Weapon(WeaponKind::Shotgun) => "[S]".light_yellow().bold(),
        Item::Weapon(WeaponKind::Minigun) => "[M]".light_blue().bold(),
        Item::Weapon(WeaponKind::Rockets) => "[R]".light_red().bold(),
    }
}
