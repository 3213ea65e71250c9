//! Keys and mouse, turned into the calls that any pilot makes.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use arena_game::{Input, Scene, Standings, WeaponKind, pilot};
use netcore::{Vec2, World};
use wasm_bindgen::prelude::*;
use web_sys::{Event, KeyboardEvent, MouseEvent, Window};

use super::canvas::Canvas;

const EVENTS: [&str; 6] = ["keydown", "keyup", "mousemove", "mousedown", "mouseup", "blur"];
/// The mouse's button, among the codes of keys.
const BUTTON: &str = "Mouse";

#[derive(Default)]
struct Devices {
    held: BTreeSet<String>,
    /// Since the last frame, so that a tap between two frames counts.
    pressed: BTreeSet<String>,
    pointer: Option<Vec2>,
}

impl Devices {
    fn note(&mut self, event: &Event) {
        let code = event.dyn_ref().map_or(BUTTON.into(), KeyboardEvent::code);
        if let Some(mouse) = event.dyn_ref::<MouseEvent>() {
            self.pointer = Some(Vec2::new(mouse.client_x() as f32, mouse.client_y() as f32));
        }
        match event.type_().as_str() {
            "keydown" | "mousedown" if self.held.insert(code.clone()) => {
                _ = self.pressed.insert(code)
            }
            "keyup" | "mouseup" => _ = self.held.remove(&code),
            // The release of a key goes to whichever window has the focus then.
            "blur" => self.held.clear(),
            _ => {}
        }
    }

    fn is_down(&self, codes: [&str; 2]) -> bool {
        codes.iter().any(|&code| self.held.contains(code) || self.pressed.contains(code))
    }
}

pub(super) struct Controls {
    window: Window,
    listener: Closure<dyn Fn(Event)>,
    devices: Rc<RefCell<Devices>>,
    aim: Vec2,
    is_ready: bool,
}

impl Controls {
    pub(super) fn listen(window: &Window) -> Result<Self, JsValue> {
        let devices = Rc::<RefCell<Devices>>::default();
        let noted = devices.clone();
        let listener = Closure::<dyn Fn(Event)>::new(move |event| noted.borrow_mut().note(&event));
        for event in EVENTS {
            window.add_event_listener_with_callback(event, listener.as_ref().unchecked_ref())?;
        }
        Ok(Self { window: window.clone(), listener, devices, aim: Vec2::X, is_ready: false })
    }

    /// Notes what the player sees, which the next input is meant against.
    pub(super) fn follow(
        &mut self,
        scene: Option<&Scene>,
        standings: Option<&Standings>,
        canvas: &Canvas,
    ) {
        self.is_ready = standings.and_then(Standings::me).is_some_and(|me| me.is_ready);
        if let (Some(me), Some(pointer)) =
            (scene.and_then(Scene::me), self.devices.borrow().pointer)
        {
            self.aim = (canvas.point_under(pointer) - me.position).normalize_or(self.aim);
        }
    }

    pub(super) fn apply(&mut self, world: &mut World) {
        let mut devices = self.devices.borrow_mut();
        let axis = |less, more| f32::from(devices.is_down(more)) - f32::from(devices.is_down(less));
        let heading = Vec2::new(
            axis(["KeyA", "ArrowLeft"], ["KeyD", "ArrowRight"]),
            axis(["KeyW", "ArrowUp"], ["KeyS", "ArrowDown"]),
        );
        if devices.pointer.is_none() {
            self.aim = heading.normalize_or(self.aim);
        }
        let firing = devices.is_down([BUTTON, "Space"]);
        pilot::steer(world, Input { heading, aim: self.aim, firing });

        for (number, kind) in (1..).zip(WeaponKind::ALL) {
            if devices.pressed.contains(&format!("Digit{number}")) {
                pilot::select(world, kind);
            }
        }
        if ["Enter", "NumpadEnter"].iter().any(|&code| devices.pressed.contains(code)) {
            pilot::set_ready(world, !self.is_ready);
        }
        devices.pressed.clear();
    }
}

impl Drop for Controls {
    fn drop(&mut self) {
        let listener = self.listener.as_ref().unchecked_ref();
        for event in EVENTS {
            _ = self.window.remove_event_listener_with_callback(event, listener);
        }
    }
}
