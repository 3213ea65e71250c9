//! The fuzzers' targets, on a few seeded changes to their first inputs. `tests/fuzz/run` goes much further.

use fastrand::Rng;
use netcore_test_parsers::{self as targets, Outcome, Target};

const MAX_BYTES: u64 = 32 << 20;

/// No input may panic or hoard memory.
fn fuzz(target: Target, inputs: u64) {
    let seeds = (target.seeds)();
    let mut outcomes = Vec::new();
    for seed in netcore_test_support::seeds::seeds(inputs) {
        let input = targets::mutated(&seeds, &mut Rng::with_seed(seed));
        let run = || allocation_counter::measure(|| outcomes.push((target.run)(&input)));
        let memory = std::panic::catch_unwind(std::panic::AssertUnwindSafe(run))
            .unwrap_or_else(|_| panic!("seed {seed} failed"));
        assert!(memory.bytes_max < MAX_BYTES, "seed {seed} took {} bytes", memory.bytes_max);
    }
    for outcome in [Outcome::Accepted, Outcome::Refused] {
        let count = outcomes.iter().filter(|&&it| it == outcome).count();
        assert!(count >= outcomes.len() / 20, "only {count} were {outcome:?}");
    }
}

#[test]
fn a_client_s_damaged_packets_cost_only_its_connection() {
    fuzz(targets::TO_SERVER, 40);
}

#[test]
fn a_server_s_damaged_packets_cost_only_that_connection() {
    fuzz(targets::TO_CLIENT, 40);
}

#[test]
fn the_targets_older_client_is_accepted() {
    assert_eq!(targets::play_older_client().as_deref(), Some("older"));
}

#[test]
fn the_targets_client_sends_fields_that_it_decides() {
    assert!(targets::count_owner_values() > 5);
}

#[test]
fn any_value_that_decodes_can_be_sent_on() {
    fuzz(targets::VALUES, 5000);
}

#[test]
fn any_text_round_trips_or_gives_a_printable_error() {
    fuzz(targets::URLS, 600);
}

#[test]
fn any_listing_that_is_read_is_safe_to_show() {
    fuzz(targets::DISCOVERY, 3000);
}

#[test]
fn nonsense_behind_right_checksums_is_an_error_or_plays() {
    fuzz(targets::REPLAYS, 100);
}

#[test]
fn any_schema_is_an_error_or_can_be_compared_and_used() {
    fuzz(targets::SCHEMAS, 100);
}

#[test]
fn any_snapshot_is_an_error_that_changes_nothing_or_restores() {
    fuzz(targets::SNAPSHOTS, 300);
}

#[test]
fn any_trace_is_an_error_or_repeats() {
    fuzz(targets::TRACES, 2000);
}

#[test]
fn a_server_goes_on_through_a_stream_of_damaged_packets() {
    fuzz(targets::TO_SERVER_STREAM, 1000);
}

#[test]
fn a_client_goes_on_through_a_stream_of_damaged_packets() {
    fuzz(targets::TO_CLIENT_STREAM, 1000);
}

#[test]
fn a_short_datagram_passes_the_screen_only_with_one_of_our_ids() {
    fuzz(targets::HEADERS, 5000);
}

#[test]
fn any_key_file_is_read_or_left_as_it_is() {
    fuzz(targets::KEYS, 300);
}

#[test]
fn any_answer_of_agones_is_an_error_or_gives_a_url() {
    fuzz(targets::AGONES, 2000);
}

#[test]
fn any_request_leaves_the_directory_serving() {
    fuzz(targets::ROUTES, 300);
}
