//! The screen: the score, the pitch and a line of help. Everything is drawn at its `shown()` place.

use std::time::Duration;

use netcore::prelude::*;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Color, Stylize};
use ratatui::text::Line;

use crate::game::effects::{Call, Highlights};
use crate::game::pitch::{self, BALL_RADIUS, GOAL_DEPTH, HALF_SIZE, PLAYER_RADIUS, Team};
use crate::game::{Ball, Player, Referee};

const BACKGROUND: Color = Color::Indexed(233);
const TEXT: Color = Color::Indexed(252);
const GRASS: Color = Color::Indexed(22);
const MARKING: Color = Color::Indexed(28);
const NET: Color = Color::Indexed(240);
const BALL: Color = Color::Indexed(231);
const FLASH: Color = Color::Indexed(142);
const ME: Color = Color::Indexed(226);

const FLASH_FOR: Duration = Duration::from_millis(120);
const CALL_FOR: Duration = Duration::from_millis(1500);
const KEYS: &str = " WASD or arrows run  X stop  Space kick  Q quit";

struct Disc {
    centre: Vec2,
    radius: f32,
    colour: Color,
}

pub(super) fn draw(frame: &mut Frame, area: Rect, world: &World) {
    let rows = [Constraint::Length(1), Constraint::Fill(1), Constraint::Length(1)];
    let [top, middle, bottom] = Layout::vertical(rows).areas(area);
    frame.render_widget(headline(world).centered().fg(TEXT).bg(BACKGROUND), top);
    draw_pitch(frame, middle, &discs(world));
    frame.render_widget(Line::from(KEYS).fg(TEXT).bg(BACKGROUND), bottom);
    if !world.is_server() {
        let ping = world.ping().unwrap_or_default().as_millis();
        let network = format!("ping {ping} ms  {} rollbacks ", world.rollbacks());
        frame.render_widget(Line::from(network).right_aligned(), bottom);
    }
}

fn headline(world: &World) -> Line<'static> {
    let Some((_, referee)) = world.iter::<Referee>().next() else { return "Connecting...".into() };
    let [blue, red] = referee.goals;
    let last_call = world.resource::<Highlights>().and_then(|it| it.last_call);
    let me = world.local_pawn::<Player>().and_then(|me| world.get(me));
    let remark = match (recent(world, last_call, CALL_FOR), me.map(Player::team)) {
        (Some(Call::Goal(team)), _) => format!("GOAL for {team:?}!").fg(colour(team)).bold(),
        (Some(Call::NoGoal), _) => "No goal after all".bold(),
        (None, Some(Team::Blue)) => "You play for Blue →".fg(ME),
        (None, Some(Team::Red)) => "← You play for Red".fg(ME),
        (None, None) => "You are watching".into(),
    };
    Line::from(vec![
        "Blue ".fg(colour(Team::Blue)),
        format!("{blue} : {red}").bold(),
        " Red    ".fg(colour(Team::Red)),
        remark,
    ])
}

fn recent<T>(world: &World, event: Option<(Duration, T)>, lasts: Duration) -> Option<T> {
    event.filter(|(time, _)| world.elapsed() < *time + lasts).map(|(_, what)| what)
}

fn colour(team: Team) -> Color {
    match team {
        Team::Blue => Color::Indexed(39),
        Team::Red => Color::Indexed(203),
    }
}

/// What is on the pitch, the topmost first.
fn discs(world: &World) -> Vec<Disc> {
    let mut discs = Vec::new();
    for (_, ball) in world.iter::<Ball>() {
        discs.push(Disc { centre: *ball.at.shown(), radius: BALL_RADIUS, colour: BALL });
    }
    for (id, player) in world.iter::<Player>() {
        let is_me = world.local_pawn() == Some(id);
        let colour = if is_me { ME } else { colour(player.team()) };
        discs.push(Disc { centre: *player.at.shown(), radius: PLAYER_RADIUS, colour });
    }
    let last_kick = world.resource::<Highlights>().and_then(|it| it.last_kick);
    if let Some(centre) = recent(world, last_kick, FLASH_FOR) {
        discs.push(Disc { centre, radius: 2.0 * BALL_RADIUS, colour: FLASH });
    }
    discs
}

/// A cell is two square pixels, one above the other.
fn draw_pitch(frame: &mut Frame, area: Rect, discs: &[Disc]) {
    let pixels = Vec2::new(area.width.into(), 2.0 * f32::from(area.height));
    let pixel_size = (2.0 * (HALF_SIZE + Vec2::X * GOAL_DEPTH) / pixels).max_element();
    for cell in area.positions() {
        let corner = Vec2::new((cell.x - area.x).into(), 2.0 * f32::from(cell.y - area.y));
        let [upper, lower] = [0.5, 1.5].map(|down| {
            let point = (corner + Vec2::new(0.5, down) - pixels / 2.0) * pixel_size;
            colour_at(point, pixel_size, discs)
        });
        let symbol = if upper == lower { ' ' } else { '▀' };
        frame.buffer_mut()[cell].set_char(symbol).set_fg(upper).set_bg(lower);
    }
}

fn colour_at(point: Vec2, pixel_size: f32, discs: &[Disc]) -> Color {
    // On a small screen a disc still covers a pixel.
    let covers = |disc: &&Disc| disc.centre.distance(point) < disc.radius.max(0.75 * pixel_size);
    let from_marking = point.x.abs().min((point.length() - 3.5).abs());
    if let Some(disc) = discs.iter().find(covers) {
        disc.colour
    } else if !pitch::contains(point) {
        BACKGROUND
    } else if point.x.abs() > HALF_SIZE.x {
        NET
    } else if from_marking < 0.6 * pixel_size {
        MARKING
    } else {
        GRASS
    }
}
