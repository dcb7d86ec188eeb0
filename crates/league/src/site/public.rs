//! The pages that anyone may see. They hold no words of a bot's or a compiler's.

use std::collections::{BTreeMap, HashMap};

use maud::{Markup, html};
use saltern_report::{Curve, Plot, Stroke, Table};
use saltern_stats::rating::share;
use saltern_viewer::{GamePage, Reviewed};

use super::layout::{self, GENERATOR, badge};
use crate::{
    Audience, EntrantId, Game as StoredGame, GameId, League, Purpose, Result, Role, Standings,
    StandingsRow, Status,
};

/// How many games an entrant's page lists, and how many the list of games.
pub(super) const LISTED_GAMES: [u32; 2] = [10, 50];
/// How many of an entrant's latest games its results are counted from.
const COUNTED_GAMES: u32 = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Page {
    Standings,
    Entrant(EntrantId),
    Games { entrant: Option<EntrantId>, before: Option<GameId> },
    Game(GameId),
    Private,
}

impl Page {
    pub fn named(name: &str, entrant: Option<EntrantId>, before: Option<GameId>) -> Option<Self> {
        let stem = name.strip_suffix(".html")?;
        match stem.split_once('-').unwrap_or((stem, "")) {
            ("index", "") => Some(Self::Standings),
            ("games", "") => Some(Self::Games { entrant, before }),
            ("private", "") => Some(Self::Private),
            ("entrant", id) => id.parse().ok().map(Self::Entrant),
            ("game", id) => id.parse().ok().map(Self::Game),
            _ => None,
        }
    }

    pub fn address(self) -> String {
        match self {
            Self::Standings => "index.html".to_owned(),
            Self::Private => "private.html".to_owned(),
            Self::Entrant(id) => format!("entrant-{id}.html"),
            Self::Game(id) => format!("game-{id}.html"),
            Self::Games { before: None, .. } => "games.html".to_owned(),
            Self::Games { entrant, before: Some(before) } => {
                let entrant = entrant.map(|id| format!("&entrant={id}")).unwrap_or_default();
                format!("games.html?before={before}{entrant}")
            }
        }
    }
}

pub(super) struct PublicPages<'a> {
    pub league: &'a League,
    pub standings: Standings,
    names: HashMap<EntrantId, String>,
    /// Whether the pages become files, which have no older games to turn to.
    is_export: bool,
}

/// Meetings, and how many of them were won.
#[derive(Default)]
struct Record(u32, f64);

impl<'a> PublicPages<'a> {
    pub fn new(league: &'a League, is_export: bool) -> Result<Self> {
        let (standings, names) =
            league.snapshot(|| Ok((league.standings()?.public(), league.class().aliases()?)))?;
        Ok(Self { league, standings, names, is_export })
    }

    pub fn row(&self, entrant: EntrantId) -> Option<&StandingsRow> {
        self.standings
            .entrants
            .iter()
            .chain(&self.standings.house)
            .find(|row| row.entrant == entrant)
    }

    pub fn render(&self, page: Page) -> Result<Option<String>> {
        let (title, body) = match page {
            Page::Standings => ("Standings", self.league.snapshot(|| self.front())?),
            Page::Entrant(id) => match self.row(id) {
                Some(row) => (row.name.as_str(), self.entrant(row)?),
                None => return Ok(None),
            },
            Page::Games { entrant, before } => {
                let games = self.games(entrant, before, LISTED_GAMES[1], false)?;
                let name = entrant.and_then(|id| self.names.get(&id));
                (
                    "Games",
                    html! { h1 { "Games" @if let Some(name) = name { " of " (name) } } (games) },
                )
            }
            Page::Game(id) => return self.game(id),
            Page::Private => {
                let shell = html! {
                    div #private { noscript { "This page needs JavaScript." } }
                    script type="module" src="private.js" {}
                };
                ("Your page", shell)
            }
        };
        Ok(Some(layout::page(&self.standings.title, title, &body)))
    }

    pub fn missing(&self, is_game: bool) -> String {
        let words =
            if is_game { "This game's replay is not kept." } else { "There is no such page." };
        layout::page(
            &self.standings.title,
            "Not found",
            &html! { h1 { "Not found" } p { (words) } },
        )
    }

    fn name(&self, entrant: EntrantId) -> &str {
        self.names.get(&entrant).map_or("", String::as_str)
    }

    /// An entrant's name, as a link if it has a page.
    pub fn link(&self, entrant: EntrantId) -> Markup {
        let name = self.name(entrant);
        html! {
            @if self.row(entrant).is_some() { a href=(Page::Entrant(entrant).address()) { (name) } }
            @else { (name) }
        }
    }

    pub fn deadline(&self) -> Markup {
        html! { @if let Some(time) = self.league.calendar().deadline { " Deadline: " (self.league.calendar().show(time)) "." } }
    }

    fn front(&self) -> Result<Markup> {
        let mut rows = self.standings.rows();
        rows.retain(|row| !matches!(row.status, Status::Withdrawn | Status::Invited));
        let interval = |row: &StandingsRow| {
            row.rating.zip(row.deviation).map(|(mean, it)| (mean - 2.0 * it, mean + 2.0 * it))
        };
        let ends = rows.iter().filter_map(|row| interval(row));
        let (least, most) =
            ends.fold((f64::MAX, f64::MIN), |all, it| (all.0.min(it.0), all.1.max(it.1)));
        let percent = |length: f64| 100.0 * length / (most - least).max(1.0);
        let mut curves = Vec::new();
        for (index, row) in
            rows.iter().filter(|it| it.rank.is_some()).take(Plot::MOST_CURVES).enumerate()
        {
            let points = self
                .league
                .games()
                .history(row.entrant)?
                .into_iter()
                .map(|it| (it.games as f64, it.rating.mean));
            curves.push(Curve::new(Stroke::Line, points).named(&row.name, index));
        }
        Ok(html! {
            @if let Some(table) = &self.standings.final_table {
                h1 { "Final" }
                p { "Each entrant played " (table.games) " games: against every other, on the same maps, from both sides." }
                table.list #final {
                    tr { th aria-label="Rank" { "#" } th.text { "Name" } th { "Version" } th { "Points" } }
                    @for row in &table.entrants {
                        tr { td { (row.rank) } td.text { (self.link(row.entrant)) } td { (row.version) } td { (row.points) } }
                    }
                }
            }
            h1 { "Standings" }
            p { "After " (self.standings.games) " ranked games." (self.deadline()) }
            table.list #standings {
                tr {
                    th aria-label="Rank" { "#" } th.text { "Name" } th { "Rating" } th.wide {}
                    th.wide { "Language" } th.wide { "Version" } th.wide { "Games" }
                }
                @for row in &rows {
                    tr.faint[row.role != Role::Entrant] {
                        td { @if let Some(rank) = row.rank { (rank) } }
                        td.text { (self.link(row.entrant)) @if row.role != Role::Entrant { " " small.tag { "built-in" } } }
                        td { @if row.status == Status::Playing { (row.rating_text()) } @else { (badge(row.status)) } }
                        td.wide {
                            @if let Some((low, high)) = interval(row) {
                                @let style = format!("left:{:.1}%;width:{:.1}%", percent(low - least), percent(high - low));
                                div.interval { span style=(style) {} }
                            }
                        }
                        td.wide { @if row.role == Role::Entrant { (row.language) } }
                        td.wide { @if let Some(version) = row.version { (version) } }
                        td.wide { (row.games) }
                    }
                }
            }
            p.key { "A lead of 200 points means finishing ahead in three games of four. ± is twice the standard error." }
            .plots { (Plot::new("The leaders' ratings over time", ["ranked games in the league", "rating"], curves, "")) }
        })
    }

    pub fn summary(row: &StandingsRow) -> Markup {
        html! {
            (badge(row.status))
            @if let Some(rank) = row.rank { " Rank " (rank) "." }
            @if row.rating.is_some() { " Rated " (row.rating_text()) " after " (row.games) " games." }
            @if let Some(version) = row.version {
                " Version " (version) @if !row.language.is_empty() { ", " (row.language) } "."
            }
        }
    }

    fn entrant(&self, row: &StandingsRow) -> Result<Markup> {
        let store = self.league.games();
        let (mut by_size, mut by_opponent) =
            (BTreeMap::<_, Record>::new(), HashMap::<_, Record>::new());
        let games = store.list(Audience::Public, Some(row.entrant), None, COUNTED_GAMES)?;
        let ranked: Vec<_> = games.iter().filter(|game| game.purpose == Purpose::Ranked).collect();
        for game in &ranked {
            let (own, others): (Vec<_>, Vec<_>) =
                game.seats.iter().partition(|it| it.entrant == row.entrant);
            for other in others {
                let format = by_size.entry((game.seats.len(), game.size)).or_default();
                for record in [format, by_opponent.entry(other.entrant).or_default()] {
                    *record = Record(record.0 + 1, record.1 + share(own[0].rank, other.rank));
                }
            }
        }
        let cells = |name, &Record(met, won): &Record| {
            [name, met.to_string(), format!("{:.0}%", 100.0 * won / f64::from(met))]
        };
        let sizes = by_size
            .iter()
            .map(|((players, size), it)| cells(format!("{size} × {size}, {players} players"), it));
        let mut opponents: Vec<_> = by_opponent.iter().collect();
        opponents.sort_by_key(|(id, record)| (std::cmp::Reverse(record.0), **id));
        let opponents = opponents.into_iter().map(|(id, it)| cells(self.name(*id).to_owned(), it));

        let history = store.history(row.entrant)?;
        let band = history.iter().map(|crate::RatingPoint { games, rating: it, .. }| {
            (*games as f64, (it.mean - 2.0 * it.deviation, it.mean + 2.0 * it.deviation))
        });
        let line =
            Curve::new(Stroke::Line, history.iter().map(|it| (it.games as f64, it.rating.mean)));
        let span = history.first().zip(history.last());
        let key = span.map(|(a, b)| {
            format!(
                "From {} to {}. The band is twice the standard error.",
                self.league.calendar().show(a.at),
                self.league.calendar().show(b.at)
            )
        });
        let axes = ["ranked games in the league", "rating"];
        let plot = Plot::new(
            "Rating over time",
            axes,
            vec![Curve::band(band), line],
            &key.unwrap_or_default(),
        );
        Ok(html! {
            h1 { (row.name) }
            p { (Self::summary(row)) }
            .plots { (plot) }
            h2 { "Latest games" }
            (self.games(Some(row.entrant), None, LISTED_GAMES[0], false)?)
            .columns {
                div { (Table::new("By size", ["Game", "Rivals", "Ahead"], sizes)) }
                div { (Table::new("By opponent", ["Opponent", "Games", "Ahead"], opponents)) }
            }
            @if !ranked.is_empty() {
                p.key { "How often it finished ahead of a rival, in its latest " (ranked.len()) " ranked games." }
            }
        })
    }

    /// A list of games, and `with_logs` a place for the log of each.
    pub fn games(
        &self,
        entrant: Option<EntrantId>,
        before: Option<GameId>,
        most: u32,
        with_logs: bool,
    ) -> Result<Markup> {
        let games = self.league.games().list(Audience::Public, entrant, before, most)?;
        let last = games.get(most as usize - 1).filter(|_| !self.is_export);
        Ok(html! {
            @if games.is_empty() { p { "There are none." } }
            ul.cards {
                @for game in &games {
                    li {
                        (self.card(game, entrant))
                        @if with_logs && game.has_replay { details data-log=(game.id) { summary { "Your log" } pre {} } }
                    }
                }
            }
            @if let Some(last) = last {
                p { a href=(Page::Games { entrant, before: Some(last.id) }.address()) { "Earlier games" } }
            }
        })
    }

    fn card(&self, game: &StoredGame, entrant: Option<EntrantId>) -> Markup {
        let purpose = game.purpose.label();
        let mut seats: Vec<_> = game.seats.iter().collect();
        seats.sort_by_key(|seat| seat.rank);
        html! {
            p {
                @if game.has_replay { a href=(Page::Game(game.id).address()) { "Watch game " (game.id) } }
                @else { "Game " (game.id) }
                " " small { (game.size) " × " (game.size) " · " (purpose) " · " time { (self.league.calendar().show(game.at)) } }
            }
            .seats {
                @for seat in seats {
                    span {
                        (seat.rank) ". "
                        @if Some(seat.entrant) == entrant { strong { (self.name(seat.entrant)) } }
                        @else { (self.link(seat.entrant)) }
                        " " @if let Some(fault) = &seat.fault { span.bad { (fault) } } @else { (seat.score) }
                    }
                }
            }
        }
    }

    fn game(&self, id: GameId) -> Result<Option<String>> {
        let Some((_, replay)) = self.league.games().replay(Audience::Public, id)? else {
            return Ok(None);
        };
        let mut page = GamePage::new(&replay);
        page.reviewed = Reviewed::Nobody;
        (page.name, page.back) = (format!("Game {id}"), Some("games.html".to_owned()));
        Ok(Some(format!("<!-- {GENERATOR} -->\n{}", page.to_html())))
    }
}
