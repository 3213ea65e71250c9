//! A canvas that fills the window, and takes its coordinates in tiles.

use std::f64::consts::TAU;

use netcore::Vec2;
use wasm_bindgen::prelude::*;
use web_sys::{CanvasRenderingContext2d, Document, HtmlCanvasElement, Window};

/// Text is laid out at this size and scaled down, as fonts have a least size.
const FONT_PIXELS: f32 = 32.0;
/// The tiles that are shown beyond the map's edge, where the panels lie.
const MARGIN: f32 = 3.0;

pub(super) struct Canvas {
    window: Window,
    element: HtmlCanvasElement,
    context: CanvasRenderingContext2d,
    centre: Vec2,
    /// In CSS pixels.
    size: Vec2,
    pixels_per_tile: f32,
}

impl Canvas {
    pub(super) fn new(window: &Window, document: &Document) -> Result<Self, JsValue> {
        let element: HtmlCanvasElement =
            document.get_element_by_id("view").ok_or("no canvas")?.dyn_into()?;
        let context = element.get_context("2d")?.ok_or("no 2D context")?.dyn_into()?;
        let window = window.clone();
        let centre = Vec2::ZERO;
        let size = Vec2::ONE;
        Ok(Self { window, element, context, centre, size, pixels_per_tile: 1.0 })
    }

    /// Starts a picture in which `height` tiles fit from top to bottom. It is centred as near to
    /// `focus` as it can be without showing much beyond a map of this size.
    pub(super) fn clear(&mut self, focus: Vec2, map: Vec2, height: f32, colour: &str) {
        self.size =
            Vec2::new(self.element.client_width() as f32, self.element.client_height() as f32);
        let density = self.window.device_pixel_ratio() as f32;
        let pixels = (self.size * density).as_uvec2();
        if (self.element.width(), self.element.height()) != pixels.into() {
            self.element.set_width(pixels.x);
            self.element.set_height(pixels.y);
        }
        // Whole pixels, or seams would show between tiles.
        let scale = (pixels.min_element() as f32 / height / 2.0).round().max(1.0) * 2.0;
        let middle = (map - 1.0) / 2.0;
        let play = (map / 2.0 + MARGIN - pixels.as_vec2() / scale / 2.0).max(Vec2::ZERO);
        let centre = focus.clamp(middle - play, middle + play);
        let shift = (pixels.as_vec2() / 2.0 - centre * scale).round().as_dvec2();
        self.centre = centre;
        self.pixels_per_tile = scale / density;
        _ = self.context.set_transform(scale.into(), 0.0, 0.0, scale.into(), shift.x, shift.y);
        self.context.set_line_cap("round");
        self.context.set_text_align("center");
        self.context.set_text_baseline("middle");
        self.context.set_font(&format!("600 {FONT_PIXELS}px system-ui, sans-serif"));
        self.rectangle(centre, self.reach() * 2.0 + 1.0, colour);
    }

    pub(super) fn centre(&self) -> Vec2 {
        self.centre
    }

    /// How far the picture reaches from its centre.
    pub(super) fn reach(&self) -> Vec2 {
        self.size / self.pixels_per_tile / 2.0
    }

    pub(super) fn point_under(&self, pixel: Vec2) -> Vec2 {
        self.centre + (pixel - self.size / 2.0) / self.pixels_per_tile
    }

    pub(super) fn with_opacity(&self, opacity: f32, paint: impl FnOnce()) {
        self.context.set_global_alpha(opacity.clamp(0.0, 1.0).into());
        paint();
        self.context.set_global_alpha(1.0);
    }

    pub(super) fn rectangle(&self, centre: Vec2, size: Vec2, colour: &str) {
        let corner = (centre - size / 2.0).as_dvec2();
        let size = size.as_dvec2();
        self.context.set_fill_style_str(colour);
        self.context.fill_rect(corner.x, corner.y, size.x, size.y);
    }

    pub(super) fn disc(&self, centre: Vec2, radius: f32, colour: &str) {
        self.circle(centre, radius);
        self.context.set_fill_style_str(colour);
        self.context.fill();
    }

    pub(super) fn ring(&self, centre: Vec2, radius: f32, width: f32, colour: &str) {
        self.circle(centre, radius);
        self.stroke(width, colour);
    }

    pub(super) fn line(&self, from: Vec2, to: Vec2, width: f32, colour: &str) {
        self.context.begin_path();
        self.context.move_to(from.x.into(), from.y.into());
        self.context.line_to(to.x.into(), to.y.into());
        self.stroke(width, colour);
    }

    pub(super) fn text(&self, centre: Vec2, height: f32, text: &str, colour: &str) {
        let scale = f64::from(height / FONT_PIXELS);
        self.context.save();
        _ = self.context.transform(scale, 0.0, 0.0, scale, centre.x.into(), centre.y.into());
        self.context.set_fill_style_str(colour);
        _ = self.context.fill_text(text, 0.0, 0.0);
        self.context.restore();
    }

    /// Fills a square around `centre`. Its colour fades from `inner` at the distance `near` to
    /// `outer` at the distance `far`.
    pub(super) fn glow(
        &self,
        centre: Vec2,
        side: f32,
        near: f32,
        inner: &str,
        far: f32,
        outer: &str,
    ) {
        let [x, y] = centre.as_dvec2().to_array();
        let side = f64::from(side);
        if let Ok(fade) = self.context.create_radial_gradient(x, y, near.into(), x, y, far.into()) {
            _ = fade.add_color_stop(0.0, inner);
            _ = fade.add_color_stop(1.0, outer);
            self.context.set_fill_style_canvas_gradient(&fade);
            self.context.fill_rect(x - side / 2.0, y - side / 2.0, side, side);
        }
    }

    fn circle(&self, centre: Vec2, radius: f32) {
        self.context.begin_path();
        _ = self.context.arc(centre.x.into(), centre.y.into(), radius.into(), 0.0, TAU);
    }

    fn stroke(&self, width: f32, colour: &str) {
        self.context.set_line_width(width.into());
        self.context.set_stroke_style_str(colour);
        self.context.stroke();
    }
}

pub(super) fn css([red, green, blue]: [u8; 3]) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}
