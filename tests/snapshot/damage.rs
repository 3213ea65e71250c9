//! Files that are damaged, foreign or newer. `tests/parsers` changes them behind a good checksum.

use netcore::snapshot::{Snapshot, SnapshotError};

use crate::fixtures::V1;

#[test]
fn every_cut_and_every_changed_byte_is_refused() {
    for len in 1..V1.len() {
        let error = Snapshot::from_bytes(&V1[..len]).unwrap_err();
        assert_eq!(error.to_string(), "the snapshot is corrupt: it is cut short", "at {len}");
    }
    for place in 0..V1.len() {
        let mut bytes = V1.to_vec();
        bytes[place] ^= 1 << (place % 8);
        match Snapshot::from_bytes(&bytes).unwrap_err() {
            SnapshotError::Foreign => assert!(place < 8),
            SnapshotError::Corrupt(_) => assert!(place >= 8),
            other => panic!("{other} at {place}"),
        }
    }
    let longer = Snapshot::from_bytes(&[V1, &[0]].concat());
    assert!(matches!(longer, Err(SnapshotError::Corrupt(_))));
}

#[test]
fn other_files_are_foreign() {
    for bytes in [&b""[..], b"{}", &[0; 64], include_bytes!("../replay/fixtures/v1.replay")] {
        assert!(matches!(Snapshot::from_bytes(bytes), Err(SnapshotError::Foreign)));
    }
}

#[test]
fn a_newer_version_says_so() {
    let mut bytes = V1.to_vec();
    bytes[8] = 2;
    let checksum = crc32fast::hash(&bytes[..12]);
    bytes[12..16].copy_from_slice(&checksum.to_le_bytes());
    let error = Snapshot::from_bytes(&bytes).unwrap_err();
    assert!(matches!(error, SnapshotError::Newer { found: 2, supported: 1 }), "{error}");
}

#[test]
fn a_file_over_the_limit_is_refused_without_being_read() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("huge");
    std::fs::write(&path, V1).unwrap();
    std::fs::File::options().write(true).open(&path).unwrap().set_len((1 << 30) + 1).unwrap();
    assert!(matches!(Snapshot::read_file(&path), Err(SnapshotError::TooLarge)));
}
