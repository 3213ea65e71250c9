//! The certificate that a server shows to browsers, which a page can work out for itself.
//!
//! A browser takes a certificate that no authority signed only if the page knows its hash, and it
//! lasts under 14 days. So there is one for each week, made from the public key and the week's
//! number alone. Its signature is a filler, as the browser checks the hash instead. The server proves
//! that it holds the key by signing the TLS handshake, as it does for native clients.

use time::{Duration, OffsetDateTime};
use web_time::SystemTime;

const WEEK_DAYS: i64 = 7;
/// How long a certificate is valid before and after its week, for clocks that disagree.
const MARGIN_DAYS: i64 = 3;
/// The last week whose dates have four-digit years.
const LAST_WEEK: u64 = 418_000;

const SEQUENCE: u8 = 0x30;
const VERSION_3: &[u8] = b"\xa0\x03\x02\x01\x02";
const ECDSA_WITH_SHA256: &[u8] = b"\x30\x0a\x06\x08\x2a\x86\x48\xce\x3d\x04\x03\x02";
const NAME: &[u8] = b"\x30\x12\x31\x10\x30\x0e\x06\x03\x55\x04\x03\x0c\x07netcore";
/// Basic constraints that say: no authority.
const EXTENSIONS: &[u8] = b"\xa3\x0d\x30\x0b\x30\x09\x06\x03\x55\x1d\x13\x04\x02\x30\x00";
const FILLER_SIGNATURE: &[u8] = b"\x03\x09\x00\x30\x06\x02\x01\x01\x02\x01\x01";

/// A week's number, counted from the start of 1970.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Week(i64);

impl Week {
    pub(crate) fn of(time: SystemTime) -> Self {
        let seconds = time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs();
        Self((seconds / (WEEK_DAYS as u64 * 86_400)).min(LAST_WEEK) as i64)
    }

    /// The weeks that a server may be in, when the page is in this one.
    #[cfg(any(test, not(feature = "browser")))]
    pub(crate) fn with_neighbours(self) -> [Self; 3] {
        [Self(self.0 - 1), self, Self(self.0 + 1)]
    }

    /// The week's X.509 certificate for a `SubjectPublicKeyInfo`, in DER.
    pub(crate) fn certificate(self, key_info: &[u8]) -> Vec<u8> {
        let first_day = self.0 * WEEK_DAYS;
        let from = first_day - MARGIN_DAYS;
        let until = first_day + WEEK_DAYS + MARGIN_DAYS;
        let validity = element(SEQUENCE, &[&midnight(from), &midnight(until)]);
        // Some browsers refuse a second certificate with the same issuer and serial number.
        let key_tail = &key_info[key_info.len().saturating_sub(8)..];
        let serial = element(0x02, &[&[1], &self.0.to_be_bytes(), key_tail]);
        let body = element(
            SEQUENCE,
            &[VERSION_3, &serial, ECDSA_WITH_SHA256, NAME, &validity, NAME, key_info, EXTENSIONS],
        );
        element(SEQUENCE, &[&body, ECDSA_WITH_SHA256, FILLER_SIGNATURE])
    }
}

/// X.509 writes years before 2050 with two digits, under another tag.
fn midnight(day: i64) -> Vec<u8> {
    let date = OffsetDateTime::UNIX_EPOCH.date().saturating_add(Duration::days(day));
    let text = format!("{}{:02}{:02}000000Z", date.year(), u8::from(date.month()), date.day());
    match date.year() {
        ..2050 => element(0x17, &[&text.as_bytes()[2..]]),
        _ => element(0x18, &[text.as_bytes()]),
    }
}

/// A DER element: the tag, the length, and the parts one after another.
fn element(tag: u8, parts: &[&[u8]]) -> Vec<u8> {
    let content = parts.concat();
    let head = match (content.len() as u16).to_be_bytes() {
        [0, len @ ..0x80] => vec![tag, len],
        [0, len] => vec![tag, 0x81, len],
        [high, low] => vec![tag, 0x82, high, low],
    };
    [head, content].concat()
}

#[cfg(test)]
mod tests {
    use rustls::pki_types::CertificateDer;
    use rustls::server::ParsedCertificate;

    use super::*;
    use netcore_runtime::url::ServerKey;

    fn key_info() -> Vec<u8> {
        ServerKey::Public(std::array::from_fn(|index| index as u8)).key_info().unwrap()
    }

    fn at_hour(hour: u64) -> Week {
        Week::of(SystemTime::UNIX_EPOCH + std::time::Duration::from_secs(hour * 3600))
    }

    /// Pages and servers of different builds must agree on every byte.
    #[test]
    fn the_certificate_of_version_1_never_changes() {
        assert_eq!(Week(3000).certificate(&key_info()), include_bytes!("week-3000.der"));
    }

    #[test]
    fn every_week_has_a_well_formed_certificate() {
        for week in [-1, 0, 3000, 4173, 4174, 4175, LAST_WEEK as i64 + 1] {
            let der = CertificateDer::from(Week(week).certificate(&key_info()));
            let parsed = ParsedCertificate::try_from(&der).unwrap();
            assert_eq!(*parsed.subject_public_key_info(), key_info());
        }
    }

    #[test]
    fn a_page_knows_the_certificate_of_a_server_whose_clock_is_three_days_off() {
        for hour in 500_000..500_400 {
            for server in [hour - 72, hour, hour + 72] {
                assert!(at_hour(hour).with_neighbours().contains(&at_hour(server)));
            }
        }
    }
}
