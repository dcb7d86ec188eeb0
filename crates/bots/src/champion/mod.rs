//! The champion. `docs/champion.md` explains the steps of its turn.

mod advice;
mod appraisal;
mod cells;
mod combat;
mod context;
mod corrections;
mod dropoffs;
mod effort;
mod endgame;
mod forecasts;
mod inspiration;
mod networks;
mod orders;
mod outlook;
mod parameters;
mod role;
mod routes;
mod scoring;
mod tasks;
#[cfg(test)]
mod tests;
mod trainable;
mod trips;
mod ways_home;

use std::sync::Arc;

use saltern_game::{Cell, Command, PlayerId, State};
use saltern_models::{Weights, WeightsError};
use saltern_tactics::{MoveCosts, MoveSolver, Rings};

pub(crate) use self::appraisal::{Appraisal, ShipAppraisal};
use self::{
    advice::Advisor, cells::CellModel, combat::CombatModel, context::TurnContext,
    corrections::Corrector, dropoffs::DropoffPlanner, forecasts::Forecasts,
    inspiration::InspirationModel, orders::Navigator, outlook::Outlook, parameters::Parameters,
    scoring::ScoringModel, tasks::TaskPlanner,
};
pub use self::{
    corrections::{Corrections, Explorer, FEATURES, Features, Shortlisted},
    networks::Networks,
    trainable::Trainable,
};
use crate::{Bot, Thought, definition::TrainedDefinition, parameters::forms::Phased};

/// The `late_` values hold once the shares of the halite and of the turns that are gone add up
/// to this.
const LATE: f32 = 1.4;

#[derive(Clone)]
pub(crate) struct Champion {
    me: PlayerId,
    parameters: Phased<Parameters>,
    first_halite: f32,
    rings: Rings,
    inspiration: InspirationModel,
    combat: CombatModel,
    dropoffs: DropoffPlanner,
    cells: CellModel,
    scoring: ScoringModel,
    tasks: TaskPlanner,
    navigator: Navigator,
    corrector: Corrector,
    solver: MoveSolver,
    advisor: Advisor,
}

impl TrainedDefinition for Champion {
    const NAME: &str = "champion";
    const REVISION: u32 = 7;
    const SUMMARY: &str =
        "Saltern's own: forecasts inspiration and enemy moves, and learns its costs";
    const WEIGHTS: &[u8] = saltern_models::moves::SHIPPED;
    type Parameters = Phased<Parameters>;
    type Model = Networks;

    /// A file replaces the one network that it holds.
    fn model(weights: &Weights) -> Result<Networks, WeightsError> {
        Networks::default().with(weights)
    }

    fn add_weights(networks: Networks, weights: &Weights) -> Result<Networks, WeightsError> {
        networks.with(weights)
    }

    fn start(
        parameters: &Self::Parameters,
        networks: Arc<Networks>,
        state: &State,
        me: PlayerId,
    ) -> Self {
        let (p, torus) = (parameters.at(state, 0.0).at_effort(), state.torus());
        Self {
            me,
            parameters: parameters.clone(),
            first_halite: state.halite_left().max(1) as f32,
            rings: Rings::new(torus),
            inspiration: InspirationModel::new(&p.inspiration, torus),
            combat: CombatModel::new(&p.combat, networks.moves(), state, me),
            dropoffs: DropoffPlanner::new(&p.dropoffs, state, me),
            cells: CellModel::new(&p.cells, torus),
            scoring: ScoringModel::new(&p.scoring, state),
            tasks: TaskPlanner::new(&p.tasks, torus),
            navigator: Navigator::new(torus),
            corrector: Corrector::new(networks.corrections(), torus),
            solver: MoveSolver::default(),
            advisor: Advisor::default(),
        }
    }
}

impl Champion {
    /// Plays a turn, and shows `watch` the ships' options, their final costs and the purchases.
    fn play_watched(
        &mut self,
        state: &State,
        explorer: Option<&mut dyn Explorer>,
        watch: impl FnOnce(&[orders::Options], &[MoveCosts], &dropoffs::Purchases, Option<Cell>),
    ) -> Vec<Command> {
        let turn = &TurnContext::new(state, self.me, &self.rings);
        let mined = 1.0 - state.halite_left() as f32 / self.first_halite;
        let phase = ((mined + turn.view.progress()) / LATE).clamp(0.0, 1.0);
        let p = self.parameters.at(state, phase).at_effort();

        // 1. What would one more ship add to our lead?
        let outlook = Outlook::project(turn, &p.outlook);
        // 2. Where will we be inspired, and where would we inspire the enemy?
        let inspiration = self.inspiration.forecast(turn, &p.inspiration);
        // 3. What is a collision worth, and how likely is it?
        let combat = self.combat.assess(turn, &p.combat, &outlook);
        let forecasts = &Forecasts { outlook, inspiration, combat };
        // 4. Where would a dropoff repay its price?
        let homes = self.dropoffs.plan(turn, &p.dropoffs, forecasts, self.scoring.turn_value());
        // 5. What does each cell offer, and how long would a ship need to fill up there?
        let cells = self.cells.value(turn, &p.cells, forecasts, &homes, self.tasks.targets());
        let scorer = self.scoring.scorer(turn, &p.scoring, &cells, p.tasks.recall_margin);
        let earnings = self.scoring.measure_earnings(&scorer, &homes);
        // 6. Which ship takes which cell, and which return?
        self.tasks.assign(&p.tasks, &p.trips, &scorer, &homes, &earnings);
        let (tasks, turn_value) = (&self.tasks, earnings.turn_value);
        let purchases = homes.purchases(turn, tasks.intents(), &forecasts.outlook, turn_value);
        // 7. What does each move cost?
        let fleet =
            self.navigator.options(&p.routes, &scorer, &homes, &earnings, tasks, &purchases);
        // 8. Adjust each move's cost with the learned network, and choose the cheapest set of moves.
        let costs =
            self.corrector.costs(&p.corrections, &scorer, tasks, turn_value, &fleet, explorer);
        watch(&fleet, &costs, &purchases, homes.planned);
        let mut commands = self.solver.commands(state, self.me, &costs, purchases.spawns);
        commands.extend(purchases.builder.map(|ship| Command::Construct(ship.id)));
        self.advisor.remember(&fleet, &costs, &commands);
        commands
    }
}

impl Bot for Champion {
    fn play(&mut self, state: &State) -> Vec<Command> {
        self.play_watched(state, None, |_, _, _, _| {})
    }

    fn thoughts(&self, state: &State) -> Vec<Thought> {
        let (intents, ways) = (self.tasks.intents().iter(), &self.navigator.ways_home);
        let ships = intents.flat_map(|intent| self.advisor.thoughts(state, ways, intent));
        ships.chain(self.dropoffs.thought()).chain(self.combat.thoughts(state)).collect()
    }
}
