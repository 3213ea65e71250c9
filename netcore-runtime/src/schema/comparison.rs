//! Tells whether two ends agree, and if not, on what.
use crate::wire::WireType;

/// One thing to agree on: what it is, and its signature.
pub(crate) type SchemaLine = (String, String);

/// 64-bit FNV-1a, which is the same on every platform. It catches mistakes, not cheats.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Checksum(pub(crate) u64);

impl Default for Checksum {
    fn default() -> Self {
        Self(0xcbf2_9ce4_8422_2325)
    }
}

impl Checksum {
    pub(crate) fn add(&mut self, bytes: &[u8]) {
        for &byte in bytes.iter().chain(&(bytes.len() as u64).to_le_bytes()) {
            self.0 = (self.0 ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
        }
    }

    pub(crate) fn of_lines(lines: &[SchemaLine]) -> Self {
        let mut checksum = Self::default();
        for (subject, signature) in lines {
            checksum.add(subject.as_bytes());
            checksum.add(signature.as_bytes());
        }
        checksum
    }
}

/// The first difference, as a sentence that is right on both ends.
pub(crate) fn first_difference(server: &[SchemaLine], client: &[SchemaLine]) -> Option<String> {
    let same = server.iter().zip(client).take_while(|(ours, theirs)| ours == theirs).count();
    let lacks = |lines: &[SchemaLine], subject: &str| lines.iter().all(|line| line.0 != subject);
    Some(match (server.get(same), client.get(same)) {
        (None, None) => return None,
        (Some((subject, ours)), Some((other, theirs))) if subject == other => {
            let (ours, theirs) = around_difference(ours, theirs);
            format!("{subject} is `{ours}` on the server, but `{theirs}` on the client")
        }
        (Some((subject, _)), Some((other, _)))
            if lacks(client, subject) && lacks(server, other) =>
        {
            format!("the server has {subject} where the client has {other}")
        }
        (Some((subject, _)), _) if lacks(client, subject) => {
            format!("the server has {subject}, and the client does not")
        }
        (_, Some((subject, _))) if lacks(server, subject) => {
            format!("the client has {subject}, and the server does not")
        }
        (Some((subject, _)), _) | (_, Some((subject, _))) => {
            format!("{subject} is declared in a different order on the server and the client")
        }
    })
}

/// Cuts two long signatures down to the part where they differ, to fit in one packet.
fn around_difference(ours: &str, theirs: &str) -> (String, String) {
    const CONTEXT: usize = 100;
    let common = ours.chars().zip(theirs.chars()).take_while(|(a, b)| a == b).count();
    let skipped = common.saturating_sub(CONTEXT);
    let cut = |text: &str| {
        let kept: String = text.chars().skip(skipped).take(2 * CONTEXT).collect();
        let dots = |cut: bool| if cut { "…" } else { "" };
        format!("{}{kept}{}", dots(skipped > 0), dots(text.chars().count() > skipped + 2 * CONTEXT))
    };
    (cut(ours), cut(theirs))
}

/// A checksum of all that both ends must agree on for a value of this type.
pub fn checksum_of(wire_type: &WireType) -> u64 {
    Checksum::of_lines(&[(wire_type.to_string(), wire_type.serde_layouts().unwrap_or_default())]).0
}
