//! Login, maps and travel.

mod browsing;
mod carried;
mod hard;
mod login;
mod map_names;
mod opening;
mod own_network;
mod random;
mod seamless;
mod sockets;
mod split_screen;
mod urls;
mod voyage;
