//! The numbers of `hungarian`. Cargo is in thousandths of a hold, which is usually halite.

use saltern_game::Halite;

use crate::parameters::forms::ByFormat;

parameters! {
    /// The numbers of `hungarian`.
    pub(crate) struct Parameters {
        /// A step costs one turn, and another for this much fuel.
        fuel_per_turn: ByFormat<f32> = ByFormat { two: [75.0; 5], four: [120.0; 5] }, 1.0..=1000.0;
        /// The turns added for entering a cell that holds a ship.
        traffic_cost: f32 = 0.8, 0.0..=10.0;
        /// The threat of an enemy doubles with each such amount that we carry more than it does.
        threat_doubling: f32 = 75.0, 20.0..=1000.0;
        /// The threat on an enemy's own cell, as a multiple of that beside it.
        threat_on_enemy: f32 = 4.0, 0.0..=100.0;
        /// The turns added on an enemy's own cell, whatever the cargoes.
        threat_floor: f32 = 3.0, 0.0..=100.0;
        /// Multiplies the threat outside friendly territory.
        threat_abroad: f32 = 10.0, 1.0..=100.0;
        /// Multiplies the threat while we are not ahead on ships. The authors used 10.
        threat_when_behind: f32 = 2.0, 1.0..=100.0;
        /// Multiplies the threat, in place of that, while we must keep the peace. The authors used 10.
        threat_in_peace: f32 = 4.0, 1.0..=100.0;
        /// The share of a cell's threat that a ship feels if it stays there.
        threat_when_staying: f32 = 0.02, 0.0..=1.0;
        /// The share of a cell's threat that counts when it is more than one step away.
        threat_ahead: f32 = 0.1, 0.0..=1.0;
        /// Only ships with less cargo than this hold territory.
        light_cargo: Halite = 500, 0..=1000;
        /// With more than two players, no fight is sought before this share of the game.
        peace_until: f32 = 0.75, 0.0..=1.0;
        /// Paths to a destination are searched for about this many steps, and estimated beyond.
        search_radius: u32 = 15, 1..=64;
        /// The estimated turns for each step beyond the search.
        far_step: f32 = 2.0, 1.0..=10.0;
        /// Each ship competes for this many of its best cells.
        choices: usize = 12, 1..=256;

        /// The turns added to the trip to any cell but a ship's own, which keeps it from dithering.
        departure_cost: f32 = 0.0, 0.0..=10.0;
        /// The best neighbour of a cell counts for at most this multiple of the cell itself.
        neighbour_cap: ByFormat<f32> = ByFormat { two: [2.0; 5], four: [3.0; 5] }, 0.0..=10.0;
        /// Multiplies the halite of a cell where a ship would be inspired.
        inspiration: ByFormat<f32> = ByFormat { two: [2.75; 5], four: [2.5, 2.5, 3.15, 3.15, 3.15] }, 1.0..=5.0;
        /// A cell under an enemy ship counts for up to this much less.
        occupied_markdown: f32 = 500.0, 0.0..=1000.0;
        /// The share of an enemy's surplus cargo that counts as halite around it.
        loot_share: f32 = 0.25, 0.0..=2.0;
        /// The weight of the steps that a destination adds to the trip home.
        homeward_weight: ByFormat<f32> = ByFormat { two: [1.3; 5], four: [0.6; 5] }, 0.0..=4.0;
        /// The weight of the steps that a destination saves on the trip home.
        homeward_credit: ByFormat<f32> = ByFormat { two: [0.3; 5], four: [0.7; 5] }, 0.0..=1.0;

        /// A ship with more cargo returns.
        full_cargo: Halite = 950, 0..=999;
        /// A ship with more cargo returns if the round trip pays better than its destination.
        /// The authors used 550.
        fair_cargo: Halite = 450, 0..=1000;
        /// The shipyard counts as this much farther early on, which draws ships to new ground.
        shipyard_handicap: u32 = 5, 0..=20;
        /// The share of the game for which the shipyard has its handicap.
        handicap_until: f32 = 0.4, 0.0..=1.0;
        /// The spare turns of the final recall, beyond those spent queueing.
        recall_margin: u32 = 2, 0..=30;
        /// A ship with more cargo never turns defender.
        defender_cargo: Halite = 100, 0..=1000;
        /// A ship turns defender when its cargo and all that it can still mine is no more than this.
        defender_prospects: f32 = 200.0, 0.0..=2000.0;

        /// The constant term of a new ship's expected return.
        return_base: ByFormat<f32> = ByFormat {
            two: [-945.0, -1367.0, -1427.0, -1716.0, -2035.0],
            four: [-1240.0, -1473.0, -1266.0, -1419.0, -1461.0],
        }, -5000.0..=5000.0;
        /// A new ship's expected return for each turn left.
        return_per_turn: ByFormat<f32> = ByFormat {
            two: [10.15, 11.04, 11.86, 11.77, 14.05],
            four: [8.74, 10.98, 9.85, 11.32, 12.11],
        }, 0.0..=50.0;
        /// A new ship's expected return for each halite on the map.
        return_per_halite: ByFormat<f32> = ByFormat {
            two: [0.01287, 0.0094, 0.00539, 0.00485, 0.00281],
            four: [0.0123, 0.00654, 0.00554, 0.00359, 0.00242],
        }, 0.0..=0.1;
        /// A ship is bought when its expected return exceeds this multiple of its price.
        wanted_return: f32 = 2.0, 0.0..=10.0;
        /// Until this share of the game we keep ahead of the median fleet, and then of the smallest.
        match_median_until: f32 = 0.4, 0.0..=1.0;
        /// No ship is bought after this share of the game. The authors used 0.75 in all formats.
        spawn_until: ByFormat<f32> = ByFormat { two: [0.75; 5], four: [0.55; 5] }, 0.0..=1.0;
        /// We stop catching up when this many of the newest ships are all ours.
        lone_spawns: usize = 5, 1..=50;

        /// The fleet that earns the first dropoff.
        first_dropoff_ships: ByFormat<usize> = ByFormat { two: [9, 10, 8, 10, 10], four: [9, 9, 9, 10, 10] }, 2..=200;
        /// The further ships that earn each further dropoff.
        next_dropoff_ships: ByFormat<usize> = ByFormat { two: [15; 5], four: [15; 5] }, 1..=200;
        /// The least distance between our structures.
        dropoff_spacing: ByFormat<u32> = ByFormat { two: [10, 15, 18, 18, 20], four: [15, 15, 15, 18, 18] }, 1..=64;
        /// The radius over which a site's halite is averaged.
        density_radius: u32 = 10, 1..=16;
        /// The mean halite that a site needs at the start of the game.
        density_at_start: ByFormat<f32> = ByFormat { two: [80.0, 90.0, 90.0, 90.0, 90.0], four: [90.0; 5] }, 0.0..=1000.0;
        /// How much that need grows by the end of the game.
        density_growth: ByFormat<f32> = ByFormat { two: [100.0, 50.0, 50.0, 50.0, 50.0], four: [50.0; 5] }, 0.0..=1000.0;
        /// The ships whose destinations must be nearer to a site than to our structures.
        dropoff_customers: usize = 3, 0..=20;
        /// The radius within which our ships must match the enemy's around a site.
        control_radius: u32 = 8, 1..=16;
        /// The most that contested ground, or the ideal distance, adds to a site's worth.
        site_bonus: f32 = 0.1, 0.0..=1.0;
        /// The ideal distance from a site to our nearest structure.
        ideal_spacing: f32 = 17.5, 1.0..=64.0;
        /// Until a builder sets out, this share of the miners' cargo is counted on to fund it.
        cargo_trust: f32 = 0.5, 0.0..=2.0;
        /// No dropoff is built after this share of the game.
        dropoffs_until: f32 = 0.8, 0.0..=1.0;
    }
}
