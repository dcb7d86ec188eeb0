//! A bot's numbers: a typed struct for the bot, and a flat list for files and tuners.

pub(crate) mod file;

use std::{ops::RangeInclusive, path::Path};

use saltern_game::State;

/// Declares a bot's parameters. Each has a comment, a type, a default and, unless it is a switch,
/// the range of values that the bot accepts.
macro_rules! parameters {
    ($(#[$meta:meta])* $visibility:vis struct $name:ident {
        $($(#[doc = $doc:literal])+ $field:ident: $type:ty = $default:expr $(, $range:expr)?;)*
    }) => {
        $(#[$meta])*
        #[derive(Clone, Debug)]
        $visibility struct $name {
            $($(#[doc = $doc])+ pub $field: $type,)*
        }

        #[allow(clippy::derivable_impls)]
        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        impl $crate::parameters::ParameterSet for $name {
            fn visit(&mut self, _visitor: &mut dyn FnMut(&mut $crate::Parameter)) {
                $($crate::parameters::Field::visit(
                    &mut self.$field,
                    stringify!($field),
                    concat!($($doc, "\n"),+),
                    parameters!(@range $($range)?),
                    _visitor,
                );)*
            }
        }
    };
    (@range) => { 0.0..=1.0 };
    (@range $range:expr) => { f64::from(*$range.start())..=f64::from(*$range.end()) };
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
    /// Its value.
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

    pub(crate) fn find<'a>(
        parameters: &'a mut [Self],
        name: &str,
    ) -> Result<&'a mut Self, ParameterError> {
        if let Some(index) = parameters.iter().position(|parameter| parameter.name == name) {
            return Ok(&mut parameters[index]);
        }
        let likeness =
            |parameter: &Self| strsim::normalized_damerau_levenshtein(&parameter.name, name);
        let nearest = parameters.iter().rev().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
        let hint = nearest
            .filter(|nearest| likeness(nearest) > 0.5)
            .map(|it| format!("; did you mean `{}`?", it.name));
        Err(ParameterError::new(format!("unknown parameter `{name}`{}", hint.unwrap_or_default())))
    }

    pub(crate) fn set(&mut self, value: f64) -> Result<(), ParameterError> {
        if !self.range.contains(&value) || (self.kind != Kind::Real && value.fract() != 0.0) {
            return Err(self.refuse(value));
        }
        self.value = value;
        Ok(())
    }

    fn refuse(&self, value: impl std::fmt::Display) -> ParameterError {
        ParameterError::new(format!(
            "`{}` is {value}, but must be {}",
            self.name,
            self.expectation()
        ))
    }

    fn expectation(&self) -> String {
        let (low, high) = (self.range.start(), self.range.end());
        match self.kind {
            Kind::Switch => "true or false".to_owned(),
            Kind::Integer => format!("a whole number from {low} to {high}"),
            Kind::Real => format!("a number from {low} to {high}"),
        }
    }
}

/// Why a parameter was refused, with the file and line where there are any.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ParameterError(String);

impl ParameterError {
    pub(crate) fn new(message: String) -> Self {
        Self(message)
    }

    pub(crate) fn in_file(self, path: &Path) -> Self {
        Self(format!("{}: {}", path.display(), self.0))
    }

    fn on_line(self, line: usize) -> Self {
        Self(format!("line {line}: {}", self.0))
    }
}

/// A struct made by [`parameters!`].
pub(crate) trait ParameterSet: Default {
    /// Shows every number to `visitor`, in a fixed order, and keeps the value that it leaves.
    fn visit(&mut self, visitor: &mut dyn FnMut(&mut Parameter));

    fn list(mut self) -> Vec<Parameter> {
        let mut list = Vec::new();
        self.visit(&mut |parameter| list.push(parameter.clone()));
        list
    }

    fn from_list(list: &[Parameter]) -> Self {
        Self::default().with(list)
    }

    /// The same set with the values of `list`, which is in the order of [`Self::list`].
    fn with(mut self, list: &[Parameter]) -> Self {
        let mut values = list.iter().map(|parameter| parameter.value);
        self.visit(&mut |parameter| parameter.value = values.next().unwrap_or(parameter.value));
        self
    }
}

/// A type that a parameter can have.
pub(crate) trait Field {
    fn visit(
        &mut self,
        name: &str,
        description: &'static str,
        range: RangeInclusive<f64>,
        visitor: &mut dyn FnMut(&mut Parameter),
    );
}

macro_rules! scalar_field {
    ($($type:ty: $kind:ident, $to_real:expr, $from_real:expr;)*) => {$(
        impl Field for $type {
            fn visit(
                &mut self,
                name: &str,
                description: &'static str,
                range: RangeInclusive<f64>,
                visitor: &mut dyn FnMut(&mut Parameter),
            ) {
                let value = $to_real(*self);
                let mut parameter = Parameter { name: name.to_owned(), description, kind: Kind::$kind, range, value };
                visitor(&mut parameter);
                *self = $from_real(parameter.value);
            }
        }
    )*};
}

scalar_field! {
    bool: Switch, f64::from, |value| value != 0.0;
    u32: Integer, f64::from, |value| value as u32;
    usize: Integer, |value| value as f64, |value| value as usize;
    i64: Integer, |value| value as f64, |value| value as i64;
    // Through text, so that 0.1 stays 0.1 and does not become 0.10000000149.
    f32: Real, |value: f32| value.to_string().parse().unwrap_or(f64::from(value)), |value| value as f32;
}

const SIZES: [usize; 5] = [32, 40, 48, 56, 64];

/// A place in [`SIZES`].
fn nearest_size(side: usize) -> usize {
    SIZES.iter().filter(|&&size| side > size + 4).count().min(SIZES.len() - 1)
}

/// A value for each contest format, with keys from `name.2p32` to `name.4p64`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ByFormat<T> {
    /// For up to two players, on sizes 32 to 64.
    pub two: [T; 5],
    /// For more players.
    pub four: [T; 5],
}

impl<T: Copy> ByFormat<T> {
    /// Values that do not depend on the number of players.
    pub const fn by_size(values: [T; 5]) -> Self {
        Self { two: values, four: values }
    }

    /// The value for the contest format that is most like this game.
    pub fn of(&self, state: &State) -> T {
        let size = nearest_size(state.torus().area().isqrt());
        if state.players().len() <= 2 { self.two[size] } else { self.four[size] }
    }
}

impl<T: Field> Field for ByFormat<T> {
    fn visit(
        &mut self,
        name: &str,
        description: &'static str,
        range: RangeInclusive<f64>,
        visitor: &mut dyn FnMut(&mut Parameter),
    ) {
        for (players, values) in [(2, &mut self.two), (4, &mut self.four)] {
            for (size, value) in SIZES.iter().zip(values) {
                value.visit(
                    &format!("{name}.{players}p{size}"),
                    description,
                    range.clone(),
                    visitor,
                );
            }
        }
    }
}
