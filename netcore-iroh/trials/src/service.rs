//! A service on a thread of its own, and a certificate for it.

use std::fs;
use std::net::SocketAddr;
use std::path::Path;
use std::thread::{self, JoinHandle};

use netcore_service::{CertificateFiles, Config, Service};
use tempfile::TempDir;
use tokio::sync::oneshot;

/// A self-signed certificate, in the files of a folder that ends with it.
#[derive(Debug)]
pub struct Certificate(TempDir);

impl Certificate {
    /// For this name or IP address.
    pub fn new(name: &str) -> Self {
        let folder = tempfile::tempdir().expect("a temporary folder can be made");
        let made = rcgen::generate_simple_self_signed([name.into()]).expect("the name is valid");
        let files = [("chain.pem", made.cert.pem()), ("key.pem", made.signing_key.serialize_pem())];
        for (name, text) in files {
            fs::write(folder.path().join(name), text).expect("the folder can be written");
        }
        Self(folder)
    }

    /// The folder, to give to another process.
    pub fn folder(&self) -> &Path {
        self.0.path()
    }

    /// A service's settings with the certificate in that folder.
    pub fn config_in(folder: &Path) -> Config {
        let mut config = Config::default();
        config.certificate =
            Some(CertificateFiles::new(folder.join("chain.pem"), folder.join("key.pem")));
        config
    }

    /// What a player must trust.
    pub fn pem_in(folder: &Path) -> Vec<u8> {
        fs::read(folder.join("chain.pem")).expect("the folder has a certificate")
    }
}

/// Dropping it ends its runtime, and so every connection.
#[derive(Debug)]
pub struct RunningService {
    /// Where it is bound.
    pub address: SocketAddr,
    /// That of the directory and the relay.
    pub url: String,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl RunningService {
    /// On a free port of loopback.
    pub fn start(config: Config) -> Self {
        Self::at(([127, 0, 0, 1], 0).into(), config)
    }

    /// At an address of this machine.
    pub fn at(address: SocketAddr, config: Config) -> Self {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.expect("a runtime can start");
        let service = runtime.block_on(Service::bind(address, config)).expect("the port is free");
        let address = service.local_addr();
        let url = service.url();
        let (stop, stopped) = oneshot::channel();
        let thread = thread::spawn(move || {
            runtime.spawn(service.run());
            _ = runtime.block_on(stopped);
        });
        Self { address, url, running: Some((stop, thread)) }
    }
}

impl Drop for RunningService {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            _ = thread.join();
        }
    }
}
