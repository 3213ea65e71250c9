//! `NetValue` for IP and socket addresses.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6};

use super::records::record;
use crate::wire::{DecodeError, Decoder, Describer, Encoder, Format, NetValue, Part, WireType};

record!(Ipv4Addr, "Ipv4Addr", { "0" => [u8; 4] }, |ip| (ip.octets(),), |(ip,)| Some(ip.into()));
record!(Ipv6Addr, "Ipv6Addr", { "0" => [u16; 8] }, |ip| (ip.segments(),), |(ip,)| Some(ip.into()));

record!(
    SocketAddrV4,
    "SocketAddrV4",
    { "ip" => Ipv4Addr, "port" => u16 },
    |address| (*address.ip(), address.port()),
    |(ip, port)| Some(SocketAddrV4::new(ip, port))
);

record!(
    SocketAddrV6,
    "SocketAddrV6",
    { "ip" => Ipv6Addr, "port" => u16, "flowinfo" => u32, "scope_id" => u32 },
    |address| (*address.ip(), address.port(), address.flowinfo(), address.scope_id()),
    |(ip, port, flowinfo, scope_id)| Some(SocketAddrV6::new(ip, port, flowinfo, scope_id))
);

const FAMILIES: u32 = 2;
const V4: u32 = 0;
const V6: u32 = 1;

macro_rules! either_family {
    ($ty:ident, $v4:ty, $v6:ty) => {
        impl NetValue for $ty {
            fn encode(&self, out: &mut Encoder, format: &Format) {
                match self {
                    Self::V4(address) => {
                        out.variant(V4, FAMILIES);
                        address.encode(out, format);
                    }
                    Self::V6(address) => {
                        out.variant(V6, FAMILIES);
                        address.encode(out, format);
                    }
                }
            }

            fn decode(input: &mut Decoder<'_>, format: &Format) -> Result<Self, DecodeError> {
                match input.variant(FAMILIES)? {
                    V4 => <$v4>::decode(input, format).map(Self::V4),
                    _ => <$v6>::decode(input, format).map(Self::V6),
                }
            }

            fn describe(describer: &mut Describer<'_>, format: &Format) -> WireType {
                let v4 = [Part::new("0", *format, <$v4>::describe)];
                let v6 = [Part::new("0", *format, <$v6>::describe)];
                describer.enumeration::<Self>(stringify!($ty), &[("V4", &v4), ("V6", &v6)])
            }
        }
    };
}

either_family!(IpAddr, Ipv4Addr, Ipv6Addr);
either_family!(SocketAddr, SocketAddrV4, SocketAddrV6);
