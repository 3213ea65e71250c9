//! The boxes that open over the scene, or beside it.

use arena_game::{Item, Row, Stage, Standings, WeaponKind};
use ratatui::Frame;
use ratatui::layout::{Constraint, Rect};
use ratatui::style::Stylize;
use ratatui::text::{Line, Text};
use ratatui::widgets::{Block, Clear, Padding, Paragraph};

use super::style::{self, BACKGROUND, FAINT, TEXT};

pub(crate) const LOBBY_WIDTH: u16 = 32;

const KEYS: [(&str, &str); 8] = [
    ("W A S D", "run (a tap is enough); Space stops"),
    ("arrows, I J K L", "fire at the nearest rival that way"),
    ("mouse button", "fire at the pointer"),
    ("1 2 3 4", "change weapon"),
    ("Enter", "in the lobby: ready, or not"),
    ("Tab, N", "scores, network statistics"),
    ("H", "this help and the join URL"),
    ("Q", "leave; come back soon to keep your score"),
];

/// Its last row introduces the join code or URL, which the screen prints below `area`.
pub(crate) fn help(frame: &mut Frame, area: Rect, inspector: Option<&str>, has_code: bool) {
    let mut text = Text::from("The most kills wins the match.\n\n");
    text.extend(
        KEYS.map(|(keys, effect)| Line::from(vec![format!("{keys:<17}").bold(), effect.into()])),
    );
    let mut legend = Line::from(vec![style::badge(Item::Health), " Health".into()]);
    for &kind in &WeaponKind::ALL[1..] {
        legend.extend(["  ".into(), style::badge(Item::Weapon(kind)), format!(" {kind:?}").into()]);
    }
    text.extend(["".into(), legend, "Run at a yellow door to open it.".into()]);
    if let Some(url) = inspector {
        text.extend(["".into(), Line::from(format!("The inspector is at {url}")).light_cyan()]);
    }
    show(frame, area, " arena ", text);

    if let Some(row) = area.rows().next_back() {
        frame.render_widget(Clear, row);
        let introduction = match has_code {
            true => "Friends join with `arena join CODE`, and the code is",
            false => "Others join with `arena browse`, or `arena join 'URL'` with",
        };
        frame.render_widget(introduction.bold(), row);
    }
}

pub(crate) fn lobby(frame: &mut Frame, area: Rect, standings: &Standings) {
    let prompt = match standings.me() {
        Some(me) if me.is_ready => "Ready. Enter takes it back.".light_green(),
        _ => "Press Enter when ready".light_cyan().bold(),
    };
    let mut text = Text::from(prompt);
    text.push_line("");
    for (keys, effect) in [("W A S D", "run"), ("Space", "stop"), ("arrows", "fire: try it")] {
        text.push_line(vec![format!("{keys:<9}").bold(), effect.into()]);
    }
    text.extend(["".into(), Line::from(standings.headline.as_str().bold())]);
    // People first, as the list may not fit.
    let (bots, people): (Vec<_>, Vec<_>) = standings.rows.iter().partition(|row| row.is_bot);
    for row in people.into_iter().chain(bots) {
        let mark = if row.is_ready { "ready  ".light_green() } else { "  ...  ".fg(FAINT) };
        text.push_line(vec![mark, style::name(&row.who), tag(row).fg(FAINT)]);
    }
    frame.render_widget(boxed(" players ", text), area);
}

pub(crate) fn scores(frame: &mut Frame, area: Rect, standings: &Standings) {
    let mut headline = Line::from(standings.headline.as_str()).bold().centered();
    if standings.stage == Stage::Over {
        headline = headline.light_yellow();
    }
    let heads = " # kills deaths    ping  name              ".fg(FAINT);
    let mut text = Text::from(vec![headline, "".into(), heads.into()]);
    // One's own line shows, however many are above it.
    let room = usize::from(area.height.saturating_sub(6));
    for (place, row) in (1..).zip(&standings.rows).filter(|(n, row)| *n <= room || row.who.is_me) {
        let ping = row.ping.as_millis();
        let figures = format!("{place:>2} {:>5} {:>6} {ping:>4} ms  ", row.kills, row.deaths);
        text.push_line(vec![figures.into(), style::name(&row.who), tag(row).fg(FAINT)]);
    }
    show(frame, area, " scores ", text);
}

fn tag(row: &Row) -> &'static str {
    match (row.who.is_me, row.is_bot) {
        (_, true) => " (bot)",
        (true, _) => " (you)",
        _ => "",
    }
}

/// Draws a box that fits `text`, in the middle of `area`.
pub(crate) fn show(frame: &mut Frame, area: Rect, title: &str, text: Text) {
    let width = text.width() as u16 + 4;
    let height = text.height() as u16 + 2;
    let area = area.centered(Constraint::Length(width), Constraint::Length(height));
    frame.render_widget(Clear, area);
    frame.render_widget(boxed(title, text), area);
}

fn boxed<'a>(title: &'a str, text: Text<'a>) -> Paragraph<'a> {
    let block = Block::bordered().title(title).padding(Padding::horizontal(1));
    Paragraph::new(text).block(block).fg(TEXT).bg(BACKGROUND)
}
