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

impl Parameters {
    /// The values, with the limits of their `effort`.
    pub(super) fn at_effort(mut self) -> Self {
        if self.effort.effort == 0 {
            self.tasks.choices = self.tasks.choices.min(3);
            self.trips.stops = self.trips.stops.min(2);
            self.scoring.sight = self.scoring.sight.min(2);
            self.scoring.horizon = self.scoring.horizon.min(24);
            self.tasks.search_period = self.tasks.search_period.max(5);
            self.corrections.correction_range = self.corrections.correction_range.min(1.0);
        }
        self
    }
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
