//! The forms of a parameter: one value, or one for each format or phase of a game.

use std::{marker::PhantomData, ops::RangeInclusive, sync::Arc};

use saltern_game::State;

use super::{Kind, Parameter, ParameterSet};

pub(super) const SIZES: [usize; 5] = [32, 40, 48, 56, 64];

/// An index into [`SIZES`].
pub(super) fn nearest_size(side: usize) -> usize {
    SIZES.iter().filter(|&&size| side > size + 4).count().min(SIZES.len() - 1)
}

/// How a parameter is stored as keys, and read back as the one value that counts.
pub(crate) trait Form {
    type Value;
    const KIND: Kind;

    fn keys(name: &str) -> Vec<String>;

    /// A value for each key. A form without any takes its defaults from a file.
    fn values(&self) -> Vec<f64> {
        Vec::new()
    }

    fn read(reader: &mut Reader<'_>) -> Self::Value;
}

/// The keys of one field of [`parameters!`].
pub(crate) fn declare<F: Form>(
    name: &str,
    description: &'static str,
    range: RangeInclusive<f64>,
    default: Option<F>,
) -> Vec<Parameter> {
    let values = default.iter().flat_map(F::values).chain(std::iter::repeat(f64::NAN));
    let parameter =
        |(name, value)| Parameter { name, description, kind: F::KIND, range: range.clone(), value };
    F::keys(name).into_iter().zip(values).map(parameter).collect()
}

/// The values that are still to be read, and the moment of a game that chooses among them.
pub(crate) struct Reader<'a> {
    values: &'a [f64],
    /// 0 for up to two players, and 1 for more.
    players: usize,
    /// An index into [`SIZES`].
    size: usize,
    /// From 0 at the start of a game to 1 late in it.
    phase: f32,
}

impl<'a> Reader<'a> {
    pub(super) fn new(values: &'a [f64], state: &State) -> Self {
        let players = usize::from(state.players().len() > 2);
        Self { values, players, size: nearest_size(state.torus().area().isqrt()), phase: 0.0 }
    }

    fn next(&mut self) -> f64 {
        *self.values.split_off_first().expect("the list has a value for each key")
    }
}

macro_rules! scalar_forms {
    ($($type:ty: $kind:ident, $to_real:expr, $from_real:expr;)*) => {$(
        impl Form for $type {
            type Value = Self;
            const KIND: Kind = Kind::$kind;

            fn keys(name: &str) -> Vec<String> {
                vec![name.to_owned()]
            }

            fn values(&self) -> Vec<f64> {
                vec![$to_real(*self)]
            }

            fn read(reader: &mut Reader<'_>) -> Self {
                $from_real(reader.next())
            }
        }
    )*};
}

scalar_forms! {
    bool: Switch, f64::from, |value| value != 0.0;
    u32: Integer, f64::from, |value| value as u32;
    usize: Integer, |value| value as f64, |value| value as usize;
    i64: Integer, |value| value as f64, |value| value as i64;
    // Through text, so that 0.1 stays 0.1 and does not become 0.10000000149.
    f32: Real, |value: f32| value.to_string().parse().unwrap_or(f64::from(value)), |value| value as f32;
}

/// A value for each contest format, with keys from `name.2p32` to `name.4p64`.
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
}

impl<T: Form<Value = T> + Copy> Form for ByFormat<T> {
    type Value = T;
    const KIND: Kind = T::KIND;

    fn keys(name: &str) -> Vec<String> {
        [2, 4].map(|players| SIZES.map(|size| format!("{name}.{players}p{size}"))).concat()
    }

    fn values(&self) -> Vec<f64> {
        self.two.iter().chain(&self.four).flat_map(T::values).collect()
    }

    fn read(reader: &mut Reader<'_>) -> T {
        [(); 2].map(|()| SIZES.map(|_| T::read(reader)))[reader.players][reader.size]
    }
}

/// `name.2p` for up to two players, and `name.4p` for more.
pub(crate) struct ByPlayers<T = f32>(PhantomData<T>);

impl<T: Form<Value = T> + Copy> Form for ByPlayers<T> {
    type Value = T;
    const KIND: Kind = T::KIND;

    fn keys(name: &str) -> Vec<String> {
        vec![format!("{name}.2p"), format!("{name}.4p")]
    }

    fn read(reader: &mut Reader<'_>) -> T {
        [T::read(reader), T::read(reader)][reader.players]
    }
}

/// As [`ByPlayers`], moving from `name` at the start of a game to `late_name` late in it.
pub(crate) enum ByPhase {}

impl Form for ByPhase {
    type Value = f32;
    const KIND: Kind = Kind::Real;

    fn keys(name: &str) -> Vec<String> {
        [name, &format!("late_{name}")].map(ByPlayers::<f32>::keys).concat()
    }

    fn read(reader: &mut Reader<'_>) -> f32 {
        let [early, late] = [(); 2].map(|()| ByPlayers::<f32>::read(reader));
        early + reader.phase * (late - early)
    }
}

/// All the parameters of a bot that has some [`ByPhase`], and so reads them anew on each turn.
#[derive(Clone)]
pub(crate) struct Phased<P>(Arc<[f64]>, PhantomData<P>);

impl<P: ParameterSet> Phased<P> {
    pub fn at(&self, state: &State, phase: f32) -> P {
        P::read(&mut Reader { phase, ..Reader::new(&self.0, state) })
    }
}

impl<P: ParameterSet> ParameterSet for Phased<P> {
    fn defaults() -> Vec<Parameter> {
        P::defaults()
    }

    fn read(reader: &mut Reader<'_>) -> Self {
        Self(reader.values.into(), PhantomData)
    }
}
