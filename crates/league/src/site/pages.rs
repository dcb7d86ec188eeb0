//! What anyone may know of the league at one moment. Public pages are made from this and from the
//! public games alone, so they cannot hold a real name, a mark or a bot's own words.

use std::collections::HashMap;

use maud::{Markup, html};

use super::{
    address::{Page, public_key},
    layout::{Layout, count, tile},
    memory::Memory,
};
use crate::{EntrantId, League, Result, Standings, StandingsRow};

pub(super) struct Pages<'a> {
    pub layout: Layout<'a>,
    pub league: &'a League,
    /// Only those who play, under their aliases.
    pub standings: Standings,
    /// `None` in an export.
    pub memory: Option<&'a Memory>,
    aliases: HashMap<EntrantId, String>,
    /// Each entrant's place in [`Self::rows`].
    places: HashMap<EntrantId, usize>,
}

impl<'a> Pages<'a> {
    pub fn new(layout: Layout<'a>, memory: Option<&'a Memory>) -> Result<Self> {
        let league = layout.league;
        let (standings, aliases) =
            league.snapshot(|| Ok((league.standings()?.public(), league.class().aliases()?)))?;
        let places = standings
            .entrants
            .iter()
            .chain(&standings.house)
            .map(|row| row.entrant)
            .zip(0..)
            .collect();
        Ok(Self { layout, league, standings, memory, aliases, places })
    }

    fn rows(&self) -> impl Iterator<Item = &StandingsRow> {
        self.standings.entrants.iter().chain(&self.standings.house)
    }

    pub fn row(&self, entrant: EntrantId) -> Option<&StandingsRow> {
        self.rows().nth(*self.places.get(&entrant)?)
    }

    pub fn row_with_key(&self, key: &str) -> Option<&StandingsRow> {
        self.rows().find(|row| public_key(&row.alias) == key)
    }

    /// The entrants who have a rank, the best first.
    pub fn ranked(&self) -> impl Iterator<Item = &StandingsRow> {
        self.standings.entrants.iter().filter(|row| row.rank.is_some())
    }

    pub fn alias(&self, entrant: EntrantId) -> &str {
        self.aliases.get(&entrant).map_or("", String::as_str)
    }

    /// An entrant's alias, as a link if it has a page.
    pub fn link(&self, entrant: EntrantId) -> Markup {
        match self.row(entrant) {
            Some(row) => entrant_link(&row.alias),
            None => html! { bdi { (self.alias(entrant)) } },
        }
    }

    /// The tile with an entrant's place: in the final once that is over, and until then by rating.
    pub fn standing_tile(&self, entrant: EntrantId) -> Markup {
        let finalists = self.standings.final_table.iter().flat_map(|table| &table.entrants);
        let finalists: Vec<_> = finalists.collect();
        if let Some(own) = finalists.iter().find(|finalist| finalist.entrant == entrant) {
            let others = finalists.iter().filter(|other| other.rank == own.rank).count() - 1;
            let remark = html! {
                "Points: " (own.points) "."
                @if others > 0 { " It shares this rank with " (count(others as u64, "other")) "." }
            };
            return tile("Final", format!("Rank {} of {}", own.rank, finalists.len()), remark);
        }
        let Some(row) = self.row(entrant).filter(|row| row.rating.is_some()) else {
            return tile("Standing", "No rank yet", "A rank comes with the first ranked games.");
        };
        let rated = format!("Rated {} after {}.", row.rating_text(), count(row.games, "game"));
        let Some(rank) = row.rank else { return tile("Standing", "Built-in bot", rated) };
        let close = || self.ranked().filter(|other| is_too_close(row, other));
        let ranks = || close().filter_map(|other| other.rank);
        let remark = html! {
            (rated)
            @match (close().count(), ranks().min(), ranks().max()) {
                (2.., Some(best), Some(worst)) if best < worst => {
                    " Ranks " (best) " to " (worst) " are too close to call."
                }
                (2.., ..) => " It shares this rank.",
                _ => {}
            }
        };
        tile("Standing", format!("Rank {rank} of {}", self.ranked().count()), remark)
    }
}

pub(super) fn entrant_link(alias: &str) -> Markup {
    html! { a href=(Page::Entrant(public_key(alias)).address()) { bdi { (alias) } } }
}

/// Whether two ratings differ by less than twice the standard error of their difference.
pub(super) fn is_too_close(a: &StandingsRow, b: &StandingsRow) -> bool {
    let rating = |row: &StandingsRow| row.rating.zip(row.deviation);
    rating(a).zip(rating(b)).is_some_and(|(a, b)| (a.0 - b.0).abs() < 2.0 * a.1.hypot(b.1))
}
