//! The pitch and the sizes of things, in metres. The origin is the centre spot, and `y` points down.

use netcore::Vec2;

/// From the centre spot to a goal line, and to a side line.
pub(crate) const HALF_SIZE: Vec2 = Vec2::new(18.0, 10.0);
pub(crate) const HALF_GOAL_WIDTH: f32 = 4.5;
pub(crate) const GOAL_DEPTH: f32 = 2.0;
/// The corners are cut off by this much, so that the ball cannot get stuck in one.
const CORNER: f32 = 3.0;

pub(crate) const PLAYER_RADIUS: f32 = 0.9;
pub(crate) const BALL_RADIUS: f32 = 0.55;

#[derive(netcore::NetValue, Clone, Copy, Debug, PartialEq)]
pub(crate) enum Team {
    Blue,
    Red,
}

impl Team {
    pub(crate) fn of(number: u8) -> Self {
        if number.is_multiple_of(2) { Self::Blue } else { Self::Red }
    }

    /// The middle of the goal line that the team shoots at.
    pub(crate) fn target(self) -> Vec2 {
        match self {
            Self::Blue => Vec2::X * HALF_SIZE.x,
            Self::Red => Vec2::NEG_X * HALF_SIZE.x,
        }
    }
}

pub(crate) fn kick_off_place(number: u8) -> Vec2 {
    let places =
        [Vec2::new(5.0, 0.0), Vec2::new(12.0, 2.0), Vec2::new(8.0, -6.0), Vec2::new(8.0, 6.0)];
    places[usize::from(number / 2) % places.len()] * -Team::of(number).target().x.signum()
}

/// The team that has scored, if all of the ball is over a goal line.
pub(crate) fn scorer(ball: Vec2) -> Option<Team> {
    let team = if ball.x > 0.0 { Team::Blue } else { Team::Red };
    (ball.x.abs() > HALF_SIZE.x + BALL_RADIUS).then_some(team)
}

/// The walls of one quarter of the pitch, each as the corners of a convex block. The other quarters
/// mirror them. They are thick, so that nothing is pushed through.
pub(crate) fn quarter_walls() -> [Vec<Vec2>; 4] {
    let Vec2 { x, y } = HALF_SIZE;
    let outside = HALF_SIZE + 8.0;
    let block = |from: Vec2| {
        vec![from, Vec2::new(outside.x, from.y), outside, Vec2::new(from.x, outside.y)]
    };
    let side = block(Vec2::new(-1.0, y));
    let end = block(Vec2::new(x, HALF_GOAL_WIDTH));
    let net = block(Vec2::new(x + GOAL_DEPTH, -1.0));
    let corner =
        vec![Vec2::new(x - CORNER - 2.0, y + 2.0), Vec2::new(x + 2.0, y - CORNER - 2.0), outside];
    [side, end, net, corner]
}

/// Whether a point is on the grass or in a goal.
pub(crate) fn contains(point: Vec2) -> bool {
    let room = HALF_SIZE - point.abs();
    let is_on_grass = room.min_element() > 0.0 && room.element_sum() > CORNER;
    is_on_grass || (point.y.abs() < HALF_GOAL_WIDTH && room.x > -GOAL_DEPTH)
}
