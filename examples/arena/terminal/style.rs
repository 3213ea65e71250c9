//! The colours and symbols that the scene and the panels share.

use arena_game::{Item, WeaponKind, Who};
use ratatui::style::{Color, Stylize};
use ratatui::text::Span;

pub(crate) const BACKGROUND: Color = Color::Indexed(233);
pub(crate) const TEXT: Color = Color::Indexed(252);
pub(crate) const FAINT: Color = Color::Indexed(244);

/// The nearest of the 256 colours that nearly every terminal has.
pub(crate) fn colour(who: &Who) -> Color {
    let [red, green, blue] = who.colour.map(|level| level.saturating_sub(35) / 40);
    Color::Indexed(16 + 36 * red + 6 * green + blue)
}

pub(crate) fn name(who: &Who) -> Span<'static> {
    who.name.clone().fg(colour(who))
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
