//! What always shows: the clock and the standing above, health and weapons below, and the kill feed.

use std::time::Duration;

use arena_game::{FULL_HEALTH, Item, Scene, Stage, Standings, WeaponKind};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::{Color, Stylize};
use ratatui::text::{Line, Span};

use super::style::{self, FAINT, TEXT};

const BAR: Color = Color::Indexed(236);
const HURT_BAR: Color = Color::Indexed(88);

/// For the corner of a player's screen.
pub(crate) fn hints(round_trip: Option<Duration>) -> String {
    let ping = round_trip.map_or(String::new(), |ping| format!("{} ms  ", ping.as_millis()));
    format!("{ping}H help  Tab scores ")
}

pub(crate) fn draw(
    frame: &mut Frame,
    top: Rect,
    middle: Rect,
    bottom: Rect,
    scene: &Scene,
    standings: &Standings,
    hints: &str,
) {
    let standing = standing(scene.terrain.name(), standings);
    let has_room = standing.width() + Line::from(hints).width() < top.width.into();
    frame.render_widget(standing.fg(TEXT).bg(BAR), top);
    if has_room {
        frame.render_widget(Line::from(hints.fg(FAINT)).right_aligned(), top);
    }
    let is_hurt = scene.me().is_some_and(|me| me.is_flashing || me.health == 0);
    let fill = if is_hurt { HURT_BAR } else { BAR };
    frame.render_widget(equipment(scene, standings).unwrap_or_default().fg(TEXT).bg(fill), bottom);

    for ((killer, weapon, victim), row) in standings.feed.iter().zip(middle.rows()) {
        let [killer, victim] = [killer, victim].map(style::name);
        let weapon = style::badge(Item::Weapon(*weapon)).fg(TEXT);
        let line = [" ".into(), killer, " ".into(), weapon, " ".into(), victim, " ".into()];
        frame.render_widget(Line::from(line.to_vec()).right_aligned(), row);
    }
    if let Some(row) = middle.rows().nth(1).filter(|_| standings.stage == Stage::Warmup) {
        let banner = format!("  {}  ", standings.headline).black().on_light_yellow().bold();
        frame.render_widget(Line::from(banner).centered(), row);
    }
}

fn standing(map: &str, standings: &Standings) -> Line<'static> {
    let mut line = Line::from(format!(" {map}  ").bold());
    let Some(left) = standings.seconds_left.filter(|_| standings.stage == Stage::Fight) else {
        return line;
    };
    let clock = format!("{}:{:02}  ", left / 60, left % 60).bold();
    line.push_span(if left <= 10 { clock.light_red() } else { clock });
    let rows = &standings.rows;
    if let Some((place, me)) = (1..).zip(rows).find(|(_, row)| row.who.is_me) {
        line.push_span(format!("#{place} of {}  kills {}  ", rows.len(), me.kills));
    }
    if let Some(best) = rows.first().filter(|best| best.kills > 0) {
        line.extend(["best ".into(), style::name(&best.who), format!(" {}", best.kills).into()]);
    }
    line
}

fn equipment(scene: &Scene, standings: &Standings) -> Option<Line<'static>> {
    let me = scene.me()?;
    if me.health == 0 {
        let kill = standings.feed.iter().rfind(|(_, _, victim)| victim.is_me);
        let killer = kill.map_or("someone".into(), |(killer, ..)| style::name(killer));
        return Some(Line::from(vec![" Shot by ".into(), killer, ". Back in a moment...".into()]));
    }
    let filled = usize::from(me.health.div_ceil(FULL_HEALTH / 10));
    let colour = if me.health > 40 { Color::LightGreen } else { Color::LightRed };
    let mut line = Line::from(format!(" {:░<10} {:<3} ", "█".repeat(filled), me.health).fg(colour));
    for (key, kind) in (1..).zip(WeaponKind::ALL) {
        let ammo = scene.rounds(kind).map_or(String::new(), |rounds| format!("×{rounds}"));
        let slot = Span::from(format!(" {key} {kind:?}{ammo} "));
        line.push_span(match kind {
            _ if kind == me.weapon => slot.reversed(),
            _ if kind == WeaponKind::Pistol || !ammo.is_empty() => slot,
            _ => slot.fg(FAINT),
        });
    }
    Some(line)
}
