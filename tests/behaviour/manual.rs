//! The manual's code is compiled, and its links lead somewhere.

use std::fs;
use std::path::{Path, PathBuf};

/// The page that lists all the others.
const INDEX: &str = "docs/README.md";
const THREE_GAMES: &str = "docs/reference/replicon-lightyear.md";

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(root().join(path)).unwrap().replace("\r\n", "\n")
}

/// Each page's path from the root.
fn pages() -> Vec<String> {
    let mut pages = Vec::new();
    for folder in ["docs/guide", "docs/reference", "docs/internals"] {
        for file in fs::read_dir(root().join(folder)).unwrap() {
            let name = file.unwrap().file_name().into_string().unwrap();
            if name.ends_with(".md") {
                pages.push(format!("{folder}/{name}"));
            }
        }
    }
    pages
}

fn between<'a>(text: &'a str, open: &'a str, close: &'a str) -> impl Iterator<Item = &'a str> {
    text.split(open).skip(1).filter_map(move |rest| Some(rest.split_once(close)?.0))
}

#[test]
fn the_tutorial_is_the_example_of_that_name() {
    let page = read("docs/guide/tutorial.md");
    let code = between(&page, "```rust\n", "```").collect::<Vec<_>>().join("\n");
    assert_eq!(code, read("examples/tutorial.rs"));
}

#[test]
fn the_three_bevy_games_are_those_that_are_compiled() {
    let files = ["src/game.rs", "peers/replicon_game.rs", "peers/lightyear_game.rs"];
    let page = read(THREE_GAMES);
    let listings: Vec<_> = between(&page, "```rust\n", "```").collect();
    assert_eq!(listings.len(), files.len());
    for (listing, file) in listings.iter().zip(files) {
        let source = read(format!("netcore-bevy/example/{file}"));
        assert_eq!(
            source.split_once("\n\n").unwrap().1,
            *listing,
            "{THREE_GAMES} differs from {file}"
        );
        let lines = listing.lines().filter(|line| !line.is_empty()).count();
        assert!(page.contains(&format!("{file}) | {lines} |")), "{file} has {lines} lines");
    }
}

#[test]
fn every_other_page_with_code_runs_as_a_doctest() {
    // netcore-bevy and netcore-iroh run their own pages.
    let doctests = [
        "tests/lib.rs",
        "netcore-bevy/Cargo.toml",
        "netcore-bevy/src/lib.rs",
        "netcore-iroh/trials/src/lib.rs",
    ]
    .map(read)
    .concat();
    for page in pages().into_iter().chain(["README.md".into(), INDEX.into()]) {
        let has_code = !["docs/guide/tutorial.md", THREE_GAMES].contains(&&*page)
            && read(&page).contains("```rust");
        assert!(!has_code || doctests.contains(&page), "tests/lib.rs lacks {page}");
    }
}

#[test]
fn the_index_lists_every_page() {
    assert!(read("README.md").contains(&format!("({INDEX})")), "the README lacks {INDEX}");
    let index = read(INDEX);
    for page in pages() {
        let link = page.strip_prefix("docs/").unwrap();
        assert!(index.contains(&format!("({link})")), "{INDEX} lacks {page}");
    }
}

#[test]
fn every_guide_page_ends_with_its_limits() {
    for page in pages().into_iter().filter(|page| page.starts_with("docs/guide/")) {
        let text = prose(&page);
        let last_heading = text.lines().rfind(|line| line.starts_with("## "));
        assert_eq!(last_heading, Some("## Limits"), "in {page}");
    }
}

#[test]
fn no_link_is_dead() {
    let other_pages = ["README.md", "CHANGELOG.md", "CONTRIBUTING.md", INDEX].map(String::from);
    for page in pages().into_iter().chain(other_pages) {
        let path = root().join(&page);
        for link in between(&prose(&path), "](", ")").filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let is_there = target.exists() && (anchor.is_empty() || has_heading(&target, anchor));
            assert!(is_there, "{page} links to {link}, which is not there");
        }
    }
}

/// A page without its blocks of code.
fn prose(page: impl AsRef<Path>) -> String {
    read(page).split("```").step_by(2).collect()
}

fn has_heading(page: &Path, anchor: &str) -> bool {
    prose(page).lines().filter(|line| line.starts_with('#')).any(|line| {
        let words = line.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-");
        words.chars().filter(|&c| c.is_alphanumeric() || "-_".contains(c)).eq(anchor.chars())
    })
}

/// The source under a folder, with each string that goes on in the next line joined up.
fn source(folder: &Path) -> String {
    let paths = fs::read_dir(folder).unwrap().map(|file| file.unwrap().path());
    let texts = paths.map(|path| match path.extension() {
        _ if path.is_dir() => source(&path),
        Some(ending) if ending == "rs" => read(path).split("\\\n").map(str::trim_start).collect(),
        _ => String::new(),
    });
    texts.collect()
}

#[test]
fn the_messages_that_troubleshooting_quotes_are_the_librarys() {
    let source = ["netcore/src", "netcore-runtime/src"].map(|it| source(&root().join(it))).concat();
    let page = prose("docs/guide/troubleshooting.md");
    let quotes: Vec<_> = page.split('"').skip(1).step_by(2).collect();
    assert!(quotes.len() > 20);
    for quote in quotes {
        assert!(source.contains(quote), "no message says {quote:?}");
    }
}
