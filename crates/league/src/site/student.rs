//! A student's own pages. The teacher can read them too, without the forms.

use std::collections::HashMap;

use maud::{Markup, html};

use super::{
    address::{Page, public_key},
    game_rows,
    layout::{Tone, count, status_tag, tag, tile},
    mark,
    memory::{Memory, StudentReview},
    pages::Pages,
    refusal::sentence,
    results::{ENTRANT_GAMES, LISTED_GAMES},
    review::reviewable,
};
use crate::{
    Audience, Entrant, Error, Game, GameId, League, Record, Result, Status, Time, Version,
};

/// How many versions are listed before the rest are folded away.
const OPEN_VERSIONS: usize = 4;
const REQUESTED_GAMES: u32 = 5;

pub(super) struct StudentPages<'a> {
    pub pages: &'a Pages<'a>,
    pub memory: &'a Memory,
    /// The student or the teacher.
    pub audience: Audience,
    pub student: &'a Entrant,
}

/// Why the student cannot upload now, if that is so.
pub(super) fn why_no_uploads(
    league: &League,
    memory: &Memory,
    student: &Entrant,
) -> Result<Option<String>> {
    if !memory.takes_uploads {
        let reason =
            "This league has no sandbox, and takes no uploads. Give your bot to the teacher.";
        return Ok(Some(reason.to_owned()));
    }
    match league.hand_ins().check_upload(student, Time::now(), 0) {
        Err(Error::Input(reason)) => Ok(Some(sentence(&reason))),
        checked => checked.map(|()| None),
    }
}

/// Whether a version that passed its check is terminated in most of its games.
pub(super) fn mostly_fails(version: &Version) -> bool {
    version.status == Status::Playing && 2 * version.faults > version.played
}

/// A version's status, which is "playing" only if it gets through its games.
pub(super) fn version_tag(version: &Version) -> Markup {
    match version.status {
        _ if mostly_fails(version) => tag(Tone::Bad, "fails in games"),
        Status::Waiting if !version.league_error.is_empty() => {
            tag(Tone::Warning, "held up by the league's machine")
        }
        Status::Waiting => tag(Tone::Plain, "being built and checked"),
        status => status_tag(status),
    }
}

pub(super) fn terminations(version: &Version) -> String {
    format!("terminated in {} of {}", version.faults, count(version.played, "game"))
}

impl StudentPages<'_> {
    pub fn home(&self) -> Result<Markup> {
        let Self { pages, student, .. } = *self;
        let league = pages.league;
        let records = league.hand_ins().records(student)?;
        let mark = league.marks().summary(student.id)?.filter(|mark| !mark.parts.is_empty());
        let review =
            student.playing.as_ref().and_then(|own| self.memory.review(student.id, own.id));
        let is_open = mark.as_ref().is_some_and(|mark| mark.provisional);
        Ok(html! {
            (self.heading())
            @if self.is_own() {
                form.card.notice #from-studio hidden {
                    p { "The studio has packed your bot. Hand it in as your new version?" }
                    button.primary { "Hand in" } button value="discard" { "Not now" } output {}
                }
            }
            dl.tiles #figures data-live {
                (pages.standing_tile(student.id))
                (self.version_tile(&records))
                (self.mend_tile(review.as_ref()))
                (pages.layout.deadline_tile(league.calendar().deadline_of(student)))
            }
            div.columns.own {
                div {
                    section #failures data-live { (self.failures()?) }
                    (self.review(review.as_ref())?)
                    (self.games()?)
                }
                div {
                    @if self.is_own() { section #hand-in data-live { (self.hand_in()?) } }
                    section #marks data-live {
                        @if let Some(mark) = mark.as_ref().filter(|_| student.latest.is_some() || !is_open) {
                            (mark::card(pages.layout, mark, &HashMap::new()))
                            a.button.more href=(self.address("explain=true")) { "See the games behind it" }
                        }
                    }
                    section #versions data-live { (self.versions(&records)?) }
                    @if self.is_own() { (self.alias_form()) }
                }
            }
        })
    }

    fn is_own(&self) -> bool {
        matches!(self.audience, Audience::Student(_))
    }

    /// The address of one of these pages, with `field` in its query.
    fn address(&self, field: &str) -> String {
        let whose =
            if self.is_own() { String::new() } else { format!("student={}&", self.student.id) };
        format!("{}?{whose}{field}", Page::Private.address())
            .trim_end_matches(['?', '&'])
            .to_owned()
    }

    fn heading(&self) -> Markup {
        let Self { pages, student, .. } = *self;
        html! {
            div #heading data-live data-me=[self.is_own().then(|| public_key(&student.alias))] {
                @if !self.is_own() { a.back href=(Page::Private.address()) { "The whole class" } }
                h1 { bdi { (student.name) } @if student.withdrawn { (status_tag(Status::Withdrawn)) } }
                p.quiet {
                    @if self.is_own() { "Others see you as " } @else {
                        @if !student.site_id().is_empty() { "Id " (student.site_id()) ". " }
                        "Others see this student as "
                    }
                    (pages.link(student.id)) "."
                    @if self.is_own() { " Keep your link to yourself: whoever has it can hand in as you." }
                }
            }
        }
    }

    fn version_tile(&self, records: &[Record]) -> Markup {
        let Some(latest) = &self.student.latest else {
            return tile("Latest version", "None yet", "Nothing has been handed in.");
        };
        let other = self.student.playing.as_ref().filter(|playing| playing.id != latest.id);
        let remark = html! {
            (version_tag(latest)) " " (lateness(latest, records))
            @if let Some(playing) = other { " Version " (playing.number) " is the one that plays." }
        };
        tile("Latest version", format!("Version {}", latest.number), remark)
    }

    fn mend_tile(&self, review: Option<&StudentReview>) -> Markup {
        let failed = self.student.latest.as_ref().filter(|latest| latest.status.is_failure());
        let failing = self.student.playing.as_ref().filter(|playing| mostly_fails(playing));
        let (what, remark) =
            match (failed, failing, review.and_then(|review| review.top_finding.as_ref())) {
                (Some(latest), ..) if latest.status == Status::BuildFailed => {
                    ("The build", format!("Version {} does not build.", latest.number))
                }
                (Some(latest), ..) => {
                    ("An error", format!("Version {} fails its check game.", latest.number))
                }
                (_, Some(playing), _) => ("An error", format!("It was {}.", terminations(playing))),
                (.., Some(title)) => {
                    (title.as_str(), "This costs most in the latest games.".to_owned())
                }
                _ => return html! {},
            };
        tile("Mend first", what, remark)
    }

    fn failures(&self) -> Result<Markup> {
        let failed = self.student.latest.as_ref().filter(|latest| latest.status.is_failure());
        let failing = self.student.playing.as_ref().filter(|playing| playing.faults > 0);
        Ok(html! {
            @if failed.is_some() || failing.is_some() { h2 { "What fails" } }
            @if let Some(version) = failed {
                div.card.failure {
                    h3 { "Version " (version.number) " " (version_tag(version)) }
                    pre { (version.reason) }
                    (self.build_log(version)?)
                }
            }
            @if let Some(version) = failing {
                div.card.failure {
                    h3 { "Version " (version.number) " was " (terminations(version)) }
                    @if !version.last_fault.is_empty() { pre { (version.last_fault) } }
                }
            }
        })
    }

    fn build_log(&self, version: &Version) -> Result<Markup> {
        let log = self.pages.league.hand_ins().build_log(version.id)?;
        Ok(html! { @if !log.is_empty() { details { summary { "Build log" } pre { (log) } } } })
    }

    fn review(&self, review: Option<&StudentReview>) -> Result<Markup> {
        let playing = self.student.playing.as_ref().filter(|_| self.is_own());
        let games = playing.map(|version| reviewable(self.pages.league, version)).transpose()?;
        let available = games.map_or(0, |games| games.len());
        // The script asks for a review by itself, once for each value of `data-wanted`.
        let is_wanted = available > review.map_or(0, |review| review.games);
        let wanted =
            playing.filter(|_| is_wanted).map(|version| format!("{}/{available}", version.id));
        Ok(html! {
            section #mend data-live {
                @if available > 0 {
                    h2 { "What to mend" }
                    @if let Some(review) = review { div #findings { (review.html) } }
                    form #review data-wanted=[wanted] { button { "Review my latest games" } output {} }
                }
            }
        })
    }

    /// The page that shows how each point of the mark came about, down to the games.
    pub fn explanation(&self) -> Result<Option<Markup>> {
        let league = self.pages.league;
        let Some(mark) = league.marks().of(self.student.id, self.audience)? else {
            return Ok(None);
        };
        let mut links = HashMap::new();
        for marked in mark.parts.iter().flat_map(|part| &part.games) {
            let game = league.games().get(self.audience, marked.id)?;
            links.extend(game.map(|game| (game.id, self.game_links(&game))));
        }
        Ok(Some(html! {
            (self.back())
            h1 { "How the mark came about" }
            section #marks data-live { (mark::card(self.pages.layout, &mark, &links)) }
            p.key {
                "Games on hidden maps are listed once every student's deadline has passed. "
                "A rank lists at most 100 games, and " code { "saltern league explain" } " shows the teacher all."
            }
        }))
    }

    fn hand_in(&self) -> Result<Markup> {
        Ok(html! {
            h2 { "Hand in" }
            @match why_no_uploads(self.pages.league, self.memory, self.student)? {
                Some(reason) => p.card.notice { (reason) },
                None => form.card #upload {
                    p {
                        "Choose a zip of your bot's folder, or its one source file, such as MyBot.py."
                        @if self.pages.layout.has_studio() { " You can also hand in from the " a href="studio/" { "studio" } "." }
                    }
                    input type="file" name="file" aria-label="Your bot" required;
                    button.primary { "Upload" }
                    output {}
                },
            }
        })
    }

    fn versions(&self, records: &[Record]) -> Result<Markup> {
        let versions = self.pages.league.hand_ins().versions(self.student.id)?;
        let (newer, older) = versions.split_at(versions.len().min(OPEN_VERSIONS));
        let playing = self.student.playing.as_ref().map(|version| version.id);
        let heading = |version: &Version| {
            let record = records.iter().find(|record| record.version == version.number);
            let is_replaced = version.status == Status::Playing && playing != Some(version.id);
            html! {
                h3 data-busy[version.status == Status::Waiting && version.league_error.is_empty()] {
                    "Version " (version.number)
                    @if is_replaced { (tag(Tone::Plain, "replaced")) } @else { (version_tag(version)) }
                    (lateness(version, records))
                }
                small {
                    (self.pages.layout.time(record.map_or(version.at, |record| record.time)))
                    @for fact in [&version.language, &version.source] { @if !fact.is_empty() { " · " (fact) } }
                }
                @for note in &version.notes { small.warning { (sentence(note)) } }
                @if version.status.is_failure() { details { summary { "Why it failed" } pre { (version.reason) } } }
            }
        };
        Ok(html! {
            @if !versions.is_empty() {
                h2 { "Versions" }
                ul.card.rows { @for version in newer { li { (heading(version)) (self.build_log(version)?) } } }
            }
            @if !older.is_empty() {
                details {
                    summary { (count(older.len() as u64, "earlier version")) }
                    ul.card.rows { @for version in older { li { (heading(version)) } } }
                }
            }
        })
    }

    fn alias_form(&self) -> Markup {
        html! {
            section #naming {
                h2 { "Your alias" }
                form.card #alias {
                    p { "Public pages show this in place of your name." }
                    input name="name" aria-label="Your alias" value=(self.student.alias) autocomplete="off" required;
                    button { "Change" }
                    output {}
                }
            }
        }
    }

    fn games(&self) -> Result<Markup> {
        let Self { pages, student, .. } = *self;
        let (games, settings) = (pages.league.games(), pages.league.settings());
        let requested = games.requested(student.id, REQUESTED_GAMES)?;
        let may_ask = self.is_own() && student.active().is_some() && !settings.house.is_empty();
        Ok(html! {
            section #practice data-live {
                @if may_ask {
                    h2 { "Try it against a house bot" }
                    form #request {
                        select name="name" aria-label="Opponent" { @for house in &settings.house { option { (house.bot) } } }
                        select name="size" aria-label="Size" {
                            @for size in &settings.games.sizes { option value=(size) { (size) " × " (size) } }
                        }
                        button { "Play unranked" }
                        output {}
                    }
                }
            }
            section #requested data-live {
                @if may_ask {
                    @if games.has_request(student.id)? { p.quiet data-busy { "Your game is under way." } }
                    @if !requested.is_empty() { (self.game_rows(&requested)) }
                }
            }
            section #games data-live {
                @if student.playing.is_some() { h2 { "Latest games" } (self.game_list(None, ENTRANT_GAMES)?) }
            }
        })
    }

    pub fn earlier_games(&self, before: GameId) -> Result<Markup> {
        Ok(
            html! { (self.back()) h1 { "Earlier games" } (self.game_list(Some(before), LISTED_GAMES)?) },
        )
    }

    fn back(&self) -> Markup {
        html! { a.back href=(self.address("")) { bdi { (self.student.name) } } }
    }

    fn game_list(&self, before: Option<GameId>, most: u32) -> Result<Markup> {
        let games =
            self.pages.league.games().list(self.audience, Some(self.student.id), before, most)?;
        Ok(html! {
            (self.game_rows(&games))
            @if let Some(last) = games.get(most as usize - 1) {
                a.button.more href=(self.address(&format!("before={}", last.id))) { "Earlier games" }
            }
        })
    }

    fn game_rows(&self, games: &[Game]) -> Markup {
        game_rows::list(self.pages, games, Some(self.student.id), |game| self.game_links(game))
    }

    /// The query that opens a game in which the student played.
    fn game_query(&self, game: &Game) -> Option<String> {
        let seat = game.seats.iter().position(|seat| seat.entrant == self.student.id)?;
        Some(self.memory.game_query(game.id, seat))
    }

    fn game_links(&self, game: &Game) -> Markup {
        html! {
            @if let Some(query) = self.game_query(game) {
                @if game.has_replay { (game_rows::watch_link(game, &query)) }
                a.button href=(self.address(&format!("game={}", game.id))) aria-label={ "Log of game " (game.id) } { "Log" }
            }
        }
    }

    /// The page of one of the student's games, with its error, its log and its replay.
    pub fn game(&self, id: GameId) -> Result<Option<Markup>> {
        let Self { pages, student, audience, .. } = *self;
        let Some(game) = pages.league.games().get(audience, id)? else { return Ok(None) };
        let Some(query) = self.game_query(&game) else { return Ok(None) };
        let log = pages.league.games().log(audience, id, student.id)?;
        let (error, text) = log.map(|log| (log.error, log.text)).unwrap_or_default();
        Ok(Some(html! {
            (self.back())
            h1 { "Game " (id) }
            section #game data-live {
                (game_rows::list(pages, std::slice::from_ref(&game), Some(student.id), |game| html! {
                    @if game.has_replay {
                        (game_rows::watch_link(game, &query))
                        a.button href={ (Page::Replay(id).address()) (query) } download { "Download replay" }
                    }
                }))
            }
            @if let Some(error) = error { h2 { "Why the bot was terminated" } pre.card #error { (error) } }
            h2 { "Log" }
            @if !text.is_empty() {
                pre.card #log-text tabindex="0" { (text) }
                form #log data-game=(id) { button { "Download log" } output {} }
            } @else if game.has_replay {
                p { "The log is empty. It holds the engine's warnings, and what the bot writes to stderr or to its log file." }
            } @else {
                p { "The replay and the log of this game are no longer kept." }
            }
        }))
    }
}

/// A tag if the version came only after the student's deadline, or the course site calls it late.
fn lateness(version: &Version, records: &[Record]) -> Markup {
    let own = || records.iter().filter(|record| record.version == version.number);
    html! {
        @if own().count() > 0 && own().all(|record| record.late) {
            (tag(Tone::Warning, "late"))
        } @else if own().any(|record| record.site_late) {
            (tag(Tone::Warning, "late on the course site"))
        }
    }
}
