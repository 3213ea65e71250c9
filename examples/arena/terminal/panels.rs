//! The boxes that open over the scene.

use netcore::prelude::*;
use ratatui::Frame;
use ratatui::layout::{Constraint, Rect};
use ratatui::style::Stylize;
use ratatui::text::{Line, Text};
use ratatui::widgets::{Block, Clear, Padding, Paragraph};

use super::style::{self, BACKGROUND, FAINT, TEXT};
use arena_game::pickup::Item;
use arena_game::player;
use arena_game::round::{self, Stage};
use arena_game::weapon::WeaponKind;

const KEYS: [(&str, &str); 7] = [
    ("W A S D", "run (a tap is enough); Space stops"),
    ("arrows, I J K L", "fire at the nearest rival that way"),
    ("mouse button", "fire at the pointer"),
    ("1 2 3 4", "change weapon"),
    ("Tab, N", "scores, network statistics"),
    ("H", "this help and the join URL"),
    ("Q", "quit"),
];

/// Its last row introduces the URL, which the screen prints below `area`.
pub(crate) fn help(frame: &mut Frame, area: Rect, world: &World) {
    let mut text = Text::from("The most kills in two minutes wins.\n\n");
    text.extend(
        KEYS.map(|(keys, effect)| Line::from(vec![format!("{keys:<17}").bold(), effect.into()])),
    );
    let mut legend = Line::from(vec![style::badge(Item::Health), " Health".into()]);
    for &kind in &WeaponKind::ALL[1..] {
        legend.extend(["  ".into(), style::badge(Item::Weapon(kind)), format!(" {kind:?}").into()]);
    }
    let prompt =
        if world.local_controller().is_some() { "Press a key to play" } else { "Connecting..." };
    text.extend(["".into(), legend, "Run at a yellow door to open it.".into(), "".into()]);
    text.push_line(prompt.light_cyan().bold().into_centered_line());
    show(frame, area, " arena ", text);

    if let Some(row) = area.rows().next_back() {
        frame.render_widget(Clear, row);
        frame.render_widget("Others join with `arena join 'URL'`. The URL is".bold(), row);
    }
}

pub(crate) fn scores(frame: &mut Frame, area: Rect, world: &World) {
    let Some(round) = round::current(world) else { return };
    let mut text = Text::default();
    if let Stage::Over { winner } = round.stage {
        let verdict = match winner {
            Some(winner) => Line::from(vec![style::name_of(world, winner), " wins!".into()]),
            None => "A draw!".into(),
        };
        let next = Line::from(format!("Next round in {}", round.seconds_left));
        text.extend([verdict.bold().centered(), next.centered(), "".into()]);
    }
    text.push_line(" # kills deaths  name        ".fg(FAINT));
    for (place, (id, player)) in (1..).zip(player::ranking(world)) {
        let figures = format!("{place:>2} {:>5} {:>6}  ", player.kills, player.deaths);
        text.push_line(vec![figures.into(), style::name_of(world, id)]);
    }
    show(frame, area, " scores ", text);
}

/// Draws a box that fits `text`, in the middle of `area`.
pub(crate) fn show(frame: &mut Frame, area: Rect, title: &str, text: Text) {
    let (width, height) = (text.width() as u16 + 4, text.height() as u16 + 2);
    let area = area.centered(Constraint::Length(width), Constraint::Length(height));
    let block = Block::bordered().title(title).padding(Padding::horizontal(1));
    frame.render_widget(Clear, area);
    frame.render_widget(Paragraph::new(text).block(block).fg(TEXT).bg(BACKGROUND), area);
}
