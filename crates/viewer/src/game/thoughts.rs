//! An f-log in the form that the page reads.

use std::collections::BTreeMap;

use saltern_formats::flog::{Flog, ships_named};
use saltern_game::Torus;
use serde::Serialize;

#[derive(Serialize)]
pub(super) struct PageFlog<'a> {
    name: &'a str,
    seat: Option<u8>,
    /// Whether the player in that seat wrote it, and not another bot in a rerun.
    own: bool,
    texts: &'a [String],
    /// For each text, the ships that it names.
    ships: Vec<Vec<i64>>,
    /// For each turn, runs of four: a cell, and its message, colour and topic among the texts.
    turns: BTreeMap<u32, Vec<u32>>,
}

impl<'a> PageFlog<'a> {
    /// `flog` without the remarks that lie off `torus`.
    pub fn new(flog: &'a Flog, torus: Torus) -> Self {
        let mut turns = BTreeMap::<u32, Vec<u32>>::new();
        for (turn, cell, texts) in flog.entries().filter(|&(_, cell, _)| torus.contains(cell)) {
            turns.entry(turn).or_default().extend([torus.index(cell) as u32].iter().chain(&texts));
        }
        let ships = flog.texts().iter().map(|text| ships_named(text).map(|ship| ship.0).collect());
        let (seat, own) = (flog.seat.map(|seat| seat.0), !flog.is_rerun);
        Self { name: &flog.name, seat, own, texts: flog.texts(), ships: ships.collect(), turns }
    }
}
