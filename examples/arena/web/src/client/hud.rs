//! The panels over the canvas. All that they show goes in as text, never as markup.

use std::collections::BTreeMap;

use arena_game::{Row, Scene, Stage, Standings, WeaponKind, Who};
use wasm_bindgen::JsValue;
use web_sys::Document;

use super::canvas::css;

/// A panel's line: its class, and the text and colour of each cell.
type Line = (&'static str, Vec<Cell>);
type Cell = (String, Option<[u8; 3]>);

fn plain(text: impl ToString) -> Cell {
    (text.to_string(), None)
}

fn named(who: &Who) -> Cell {
    (who.name.clone(), Some(who.colour))
}

pub(super) struct Hud {
    document: Document,
    /// By the panel's id.
    shown: BTreeMap<&'static str, Vec<Line>>,
}

impl Hud {
    pub(super) fn new(document: Document) -> Self {
        Self { document, shown: BTreeMap::new() }
    }

    pub(super) fn show(&mut self, scene: &Scene, standings: &Standings) -> Result<(), JsValue> {
        let root = self.document.document_element().ok_or("no page")?;
        let stage = format!("{:?}", standings.stage);
        if root.get_attribute("data-stage").as_ref() != Some(&stage) {
            root.set_attribute("data-stage", &stage)?;
        }

        let clock = standings
            .seconds_left
            .filter(|_| standings.stage == Stage::Fight)
            .map(|left| format!("{}:{:02}", left / 60, left % 60));
        let headline = [
            plain(scene.terrain.name()),
            plain(&standings.headline),
            plain(clock.unwrap_or_default()),
        ];
        self.fill("headline", [("", headline.into())])?;

        let titles = ("titles", ["Player", "", "Kills", "Deaths", "Ping"].map(plain).into());
        let rows = standings.rows.iter().map(|row| score(row, standings.stage == Stage::Lobby));
        self.fill("scores", [titles].into_iter().chain(rows))?;

        let feed = standings.feed.iter().map(|(killer, weapon, victim)| {
            ("", vec![named(killer), plain(format!("{weapon:?}")), named(victim)])
        });
        self.fill("feed", feed)?;

        let held = scene.me().map(|me| me.weapon);
        let weapons = (1..).zip(WeaponKind::ALL).map(|(number, kind)| {
            let endless = (kind == WeaponKind::Pistol).then(|| "∞".into());
            let rounds = endless.or(scene.rounds(kind).map(|rounds| rounds.to_string()));
            let class = match rounds {
                _ if held == Some(kind) => "held",
                Some(_) => "",
                None => "empty",
            };
            let rounds = rounds.unwrap_or("0".into());
            (class, vec![plain(number), plain(format!("{kind:?}")), plain(rounds)])
        });
        self.fill("weapons", weapons)?;
        self.fill("health", scene.me().map(|me| ("", vec![plain("Health"), plain(me.health)])))
    }

    fn fill(
        &mut self,
        id: &'static str,
        lines: impl IntoIterator<Item = Line>,
    ) -> Result<(), JsValue> {
        let lines: Vec<_> = lines.into_iter().collect();
        if self.shown.get(id) == Some(&lines) {
            return Ok(());
        }
        let panel = self.document.get_element_by_id(id).ok_or(id)?;
        panel.set_text_content(None);
        for (class, cells) in &lines {
            let line = self.document.create_element("div")?;
            line.set_class_name(class);
            for (text, colour) in cells {
                let cell = self.document.create_element("span")?;
                cell.set_text_content(Some(text));
                if let Some(colour) = colour {
                    cell.set_attribute("style", &format!("color: {}", css(*colour)))?;
                }
                line.append_child(&cell)?;
            }
            panel.append_child(&line)?;
        }
        self.shown.insert(id, lines);
        Ok(())
    }
}

fn score(row: &Row, is_lobby: bool) -> Line {
    let state = match (row.is_bot, is_lobby && row.is_ready) {
        (true, _) => plain("bot"),
        (false, true) => ("ready".into(), Some([0x4a, 0xde, 0x80])),
        (false, false) => plain(""),
    };
    let ping = if row.is_bot { String::new() } else { row.ping.as_millis().to_string() };
    let cells = vec![named(&row.who), state, plain(row.kills), plain(row.deaths), plain(ping)];
    (if row.who.is_me { "me" } else { "" }, cells)
}
