//! A replay file as tables. They are read from its frames, so any engine's replay will do.

use std::{fmt::Display, path::PathBuf};

use pyo3::{exceptions::PyValueError, prelude::*};
use saltern_formats::{
    constants,
    replay::{self, EventRecord, Frame, MoveRecord},
    timeline::Timeline,
};
use saltern_game::{Cell, Command, Halite, PlayerId};
use saltern_models::planes::Action;
use saltern_viewer::GamePage;

use crate::convert::{Array, Table, array, file_error, table};

pyo3::create_exception!(
    saltern,
    ReplayError,
    PyValueError,
    "A file is no readable replay, or its commands do not give the game that it records."
);

#[pyclass(frozen, module = "_saltern.native")]
pub(crate) struct Replay {
    pub replay: replay::Replay,
    pub path: PathBuf,
}

#[pymethods]
impl Replay {
    #[new]
    fn new(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        match py.detach(|| replay::Replay::read(&path)) {
            Ok(replay) => Ok(Self { replay, path }),
            Err(replay::ReplayError::Unreadable(cause)) => Err(file_error(&path, &cause)),
            Err(cause) => Err(ReplayError::new_err(format!("{}: {cause}", path.display()))),
        }
    }

    /// What a pickle holds.
    fn to_parts(&self) -> (Vec<u8>, PathBuf) {
        (self.replay.to_bytes(replay::Encoding::Zstd), self.path.clone())
    }

    #[staticmethod]
    fn from_parts(bytes: &[u8], path: PathBuf) -> PyResult<Self> {
        let replay = replay::Replay::from_bytes(bytes);
        let damaged = |cause| ReplayError::new_err(format!("the pickled replay: {cause}"));
        Ok(Self { replay: replay.map_err(damaged)?, path })
    }

    fn verify(&self, py: Python<'_>) -> PyResult<()> {
        py.detach(|| self.replay.verify()).map_err(|cause| self.error(cause))
    }

    fn to_html(&self, py: Python<'_>) -> String {
        py.detach(|| GamePage::of_file(&self.replay, Some(&self.path)).to_html())
    }

    /// The width, the height, the turns and the seed.
    fn dimensions(&self) -> (usize, usize, u32, u32) {
        let (replay, torus) = (&self.replay, self.replay.production_map.torus());
        (torus.width(), torus.height(), replay.turns(), replay.map_generator_seed)
    }

    fn constants(&self) -> PyResult<String> {
        let constants = self.replay.constants().map_err(|cause| self.error(cause))?;
        Ok(serde_json::Value::from(constants::to_table(&constants)).to_string())
    }

    /// Each seat's name, rank and score.
    fn players(&self) -> Vec<(String, u32, Halite)> {
        let seats = self.replay.players.iter().zip(&self.replay.game_statistics.player_statistics);
        seats.map(|(player, end)| (player.name.clone(), end.rank, end.final_production)).collect()
    }

    /// The map before the first frame's cells.
    fn production<'py>(&self, py: Python<'py>) -> PyResult<Array<'py, Halite>> {
        let (mut halite, torus) =
            (self.replay.production_map.clone(), self.replay.production_map.torus());
        self.replay.players.iter().for_each(|player| halite[player.factory_location] = 0);
        array(py, halite.values().to_vec(), &[torus.height(), torus.width()])
    }

    /// The turn, x, y, and the halite after that turn.
    fn cells<'py>(&self, py: Python<'py>) -> Table<'py> {
        let rows = self.frames().flat_map(|(frame, turn)| {
            frame
                .cells
                .iter()
                .map(move |cell| [turn, cell.x.into(), cell.y.into(), cell.production])
        });
        table(py, rows)
    }

    /// For the start and each turn, and in it each seat: the bank after it, and 1 for a spawn.
    fn banks_and_spawns<'py>(&self, py: Python<'py>) -> Table<'py> {
        let (frames, players) = (&self.replay.full_frames, self.replay.players.len());
        let rows = frames[..frames.len() - 1].iter().flat_map(|frame| {
            PlayerId::all(players).map(|id| {
                let spawn = MoveRecord::Command(Command::Spawn);
                let spawned = frame.moves.get(id.0).is_some_and(|moves| moves.contains(&spawn));
                [frame.energy.get(id.0).copied().unwrap_or(0), spawned.into()]
            })
        });
        table(py, rows)
    }

    /// The turn, and a ship as it was before it, with the action that it was given.
    fn ships<'py>(&self, py: Python<'py>) -> Table<'py> {
        let mut rows = Vec::new();
        for (frame, turn) in self.frames() {
            for (owner, fleet) in frame.entities.iter() {
                let first = rows.len();
                rows.extend(fleet.iter().map(|(id, ship)| {
                    [
                        turn,
                        id,
                        owner,
                        ship.x.into(),
                        ship.y.into(),
                        ship.energy,
                        ship.is_inspired.into(),
                        0,
                    ]
                }));
                for record in frame.moves.get(owner).into_iter().flatten() {
                    if let MoveRecord::Command(command) = *record
                        && let Some((ship, action)) = Action::of(command)
                        && let Ok(index) = rows[first..].binary_search_by_key(&ship.0, |row| row[1])
                    {
                        rows[first + index][7] = action as i64;
                    }
                }
            }
        }
        table(py, rows)
    }

    /// The turn in which it was built, the owner, x, y, and 1 for a shipyard.
    fn structures<'py>(&self, py: Python<'py>) -> Table<'py> {
        let row = |turn, owner: PlayerId, cell: Cell, shipyard: bool| {
            [turn, owner.0.into(), cell.x.into(), cell.y.into(), shipyard.into()]
        };
        let shipyards = self
            .replay
            .players
            .iter()
            .map(|player| row(0, player.player_id, player.factory_location, true));
        let dropoffs = self.events().filter_map(|(event, turn)| match *event {
            EventRecord::Construct { cell, owner, .. } => Some(row(turn, owner, cell, false)),
            _ => None,
        });
        table(py, shipyards.chain(dropoffs))
    }

    /// For each ship that sank: the turn, its id, its owner, x and y.
    fn wrecks<'py>(&self, py: Python<'py>) -> PyResult<Table<'py>> {
        let timeline = Timeline::new(&self.replay).map_err(|cause| self.error(cause))?;
        timeline.error.as_ref().map_or(Ok(()), |cause| Err(self.error(cause)))?;
        let wrecks = timeline.events.iter().filter(|event| event.kind.is_wreck());
        let rows = wrecks.flat_map(|wreck| {
            let (turn, Cell { x, y }) = (wreck.turn.into(), wreck.cell);
            let ships = wreck.ships.iter().filter(|sunk| sunk.is_numbered).map(|sunk| sunk.ship);
            ships.map(move |ship| [turn, ship.id.0, ship.owner.0.into(), x.into(), y.into()])
        });
        Ok(table(py, rows))
    }
}

impl Replay {
    pub fn error(&self, cause: impl Display) -> PyErr {
        ReplayError::new_err(format!("{}: {cause}", self.path.display()))
    }

    fn frames(&self) -> impl Iterator<Item = (&Frame, i64)> {
        self.replay.full_frames.iter().zip(0..)
    }

    fn events(&self) -> impl Iterator<Item = (&EventRecord, i64)> {
        self.frames().flat_map(|(frame, turn)| frame.events.iter().map(move |event| (event, turn)))
    }
}
