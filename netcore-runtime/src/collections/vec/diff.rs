//! Finds few edits that lead from one list to another, in `n log n` time whatever they hold.
//!
//! General diff crates know no "changed in place", which is the edit that games make most. This
//! finds the fewest edits while that is cheap, and settles for a good guess after that.

use super::script::{Edit, Script};
use crate::wire::Bits;

/// The search for the fewest edits gives up past this many,
const MAX_EDITS: isize = 1024;
/// or past this many steps for each element.
const STEPS_PER_ELEMENT: usize = 32;

/// Stands for an element. Equal elements have the same one.
type Token = u32;

/// The script covers both lists to their ends.
pub(super) fn diff(old: &[&Bits], new: &[&Bits]) -> Script {
    let mut script = Script::default();
    between_common_ends(old, new, &mut script, |old, new, script| {
        let tokens = tokens(&[old, new].concat());
        let (old, new) = tokens.split_at(old.len());
        let found = fewest_edits(old, new).unwrap_or_else(|| {
            std::cmp::min_by_key(by_position(old, new), by_anchors(old, new), Script::cost)
        });
        append(script, &found);
    });
    script
}

fn append(script: &mut Script, more: &Script) {
    for span in more.spans() {
        script.push(span.edit, span.count);
    }
}

/// Keeps what both lists start and end with, and calls `middle` if both have something between.
fn between_common_ends<T: PartialEq>(
    old: &[T],
    new: &[T],
    script: &mut Script,
    middle: impl FnOnce(&[T], &[T], &mut Script),
) {
    let head = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    let old = &old[head..];
    let new = &new[head..];
    let tail = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
    let old = &old[..old.len() - tail];
    let new = &new[..new.len() - tail];
    script.push(Edit::Keep, head);
    if old.is_empty() || new.is_empty() {
        script.push(Edit::Remove, old.len());
        script.push(Edit::Add, new.len());
    } else {
        middle(old, new, script);
    }
    script.push(Edit::Keep, tail);
}

/// By sorting, as a sender could choose elements that collide in a hash table.
fn tokens(elements: &[&Bits]) -> Vec<Token> {
    let mut order: Vec<usize> = (0..elements.len()).collect();
    order.sort_unstable_by_key(|&index| elements[index]);
    let mut tokens = vec![0; elements.len()];
    for (token, equal) in (0..).zip(order.chunk_by(|&a, &b| elements[a] == elements[b])) {
        for &index in equal.iter() {
            tokens[index] = token;
        }
    }
    tokens
}

fn by_position(old: &[Token], new: &[Token]) -> Script {
    let mut script = Script::default();
    for (old, new) in old.iter().zip(new) {
        script.push(if old == new { Edit::Keep } else { Edit::Change }, 1);
    }
    script.push(Edit::Remove, old.len().saturating_sub(new.len()));
    script.push(Edit::Add, new.len().saturating_sub(old.len()));
    script
}

/// Keeps the elements that are unique in both lists and still in order, and solves the gaps.
fn by_anchors(old: &[Token], new: &[Token]) -> Script {
    let mut counts = vec![(0_u32, 0_u32, 0); old.len() + new.len()];
    for &token in old.iter() {
        counts[token as usize].0 += 1;
    }
    for (index, &token) in new.iter().enumerate() {
        let count = &mut counts[token as usize];
        count.1 += 1;
        count.2 = index;
    }
    let unique = old.iter().enumerate().filter_map(|(old, &token)| match counts[token as usize] {
        (1, 1, new) => Some((old, new)),
        _ => None,
    });

    let mut script = Script::default();
    let mut from = (0, 0);
    let anchors = longest_ascending(&unique.collect::<Vec<_>>());
    for to in anchors.into_iter().chain([(old.len(), new.len())]) {
        let gaps = (&old[from.0..to.0], &new[from.1..to.1]);
        between_common_ends(gaps.0, gaps.1, &mut script, |old, new, script| {
            append(script, &fewest_edits(old, new).unwrap_or_else(|| by_position(old, new)));
        });
        script.push(Edit::Keep, usize::from(to.0 < old.len()));
        from = (to.0 + 1, to.1 + 1);
    }
    script
}

/// The longest subsequence of `pairs` whose second numbers ascend.
fn longest_ascending(pairs: &[(usize, usize)]) -> Vec<(usize, usize)> {
    // For each length, the pair with the least number that ends such a subsequence.
    let mut ends: Vec<usize> = Vec::new();
    let mut previous = Vec::with_capacity(pairs.len());
    for (index, pair) in pairs.iter().enumerate() {
        let len = ends.partition_point(|&end| pairs[end].1 < pair.1);
        previous.push(len.checked_sub(1).map(|shorter| ends[shorter]));
        match ends.get_mut(len) {
            Some(end) => *end = index,
            None => ends.push(index),
        }
    }
    let backwards = std::iter::successors(ends.last().copied(), |&index| previous[index]);
    let mut longest: Vec<_> = backwards.map(|index| pairs[index]).collect();
    longest.reverse();
    longest
}

/// How far a number of edits gets on one diagonal, which is a new index less an old one.
#[derive(Clone, Copy)]
struct DiffPath {
    last_edit: Edit,
    /// The old index right after that edit, and after the equal elements that follow.
    start: u32,
    end: u32,
}

/// Levenshtein's distance by furthest-reaching diagonals. `None` if that takes too long.
fn fewest_edits(old: &[Token], new: &[Token]) -> Option<Script> {
    let mut steps_left = STEPS_PER_ELEMENT * (old.len() + new.len());
    let goal = new.len() as isize - old.len() as isize;
    // Row `edits` has the diagonals `-edits..=edits`, and so starts at `edits²`.
    let mut rows: Vec<Option<DiffPath>> = Vec::new();
    let reach = |rows: &[Option<DiffPath>], edits: isize, diagonal: isize| {
        (diagonal.abs() <= edits).then(|| rows[(edits * edits + edits + diagonal) as usize])?
    };
    let came_from = |edit, diagonal: isize| match edit {
        Edit::Add => diagonal - 1,
        Edit::Remove => diagonal + 1,
        _ => diagonal,
    };

    for edits in 0..=MAX_EDITS {
        for diagonal in -edits..=edits {
            // Of equals `max_by_key` takes the last, so a change is preferred.
            let ways = [Edit::Add, Edit::Remove, Edit::Change].into_iter().filter_map(|edit| {
                let before = reach(&rows, edits - 1, came_from(edit, diagonal))?;
                let start = before.end as usize + usize::from(edit.takes_old());
                let inside = start <= old.len() && start.checked_add_signed(diagonal)? <= new.len();
                inside.then_some((edit, start))
            });
            let best = ways.max_by_key(|way| way.1).or((edits == 0).then_some((Edit::Keep, 0)));
            let mut equal = 0;
            rows.push(best.map(|(last_edit, start)| {
                let rest = old[start..].iter().zip(&new[start.wrapping_add_signed(diagonal)..]);
                equal = rest.take_while(|(old, new)| old == new).count();
                DiffPath { last_edit, start: start as u32, end: (start + equal) as u32 }
            }));
            steps_left = steps_left.checked_sub(1 + equal)?;
        }
        if reach(&rows, edits, goal).is_some_and(|reach| reach.end as usize == old.len()) {
            let mut path = Vec::new();
            let mut diagonal = goal;
            for edits in (0..=edits).rev() {
                let step = reach(&rows, edits, diagonal)?;
                diagonal = came_from(step.last_edit, diagonal);
                path.push(step);
            }
            let mut script = Script::default();
            for step in path.iter().rev() {
                script.push(step.last_edit, usize::from(step.last_edit != Edit::Keep));
                script.push(Edit::Keep, (step.end - step.start) as usize);
            }
            return Some(script);
        }
    }
    None
}
