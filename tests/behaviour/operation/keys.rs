//! A key that is kept, and a certificate from files.

use std::path::Path;
use std::sync::Barrier;
use std::{fs, thread};

use netcore::IdentityError;
use netcore::prelude::*;
use netcore::{ServerIdentity, Url};
use rcgen::{CertificateParams, KeyPair};

use crate::connections::sockets::{pawn_of, tick_until, with_pawns};

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/behaviour/operation/test-key.pem");
/// From `openssl pkey -in test-key.pem -pubout -outform DER | sha256sum`.
const FINGERPRINT: &str = "bed5d7cab91b9830fc80a6441b20118168c69f808395666e9c354bbd04221097";

#[test]
fn a_stored_key_has_the_fingerprint_that_openssl_gives_it() {
    assert_eq!(ServerIdentity::load(FIXTURE).unwrap().fingerprint().to_string(), FINGERPRINT);
}

#[test]
fn a_join_url_outlasts_a_restart_only_with_a_kept_key() {
    for game in [with_pawns(), with_pawns().allow_browsers()] {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("key.pem");
        let kept = || game.clone().server_identity(ServerIdentity::load_or_create(&path).unwrap());
        let first = GameInstance::dedicated(kept(), "127.0.0.1:0").unwrap();
        let address = first.local_addr().unwrap();
        let url = first.join_url().unwrap();
        drop(first);

        let mut second = GameInstance::dedicated(kept(), address).unwrap();
        assert_eq!(second.join_url().unwrap(), url);
        pawn_of(&mut second, &mut GameInstance::connect(with_pawns(), &url).unwrap());
        drop(second);

        let _third = GameInstance::dedicated(game, address).unwrap();
        let mut client = GameInstance::connect(with_pawns(), &url).unwrap();
        let reason = tick_until([&mut client], |[it]| it.disconnect_reason());
        assert_eq!(reason, DisconnectReason::WrongKey);
    }
}

#[test]
fn servers_that_start_at_once_share_one_private_file() {
    let folder = tempfile::tempdir().unwrap();
    let barrier = Barrier::new(8);
    let path = folder.path().join("key.pem");
    let start = || {
        barrier.wait();
        ServerIdentity::load_or_create(&path).unwrap().fingerprint()
    };
    let keys =
        thread::scope(|scope| [(); 8].map(|()| scope.spawn(start)).map(|it| it.join().unwrap()));
    assert_eq!(keys, [ServerIdentity::load(&path).unwrap().fingerprint(); 8]);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    assert!(fs::read_to_string(&path).unwrap().starts_with("-----BEGIN PRIVATE KEY-----"));
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o777, 0o600);
}

#[test]
fn a_bad_key_file_is_named_and_left_as_it_is() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("key.pem");
    let good = fs::read_to_string(FIXTURE).unwrap();
    assert!(matches!(ServerIdentity::load(&path), Err(IdentityError::Read { .. })));
    assert!(matches!(ServerIdentity::load(&folder), Err(IdentityError::Read { .. })));
    let nowhere = folder.path().join("missing/key.pem");
    assert!(matches!(ServerIdentity::load_or_create(nowhere), Err(IdentityError::Create { .. })));

    let other_kind = KeyPair::generate_for(&rcgen::PKCS_ED25519).unwrap().serialize_pem();
    for content in ["", &good[..good.len() - 60], &other_kind] {
        fs::write(&path, content).unwrap();
        let error = ServerIdentity::load_or_create(&path).unwrap_err();
        assert!(matches!(&error, IdentityError::NotP256(named) if *named == path), "{error}");
        assert_eq!(fs::read_to_string(&path).unwrap(), content);
    }
}

#[test]
fn a_certificate_from_files_is_pinned_by_its_key() {
    let folder = tempfile::tempdir().unwrap();
    let [chain, key] = ["chain.pem", "key.pem"].map(|name| folder.path().join(name));
    let pair = KeyPair::generate_for(&rcgen::PKCS_ECDSA_P384_SHA384).unwrap();
    let certificate = CertificateParams::new(["localhost".into()]).unwrap().self_signed(&pair);
    fs::write(&chain, certificate.unwrap().pem()).unwrap();
    fs::write(&key, pair.serialize_pem()).unwrap();

    let error =
        |chain: &Path, key: &Path| ServerIdentity::load_certificate(chain, key).unwrap_err();
    assert!(matches!(error(&key, &key), IdentityError::NoCertificate(_)));
    assert!(matches!(error(&chain, &chain), IdentityError::NoKey(_)));
    assert!(matches!(error(&chain, FIXTURE.as_ref()), IdentityError::Mismatch { .. }));

    let identity = ServerIdentity::load_certificate(&chain, &key).unwrap();
    let game = with_pawns().allow_browsers().server_identity(identity.clone());
    let mut server = GameInstance::dedicated(game, "127.0.0.1:0").unwrap();
    let url = server.join_url().unwrap();
    assert_eq!(url.parse::<Url>().unwrap().key(), Some(identity.fingerprint()));
    pawn_of(&mut server, &mut GameInstance::connect(with_pawns(), &url).unwrap());
}
