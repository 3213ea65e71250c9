//! A login from `pre_login` until it is accepted or refused.
//!
//! The steps stand in words in `docs/internals/state-machines.md`.

use std::collections::BTreeMap;

use netcore_runtime::endpoints::{Applicant, ApplicantId, LoginVerdict};
use netcore_runtime::world::{ConnectionId, DisconnectReason, World};

use super::admission::Admission;
use super::{accounts, check_bans, comes_to_spectate, exclusive, places, remembers};
use crate::framework::installed::Installed;
use crate::framework::mode::running_mode;
use crate::framework::players::{PlayerId, members};

#[derive(Debug)]
enum Step {
    /// `pre_login` has yet to answer.
    Proving,
    /// The exclusive account still has another login, or a hold.
    AwaitingAccount,
    /// `load_profile` has yet to answer.
    LoadingProfile(Admission),
    Accepted,
}

/// A login between `pre_login` and `login`.
#[derive(Debug)]
pub(crate) struct PendingAdmission {
    step: Step,
    /// The answer of `pre_login`.
    pub(super) admission: Admission,
    pub(super) is_spectator: bool,
    /// The player whose place it would take over.
    pub(super) claims: Option<PlayerId>,
    /// Why a stranger would have been turned away. While there is one, the login reserves no place.
    pub(super) refusal: Option<DisconnectReason>,
    /// `None` for a guest.
    pub(super) own_connection: Option<ConnectionId>,
}

impl PendingAdmission {
    /// Its exclusive account, once it has passed the checks that follow `pre_login`.
    pub(super) fn proven_account(&self) -> Option<&str> {
        self.admission.exclusive().filter(|_| !matches!(self.step, Step::Proving))
    }

    fn enter(&mut self, next: Step) {
        tracing::trace!(from = %self.step.name(), to = %next.name(), "admission changes");
        self.step = next;
    }
}

impl Step {
    fn name(&self) -> &'static str {
        match self {
            Self::Proving => "Proving",
            Self::AwaitingAccount => "AwaitingAccount",
            Self::LoadingProfile(_) => "LoadingProfile",
            Self::Accepted => "Accepted",
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct PendingAdmissions(BTreeMap<ApplicantId, PendingAdmission>);

pub(super) fn all(world: &World) -> impl Iterator<Item = (ApplicantId, &PendingAdmission)> {
    let logins = world.resource::<PendingAdmissions>().into_iter().flat_map(|all| &all.0);
    logins.map(|(&id, login)| (id, login))
}

pub(super) fn get<'w>(world: &'w World, applicant: &Applicant) -> Option<&'w PendingAdmission> {
    world.resource::<PendingAdmissions>()?.0.get(&applicant.id)
}

fn get_mut<'w>(
    world: &'w mut World,
    applicant: &Applicant,
) -> Result<&'w mut PendingAdmission, DisconnectReason> {
    let login = world.resource_mut().and_then(|PendingAdmissions(all)| all.get_mut(&applicant.id));
    login.ok_or_else(between_maps)
}

fn between_maps() -> DisconnectReason {
    DisconnectReason::Refused("the server is between maps".into())
}

pub(crate) fn withdraw(world: &mut World, applicant: &Applicant) -> Option<PendingAdmission> {
    world.resource_mut::<PendingAdmissions>()?.0.remove(&applicant.id)
}

/// Whether the framework asks the online session about this applicant itself, as the answer may
/// depend on an account that has yet to be proved.
pub(crate) fn is_checked_after_proof(world: &World, applicant: &Applicant) -> bool {
    get(world, applicant).is_none() && exclusive::is_in_use(world)
}

fn check_slots(world: &World, applicant: &Applicant) -> Result<(), DisconnectReason> {
    let installed = world.resource::<Installed>();
    installed.map_or(Ok(()), |installed| installed.online_slots.admit(world, applicant))
}

/// The applicant as the mode sees them. The runtime knows of neither kept states nor spectators.
fn as_known(world: &World, applicant: &Applicant) -> Applicant {
    let mut known = applicant.clone();
    known.is_returning = remembers(world, applicant);
    known.is_spectator = comes_to_spectate(world, applicant);
    known
}

pub(crate) fn pre_login(world: &mut World, applicant: &Applicant) -> LoginVerdict {
    match open(world, applicant) {
        Ok(()) => poll(world, applicant),
        Err(reason) => LoginVerdict::Refuse(reason),
    }
}

fn open(world: &mut World, applicant: &Applicant) -> Result<(), DisconnectReason> {
    members::forget_overdue(world);
    check_bans(world, applicant, None)?;
    let room = places::check_room_for(world, applicant);
    let refusal = if is_checked_after_proof(world, applicant) {
        check_slots(world, applicant).and(room).err()
    } else {
        room?;
        None
    };
    let known = as_known(world, applicant);
    let claims = members::claimed_by(world, applicant).map(|member| member.id);
    let admission = running_mode::run(world, |mode, world| mode.pre_login(world, &known));
    let login = PendingAdmission {
        step: Step::Proving,
        admission: admission.ok_or_else(between_maps)?,
        is_spectator: known.is_spectator,
        claims,
        refusal,
        own_connection: applicant.connection.filter(|_| applicant.local_index == 0),
    };
    let PendingAdmissions(all) = world.resource_mut().ok_or_else(between_maps)?;
    all.insert(applicant.id, login);
    Ok(())
}

pub(crate) fn poll(world: &mut World, applicant: &Applicant) -> LoginVerdict {
    advance(world, applicant).unwrap_or_else(LoginVerdict::Refuse)
}

/// Takes every step that can be taken now.
fn advance(world: &mut World, applicant: &Applicant) -> Result<LoginVerdict, DisconnectReason> {
    loop {
        let account = get_mut(world, applicant)?.proven_account().map(str::to_owned);
        if let Some(account) = &account {
            exclusive::check_precedence(world, applicant, account)?;
        }
        let login = get_mut(world, applicant)?;
        let next = match &mut login.step {
            Step::Proving => match login.admission.poll() {
                LoginVerdict::Accept => on_proof(world, applicant)?,
                verdict => return Ok(verdict),
            },
            Step::AwaitingAccount => {
                let account = account.unwrap_or_default();
                if !exclusive::end_others(world, applicant, &account)
                    || accounts::is_held(world, &account)
                {
                    return Ok(LoginVerdict::Pending);
                }
                let mut known = as_known(world, applicant);
                // It is still there if `pre_login` has answered at once.
                known.credential = None;
                let profile = running_mode::run(world, |mode, world| {
                    mode.load_profile(world, &known, &account)
                });
                Step::LoadingProfile(profile.ok_or_else(between_maps)?)
            }
            Step::LoadingProfile(profile) => match profile.poll() {
                LoginVerdict::Accept => {
                    login.admission.add_profile(std::mem::replace(profile, Admission::accept()));
                    Step::Accepted
                }
                verdict => return Ok(verdict),
            },
            Step::Accepted => return Ok(LoginVerdict::Accept),
        };
        get_mut(world, applicant)?.enter(next);
    }
}

/// Makes the checks that need the account. They come before anyone is logged out for this login.
fn on_proof(world: &mut World, applicant: &Applicant) -> Result<Step, DisconnectReason> {
    let login = get(world, applicant).ok_or_else(between_maps)?;
    check_bans(world, applicant, login.admission.account.as_deref())?;
    let Some(account) = login.admission.exclusive() else {
        return login.refusal.clone().map_or(Ok(Step::Accepted), Err);
    };
    check_slots(world, applicant)?;
    let owner = exclusive::owner(world, applicant);
    let is_spectator = comes_to_spectate(world, applicant);
    let takes_over_a_place = owner.is_some_and(|owner| owner.has_place(world.elapsed()))
        || exclusive::rivals(world, applicant, account)
            .any(|(_, rival)| rival.is_spectator == is_spectator);
    if login.refusal.is_some() && !takes_over_a_place {
        places::check_room_for(world, applicant)?;
    }
    let claims = owner.map(|owner| owner.id).or(login.claims);

    let login = get_mut(world, applicant)?;
    login.refusal = None;
    login.is_spectator = is_spectator;
    login.claims = claims;
    Ok(Step::AwaitingAccount)
}
