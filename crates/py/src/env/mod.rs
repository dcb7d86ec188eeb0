//! Whole games for learners: the inside of both `parallel_env` and `VectorEnv`.

mod rewards;
mod table;

use numpy::{PyArray1, PyReadonlyArray1, PyReadonlyArray3, PyReadwriteArrayDyn};
use pyo3::prelude::*;
use saltern_bots::BuiltIn;
use saltern_models::planes::Action;

use self::table::{FACTS, Row, Settings, Table};
use crate::{
    convert::{self, invalid},
    crew::Crew,
    game::Game,
    rules::Rules,
};

/// Games side by side. The arrays have a row for each game, and in it each learner.
#[pyclass(module = "_saltern.native")]
pub(crate) struct Games {
    rules: Rules,
    settings: Settings,
    seats: Vec<Option<BuiltIn>>,
    planes: usize,
    /// Empty until it has been given a seed.
    tables: Vec<Option<Table>>,
    crew: Crew,
}

/// The large arrays, which Python owns and may use again.
#[derive(FromPyObject)]
struct Buffers<'py> {
    planes: PyReadwriteArrayDyn<'py, f32>,
    mask: PyReadwriteArrayDyn<'py, bool>,
    ship_ids: PyReadwriteArrayDyn<'py, i32>,
    ship_rewards: PyReadwriteArrayDyn<'py, f32>,
}

#[pymethods]
impl Games {
    #[new]
    fn new(
        rules: &Rules,
        games: usize,
        seats: Vec<Option<String>>,
        choices: (String, String, String),
        threads: Option<usize>,
        reuses_buffers: bool,
    ) -> PyResult<Self> {
        let (encoder, reward, ship_reward) = choices;
        let encoder = convert::encoder(&encoder)?;
        let seats = seats.iter().map(|bot| bot.as_deref().map(convert::built_in).transpose());
        Ok(Self {
            rules: *rules,
            settings: Settings {
                encoder,
                reward: reward.parse()?,
                ship_reward: ship_reward.parse()?,
                reuses_buffers,
            },
            seats: seats.collect::<PyResult<_>>()?,
            planes: encoder.planes(rules.players).len(),
            tables: std::iter::repeat_with(|| None).take(games).collect(),
            crew: Crew::new(threads, games),
        })
    }

    /// Starts a new game wherever there is a seed, and plays a turn in the others. Returns the
    /// rewards, and the facts of each [`Row`]. If any move is no action, it does nothing at all.
    fn advance<'py>(
        &mut self,
        py: Python<'py>,
        seeds: Vec<Option<u32>>,
        moves: PyReadonlyArray3<'py, i64>,
        spawns: PyReadonlyArray1<'py, i64>,
        mut buffers: Buffers<'py>,
    ) -> PyResult<Option<(Bound<'py, PyArray1<f64>>, convert::Table<'py>)>> {
        let Self { rules, settings, seats, planes, tables, crew } = self;
        let (area, learners) = (rules.torus.area(), seats.iter().filter(|it| it.is_none()).count());
        let count = tables.len() * learners;
        let (mut rewards, mut facts) = (vec![0.0; count], vec![[0; FACTS]; count]);

        let mut planes = buffers.planes.as_slice_mut()?.chunks_exact_mut(*planes * area);
        let mut masks = buffers.mask.as_slice_mut()?.chunks_exact_mut(Action::ALL.len() * area);
        let mut ship_ids = buffers.ship_ids.as_slice_mut()?.chunks_exact_mut(area);
        let mut ship_rewards = buffers.ship_rewards.as_slice_mut()?.chunks_exact_mut(area);
        let rows = rewards.iter_mut().zip(&mut facts).map(|(reward, facts)| {
            let (planes, mask) = (planes.next()?, masks.next()?);
            let (ship_ids, ship_rewards) = (ship_ids.next()?, ship_rewards.next()?);
            Some(Row { planes, mask, ship_ids, ship_rewards, reward, facts })
        });
        let mut rows: Vec<_> =
            rows.collect::<Option<_>>().ok_or_else(|| invalid("too few rows"))?;

        // This core has just written the moves, and reads them faster than it could share them out.
        let moves = moves.as_slice()?;
        if !py.detach(|| are_actions(moves)) {
            return Ok(None);
        }
        let actions = moves.chunks(learners * area).zip(spawns.as_slice()?.chunks(learners));
        let tasks =
            tables.iter_mut().zip(seeds).zip(actions).zip(rows.chunks_mut(learners)).collect();
        let done = py.detach(|| {
            let done = crew.map(tasks, |(((table, seed), (moves, spawns)), rows)| {
                let table = match (seed, table) {
                    (Some(seed), table) => {
                        table.insert(Table::new(rules.opening(seed).map_err(invalid)?, seats))
                    }
                    (None, table) => {
                        let table = table.as_mut().ok_or_else(|| invalid("no game has begun"))?;
                        table.step(moves, spawns);
                        table
                    }
                };
                table.show(*settings, rows);
                Ok(())
            });
            crew.stand_by();
            done
        })?;
        done.into_iter().collect::<PyResult<()>>()?;
        Ok(Some((PyArray1::from_vec(py, rewards), convert::table(py, facts))))
    }

    /// A copy of one game as it stands.
    fn game(&self, index: usize) -> Option<Game> {
        Some(Game(self.tables.get(index)?.as_ref()?.episode.clone()))
    }
}

/// Without a branch or a comparison, so that it runs at the speed of memory.
fn are_actions(moves: &[i64]) -> bool {
    let last = Action::ALL.len() as i64 - 1;
    moves.iter().fold(0, |signs, &it| signs | it | last.wrapping_sub(it)) >= 0
}
