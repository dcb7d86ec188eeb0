//! Adding up a run, group by group, in memory that does not grow with it.

mod contest;
mod gain;

use std::collections::{BTreeMap, BTreeSet};

use crate::ratings::Ratings;
pub(crate) use contest::Contest;
use contest::Side;
use gain::{Gain, Gains};
use saltern_analysis::{Entry, Ledger};
use saltern_stats::{Estimate, Evidence, Mean, Series, Verdict, relative_margin};
use serde::Serialize;

use crate::{Pairing, plan::RunSettings, schedule, store::GameRecord};

const WORST_LOSSES: usize = 10;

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
    pub(crate) ratings: Ratings,
    pub(crate) evidence: Option<Evidence>,
    pub(crate) gains: Gains,
    pub(crate) history: Series<Checkpoint>,
    /// These two are the first bot's.
    pub(crate) margins: Histogram,
    pub(crate) losses: Vec<Loss>,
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
    /// The first bot's.
    pub win_rate: Estimate,
    pub gain: Estimate,
    pub llr: f64,
    pub ratings: Ratings,
}

/// Counts of relative margins, by the whole percent below them.
pub(crate) type Histogram = BTreeMap<i32, u64>;

/// A game that the first bot did not win.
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
                .map(|it| Evidence::new(it, settings.pairing == Pairing::Paired)),
            settings,
            run,
            seed,
            games: 0,
            groups: 0,
            maps: 0,
            mirrored_maps: 0,
            gains: Gains::default(),
            bots: vec![BotResults::default(); bots],
            pairs: BTreeMap::new(),
            ratings: Ratings::new(bots),
            history: Series::default(),
            margins: Histogram::new(),
            losses: Vec::new(),
        }
    }

    /// Counts the games on one map, of which there is at least one.
    pub(crate) fn add_group(&mut self, games: &[GameRecord]) {
        let players = games[0].fixture.entries.len();
        let contests = match players {
            1 => vec![(
                Contest::of_solo_games(games),
                games.iter().min_by_key(|it| it.fixture.entries[0]),
            )],
            _ => games.iter().map(|game| (Contest::of_game(game), Some(game))).collect(),
        };
        self.games += games.len() as u64;
        self.groups += 1;
        let seeds: BTreeSet<_> = games.iter().map(|game| game.fixture.seed).collect();
        self.maps += seeds.len() as u64;
        if let ([first, second], 2) = (games, players) {
            let scores = |game: &GameRecord| {
                game.seats().map(|it| (it.0, it.1.score)).collect::<BTreeSet<_>>()
            };
            self.mirrored_maps += u64::from(seeds.len() == 1 && scores(first) == scores(second));
        }
        games.iter().for_each(|game| self.add_seats(game));
        for (contest, game) in &contests {
            self.add_contest(contest, players, games[0].fixture.size);
            game.iter().for_each(|game| self.follow_first_bot(contest, game));
        }
        // The seats of a group that was cut short are not balanced.
        if games.len() == self.settings.group_size(players) {
            let has_fault = games.iter().flat_map(|it| &it.finishes).any(|it| it.fault.is_some());
            let contests: Vec<_> = contests.into_iter().map(|(contest, _)| contest).collect();
            self.measure_gain(&contests, has_fault);
        }
        let mut history = std::mem::take(&mut self.history);
        history.offer(|| self.checkpoint());
        self.history = history;
    }

    pub(crate) fn overall(&self, bot: usize) -> FormatResults {
        self.bots[bot].formats.get(&(None, None)).copied().unwrap_or_default()
    }

    pub(crate) fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            games: self.games,
            win_rate: self.overall(0).won.proportion(),
            gain: self.gains.relative_margin.estimate(),
            llr: self.evidence.map_or(0.0, |evidence| evidence.llr),
            ratings: self.ratings.clone(),
        }
    }

    fn add_seats(&mut self, game: &GameRecord) {
        for (entry, seat) in game.seats() {
            let results = &mut self.bots[entry];
            let copies = game.seats().filter(|other| other.0 == entry).count() as f64;
            results.ledger.bank += seat.ledger.bank as f64 / copies;
            Entry::ALL.iter().for_each(|&it| results.ledger[it] += seat.ledger[it] as f64 / copies);
            results.seats += 1;
            results.eliminations += u64::from(seat.eliminated.is_some());
            results.turns += u64::from(seat.turns);
            results.total_ms += seat.total_ms;
            results.worst_ms = results.worst_ms.max(seat.worst_ms);
            if let Some(fault) = &seat.fault {
                *results.faults.entry(fault.kind.clone()).or_default() += 1;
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
                let (count, ahead, margin) =
                    self.pairs.entry((side.entry, rival.entry)).or_default();
                *count += 1;
                ahead.add(group, side.ahead_of(rival));
                margin.add(group, relative_margin(side.score(), rival.score()));
            }
        }
        let ranks: Vec<_> = contest.sides.iter().map(|side| (side.entry, side.rank())).collect();
        self.ratings.update(&ranks);
    }

    fn follow_first_bot(&mut self, contest: &Contest, game: &GameRecord) {
        let [side @ Side { entry: 0, .. }, _, ..] = &contest.sides[..] else { return };
        let percent = (contest.relative_margin(side) * 100.0).floor() as i32;
        *self.margins.entry(percent).or_default() += 1;
        let best = contest.rivals(side).map(Side::score).fold(0.0, f64::max);
        let relative_margin = relative_margin(side.score(), best);
        let place = self.losses.partition_point(|loss| loss.relative_margin <= relative_margin);
        if !side.won && place < WORST_LOSSES {
            let loss = Loss {
                game: game.number,
                seed: game.fixture.seed,
                size: game.fixture.size,
                bots: game.fixture.entries.clone(),
                scores: game.finishes.iter().map(|seat| seat.score).collect(),
                relative_margin,
                replay: game.replay.as_ref().map(|path| path.display().to_string()),
            };
            self.losses.insert(place, loss);
            self.losses.truncate(WORST_LOSSES);
        }
    }

    fn measure_gain(&mut self, contests: &[Contest], has_fault: bool) {
        let gain = Gain::of(contests, self.settings.pairing == Pairing::Paired);
        gain.iter().for_each(|gain| self.gains.add(self.groups, gain));
        let Some(evidence) = &mut self.evidence else { return };
        if let Some(gain) = gain.filter(|_| evidence.verdict == Verdict::Undecided) {
            let value = gain.measured_by(evidence.test.measure);
            evidence.observe(value);
            if has_fault {
                self.gains.faulty_groups += 1;
            } else {
                self.gains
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
