//! What always shows: the clock and the standing above, health and weapons below, and the kill feed.

use netcore::prelude::*;
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::{Color, Stylize};
use ratatui::text::{Line, Span};

use super::style::{self, FAINT, TEXT};
use arena_game::fighter::{self, FULL_HEALTH};
use arena_game::pickup::Item;
use arena_game::player;
use arena_game::round::{self, Round};
use arena_game::weapon::{self, WeaponKind};

const BAR: Color = Color::Indexed(236);
const HURT_BAR: Color = Color::Indexed(88);
const KEYS: &str = "h help+URL  Tab scores  n net ";

pub(crate) fn draw(frame: &mut Frame, [top, middle, bottom]: [Rect; 3], world: &World) {
    let Some(round) = round::current(world) else { return };
    let standing = standing(world, round);
    let has_room = standing.width() + KEYS.len() < top.width.into();
    frame.render_widget(standing.fg(TEXT).bg(BAR), top);
    if has_room {
        frame.render_widget(Line::from(KEYS.fg(FAINT)).right_aligned(), top);
    }
    let is_hurt = fighter::local(world).is_some_and(|(_, me)| me.flash > 0.0 || !me.is_alive());
    let fill = if is_hurt { HURT_BAR } else { BAR };
    frame.render_widget(equipment(world, round).unwrap_or_default().fg(TEXT).bg(fill), bottom);

    for (kill, row) in round.feed.iter().zip(middle.rows()) {
        let [killer, victim] = [kill.killer, kill.victim].map(|it| style::name_of(world, it));
        let weapon = style::badge(Item::Weapon(kill.weapon)).fg(TEXT);
        let line = [" ".into(), killer, " ".into(), weapon, " ".into(), victim, " ".into()];
        frame.render_widget(Line::from(line.to_vec()).right_aligned(), row);
    }
}

fn standing(world: &World, round: &Round) -> Line<'static> {
    let clock = format!(" {}:{:02}  ", round.seconds_left / 60, round.seconds_left % 60).bold();
    let mut line = Line::from(if round.seconds_left <= 10 { clock.light_red() } else { clock });
    let ranking = player::ranking(world);
    if let Some(place) = ranking.iter().position(|&(id, _)| world.is_locally_owned(id)) {
        let kills = ranking[place].1.kills;
        line.push_span(format!("#{} of {}  kills {kills}  ", place + 1, ranking.len()));
    }
    if let Some(&(id, leader)) = ranking.first().filter(|(_, leader)| leader.kills > 0) {
        line.extend([
            "best ".into(),
            style::name_of(world, id),
            format!(" {}", leader.kills).into(),
        ]);
    }
    line
}

fn equipment(world: &World, round: &Round) -> Option<Line<'static>> {
    let (id, me) = fighter::local(world)?;
    if !me.is_alive() {
        let kill = round.feed.iter().rfind(|kill| kill.victim == me.player);
        let killer = style::name_of(world, kill.map(|kill| kill.killer).unwrap_or_default());
        return Some(Line::from(vec![" Shot by ".into(), killer, ". Back in a moment...".into()]));
    }
    let filled = usize::from(me.health.div_ceil(FULL_HEALTH / 10));
    let colour = if me.health > 40 { Color::LightGreen } else { Color::LightRed };
    let mut line = Line::from(format!(" {:░<10} {:<3} ", "█".repeat(filled), me.health).fg(colour));
    for (key, kind) in (1..).zip(WeaponKind::ALL) {
        let ammo = me.inventory.get(&kind).map_or(String::new(), |ammo| format!("×{ammo}"));
        let slot = Span::from(format!(" {key} {kind:?}{ammo} "));
        line.push_span(match (weapon::held_by(world, id) == kind, me.can_fire(kind)) {
            (true, _) => slot.reversed(),
            (false, true) => slot,
            (false, false) => slot.fg(FAINT),
        });
    }
    Some(line)
}
