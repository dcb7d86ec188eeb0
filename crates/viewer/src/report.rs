//! The page of `saltern review --report`: one player's findings over many games.

use std::{cmp::Reverse, collections::BTreeSet, path::Path};

use maud::{Markup, html};
use rayon::prelude::*;
use saltern_analysis::review::{Example, GameReview, GameSource, Review, TurningPoint, thousands};
use saltern_formats::replay::Replay;
use saltern_formats::shell::quote;
use saltern_game::PlayerId;
use saltern_report::ExampleLink;

use crate::{
    GameList, GamePage, ListedGame, Reviewed,
    html::{REPORT_GENERATOR, application},
    list::GameSummary,
};

/// The page holds every game that it links to, and others until it has this many.
const HELD_GAMES: usize = 12;
const TURNING_POINTS: usize = 3;
/// The points of a game's small graph in the list.
const GRAPH_POINTS: usize = 40;

/// Collects the reviews of games for one page. It keeps only a line about each.
#[derive(Default)]
pub struct ReviewReport {
    games: Vec<ReviewedGame>,
    /// The conclusion of the experiments, their section, and the games that it links to.
    measured: Option<String>,
    experiments: Option<Markup>,
    linked: BTreeSet<usize>,
}

struct ReviewedGame {
    row: ListedGame,
    summary: GameSummary,
    source: GameSource,
    deepest_fall: Option<TurningPoint>,
}

impl ReviewReport {
    /// Adds the next game. Its examples must count the games in this order.
    pub fn add(&mut self, review: &GameReview, replay: &Replay) {
        let GameReview { seat, source, evaluation, .. } = review;
        let file = Path::new(&source.replay).file_name().unwrap_or_default().display();
        let stored =
            source.stored_game.as_ref().map(|name| format!(", game {name}")).unwrap_or_default();
        let row = ListedGame::of(self.games.len() as u64 + 1, format!("{file}{stored}"), replay);
        let percent = |point: usize| {
            let turn = &evaluation[point * (evaluation.len() - 1) / (GRAPH_POINTS - 1)];
            (100.0 * turn.win_chance[*seat]).round() as u8
        };
        let summary = GameSummary {
            seat: *seat,
            chances: (0..GRAPH_POINTS).map(percent).collect(),
            finding: review.findings.first().map(|finding| (finding.title, finding.cost)),
            command: None,
        };
        let deepest_fall = review.turning_points.iter().max_by_key(|point| fall(point)).cloned();
        self.games.push(ReviewedGame { row, summary, source: source.clone(), deepest_fall });
    }

    /// Adds the `conclusion` and the `section` of experiments, which [links](Self::link) to `examples`.
    pub fn add_experiments<'a>(
        &mut self,
        conclusion: Option<String>,
        section: Markup,
        examples: impl Iterator<Item = &'a Example>,
    ) {
        (self.measured, self.experiments) = (conclusion, Some(section));
        self.linked.extend(examples.map(|example| example.game));
    }

    /// The page for the totals in `review`, with `standing` as a further paragraph. `load` reads a
    /// game again, for the few that the page holds.
    pub fn to_html(
        &self,
        review: &Review,
        standing: Option<&str>,
        load: impl Fn(&GameSource) -> anyhow::Result<Replay> + Sync,
    ) -> String {
        let mut falls: Vec<_> = (self.games.iter().enumerate())
            .filter_map(|(index, game)| Some((index, game.deepest_fall.as_ref()?)))
            .collect();
        falls.sort_by_key(|(_, point)| Reverse(fall(point)));
        falls.truncate(TURNING_POINTS);
        let examples = review
            .findings
            .iter()
            .flat_map(|finding| &finding.examples)
            .map(|example| example.game);
        let mut held: BTreeSet<_> = examples.chain(falls.iter().map(|&(index, _)| index)).collect();
        held.extend(&self.linked);
        for index in 0..self.games.len() {
            if held.len() < HELD_GAMES {
                held.insert(index);
            }
        }

        let pack = |(index, game): (usize, &ReviewedGame)| {
            let (mut row, mut summary) = (game.row.clone(), game.summary.clone());
            let blocks = match held.contains(&index).then(|| load(&game.source)) {
                Some(Ok(replay)) => {
                    Some(game.page(&replay).data_blocks(&format!("-{}", row.number)))
                }
                Some(Err(error)) => {
                    row.problem = Some(format!("{error:#}"));
                    None
                }
                None => {
                    summary.command = Some(game.command());
                    None
                }
            };
            (row, (summary, blocks))
        };
        let (rows, (summaries, blocks)): (_, (_, Vec<_>)) =
            self.games.par_iter().enumerate().map(pack).unzip();
        let mut list = GameList::new(format!("Review of {}", review.player), rows);
        list.summaries = summaries;
        let content = html! {
            (self.text(review, standing, &falls))
            (list.data_block())
            @for game in blocks.iter().flatten() { (game) }
        };
        application(REPORT_GENERATOR, &content)
    }

    fn text(
        &self,
        review: &Review,
        standing: Option<&str>,
        falls: &[(usize, &TurningPoint)],
    ) -> Markup {
        let Review { player, wins, games_reviewed: games, findings, .. } = review;
        html! {
            article #report .page {
                h2 #conclusion {
                    bdi { (player) } " won " (wins) " of " (games) @if *games == 1 { " game" } @else { " games" }
                    ", with " (thousands(review.mean_score as f32)) " halite on average. "
                    @match (&self.measured, findings.first()) {
                        (Some(measured), _) => (measured),
                        (None, Some(top)) => {
                            "By estimate, mending “" (top.title) "” would gain most: about "
                            (thousands(top.cost as f32)) " a game."
                        }
                        (None, None) => "No fault costs it enough to list.",
                    }
                }
                @if let Some(standing) = standing { p #standing { (standing) } }
                @if let Some(gap) = review.gap.sentences() { p #gap { (gap) } }
                @for note in &review.notes { p .fault { (note) } }
                @if let Some(section) = &self.experiments { (section) h2 { "The findings" } }
                @if !findings.is_empty() {
                    p .quiet {
                        "A cost is an estimate of what mending that fault alone would add to its lead in a game. "
                        "Each example opens its game at that turn and ship."
                    }
                }
                div #report-findings { (saltern_report::findings(findings, *games, |example| self.link(example))) }
                @if !falls.is_empty() {
                    h2 { "Where its chance of coming first fell most" }
                    div .card.finding {
                        @for &(index, point) in falls {
                            a .example href=(self.link_to_turns(index, point)) {
                                span .quiet { (self.games[index].row.label) ", " (point.turns()) }
                                (point.fall())
                            }
                        }
                    }
                }
                h2 { "The games" }
                p .quiet { "The small graph is its chance of coming first, from the first turn to the last." }
            }
        }
    }

    /// Where `example` leads on the page.
    pub fn link(&self, example: &Example) -> ExampleLink {
        let ReviewedGame { row, summary, .. } = &self.games[example.game];
        ExampleLink::to_game(example, &row.label, &format!("?game={}", row.id), summary.seat)
    }

    fn link_to_turns(&self, index: usize, point: &TurningPoint) -> String {
        let ReviewedGame { row, summary, .. } = &self.games[index];
        let TurningPoint { first_turn, last_turn, .. } = point;
        let note: String = form_urlencoded::byte_serialize(point.fall().as_bytes()).collect();
        format!(
            "?game={}#turn={first_turn}&until={last_turn}&review={}&note={note}",
            row.id, summary.seat
        )
    }
}

impl ReviewedGame {
    fn page<'a>(&self, replay: &'a Replay) -> GamePage<'a> {
        let file = self.source.stored_game.is_none().then(|| Path::new(&self.source.replay));
        let mut page = GamePage::of_file(replay, file);
        (page.name, page.back) = (self.row.label.clone(), Some(ListedGame::back(&self.row.id)));
        page.reviewed = Reviewed::Seat(PlayerId(self.summary.seat as u8));
        page.errors.clone_from(&self.source.errors);
        page
    }

    /// The command that opens it, from any folder.
    fn command(&self) -> String {
        let path = std::path::absolute(&self.source.replay).unwrap_or_default();
        let stored = self.source.stored_game.as_ref().map(|name| format!(" --game {name}"));
        let stored = stored.unwrap_or_default();
        format!("saltern view {}{stored}", quote(&path.to_string_lossy()))
    }
}

/// In thousandths.
fn fall(point: &TurningPoint) -> u32 {
    (1000.0 * (point.before - point.after)) as u32
}
