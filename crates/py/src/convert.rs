//! Values and errors on their way to and from Python.

use std::{
    fmt::Display,
    io,
    path::Path,
    sync::{Mutex, PoisonError},
};

use numpy::{Element, PyArray1, PyArray2, PyArrayDyn, PyArrayMethods, ndarray::Array2};
use pyo3::{
    exceptions::{PyOSError, PyValueError},
    prelude::*,
};
use saltern_arena::Program;
use saltern_bots::BuiltIn;
use saltern_formats::{output::OutputError, protocol};
use saltern_game::{Command, PlayerId, State};
use saltern_models::planes::BoardEncoder;

pub(crate) type Array<'py, T> = Bound<'py, PyArrayDyn<T>>;
/// Rows of whole numbers, whose columns Python names.
pub(crate) type Table<'py> = Bound<'py, PyArray2<i64>>;

/// Makes a value `Sync`, as Python's classes must be, by lending it only to an exclusive borrower.
pub(crate) struct Unshared<T>(Mutex<T>);

impl<T> Unshared<T> {
    pub fn new(value: T) -> Self {
        Self(Mutex::new(value))
    }

    pub fn get(&mut self) -> &mut T {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(crate) fn invalid(cause: impl Display) -> PyErr {
    PyValueError::new_err(cause.to_string())
}

/// The error that Python's own `open` would raise, such as `FileNotFoundError`.
pub(crate) fn file_error(path: &Path, cause: &io::Error) -> PyErr {
    let Some(number) = cause.raw_os_error() else {
        return io::Error::new(cause.kind(), format!("{}: {cause}", path.display())).into();
    };
    let text = cause.to_string().replace(&format!(" (os error {number})"), "");
    // On Windows Python takes the kind from the last, the system's own number.
    PyOSError::new_err((number, text, path.as_os_str().to_owned(), number))
}

pub(crate) fn output_error(error: OutputError) -> PyErr {
    io::Error::new(error.cause.kind(), error.to_string()).into()
}

pub(crate) fn array<'py, T: Element>(
    py: Python<'py>,
    values: Vec<T>,
    shape: &[usize],
) -> PyResult<Array<'py, T>> {
    PyArray1::from_vec(py, values).reshape(shape)
}

pub(crate) fn table<const N: usize>(
    py: Python<'_>,
    rows: impl IntoIterator<Item = [i64; N]>,
) -> Table<'_> {
    PyArray2::from_owned_array(py, Array2::from(rows.into_iter().collect::<Vec<_>>()))
}

pub(crate) fn seat(players: usize, seat: usize) -> PyResult<PlayerId> {
    PlayerId::all(players).nth(seat).ok_or_else(|| {
        invalid(format!("there is no player {seat}: the seats are 0 to {}", players - 1))
    })
}

pub(crate) fn encoder(name: &str) -> PyResult<BoardEncoder> {
    BoardEncoder::named(name).ok_or_else(|| {
        let names = BoardEncoder::ALL.map(BoardEncoder::name).join(", ");
        invalid(format!("there is no board encoder {name:?}; there are {names}"))
    })
}

/// The bot that `NAME` or `NAME@PARAMETERS.toml` means.
pub(crate) fn built_in(text: &str) -> PyResult<BuiltIn> {
    if let Program::BuiltIn(bot) = Program::parse(text).map_err(invalid)? {
        return Ok(bot);
    }
    let names: Vec<_> = BuiltIn::all().map(|bot| bot.name()).collect();
    Err(invalid(format!("there is no built-in bot {text:?}; there are {}", names.join(", "))))
}

/// Each seat's commands from their text. It fails where the referee would terminate a player.
pub(crate) fn orders(state: &State, texts: &[Vec<String>]) -> PyResult<Vec<Vec<Command>>> {
    let players = state.players().len();
    if texts.len() != players {
        let given = texts.len();
        return Err(invalid(format!("there must be {players} lists of commands, not {given}")));
    }
    state.player_ids().zip(texts).map(|(id, texts)| commands(state, id, texts)).collect()
}

/// The same for one seat.
pub(crate) fn commands(state: &State, id: PlayerId, texts: &[String]) -> PyResult<Vec<Command>> {
    let blame = |cause| invalid(format!("turn {}, player {id}: {cause}", state.turn()));
    let mut commands = Vec::with_capacity(texts.len());
    for text in texts {
        let before = commands.len();
        let decoded = protocol::decode_commands(text.as_bytes(), &mut commands);
        if decoded.is_err() || commands.len() != before + 1 {
            return Err(blame(format!("{text:?} is not a command like 'm 3 n', 'c 3' or 'g'")));
        }
    }
    match state.violations(id, &commands).first() {
        Some(violation) => Err(blame(violation.to_string())),
        None => Ok(commands),
    }
}

pub(crate) fn texts(commands: &[Command]) -> Vec<String> {
    commands.iter().map(Command::to_string).collect()
}
