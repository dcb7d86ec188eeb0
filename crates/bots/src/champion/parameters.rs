//! The champion's numbers: one set for two players, and one for more.

use std::sync::LazyLock;

use saltern_game::State;

use crate::{
    Parameter,
    parameters::{ParameterSet, file},
};

parameters! {
    /// Tuning starts from the values here, and `tuned.toml` has the defaults.
    pub(super) struct Style {
        /// The halite of a cell that is never worth mining.
        dregs: f32 = 4.4, 0.0..=100.0;
        /// What a ship mines in a turn, as a share of the mean cell.
        pace: f32 = 0.13, 0.02..=0.4;
        /// The turns of a trip that go to hauling.
        haul_turns: f32 = 22.0, 0.0..=60.0;
        /// The turns of a new ship's life in which it earns nothing.
        idle_turns: f32 = 37.0, 0.0..=150.0;
        /// What inspiration adds to a ship's earnings.
        inspired_share: f32 = 1.09, 0.0..=2.5;
        /// How much more a ship is worth on smaller maps, as a power of the side.
        small_map_zeal: f32 = -0.34, -1.0..=1.0;
        /// If above 0, ships are bought for this share of the game, whatever they would earn.
        fixed_spawning: f32 = 0.0, 0.0..=1.0;
        /// How much more an opponent matters the nearer its projected score is to ours.
        rank_focus: f32 = 0.3, 0.0..=3.0;

        /// The weight of the inspiration that a cell has now.
        inspiration: f32 = 1.18, 0.4..=2.0;
        /// The weight of the inspiration that is forecast.
        foresight: f32 = 0.6, 0.0..=1.6;
        /// How much of our trust in the present position survives a turn.
        persistence: f32 = 0.85, 0.5..=1.0;
        /// How far enemies are expected to drift, as the weight kept with each step.
        drift_decay: f32 = 0.62, 0.2..=1.0;
        /// The expected enemies in range, as a share of those needed, at which inspiration becomes
        /// possible.
        onset: f32 = 0.28, 0.0..=1.0;
        /// The further expected enemies that make it certain.
        ramp: f32 = 0.95, 0.2..=3.0;
        /// The weight, in choosing a cell, of the bonus that a ship there gives the enemy.
        concession: f32 = 0.17, 0.0..=1.5;
        /// How far below the count that inspires another ship of ours does most harm.
        pivot: f32 = 0.68, -1.0..=2.0;
        /// How that harm fades with each ship more or fewer.
        pivot_fade: f32 = 0.46, 0.0..=1.0;
        /// The weight, in choosing a move, of the bonus that it gives the enemy next turn.
        step_concession: f32 = 0.34, 0.0..=1.5;
        /// What halite gains in worth where the enemy would take it.
        denial: f32 = 0.4, -0.5..=2.0;
        /// The enemy strength at which half of that applies.
        contested_at: f32 = 0.74, 0.1..=5.0;

        /// The turns charged for each step from a cell to home.
        home_weight: f32 = 1.13, 0.0..=3.0;
        /// The turns charged for each step to a cell.
        step_weight: f32 = 0.50, 0.0..=3.0;
        /// The weight of the journey in a cell's rate of mining.
        travel_weight: f32 = 0.65, 0.1..=1.6;
        /// Below 1, a long journey counts as less than its length.
        travel_power: f32 = 0.98, 0.5..=1.3;
        /// The weight of the cell that a ship is on.
        inertia: f32 = 0.91, 0.5..=2.0;
        /// The weight of the fuel for leaving a cell.
        exit_fuel: f32 = 0.98, 0.0..=2.0;
        /// The weight of the fuel for reaching it.
        path_fuel: f32 = 0.22, 0.0..=1.5;
        /// The share of a hold that is expected to come from a cell's surroundings.
        area_weight: f32 = 0.56, 0.0..=0.9;
        /// What the surroundings yield in a turn, as a share of a bite of their typical cell.
        area_yield: f32 = 0.75, 0.1..=1.5;
        /// The weight of the surroundings that is kept with each step.
        area_decay: f32 = 0.68, 0.2..=1.0;
        /// How much each competing ship slows the mining of the surroundings.
        crowding: f32 = 0.29, 0.0..=1.0;
        /// The weight of a competitor that is kept with each step.
        crowd_decay: f32 = 0.72, 0.2..=1.0;
        /// What an enemy counts for as a competitor.
        enemy_crowding: f32 = 0.016, -1.0..=1.5;
        /// The share of a cell that a ship of ours on it is expected to leave.
        friend_leaves: f32 = 0.76, 0.0..=1.0;
        /// The share that an enemy is expected to leave.
        enemy_leaves: f32 = 0.23, 0.0..=1.0;
        /// What a ship can still fill, as a multiple of the usual earnings in the time left.
        last_trip: f32 = 1.6, 0.3..=4.0;

        /// The weight of a trip that is played out, against the formula.
        trip_weight: f32 = 0.45, 0.0..=1.0;
        /// On it, a ship leaves a cell that yields less than this share of the surroundings' rate.
        trip_pickiness: f32 = 0.86, 0.3..=2.5;
        /// The turns charged for each step to its first stop.
        trip_step_weight: f32 = 2.54, 0.5..=4.0;
        /// The weight of the turns that filling up takes after its last stop.
        trip_rest: f32 = 0.75, 0.2..=2.0;
        /// The share of a cell that a ship with an earlier claim is expected to leave.
        claim_leaves: f32 = 0.55, 0.0..=1.0;

        /// With this share of its hold full, a ship returns.
        full_cargo: f32 = 0.96, 0.75..=1.0;
        /// With less, it never returns early.
        least_cargo: f32 = 0.73, 0.0..=1.0;
        /// A ship returns once filling up takes this many times as long as on a fresh trip.
        patience: f32 = 0.88, 0.5..=3.0;
        /// The detour that a ship makes to unload where the mining is better.
        home_choice: f32 = 4.5, 0.0..=20.0;

        /// A ship mines on its way where a turn yields this share of the rate at its target.
        haste: f32 = 0.87, 0.0..=2.5;
        /// The turns that a step in the wrong direction costs.
        detour: f32 = 1.7, 0.5..=5.0;
        /// The weight of rich cells on the way.
        gleaning: f32 = 0.82, 0.0..=2.0;
        /// The turns charged for a ship in the way.
        traffic: f32 = 0.28, 0.0..=1.5;
        /// The preference for the longer axis, in turns.
        long_axis: f32 = 0.21, 0.0..=1.0;
        /// What a turn is worth to a returning ship, as a multiple of the usual earnings.
        homeward_haste: f32 = 1.12, 0.3..=4.0;
        /// The weight of fuel on the way home.
        homeward_fuel: f32 = 0.97, 0.0..=3.0;
        /// The turns charged for a ship on the way home.
        homeward_traffic: f32 = 0.32, 0.0..=1.5;
        /// How a returning ship's haste grows while it is held up.
        impatience: f32 = 0.064, 0.0..=0.6;

        /// The weight of a ship in the race to a wreck that is kept with each step.
        control_decay: f32 = 0.76, 0.4..=1.0;
        /// What a full ship loses of that weight.
        laden_weakness: f32 = 0.62, 0.0..=1.0;
        /// What a structure counts for.
        structure_strength: f32 = 0.89, 0.0..=6.0;
        /// What each side counts for with nothing near.
        even_strength: f32 = 0.44, 0.05..=2.0;
        /// The strength taken off ours around an enemy, for the ship that would sink with it.
        own_strength: f32 = 0.47, 0.0..=1.5;
        /// The weight of the enemies' strength.
        foe_strength: f32 = 0.84, 0.3..=2.5;
        /// The share of a spill that is recovered, with inspiration.
        salvage: f32 = 1.6, 0.0..=3.0;
        /// The weight of an opponent's loss.
        spite: f32 = 1.3, 0.0..=3.0;
        /// The weight of our ship's value in a collision.
        ship_worth: f32 = 0.94, 0.0..=2.5;
        /// A further price on trading ships, while they are worth their cost.
        trade_cost: f32 = 93.0, -300.0..=800.0;
        /// The weight of a good collision in the choice of a move.
        boldness: f32 = 0.87, 0.0..=2.0;
        /// The weight of a bad one.
        caution: f32 = 1.33, 0.0..=3.0;
        /// What is added to the forecast chance of a bad one.
        paranoia: f32 = 0.1, 0.0..=0.6;
        /// Whether enemy moves are forecast. If not, all five are taken to be as likely.
        forecasts: bool = true;
        /// How fast the forecast learns each opponent's daring.
        adaptation: f32 = 0.056, 0.0..=0.4;
        /// The share of a good collision's value that counts as halite on the enemy's cell.
        hunting: f32 = 0.23, 0.0..=1.5;
        /// The share of that on the cells beside it.
        encirclement: f32 = 0.56, 0.0..=1.0;
        /// The weight of a bad collision in the choice of a cell.
        wariness: f32 = 0.047, 0.0..=0.3;
        /// Its weight on the way out.
        outward_fear: f32 = 0.0054, 0.0..=0.2;
        /// Its weight on the way home.
        homeward_fear: f32 = 0.054, 0.0..=0.3;
        /// The share of a danger that is felt two steps from the enemy.
        far_danger: f32 = 0.14, 0.0..=1.0;

        /// The fleet that may plan a dropoff.
        first_site_ships: f32 = 9.7, 2.0..=40.0;
        /// The further ships for each further one.
        next_site_ships: f32 = 13.0, 2.0..=30.0;
        /// The weight of the turns of hauling that a dropoff saves.
        site_worth: f32 = 0.7, 0.0..=3.0;
        /// How that grows on larger maps, as a power of the side.
        site_size_zeal: f32 = 0.3, -1.5..=2.5;
        /// The weight of the halite around a site that is kept with each step.
        site_decay: f32 = 0.75, 0.5..=1.0;
        /// The distance from our structures at which a dropoff saves nothing.
        site_spacing: f32 = 4.1, 0.0..=16.0;
        /// The distance beyond which it saves no more.
        site_reach: f32 = 16.0, 8.0..=32.0;
        /// The share of the saving that is lost with each step beyond that.
        site_trek: f32 = 0.0085, 0.0..=0.15;
        /// The weight of the inspiration around a site.
        site_inspiration: f32 = 0.3, 0.0..=1.5;
        /// The weight of the enemies that would share its halite.
        site_shyness: f32 = 0.61, 0.0..=2.0;
        /// The weight of our ships that are already there.
        site_presence: f32 = 0.64, 0.0..=2.0;
        /// The distance from an enemy's structure within which a site is worth less.
        site_berth: f32 = 5.9, 1.0..=20.0;
        /// The share of the fleet's remaining harvest that one dropoff can serve.
        site_fleet_share: f32 = 0.35, 0.02..=1.0;
        /// The turns in which a new dropoff serves nothing.
        site_idle_turns: f32 = 33.0, 0.0..=200.0;
        /// How the return on ships raises its price, as a power.
        site_interest: f32 = 0.099, 0.0..=1.5;
        /// The preference for the site that is already planned.
        site_loyalty: f32 = 0.11, 0.0..=1.5;
        /// The turns by which a planned site draws miners.
        site_pull: f32 = 6.2, 0.0..=20.0;
        /// The spare money, in ships' prices, that allows a spawn while a dropoff is planned.
        site_reserve: f32 = 0.98, -1.0..=3.0;
        /// The shortfall, in holds, with which ships still head for it.
        site_credit: f32 = 0.41, 0.0..=2.0;

        /// What a turn is worth to a recalled ship with none to spare, as a share of its cargo.
        recall_haste: f32 = 0.28, 0.05..=2.0;
        /// With less of its hold full, a ship ends the game ambushing enemies.
        raider_cargo: f32 = 0.033, 0.0..=0.3;

        /// `inspiration` late in the game.
        late_inspiration: f32 = 1.18, 0.4..=2.0;
        /// `foresight` late in the game.
        late_foresight: f32 = 0.6, 0.0..=1.6;
        /// `concession` late in the game.
        late_concession: f32 = 0.17, 0.0..=1.5;
        /// `denial` late in the game.
        late_denial: f32 = 0.4, -0.5..=2.0;
        /// `home_weight` late in the game.
        late_home_weight: f32 = 0.752, 0.0..=3.0;
        /// `step_weight` late in the game.
        late_step_weight: f32 = 0.548, 0.0..=3.0;
        /// `travel_weight` late in the game.
        late_travel_weight: f32 = 0.359, 0.1..=1.6;
        /// `inertia` late in the game.
        late_inertia: f32 = 0.861, 0.5..=2.0;
        /// `area_weight` late in the game.
        late_area_weight: f32 = 0.204, 0.0..=0.9;
        /// `area_yield` late in the game.
        late_area_yield: f32 = 0.538, 0.1..=1.5;
        /// `crowding` late in the game.
        late_crowding: f32 = 0.212, 0.0..=1.0;
        /// `enemy_crowding` late in the game.
        late_enemy_crowding: f32 = 0.016, -1.0..=1.5;
        /// `trip_weight` late in the game.
        late_trip_weight: f32 = 0.36, 0.0..=1.0;
        /// `trip_step_weight` late in the game.
        late_trip_step_weight: f32 = 2.0, 0.5..=4.0;
        /// `full_cargo` late in the game.
        late_full_cargo: f32 = 0.973, 0.75..=1.0;
        /// `least_cargo` late in the game.
        late_least_cargo: f32 = 0.316, 0.0..=1.0;
        /// `patience` late in the game.
        late_patience: f32 = 1.13, 0.5..=3.0;
        /// `haste` late in the game.
        late_haste: f32 = 0.964, 0.0..=2.5;
        /// `gleaning` late in the game.
        late_gleaning: f32 = 0.883, 0.0..=2.0;
        /// `homeward_haste` late in the game.
        late_homeward_haste: f32 = 0.778, 0.3..=4.0;
        /// `salvage` late in the game.
        late_salvage: f32 = 1.6, 0.0..=3.0;
        /// `ship_worth` late in the game.
        late_ship_worth: f32 = 0.94, 0.0..=2.5;
        /// `boldness` late in the game.
        late_boldness: f32 = 0.87, 0.0..=2.0;
        /// `caution` late in the game.
        late_caution: f32 = 1.33, 0.0..=3.0;
        /// `hunting` late in the game.
        late_hunting: f32 = 0.23, 0.0..=1.5;
        /// `wariness` late in the game.
        late_wariness: f32 = 0.047, 0.0..=0.3;
        /// `homeward_fear` late in the game.
        late_homeward_fear: f32 = 0.054, 0.0..=0.3;

        /// The turns to spare with which a ship is recalled.
        recall_margin: u32 = 2, 0..=12;
        /// Whether the recall allows for the queue at each entrance.
        queues: bool = true;

        /// Within this distance a ship judges every cell.
        sight: u32 = 5, 1..=32;
        /// Within this distance it judges the best cell of each block.
        horizon: u32 = 32, 1..=256;
        /// The stops of each trip that are played out. With 0, the formula alone decides.
        stops: usize = 3, 0..=8;
        /// The cells for which each ship competes.
        choices: usize = 8, 1..=64;
    }
}

impl Style {
    /// The values at `phase`, which runs from 0 at the start to 1 late in the game.
    pub fn at(&self, phase: f32) -> Self {
        let blend = |early: f32, late: f32| early + phase * (late - early);
        Self {
            inspiration: blend(self.inspiration, self.late_inspiration),
            foresight: blend(self.foresight, self.late_foresight),
            concession: blend(self.concession, self.late_concession),
            denial: blend(self.denial, self.late_denial),
            home_weight: blend(self.home_weight, self.late_home_weight),
            step_weight: blend(self.step_weight, self.late_step_weight),
            travel_weight: blend(self.travel_weight, self.late_travel_weight),
            inertia: blend(self.inertia, self.late_inertia),
            area_weight: blend(self.area_weight, self.late_area_weight),
            area_yield: blend(self.area_yield, self.late_area_yield),
            crowding: blend(self.crowding, self.late_crowding),
            enemy_crowding: blend(self.enemy_crowding, self.late_enemy_crowding),
            trip_weight: blend(self.trip_weight, self.late_trip_weight),
            trip_step_weight: blend(self.trip_step_weight, self.late_trip_step_weight),
            full_cargo: blend(self.full_cargo, self.late_full_cargo),
            least_cargo: blend(self.least_cargo, self.late_least_cargo),
            patience: blend(self.patience, self.late_patience),
            haste: blend(self.haste, self.late_haste),
            gleaning: blend(self.gleaning, self.late_gleaning),
            homeward_haste: blend(self.homeward_haste, self.late_homeward_haste),
            salvage: blend(self.salvage, self.late_salvage),
            ship_worth: blend(self.ship_worth, self.late_ship_worth),
            boldness: blend(self.boldness, self.late_boldness),
            caution: blend(self.caution, self.late_caution),
            hunting: blend(self.hunting, self.late_hunting),
            wariness: blend(self.wariness, self.late_wariness),
            homeward_fear: blend(self.homeward_fear, self.late_homeward_fear),
            ..self.clone()
        }
    }
}

/// The keys are `name.2p` for up to two players, and `name.4p` for more.
#[derive(Clone, Debug)]
pub(crate) struct Parameters([Style; 2]);

impl Parameters {
    pub(super) fn style(&self, state: &State) -> Style {
        self.0[usize::from(state.players().len() > 2)].clone()
    }
}

impl Default for Parameters {
    fn default() -> Self {
        static TUNED: LazyLock<Parameters> = LazyLock::new(|| {
            let guesses = Parameters(Default::default());
            let tuned = file::read("champion", &guesses.clone().list(), include_str!("tuned.toml"));
            guesses.with(&tuned.expect("every test of the champion reads it"))
        });
        TUNED.clone()
    }
}

impl ParameterSet for Parameters {
    fn visit(&mut self, visitor: &mut dyn FnMut(&mut Parameter)) {
        let [mut two, mut four] = self.0.clone().map(Style::list);
        for (two, four) in two.iter_mut().zip(&mut four) {
            for (parameter, suffix) in [(two, ".2p"), (four, ".4p")] {
                parameter.name += suffix;
                visitor(parameter);
            }
        }
        self.0 = [two, four].map(|list| Style::from_list(&list));
    }
}
