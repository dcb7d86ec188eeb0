//! The final: a round robin in which every pair plays the same maps, from both sides.

use std::collections::HashMap;

use saltern_arena::Executor;
use saltern_stats::rating::share;
use serde::{Deserialize, Serialize};

use crate::{
    Error, Isolation, League, Result, Role,
    fixture::{Fixture, hidden_seed},
    require,
    runner::Listener,
    settings::{now, show_time},
    standings::ranks,
    store::Version,
};

/// It is stored, so a new field needs a default.
#[derive(Serialize, Deserialize)]
struct FinalPlan {
    seed: u64,
    versions: Vec<i64>,
    /// The players and the size of each.
    maps: Vec<(usize, usize)>,
    turns: Option<u32>,
}

/// The result of a final.
#[derive(Clone, Debug, Serialize)]
pub struct FinalTable {
    /// What repeats it.
    pub seed: u64,
    /// How many games each entrant played.
    pub games: usize,
    /// The best first.
    pub entrants: Vec<Finalist>,
}

/// A row of a [`FinalTable`].
#[derive(Clone, Debug, Serialize)]
pub struct Finalist {
    #[serde(skip)]
    pub(crate) id: i64,
    /// Equal points share a rank.
    pub rank: usize,
    /// The entrant.
    pub name: String,
    /// The number of the version that played.
    pub version: u32,
    /// 1 for each game won. With four players, a quarter for each of its seats ahead of a rival's.
    pub points: f64,
}

impl FinalPlan {
    fn fixtures(&self, id: i64) -> impl Iterator<Item = Fixture> {
        let pairs =
            || self.versions.iter().flat_map(|&a| self.versions.iter().map(move |&b| (a, b)));
        self.maps.iter().zip(0..).flat_map(move |(&(players, size), map)| {
            pairs().filter(|(a, b)| a != b).map(move |(a, b)| Fixture {
                key: Some(format!("final/{id}/{map}/{a}/{b}")),
                versions: [a, b, b, a][..players].to_vec(),
                size,
                seed: hidden_seed(self.seed, map),
                turns: self.turns,
            })
        })
    }
}

impl League {
    /// Plays the final, or goes on with one that was interrupted. With a `seed`, or if there is none
    /// to go on with, it begins a new one, which replaces any earlier result once it ends.
    pub fn play_final(
        &self,
        seed: Option<u64>,
        isolation: Isolation,
        executor: &mut dyn Executor,
        listener: Listener<'_>,
    ) -> Result<FinalTable> {
        if let Some(deadline) = self.settings.deadline {
            require(
                now() > deadline,
                format!("the deadline, {}, is yet to come", show_time(deadline)),
            )?;
        }
        self.build_all(isolation, listener)?;
        let (id, plan) = match self.unfinished_final()? {
            Some((id, plan)) if seed.is_none_or(|seed| seed == plan.seed) => (id, plan),
            _ => {
                let plan = self.plan_final(seed)?;
                (self.store.add_final(&serde_json::to_string(&plan)?)?, plan)
            }
        };
        let result =
            |fixture: &Fixture| self.store.result(fixture.key.as_deref().unwrap_or_default());
        let mut unplayed = Vec::new();
        for fixture in plan.fixtures(id) {
            if result(&fixture)?.is_none() {
                unplayed.push(fixture);
            }
        }
        self.play(unplayed, isolation, executor, listener)?;

        let mut points = HashMap::<i64, f64>::new();
        for fixture in plan.fixtures(id) {
            let lost = || Error::Run("a finalist no longer builds; begin anew with --seed".into());
            let seats = result(&fixture)?.ok_or_else(lost)?;
            let meetings = (seats.len() * seats.len() / 4) as f64;
            for (seat, &version) in seats.iter().zip(&fixture.versions) {
                let rivals = seats.iter().filter(|other| other.entrant != seat.entrant);
                let won: f64 = rivals.map(|other| share(seat.rank, other.rank)).sum();
                *points.entry(version).or_default() += won / meetings;
            }
        }
        let points: Vec<_> = plan.versions.iter().map(|id| points[id]).collect();
        self.store.finish_final(id, &serde_json::to_string(&points)?)?;
        self.table_of(&plan, points)
    }

    fn plan_final(&self, seed: Option<u64>) -> Result<FinalPlan> {
        let entrants = self.store.entrants(self.settings.closing_time())?;
        let entrants = entrants.iter().filter(|entrant| entrant.role == Role::Entrant);
        let versions: Vec<_> = entrants.filter_map(|it| Some(it.active()?.id)).collect();
        require(versions.len() >= 2, "a final needs two entrants whose bots work")?;
        let games = &self.settings.games;
        let maps = games.players.iter().copied().cycle().zip(games.sizes.iter().copied().cycle());
        // Small enough for a number in JSON.
        let random =
            || getrandom::u64().map(|it| it >> 11).map_err(|it| Error::Run(it.to_string()));
        let maps = maps.take(self.settings.finals.maps as usize).collect();
        Ok(FinalPlan { seed: seed.map_or_else(random, Ok)?, versions, maps, turns: games.turns })
    }

    fn unfinished_final(&self) -> Result<Option<(i64, FinalPlan)>> {
        match self.store.finals()?.first() {
            Some((id, plan, None)) => Ok(Some((*id, serde_json::from_str(plan)?))),
            _ => Ok(None),
        }
    }

    /// The versions in a final that has begun and not ended.
    pub(crate) fn finalists(&self) -> Result<Vec<Version>> {
        let ids = self.unfinished_final()?.into_iter().flat_map(|(_, plan)| plan.versions);
        ids.map(|id| self.store.version(id)).collect()
    }

    /// The result of the latest final that has ended.
    pub fn final_table(&self) -> Result<Option<FinalTable>> {
        let ended = self.store.finals()?.into_iter().find_map(|it| Some((it.1, it.2?)));
        let Some((plan, points)) = ended else { return Ok(None) };
        self.table_of(&serde_json::from_str(&plan)?, serde_json::from_str(&points)?).map(Some)
    }

    /// Whether the latest final has ended.
    pub fn is_final_over(&self) -> Result<bool> {
        Ok(self.store.finals()?.first().is_some_and(|it| it.2.is_some()))
    }

    fn table_of(&self, plan: &FinalPlan, points: Vec<f64>) -> Result<FinalTable> {
        let mut entrants = Vec::new();
        for (&version, points) in plan.versions.iter().zip(points) {
            let version = self.store.version(version)?;
            if let Some(it) = self.store.entrant(version.entrant)?.filter(|it| !it.withdrawn) {
                entrants.push(Finalist {
                    id: it.id,
                    rank: 0,
                    name: it.name,
                    version: version.number,
                    points,
                });
            }
        }
        let ranks = ranks(&entrants.iter().map(|it| it.points).collect::<Vec<_>>());
        entrants.iter_mut().zip(ranks).for_each(|(entrant, rank)| entrant.rank = rank);
        entrants.sort_by_key(|entrant| entrant.rank);
        let games = 2 * plan.maps.len() * (plan.versions.len() - 1);
        Ok(FinalTable { seed: plan.seed, games, entrants })
    }
}
