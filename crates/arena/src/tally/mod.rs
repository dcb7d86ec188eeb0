//! Adding up a run, group by group, in memory that does not grow with it.

mod contest;
mod gain;

use std::collections::{BTreeMap, BTreeSet};

pub(crate) use contest::Contest;
use contest::Side;
use gain::{Gain, Gains};
use saltern_analysis::{Entry, Ledger};
use saltern_stats::{
    Estimate, Evidence, Mean, Series, Verdict, margin,
    rating::{self, Pair, Rating},
};
use serde::Serialize;

use crate::{Pairing, plan::RunSettings, schedule, store::GameRecord};

/// How many of a bot's worst losses, and of its first terminations, are remembered.
const NOTABLE_GAMES: usize = 10;

/// The results of a run so far.
#[derive(Clone, Debug)]
pub struct Tally {
    pub(crate) settings: RunSettings,
    pub(crate) run: u64,
    pub(crate) seed: u32,
    pub(crate) games: u64,
    pub(crate) groups: u64,
    pub(crate) maps: u64,
    /// The maps on which a duel ended with the same scores from both seats.
    pub(crate) mirrored_maps: u64,
    pub(crate) bots: Vec<BotResults>,
    /// By bot and opponent: the contests, the share finished ahead, and the relative margin.
    pub(crate) pairs: BTreeMap<(usize, usize), (u64, Mean, Mean)>,
    /// By the lower and the higher of two bots.
    meetings: BTreeMap<(usize, usize), Pair>,
    pub(crate) evidence: Option<Evidence>,
    /// The first bot's, or in a paired run those of each variant but the baseline.
    pub(crate) gains: Vec<Gains>,
    pub(crate) history: Series<Checkpoint>,
}

/// One bot's results.
#[derive(Clone, Debug, Default)]
pub(crate) struct BotResults {
    /// By the number of players and the size, where `None` stands for all.
    pub formats: BTreeMap<(Option<usize>, Option<usize>), FormatResults>,
    /// The sum over games. Copies of the bot in one game share its weight, as in its mean score.
    pub ledger: Ledger<f64>,
    pub seats: u64,
    pub turns: u64,
    pub total_ms: f64,
    pub worst_ms: f64,
    pub faults: BTreeMap<String, u64>,
    pub eliminations: u64,
    pub margins: Histogram,
    /// The worst first.
    pub losses: Vec<Loss>,
    terminated_in: Vec<u64>,
}

/// One bot's results in one kind of game.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct FormatResults {
    pub games: u64,
    pub wins: u64,
    pub par_wins: f64,
    pub won: Mean,
    pub rank: Mean,
    /// The worst rank that was possible.
    pub last_rank: f64,
    pub score: Mean,
    pub margin: Mean,
    pub relative_margin: Mean,
}

/// The state of a run after some games.
#[derive(Clone, Debug)]
pub(crate) struct Checkpoint {
    pub games: u64,
    pub win_rates: Vec<Estimate>,
    pub gains: Vec<Estimate>,
    pub llr: f64,
    pub ratings: Vec<Rating>,
}

/// Counts of relative margins, by the whole percent below them.
pub(crate) type Histogram = BTreeMap<i32, u64>;

/// A game that a bot did not win.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Loss {
    pub game: u64,
    pub seed: u32,
    pub size: usize,
    /// The bot and score of each seat.
    pub bots: Vec<usize>,
    pub scores: Vec<i64>,
    /// Against the best other bot: a beaten bot may well be above the mean.
    pub relative_margin: f64,
    pub replay: Option<String>,
}

impl Tally {
    pub(crate) fn new(settings: RunSettings, run: u64, seed: u32) -> Self {
        let bots = settings.names.len();
        Self {
            evidence: settings
                .sprt
                .map(|test| Evidence::new(test, settings.pairing == Pairing::Paired)),
            gains: vec![Gains::default(); settings.baseline().unwrap_or(1)],
            settings,
            run,
            seed,
            games: 0,
            groups: 0,
            maps: 0,
            mirrored_maps: 0,
            bots: vec![BotResults::default(); bots],
            pairs: BTreeMap::new(),
            meetings: BTreeMap::new(),
            history: Series::default(),
        }
    }

    /// Counts the games on one map, of which there is at least one.
    pub(crate) fn add_group(&mut self, games: &[GameRecord]) {
        let players = games[0].fixture.entries.len();
        let contests = match players {
            1 => vec![Contest::of_solo_games(games)],
            _ => games.iter().map(Contest::of_game).collect(),
        };
        self.games += games.len() as u64;
        self.groups += 1;
        let seeds: BTreeSet<_> = games.iter().map(|game| game.fixture.seed).collect();
        self.maps += seeds.len() as u64;
        if let ([first, second], 2) = (games, players) {
            let scores = |game: &GameRecord| {
                game.seats().map(|(entry, seat)| (entry, seat.score)).collect::<BTreeSet<_>>()
            };
            self.mirrored_maps += u64::from(seeds.len() == 1 && scores(first) == scores(second));
        }
        games.iter().for_each(|game| self.add_seats(game));
        for contest in &contests {
            self.add_contest(contest, players, games[0].fixture.size);
        }
        // Solo games share the one contest.
        games
            .iter()
            .zip(contests.iter().cycle())
            .for_each(|(game, contest)| self.add_margins(contest, game));
        // The seats of a group that was cut short are not balanced.
        if games.len() == self.settings.group_size(players) {
            let has_fault =
                games.iter().flat_map(|game| &game.finishes).any(|seat| seat.fault.is_some());
            self.measure_gain(&contests, has_fault);
        }
        let mut history = std::mem::take(&mut self.history);
        history.offer(|| self.checkpoint());
        self.history = history;
    }

    /// Each bot's rating, which does not depend on the order of the games.
    pub(crate) fn ratings(&self) -> Vec<Rating> {
        let pairs: Vec<_> = self.meetings.values().copied().collect();
        rating::fit_field(&vec![None; self.bots.len()], &pairs)
    }

    /// Every bot's worst losses and first terminations.
    pub(crate) fn notable_games(&self) -> BTreeSet<u64> {
        let losses = self.bots.iter().flat_map(|bot| &bot.losses).map(|loss| loss.game);
        losses.chain(self.bots.iter().flat_map(|bot| bot.terminated_in.iter().copied())).collect()
    }

    pub(crate) fn overall(&self, bot: usize) -> FormatResults {
        self.bots[bot].formats.get(&(None, None)).copied().unwrap_or_default()
    }

    pub(crate) fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            games: self.games,
            win_rates: (0..self.bots.len()).map(|bot| self.overall(bot).won.proportion()).collect(),
            gains: self
                .gains
                .iter()
                .map(|gains| gains.relative_margin.estimate_among(self.gains.len()))
                .collect(),
            llr: self.evidence.map_or(0.0, |evidence| evidence.llr),
            ratings: self.ratings(),
        }
    }

    fn add_seats(&mut self, game: &GameRecord) {
        for (entry, seat) in game.seats() {
            let results = &mut self.bots[entry];
            let copies = game.seats().filter(|other| other.0 == entry).count() as f64;
            results.ledger.bank += seat.ledger.bank as f64 / copies;
            Entry::ALL
                .iter()
                .for_each(|&kind| results.ledger[kind] += seat.ledger[kind] as f64 / copies);
            results.seats += 1;
            results.eliminations += u64::from(seat.eliminated.is_some());
            results.turns += u64::from(seat.turns);
            results.total_ms += seat.total_ms;
            results.worst_ms = results.worst_ms.max(seat.worst_ms);
            if let Some(fault) = &seat.fault {
                *results.faults.entry(fault.kind.clone()).or_default() += 1;
                if results.terminated_in.len() < NOTABLE_GAMES {
                    results.terminated_in.push(game.number);
                }
            }
        }
    }

    fn add_contest(&mut self, contest: &Contest, players: usize, size: usize) {
        let (players, size, group) = (Some(players), Some(size), self.groups);
        for side in &contest.sides {
            for kind in [(None, None), (players, None), (None, size), (players, size)] {
                self.bots[side.entry].formats.entry(kind).or_default().add(group, contest, side);
            }
            for rival in contest.rivals(side) {
                let (count, ahead, margins) =
                    self.pairs.entry((side.entry, rival.entry)).or_default();
                *count += 1;
                ahead.add(group, side.ahead_of(rival));
                margins.add(group, margin(side.earned(), rival.earned()));
                if let (a, b) = (side.entry, rival.entry)
                    && a < b
                {
                    let pair =
                        self.meetings.entry((a, b)).or_insert(Pair { a, b, weight: 0.0, won: 0.0 });
                    // The meetings of one game are not independent, and share two duels' weight.
                    let weight = 2.0 / contest.sides.len() as f64;
                    pair.weight += weight;
                    pair.won += weight * side.ahead_of(rival);
                }
            }
        }
    }

    fn add_margins(&mut self, contest: &Contest, game: &GameRecord) {
        let has_played =
            |side: &&Side| contest.sides.len() > 1 && game.fixture.entries.contains(&side.entry);
        for side in contest.sides.iter().filter(has_played) {
            let BotResults { margins, losses, .. } = &mut self.bots[side.entry];
            *margins.entry((contest.relative_margin(side) * 100.0).floor() as i32).or_default() +=
                1;
            let best = contest.rivals(side).filter_map(Side::earned).reduce(f64::max);
            let relative_margin = margin(side.earned(), best);
            let place = losses.partition_point(|loss| loss.relative_margin <= relative_margin);
            if !side.won && place < NOTABLE_GAMES {
                let loss = Loss {
                    game: game.number,
                    seed: game.fixture.seed,
                    size: game.fixture.size,
                    bots: game.fixture.entries.clone(),
                    scores: game.finishes.iter().map(|seat| seat.score).collect(),
                    relative_margin,
                    replay: game.replay.as_ref().map(|path| path.display().to_string()),
                };
                losses.insert(place, loss);
                losses.truncate(NOTABLE_GAMES);
            }
        }
    }

    fn measure_gain(&mut self, contests: &[Contest], has_fault: bool) {
        let gain_of = |bot| Gain::of(contests, bot, self.settings.baseline());
        for (bot, gains) in self.gains.iter_mut().enumerate() {
            gain_of(bot).iter().for_each(|gain| gains.add(self.groups, gain));
        }
        let gain = gain_of(0);
        let Some(evidence) = &mut self.evidence else { return };
        if let Some(gain) = gain.filter(|_| evidence.verdict == Verdict::Undecided) {
            let value = gain.measured_by(evidence.test.measure);
            evidence.observe(value);
            if has_fault {
                self.gains[0].faulty_groups += 1;
            } else {
                self.gains[0]
                    .without_faults
                    .add(self.groups, value.clamp(-evidence.cap, evidence.cap));
            }
        }
        if self.groups.is_multiple_of(schedule::groups_per_round(&self.settings)) {
            evidence.end_round();
        }
    }
}

impl BotResults {
    pub fn mean_ledger(&self) -> Ledger<f64> {
        let games = self.formats.get(&(None, None)).map_or(1.0, |all| all.games as f64);
        let mut mean = self.ledger;
        mean.bank /= games;
        Entry::ALL.iter().for_each(|&entry| mean[entry] /= games);
        mean
    }
}

impl FormatResults {
    fn add(&mut self, group: u64, contest: &Contest, side: &Side) {
        self.games += 1;
        self.wins += u64::from(side.won);
        self.par_wins += contest.par(side);
        self.won.add(group, side.won.into());
        self.rank.add(group, side.rank());
        self.last_rank = self.last_rank.max(contest.seats());
        self.score.add(group, side.score());
        self.margin.add(group, side.score() - contest.rival_score(side));
        self.relative_margin.add(group, contest.relative_margin(side));
    }
}
