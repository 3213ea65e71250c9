//! The terminal's modes, which are put back on every exit, and text that can be copied off it.

use std::io::{self, IsTerminal, stdin, stdout};
use std::time::Duration;

use ratatui::crossterm::cursor::{MoveTo, Show};
use ratatui::crossterm::event::{
    self, DisableMouseCapture, EnableMouseCapture, Event, KeyCode, KeyModifiers,
    KeyboardEnhancementFlags as Flags, PopKeyboardEnhancementFlags, PushKeyboardEnhancementFlags,
};
use ratatui::crossterm::execute;
use ratatui::crossterm::style::Print;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::{DefaultTerminal, Frame};

/// Ctrl-C, as `pressed` gives it.
pub const INTERRUPT: KeyCode = KeyCode::Char('\x03');

/// Whether the program reads from a terminal and writes to one.
pub fn is_attached() -> bool {
    stdin().is_terminal() && stdout().is_terminal()
}

/// What the player has done since the last frame.
pub fn events() -> io::Result<Vec<Event>> {
    let mut events = Vec::new();
    while event::poll(Duration::ZERO)? {
        events.push(event::read()?);
    }
    Ok(events)
}

/// The key that went down, with a letter in lower case.
pub fn pressed(event: &Event) -> Option<KeyCode> {
    let key = event.as_key_press_event()?;
    Some(match key.code {
        KeyCode::Char('c') if key.modifiers == KeyModifiers::CONTROL => INTERRUPT,
        KeyCode::Char(letter) => KeyCode::Char(letter.to_ascii_lowercase()),
        code => code,
    })
}

/// The whole terminal, until this is dropped.
pub struct Screen {
    terminal: DefaultTerminal,
    /// Where the text for copying was printed, if it is showing.
    copyable_at: Option<Rect>,
}

impl Screen {
    /// Takes over the terminal. It fails if there is none.
    pub fn open() -> io::Result<Self> {
        if !is_attached() {
            return Err(io::Error::other(
                "this needs a terminal; with no command, bots play without one",
            ));
        }
        let screen = Self { terminal: ratatui::try_init()?, copyable_at: None };
        let restore_and_report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            release_input();
            restore_and_report(panic);
        }));
        // Asks for key releases. Most terminals ignore it, and the games then do without.
        let flags = Flags::DISAMBIGUATE_ESCAPE_CODES | Flags::REPORT_EVENT_TYPES;
        _ = execute!(stdout(), PushKeyboardEnhancementFlags(flags));
        execute!(stdout(), EnableMouseCapture)?;
        Ok(screen)
    }

    /// Lets `paint` fill the area above `copyable`, an ASCII text such as a URL.
    ///
    /// While that shows, the mouse selects as usual. It is printed once and in one piece, so the
    /// terminal does the wrapping and a copy has no line break.
    pub fn draw(
        &mut self,
        copyable: Option<&str>,
        paint: impl FnOnce(&mut Frame, Rect),
    ) -> io::Result<()> {
        let mut place = None;
        self.terminal.draw(|frame| {
            let width = usize::from(frame.area().width.max(1));
            let rows = copyable.map_or(0, |text| text.len() / width + 1) as u16;
            let [above, below] = Layout::vertical([Constraint::Fill(1), Constraint::Length(rows)])
                .areas(frame.area());
            paint(frame, above);
            let cells = below.positions().zip(copyable.unwrap_or_default().chars());
            for (position, symbol) in cells {
                frame.buffer_mut()[position].set_char(symbol);
            }
            place = copyable.filter(|_| below.height == rows).map(|_| below);
        })?;
        if std::mem::replace(&mut self.copyable_at, place) == place {
            return Ok(());
        }
        match place.zip(copyable) {
            Some((at, text)) => {
                execute!(stdout(), DisableMouseCapture, MoveTo(0, at.y), Print(text))
            }
            None => execute!(stdout(), EnableMouseCapture),
        }
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        // The panic hook has done it already, ahead of its message.
        if !std::thread::panicking() {
            release_input();
            ratatui::restore();
        }
    }
}

fn release_input() {
    _ = execute!(stdout(), DisableMouseCapture, Show);
    _ = execute!(stdout(), PopKeyboardEnhancementFlags);
}
