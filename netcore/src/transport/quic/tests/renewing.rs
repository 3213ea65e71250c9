//! What browsers are shown when a certificate's files change.

use std::fs;

use super::super::ServerIdentity;
use super::super::tls::renewal::RenewingCertificates;
use super::*;
use crate::transport::threaded::network_thread::SHARED;

#[test]
fn browsers_get_a_renewed_certificate_once_both_files_are_in_place() {
    let folder = tempfile::tempdir().unwrap();
    let [chain, key] = ["chain.pem", "key.pem"].map(|name| folder.path().join(name));
    let [old, new] =
        [(); 2].map(|()| rcgen::generate_simple_self_signed(["example.org".into()]).unwrap());
    fs::write(&chain, old.cert.pem()).unwrap();
    fs::write(&key, old.signing_key.serialize_pem()).unwrap();
    let identity = ServerIdentity::load_certificate(&chain, &key).unwrap();
    let period = Duration::from_millis(2);
    let renewal = RenewingCertificates::start_every(period, &identity, &SHARED.get().unwrap());
    let shown = || renewal.for_browser().unwrap().cert[0].clone();

    fs::write(&chain, new.cert.pem()).unwrap();
    thread::sleep(period * 25);
    assert_eq!(shown(), *old.cert.der());
    fs::write(&key, new.signing_key.serialize_pem()).unwrap();
    wait_until(|| shown() == *new.cert.der());
}
