//! The list of servers. It searches again and again, and never waits for an answer.

use std::fmt::Display;
use std::time::{Duration, Instant};

use example_terminal::Frames;
use example_terminal::screen::{self, Screen};
use netcore::Url;
use netcore::session::{FoundSession, Pending, Search, SessionError, Sessions};
use ratatui::Frame;
use ratatui::crossterm::event::KeyCode;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Text};
use ratatui::widgets::{Block, Padding, Paragraph, Row, Table, TableState, Wrap};

use super::style::{BACKGROUND, FAINT, TEXT};
use crate::Result;

const SEARCH_EVERY: Duration = Duration::from_secs(2);

/// One place to search.
struct Source {
    name: String,
    sessions: Sessions,
    search: Option<Pending<Vec<FoundSession>>>,
    next_search: Instant,
    found: std::result::Result<Vec<FoundSession>, SessionError>,
}

impl Source {
    fn refresh(&mut self) {
        if Instant::now() >= self.next_search {
            let search = self.search.get_or_insert_with(|| self.sessions.find(Search::new()));
            if let Some(found) = search.try_take() {
                self.found = found;
                self.search = None;
                self.next_search = Instant::now() + SEARCH_EVERY;
            }
        }
    }
}

pub(crate) struct Browser {
    sources: Vec<Source>,
    cursor: TableState,
    /// Why the last attempt to play ended.
    notice: Option<String>,
}

impl Browser {
    pub(crate) fn new(sources: Vec<(String, Sessions)>) -> Self {
        let sources = sources.into_iter().map(|(name, sessions)| Source {
            name,
            sessions,
            search: None,
            next_search: Instant::now(),
            found: Ok(Vec::new()),
        });
        Self { sources: sources.collect(), cursor: TableState::new(), notice: None }
    }

    pub(crate) fn report(&mut self, error: impl Display) {
        self.notice = Some(error.to_string());
    }

    /// The URL of the server that the player picks, or `None` if they quit.
    pub(crate) fn choose(
        &mut self,
        screen: &mut Screen,
        frames: &mut Frames,
    ) -> Result<Option<Url>> {
        let mut joining = None;
        for _ in frames {
            for source in &mut self.sources {
                source.refresh();
            }
            for key in screen::events()?.iter().filter_map(screen::pressed) {
                self.notice = None;
                match key {
                    screen::INTERRUPT | KeyCode::Esc | KeyCode::Char('q') => return Ok(None),
                    KeyCode::Up | KeyCode::Char('w') => self.cursor.select_previous(),
                    KeyCode::Down | KeyCode::Char('s') => self.cursor.select_next(),
                    KeyCode::Enter => {
                        let chosen =
                            self.cursor.selected().and_then(|row| self.games().get(row).copied());
                        joining = chosen.map(|(source, game)| source.sessions.join(game));
                    }
                    _ => {}
                }
            }
            match joining.as_mut().and_then(Pending::try_take) {
                Some(Ok(url)) => return Ok(Some(url)),
                Some(Err(error)) => self.report(error),
                None => {}
            }
            screen.draw(None, |frame, area| self.draw(frame, area))?;
        }
        Ok(None)
    }

    /// By name and not by ping, so that the rows keep their places from one search to the next.
    fn games(&self) -> Vec<(&Source, &FoundSession)> {
        let mut games = Vec::new();
        for source in &self.sources {
            games.extend(source.found.iter().flatten().map(|game| (source, game)));
        }
        games.sort_by_key(|(_, game)| (game.listing().name(), game.id().as_str()));
        games.dedup_by_key(|(_, game)| game.id());
        games
    }

    fn draw(&mut self, frame: &mut Frame, area: Rect) {
        let block = Block::bordered()
            .title(" arena: servers ")
            .title_bottom(" ↑ ↓ choose   Enter join   Q quit ")
            .padding(Padding::uniform(1));
        let [list, status] =
            Layout::vertical([Constraint::Fill(1), Constraint::Length(4)]).areas(block.inner(area));
        frame.render_widget(block.fg(TEXT).bg(BACKGROUND), area);

        let rows: Vec<_> = self.games().into_iter().map(|(_, game)| row(game)).collect();
        let places: Vec<_> = self.sources.iter().map(|source| source.name.as_str()).collect();
        let mut text = Text::from(format!("Searching {}.", places.join(" and ")).fg(FAINT));
        if rows.is_empty() {
            text.push_line("No game so far. `arena` or `arena serve` starts one.");
        }
        let failures = self.sources.iter().filter_map(|source| source.found.as_ref().err());
        let problems = self.notice.iter().cloned().chain(failures.map(ToString::to_string));
        text.extend(problems.map(|problem| Line::from(problem).light_red()));
        frame.render_widget(Paragraph::new(text).wrap(Wrap { trim: true }), status);

        let widths = [18, 7, 11, 7, 6, 21].map(Constraint::Max);
        let table = Table::new(rows, widths)
            .header(Row::new(["name", "map", "match", "players", "ping", "address"]).fg(FAINT))
            .row_highlight_style(Style::new().reversed());
        self.cursor.selected_mut().get_or_insert(0);
        frame.render_stateful_widget(table, list, &mut self.cursor);
    }
}

fn row(game: &FoundSession) -> Row<'static> {
    let listing = game.listing();
    Row::new([
        listing.name().into(),
        listing.map().into(),
        listing.state().to_string(),
        format!("{}/{}", listing.players(), listing.slots()),
        game.ping().map_or("?".into(), |ping| format!("{} ms", ping.as_millis())),
        listing.url().map(Url::authority).unwrap_or_default(),
    ])
}
