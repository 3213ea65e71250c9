//! Paints the map's tiles and doors.

use arena_game::{Scene, Tile};
use netcore::Vec2;
use netcore::glam::IVec2;

use super::canvas::Canvas;

pub(super) fn paint(canvas: &Canvas, scene: &Scene) {
    let first = (canvas.centre() - canvas.reach()).floor().as_ivec2().max(IVec2::ZERO);
    let last = (canvas.centre() + canvas.reach()).ceil().as_ivec2().min(scene.terrain.size() - 1);
    let tiles =
        || (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| IVec2::new(x, y)));

    for tile in tiles() {
        let colour = match scene.terrain.tile(tile) {
            Tile::OpenDoor => "#2b2f3a",
            _ if (tile.x + tile.y) % 2 == 0 => "#1c2433",
            _ => "#1f2838",
        };
        canvas.rectangle(tile.as_vec2(), Vec2::ONE, colour);
    }
    for tile in tiles().filter(|&tile| matches!(scene.terrain.tile(tile), Tile::Wall | Tile::Crate))
    {
        canvas.rectangle(tile.as_vec2() + Vec2::new(0.12, 0.2), Vec2::ONE, "#141a26");
    }
    for tile in tiles() {
        let centre = tile.as_vec2();
        match scene.terrain.tile(tile) {
            Tile::Wall => {
                canvas.rectangle(centre, Vec2::ONE, "#465673");
                let is_open = |side: IVec2| !matches!(scene.terrain.tile(tile + side), Tile::Wall);
                for (side, colour) in [(IVec2::NEG_Y, "#6a7ea3"), (IVec2::Y, "#334059")] {
                    if is_open(side) {
                        canvas.rectangle(
                            centre + side.as_vec2() * 0.42,
                            Vec2::new(1.0, 0.16),
                            colour,
                        );
                    }
                }
            }
            Tile::Crate => {
                canvas.rectangle(centre, Vec2::ONE, "#6b4e2e");
                canvas.rectangle(centre, Vec2::splat(0.78), "#94703f");
                for corner in [Vec2::splat(0.36), Vec2::new(0.36, -0.36)] {
                    canvas.line(centre - corner, centre + corner, 0.1, "#6b4e2e");
                }
            }
            Tile::ShutDoor => {
                canvas.rectangle(centre, Vec2::ONE, "#8a6d1f");
                canvas.rectangle(centre, Vec2::splat(0.8), "#d9ab35");
            }
            Tile::Outside | Tile::Floor | Tile::OpenDoor => {}
        }
    }
}
