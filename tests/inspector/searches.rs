//! Searches as people type them.

use netcore_tests::village::{Tree, Village};

#[test]
fn every_comparison_works_with_and_without_spaces() {
    let mut village = Village::new();
    village.plant(30);
    for (search, found) in [
        ("apples%3C=20", 21),
        ("apples+%3C+20", 20),
        ("apples!=0", 29),
        ("apples+%3E=+28", 2),
        ("tree+apples==7", 1),
        ("apples%3E5+apples+%3C8", 2),
    ] {
        assert_eq!(village.json(&format!("actors?search={search}"))["found"], found, "{search}");
    }
}

#[test]
fn a_search_that_cannot_match_says_why() {
    let mut village = Village::new();
    for (search, cause) in [("aples%3C20", "`apples`"), ("apples%3C", "lacks a value")] {
        let answer = village.get(&format!("/api/v1/actors?search={search}"));
        assert_eq!(answer.status, 400);
        assert!(answer.body.contains(cause), "{}", answer.body);
    }
}

#[test]
fn further_pages_are_of_the_same_search_and_the_first_is_fresh() {
    let mut village = Village::new();
    village.plant(30);
    let search = "actors?search=apples%3C20&limit=5";
    assert_eq!(village.json(search)["found"], 20);
    for (_, mut tree) in village.sim.server().iter_mut::<Tree>() {
        tree.apples += 10;
    }
    assert_eq!(village.json(&format!("{search}&offset=5"))["found"], 20);
    assert_eq!(village.json(search)["found"], 10);
}

#[test]
fn a_question_about_another_run_is_not_answered() {
    let mut village = Village::new();
    let earlier = Village::new().json("status")["run"].take();
    let present = village.json("status")["run"].take();
    for (run, status) in [(present, 200), (earlier, 503)] {
        let path = format!("/api/v1/costs?run={}", run.as_str().unwrap());
        assert_eq!(village.get(&path).status, status);
    }
}
