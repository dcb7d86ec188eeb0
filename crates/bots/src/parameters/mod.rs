//! A bot's parameters: a flat list for files and tuners, and a typed struct for the bot.

pub(crate) mod file;
pub(crate) mod forms;
pub(crate) mod migration;

use std::{
    fmt,
    ops::RangeInclusive,
    path::{Path, PathBuf},
};

use saltern_game::State;

use self::forms::{Reader, SIZES, nearest_size};

/// Declares a bot's parameters. Each has a comment, a [form](forms::Form), a default and, unless it
/// is a switch, the range that the bot accepts. The struct holds the values for one game.
macro_rules! parameters {
    ($(#[$meta:meta])* $visibility:vis struct $name:ident {
        $($(#[doc = $doc:literal])+ $field:ident: $form:ty $(= $default:expr)? $(, $range:expr)?;)*
    }) => {
        $(#[$meta])*
        #[derive(Clone, Debug)]
        $visibility struct $name {
            $($(#[doc = $doc])+ pub $field: <$form as $crate::parameters::forms::Form>::Value,)*
        }

        impl $crate::parameters::ParameterSet for $name {
            fn defaults() -> Vec<$crate::Parameter> {
                let fields: &[Vec<$crate::Parameter>] = &[$(
                    $crate::parameters::forms::declare::<$form>(
                        stringify!($field),
                        concat!($($doc, "\n"),+),
                        parameters!(@range $($range)?),
                        None$(.or(Some($default)))?,
                    ),
                )*];
                fields.concat()
            }

            fn read(_reader: &mut $crate::parameters::forms::Reader<'_>) -> Self {
                Self { $($field: <$form as $crate::parameters::forms::Form>::read(_reader),)* }
            }
        }
    };
    (@range) => { 0.0..=1.0 };
    (@range $range:expr) => { f64::from(*$range.start())..=f64::from(*$range.end()) };
}

/// A struct made by [`parameters!`].
pub(crate) trait ParameterSet: Sized {
    /// Every key, with its default.
    fn defaults() -> Vec<Parameter>;

    /// Takes its values from a list in the order of [`Self::defaults`].
    fn read(reader: &mut Reader<'_>) -> Self;

    /// The values of `list` that count in the game that begins in `state`.
    fn for_game(list: &[Parameter], state: &State) -> Self {
        let values: Vec<f64> = list.iter().map(|parameter| parameter.value).collect();
        Self::read(&mut Reader::new(&values, state))
    }
}

/// What values a parameter takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Off or on, as 0 or 1.
    Switch,
    /// Whole numbers.
    Integer,
    /// Any number.
    Real,
}

/// One number of a bot.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Parameter {
    /// Its key in a parameter file, such as `return_cargo` or `spacing.2p32`.
    pub name: String,
    /// What it does, in lines.
    pub description: &'static str,
    /// What values it takes.
    pub kind: Kind,
    /// The values that the bot accepts.
    pub range: RangeInclusive<f64>,
    /// The present value, with a switch as 0 or 1.
    pub value: f64,
}

impl Parameter {
    /// Whether it counts in a game of this many players on a map with this side. One whose name ends
    /// in a format, such as `.4p` or `.2p32`, counts only in the games most like that.
    pub fn applies(&self, players: usize, side: usize) -> bool {
        let format = self.name.rsplit_once('.').and_then(|(_, format)| format.split_once('p'));
        let Some((count @ ("2" | "4"), size)) = format else { return true };
        (count == "2") == (players <= 2)
            && (size.is_empty() || size.parse() == Ok(SIZES[nearest_size(side)]))
    }

    /// Whether a search may vary it unasked. A switch changes what a bot is, and `effort` trades
    /// strength for speed.
    pub fn is_tunable(&self) -> bool {
        self.kind != Kind::Switch && self.name != "effort"
    }

    /// Whether `key` is its name, or that without the format or the size.
    fn is_set_by(&self, key: &str) -> bool {
        self.name.strip_prefix(key).is_some_and(|rest| {
            rest.is_empty() || rest.starts_with('.') || key.ends_with(".2p") || key.ends_with(".4p")
        })
    }

    pub(crate) fn set(&mut self, value: f64) -> Result<(), ParameterError> {
        if !self.range.contains(&value) || (self.kind != Kind::Real && value.fract() != 0.0) {
            return Err(self.refuse(value));
        }
        self.value = value;
        Ok(())
    }

    fn refuse(&self, value: impl fmt::Display) -> ParameterError {
        let (low, high) = (self.range.start(), self.range.end());
        let expected = match self.kind {
            Kind::Switch => "true or false".to_owned(),
            Kind::Integer => format!("a whole number from {low} to {high}"),
            Kind::Real => format!("a number from {low} to {high}"),
        };
        ParameterError::new(format!("`{}` is {value}, but must be {expected}", self.name))
    }
}

/// Its line in a parameter file.
impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, kind, value, .. } = self;
        match kind {
            Kind::Switch => write!(f, "{name} = {}", *value != 0.0),
            Kind::Integer => write!(f, "{name} = {value}"),
            Kind::Real => write!(f, "{name} = {value:?}"),
        }
    }
}

/// The parameters that `key` sets: one, or one for each format that it leaves open.
pub(crate) fn find<'a>(
    parameters: &'a mut [Parameter],
    key: &str,
) -> Result<Vec<&'a mut Parameter>, ParameterError> {
    if parameters.iter().any(|parameter| parameter.is_set_by(key)) {
        return Ok(parameters.iter_mut().filter(|parameter| parameter.is_set_by(key)).collect());
    }
    let names = parameters.iter().rev().map(|parameter| parameter.name.as_str());
    let hint = names
        .flat_map(|name| [name, name.split('.').next().unwrap_or(name)])
        .map(|name| (strsim::normalized_damerau_levenshtein(name, key), name))
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .filter(|&(likeness, _)| likeness > 0.5)
        .map(|(_, name)| format!("; did you mean `{name}`?"));
    let key = key.escape_debug();
    Err(ParameterError::new(format!("unknown parameter `{key}`{}", hint.unwrap_or_default())))
}

/// Why a parameter was refused, with the file and line where there are any.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct ParameterError {
    /// A parameter file, and then the weights file that it names.
    files: Vec<PathBuf>,
    line: Option<usize>,
    cause: String,
}

impl ParameterError {
    pub(crate) fn new(cause: impl ToString) -> Self {
        Self { files: Vec::new(), line: None, cause: cause.to_string() }
    }

    pub(crate) fn in_file(mut self, path: &Path) -> Self {
        self.files.insert(0, path.to_owned());
        self
    }

    fn on_line(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }

    pub(crate) fn without_line(self) -> Self {
        Self { line: None, ..self }
    }
}

impl fmt::Display for ParameterError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.files.iter().try_for_each(|file| write!(f, "{}: ", file.display()))?;
        self.line.iter().try_for_each(|line| write!(f, "line {line}: "))?;
        f.write_str(&self.cause)
    }
}
