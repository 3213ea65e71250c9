//! What a game hands to a server or a client: its setup, its maps and its framework.

mod applicant;
mod builds;
mod credential;
mod framework;
mod map;
mod map_state;
mod outline;
mod setup;
mod types;

pub use self::applicant::{Applicant, ApplicantId};
pub use self::builds::AcceptedSchema;
pub(crate) use self::credential::CredentialAnswer;
pub use self::credential::{Credential, CredentialProvider, CredentialRequest};
pub use self::framework::{Framework, LoginGate, LoginVerdict, RenderClock};
pub use self::map::{Loading, MapSetup, Phase};
pub(crate) use self::map_state::MapState;
pub use self::outline::{GameOutline, TypeOutline};
pub use self::setup::{PredictionRules, Setup};
