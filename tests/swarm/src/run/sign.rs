//! Checks the fields that differ between the two builds.

use super::Run;
use crate::breach::{Checked, uphold};
use crate::game::sign;

impl Run {
    pub(super) fn repaint_the_sign(&mut self) {
        sign::repaint(self.sim.server());
        self.log("the sign is repainted".into());
    }

    pub(super) fn check_sign(&mut self, index: usize) -> Checked {
        let machine = &mut self.machines[index];
        let copy = sign::read(self.sim.client_ref(machine.client));
        let last = std::mem::replace(&mut machine.sign, copy.map(|(id, number, _)| (id, number)));
        let Some((id, number, is_whole)) = copy else { return Ok(()) };
        uphold!(
            Atomic,
            is_whole,
            "the sign {id} has values that do not go with its number {number}"
        );
        let is_newer =
            last.is_none_or(|(last_id, last_number)| last_id != id || last_number <= number);
        uphold!(NeverBackwards, is_newer, "the sign {id} has gone back to {number}");
        Ok(())
    }
}
