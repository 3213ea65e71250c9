//! Accounts, credentials, and players who are sent to another server.

mod coming_back;
mod credentials;
mod one_login;
mod places;
mod random;
mod realm;
mod sockets;
