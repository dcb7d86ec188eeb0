//! The parameters of all the champion's steps. Their defaults are in `tuned.toml`.

use super::{
    cells, combat, corrections, dropoffs, effort, inspiration, outlook, routes, scoring, tasks,
    trips,
};
use crate::{
    Parameter,
    parameters::{ParameterSet, file, forms::Reader},
};

macro_rules! steps {
    ($($step:ident),*) => {
        #[derive(Clone)]
        pub(crate) struct Parameters {
            $(pub(super) $step: $step::Parameters,)*
        }

        impl ParameterSet for Parameters {
            fn defaults() -> Vec<Parameter> {
                let keys = [$($step::Parameters::defaults()),*].concat();
                let tuned = file::read("champion", &keys, include_str!("tuned.toml"));
                tuned.expect("every test of the champion reads it").parameters
            }

            fn read(reader: &mut Reader<'_>) -> Self {
                Self { $($step: ParameterSet::read(reader),)* }
            }
        }
    };
}

steps!(
    effort,
    outlook,
    inspiration,
    combat,
    dropoffs,
    cells,
    scoring,
    trips,
    tasks,
    routes,
    corrections
);
