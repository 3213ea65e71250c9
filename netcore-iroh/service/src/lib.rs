//! The service that a game's players need to find and reach each other: netcore's session directory
//! and iroh's relay, at one URL.
//!
//! The command `netcore-service` runs it. This crate is for running it inside a program of your
//! own, or a test.
//!
//! ```
//! use netcore_service::{Config, Service};
//!
//! # #[tokio::main]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let service = Service::bind("127.0.0.1:0".parse()?, Config::default()).await?;
//! let iroh = netcore_iroh::Iroh::new(&service.url())?;
//! tokio::spawn(service.run());
//! # Ok(())
//! # }
//! ```

// `service` takes the ports, and `connection` sends each request to the directory or the relay.
// `clients` knows who is at the relay, and from where. `config` and `tls` are the settings.
mod clients;
mod config;
mod connection;
mod error;
mod service;
mod tls;

pub use config::Config;
pub use error::ServiceError;
pub use service::Service;
pub use tls::CertificateFiles;
