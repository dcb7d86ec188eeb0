//! The numbers of `unet`. Cargo is in thousandths of a hold, which is usually halite. Costs are on
//! the scale of the network's logits.
//!
//! The values by format for `spawn_until` and the dropoff rule are those that bderrett fitted.

use saltern_game::Halite;

use crate::parameters::forms::ByFormat;

parameters! {
    /// The numbers of `unet`.
    pub(crate) struct Parameters {
        /// At 1, moves are drawn with the network's chances. At 0, each ship wants its likeliest.
        temperature: f32 = 0.1, 0.0..=2.0;

        /// A ship returns once another turn of mining would bring it to this cargo.
        full_cargo: Halite = 1000, 1..=1000;
        /// On the way home, crossing this much halite counts as a turn.
        halite_per_turn: f32 = 1000.0, 50.0..=10_000.0;
        /// The cost of each turn that a returning ship loses.
        haste: ByFormat<f32> = ByFormat { two: [2.0; 5], four: [2.0; 5] }, 0.0..=100.0;
        /// The weight of the network's logits for a returning ship.
        homeward_trust: f32 = 1.0, 0.0..=2.0;
        /// The turns that the final recall leaves to spare.
        spare_turns: u32 = 4, 0..=30;
        /// The cost of each turn that a recalled ship loses.
        recall_haste: f32 = 30.0, 0.0..=100.0;

        /// The cost of moving into an enemy's reach.
        caution: ByFormat<f32> = ByFormat { two: [0.0; 5], four: [3.0; 5] }, 0.0..=100.0;
        /// In a duel, the reward for moving onto a richer enemy on our side of the map.
        ramming: f32 = 0.0, 0.0..=100.0;
        /// That enemy must carry this much more.
        ramming_margin: Halite = 0, 0..=1000;

        /// Whether the network decides when to buy ships, if it has the head for that.
        learned_spawns: bool = true;
        /// It buys one when it gives that more than this chance.
        spawn_chance: f32 = 0.5, 0.0..=1.0;
        /// It always buys in these first turns, or the first half of a game if that is less. The
        /// network has seen no short game, and would take its start for a late turn.
        opening: u32 = 80, 0..=250;
        /// Otherwise ships are bought until this share of the game.
        spawn_until: ByFormat<f32> = ByFormat {
            two: [0.75, 0.748, 0.747, 0.777, 0.75],
            four: [0.362, 0.464, 0.453, 0.469, 0.582],
        }, 0.0..=1.0;

        /// Whether the network decides where to build dropoffs, if it has the head for that.
        learned_dropoffs: bool = true;
        /// It builds where it gives that more than this chance.
        site_chance: f32 = 0.2, 0.0..=1.0;
        /// It never builds nearer than this to one of our structures.
        site_spacing: u32 = 8, 1..=64;
        /// It builds only with this many ships for each structure that we have. In a short game, it
        /// would starve a small fleet by saving up.
        site_fleet: u32 = 8, 0..=100;
        /// Otherwise a dropoff is at least this far from our structures and from all shipyards.
        dropoff_spacing: ByFormat<u32> = ByFormat::by_size([12, 13, 14, 15, 17]), 1..=64;
        /// By that rule, a dropoff is at most this far from our shipyard.
        dropoff_range: ByFormat<u32> =
            ByFormat { two: [25, 30, 35, 40, 45], four: [16, 20, 24, 28, 32] }, 1..=256;
        /// The most dropoffs that the rule builds, on a map without halite.
        dropoffs_base: ByFormat<f32> = ByFormat {
            two: [-1.16, -1.87, -1.77, 1.33, -2.26],
            four: [-0.65, -1.55, 0.95, -3.01, -3.91],
        }, -10.0..=10.0;
        /// It builds this many more for each million halite that the map began with.
        dropoffs_per_million: ByFormat<f32> = ByFormat {
            two: [12.8, 13.8, 14.5, 6.06, 10.7],
            four: [9.25, 12.3, 2.56, 12.6, 10.9],
        }, 0.0..=50.0;
        /// It builds only while more turns than this are left.
        dropoff_turns: u32 = 200, 0..=500;
    }
}
