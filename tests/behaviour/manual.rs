//! The manual's code is compiled, and its links lead somewhere.

use std::fs;
use std::path::{Path, PathBuf};

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(root().join(path)).unwrap().replace("\r\n", "\n")
}

/// Each page's path from the root.
fn pages() -> Vec<String> {
    let files = fs::read_dir(root().join("docs")).unwrap();
    let names = files.map(|file| file.unwrap().file_name().into_string().unwrap());
    names.filter(|name| name.ends_with(".md")).map(|name| format!("docs/{name}")).collect()
}

fn between<'a>(text: &'a str, open: &'a str, close: &'a str) -> impl Iterator<Item = &'a str> {
    text.split(open).skip(1).filter_map(move |rest| Some(rest.split_once(close)?.0))
}

#[test]
fn the_tutorial_is_the_example_of_that_name() {
    let page = read("docs/tutorial.md");
    let code = between(&page, "```rust\n", "```").collect::<Vec<_>>().join("\n");
    assert_eq!(code, read("examples/tutorial.rs"));
}

#[test]
fn every_other_page_with_code_runs_as_a_doctest() {
    let doctests = read("tests/lib.rs");
    for page in pages().into_iter().chain(["README.md".into()]) {
        let has_code = page != "docs/tutorial.md" && read(&page).contains("```rust");
        assert!(!has_code || doctests.contains(&page), "tests/lib.rs lacks {page}");
    }
}

#[test]
fn the_readme_lists_every_page_and_no_link_is_dead() {
    let readme = read("README.md");
    for page in pages() {
        assert!(readme.contains(&format!("({page})")), "the README lacks {page}");
    }
    for page in pages().into_iter().chain(["README.md".into()]) {
        let (text, folder) = (read(&page), root().join(&page).with_file_name(""));
        let prose = text.split("```").step_by(2).collect::<String>();
        for link in between(&prose, "](", ")").filter(|link| !link.contains("://")) {
            let file = link.split('#').next().unwrap();
            assert!(folder.join(file).exists(), "{page} links to {link}, which is not there");
        }
    }
}
