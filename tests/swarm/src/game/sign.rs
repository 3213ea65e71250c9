//! A type whose fields differ between the two builds. One number decides all of a sign's values, so a copy
//! shows by itself whether it is a state that the server had.

use netcore::prelude::*;

/// As the earlier build has it.
pub(crate) mod earlier {
    use super::*;

    #[derive(NetValue, Debug, Default, PartialEq)]
    pub(super) struct Letter {
        pub(super) size: u8,
    }

    #[derive(Replicate, Debug, Default, PartialEq)]
    pub(crate) struct Sign {
        #[replicated]
        pub(super) number: u32,
        #[replicated]
        pub(super) removed: u8,
        #[replicated]
        pub(super) initial: Letter,
        #[replicated]
        pub(super) letters: NetVec<Letter>,
    }

    impl Actor for Sign {}
}

#[derive(NetValue, Debug, Default, PartialEq)]
struct Letter {
    colour: u16,
    size: u8,
}

#[derive(Replicate, Debug, Default, PartialEq)]
pub(crate) struct Sign {
    #[replicated]
    added: String,
    #[replicated]
    letters: NetVec<Letter>,
    #[replicated]
    initial: Letter,
    #[replicated]
    number: u32,
}

impl Actor for Sign {}

fn letter(number: u32) -> Letter {
    Letter { colour: number as u16, size: (number / 2) as u8 }
}

/// The numbers of a sign's letters. Each new state adds one, and soon drops one too.
fn letters_of(number: u32) -> std::ops::Range<u32> {
    number.saturating_sub(4)..number
}

/// Gives the map's sign its next state.
pub(crate) fn repaint(world: &mut World) {
    let id = world.single::<Sign>().unwrap_or_else(|| world.spawn(Sign::default()));
    let mut sign = world.get_mut(id).unwrap();
    let number = sign.number + 1;
    sign.number = number;
    sign.added = number.to_string();
    sign.initial = letter(number);
    sign.letters.push(letter(number - 1));
    if sign.letters.len() > letters_of(number).len() {
        sign.letters.remove(0);
    }
}

/// A client's copy, by either build: its id, its number, and whether its other values go with that.
pub(crate) fn read(world: &World) -> Option<(NetId, u32, bool)> {
    if let Some((id, sign)) = world.iter::<earlier::Sign>().next() {
        let sizes = letters_of(sign.number).map(|number| letter(number).size);
        let is_whole = sign.removed == 0
            && sign.initial.size == letter(sign.number).size
            && sign.letters.iter().map(|letter| letter.size).eq(sizes);
        return Some((id.id(), sign.number, is_whole));
    }
    let (id, sign) = world.iter::<Sign>().next()?;
    let letters: Vec<Letter> = letters_of(sign.number).map(letter).collect();
    let is_whole = sign.added == sign.number.to_string()
        && sign.initial == letter(sign.number)
        && sign.letters.iter().eq(&letters);
    Some((id.id(), sign.number, is_whole))
}
