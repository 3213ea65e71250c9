//! The check that ends each run.

use crate::script::{Script, Unit};

/// Libraries may round differently at the very edge of the view.
const SURELY_IN_VIEW: f32 = 0.9999;
/// A library may keep a unit for a while after it has left the view.
const SURELY_OUT_OF_VIEW: f32 = 1.5;

/// The units that a client must have.
pub(crate) fn due_to(script: &Script, client: usize) -> impl Iterator<Item = (usize, &Unit)> {
    let units = script.units().iter().enumerate();
    units.filter(move |(_, unit)| script.is_in_view(client, unit, SURELY_IN_VIEW))
}

/// Checks what a client `holds`: each unit in its view once, as the script has it, and none from
/// far beyond. Floats must be exact, unless they are `quantised`.
pub fn check_view(
    script: &Script,
    client: usize,
    holds: &[Unit],
    quantised: bool,
) -> Result<(), String> {
    let mut copies = vec![None; script.units().len()];
    for copy in holds {
        let slot = copy.index().and_then(|index| copies.get_mut(index));
        let is_new = slot.is_some_and(|slot| slot.replace(copy).is_none());
        if !is_new || !script.is_in_view(client, copy, SURELY_OUT_OF_VIEW) {
            return Err(format!("client {client} should not have {copy:?}"));
        }
    }
    let is_right = |copy, unit| if quantised { is_close(copy, unit) } else { copy == unit };
    let wrong = due_to(script, client)
        .find(|&(index, unit)| !copies[index].is_some_and(|copy| is_right(copy, unit)));
    match wrong {
        Some((index, unit)) => Err(format!("client {client} has {:?} for {unit:?}", copies[index])),
        None => Ok(()),
    }
}

/// Within half a step, and the rounding of an `f32`.
fn is_close(copy: &Unit, unit: &Unit) -> bool {
    copy.position.iter().zip(unit.position).all(|(copy, exact)| (copy - exact).abs() <= 0.052)
        && (copy.yaw - unit.yaw).abs() <= 0.0051
        && (copy.health, copy.team) == (unit.health, unit.team)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Job, Workload};

    fn script(workload: Workload) -> Script {
        let size = workload.size().scaled(0.01);
        Script::new(&Job { workload, size, ticks: 1, patience: None })
    }

    #[test]
    fn a_stale_a_missing_and_a_double_unit_fail() {
        let mut script = script(Workload::Swarm);
        let stale = script.units().to_vec();
        script.next_tick();
        let fresh = script.units();
        assert_eq!(check_view(&script, 0, fresh, false), Ok(()));
        for wrong in [&stale, &fresh[1..], &[fresh, &fresh[..1]].concat()] {
            assert!(check_view(&script, 0, wrong, true).is_err());
        }
    }

    #[test]
    fn only_a_quantised_run_may_round() {
        let script = script(Workload::Swarm);
        let mut rounded = script.units().to_vec();
        rounded[0].position[0] += 0.04;
        assert_eq!(check_view(&script, 0, &rounded, true), Ok(()));
        assert!(check_view(&script, 0, &rounded, false).is_err());
    }

    #[test]
    fn a_player_has_its_surroundings_and_not_the_whole_map() {
        let script = script(Workload::Royale);
        let near: Vec<_> = due_to(&script, 3).map(|(_, unit)| unit.clone()).collect();
        assert_eq!(check_view(&script, 3, &near, false), Ok(()));
        assert!(check_view(&script, 3, script.units(), false).is_err());
    }
}
