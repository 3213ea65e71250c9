//! A mode that answers some logins after a delay.

use std::time::Duration;

use netcore::prelude::*;

/// The option of a player whose login is answered later.
pub(crate) const SLOW_LOGIN: &str = "slow";
const DELAY: Duration = Duration::from_millis(400);

#[derive(Default)]
pub(crate) struct SlowLoginMode {
    /// The answers that wait, each with the time at which it is due.
    answers: Vec<(Duration, Answer)>,
}

impl GameMode for SlowLoginMode {
    fn pre_login(&mut self, world: &mut World, applicant: &Applicant) -> Admission {
        if applicant.options.get(SLOW_LOGIN).is_none() {
            return Admission::accept();
        }
        let (admission, answer) = Admission::later();
        self.answers.push((world.elapsed() + DELAY, answer));
        admission
    }

    fn tick(&mut self, world: &mut World, _: Duration) {
        let due = self.answers.extract_if(.., |(at, _)| *at <= world.elapsed());
        for (_, answer) in due {
            answer.send(Admission::accept());
        }
    }
}
