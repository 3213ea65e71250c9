//! Files that are cut, corrupt, foreign, empty or from the future.

use std::time::Duration;

use fastrand::Rng;
use netcore::replay::{Playback, ReplayError};

use crate::cast::{game, picture};
use crate::shoot::shoot;
use crate::tape::{blocks, dump, open, play};

/// The block with this content, and checksums that agree.
fn with_content(block: &[u8], content: &[u8]) -> Vec<u8> {
    let stored = miniz_oxide::deflate::compress_to_vec(content, 1);
    let words = [content.len() as u32, stored.len() as u32, crc32fast::hash(&stored)];
    [sealed(&[&block[..17], words.map(u32::to_le_bytes).as_flattened()].concat()), stored].concat()
}

fn sealed(bytes: &[u8]) -> Vec<u8> {
    [bytes, &crc32fast::hash(bytes).to_le_bytes()].concat()
}

/// The signature, and then each block.
fn split(file: &[u8]) -> Vec<Vec<u8>> {
    let cuts: Vec<_> =
        [0].into_iter().chain(blocks(file).iter().map(|it| it.0)).chain([file.len()]).collect();
    cuts.windows(2).map(|cut| file[cut[0]..cut[1]].to_vec()).collect()
}

#[test]
fn a_file_cut_at_any_byte_plays_up_to_the_cut() {
    let (file, ticks) = shoot(0, 130);
    let blocks = blocks(&file);
    let playable = blocks[3].0;
    let mut lengths = Vec::new();
    for len in 0..file.len() {
        let replay = match (open(&file[..len]), len) {
            (Err(ReplayError::Empty), 0) => continue,
            (Err(ReplayError::NoFrames), _) if len < playable => continue,
            (opened, _) => opened.unwrap_or_else(|error| panic!("at {len}: {error}")),
        };
        assert!(!replay.is_complete());
        let is_longer = lengths.last() != Some(&replay.duration());
        assert!(!is_longer || blocks.iter().any(|block| block.0 == len));
        if is_longer {
            lengths.push(replay.duration());
        }
        if is_longer || len % 97 == 0 {
            let mut playback = Playback::new(game(), replay).unwrap();
            playback.tick(Duration::MAX).unwrap();
            let tick = ticks.iter().find(|tick| tick.time == playback.time()).unwrap();
            assert_eq!(picture(playback.world()), tick.picture);
        }
    }
    assert_eq!(lengths.last(), Some(&ticks[129].time));
    assert!(lengths.windows(2).all(|pair| pair[1] - pair[0] < Duration::from_millis(1050)));

    let zeroed = [&file[..blocks[4].0], &[0; 4096]].concat();
    assert_eq!(open(&zeroed).unwrap().duration(), lengths[1]);
}

#[test]
fn a_flipped_bit_anywhere_is_noticed() {
    let file = shoot(0, 70).0;
    let mut rng = Rng::with_seed(1);
    for at in 0..file.len() {
        let mut damaged = file.clone();
        damaged[at] ^= 1 << rng.u8(..8);
        match open(&damaged).and_then(|mut replay| replay.verify(drop)) {
            Err(ReplayError::Foreign(_)) if at < 8 => {}
            Err(ReplayError::Corrupt { offset, .. }) if offset <= at as u64 => {}
            other => panic!("byte {at}: {other:?}"),
        }
    }
}

#[test]
fn playback_stops_at_damage_and_can_seek_away_from_it() {
    let (mut file, ticks) = shoot(0, 200);
    let third = blocks(&file)[5].0;
    file[third + 40] ^= 1;
    let mut playback = play(game(), &file);
    let error = playback.tick(Duration::MAX).unwrap_err();
    let message = format!("the file is corrupt at byte {third}: a block's checksum is wrong");
    assert_eq!(error.to_string(), message);
    assert!(playback.is_at_end() && playback.tick(Duration::MAX).is_ok());
    let last = ticks.iter().find(|tick| tick.time == playback.time()).unwrap();
    assert_eq!(picture(playback.world()), last.picture);

    assert!(playback.seek(Duration::MAX).is_err());
    playback.seek(ticks[50].time).unwrap();
    playback.step().unwrap();
    assert_eq!(picture(playback.world()), ticks[51].picture);
}

#[test]
fn each_kind_of_bad_file_is_named() {
    let parts = split(&shoot(0, 200).0);
    let newer = [sealed(&[&parts[0][..8], &3_u32.to_le_bytes()].concat()), vec![7; 99]].concat();
    let reordered = [&parts[..4], &[parts[5].clone(), parts[4].clone()]].concat().concat();
    let mut huge = parts[1][..29].to_vec();
    huge[17..21].copy_from_slice(&u32::MAX.to_le_bytes());
    let mut bomb = with_content(&parts[1], &vec![0; 1 << 20]);
    bomb[17..21].copy_from_slice(&100_u32.to_le_bytes());
    for (file, cause) in [
        (Vec::new(), "the file is empty"),
        (b"PK\x03\x04 and so on and on".to_vec(), "the file is not a netcore replay"),
        (newer, "version 3 of its format, and this release of netcore reads up to version 2"),
        (reordered, "a block is out of order"),
        ([parts[0].clone(), sealed(&huge)].concat(), "a block is over 256 MiB"),
        ([&parts[0], &sealed(&bomb[..29]), &bomb[33..]].concat(), "does not inflate to its length"),
    ] {
        let message = open(&file).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn an_optional_block_of_a_later_release_is_passed_over() {
    let file = shoot(0, 70).0;
    let mut parts = split(&file);
    let mut block = parts[1].clone();
    block[0] = b'x';
    parts.insert(5, with_content(&block, b"chapter marks"));
    assert_eq!(dump(&parts.concat()).unwrap(), dump(&file).unwrap());
}
