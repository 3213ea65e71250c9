//! Text files as Windows editors and shells save them.

use std::fs;

use netcore::ServerIdentity;
use netcore::prelude::*;
use netcore::replay::ExportedSchema;

/// With a byte-order mark and CRLF: in UTF-8, and in UTF-16 of either byte order.
fn saved_on_windows(text: &str) -> [Vec<u8>; 3] {
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    [
        marked.clone().into_bytes(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ]
}

#[test]
fn a_key_file_gives_the_same_key() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("key.pem");
    let key = ServerIdentity::load_or_create(&path).unwrap().fingerprint();
    for bytes in saved_on_windows(&fs::read_to_string(&path).unwrap()) {
        fs::write(&path, bytes).unwrap();
        assert_eq!(ServerIdentity::load_or_create(&path).unwrap().fingerprint(), key);
    }
}

#[test]
fn a_schema_gives_the_same_schema() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("schema.json");
    let json = Game::new("Zoë's game").export_schema().to_json();
    for bytes in saved_on_windows(&json) {
        fs::write(&path, bytes).unwrap();
        assert_eq!(ExportedSchema::open(&path).unwrap().to_json(), json);
    }
    assert_eq!(ExportedSchema::from_json(&format!("\u{feff}{json}")).unwrap().to_json(), json);
}
