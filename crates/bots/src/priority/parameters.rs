//! The numbers of `priority`. Cargo is in thousandths of a hold, which is usually halite.

use saltern_game::Halite;

use crate::parameters::forms::ByFormat;

parameters! {
    /// The numbers of `priority`.
    pub(crate) struct Parameters {
        /// Cells are compared within this distance of a ship. The author's finals bot used 12.
        search_radius: u32 = 20, 1..=64;
        /// A cell must beat the ship's own by its distance plus this.
        distance_offset: f32 = 1.5, 0.0..=10.0;
        /// Inspiration counts only for cells this near.
        inspiration_range: u32 = 1, 0..=20;
        /// A ship with this much cargo returns.
        full_cargo: Halite = 980, 1..=1000;

        /// A ship moves into an enemy's reach only if the enemy carries this much more than it does.
        wary_margin: ByFormat<Halite> = ByFormat { two: [-200; 5], four: [1000; 5] }, -1000..=1000;
        /// A ship stays within an enemy's reach only if the enemy carries this much more.
        flight_margin: Halite = -400, -1000..=1000;
        /// A ship rams an enemy with this multiple of its own cargo.
        ramming_ratio: ByFormat<f32> = ByFormat { two: [1.5; 5], four: [3.0; 5] }, 1.0..=10.0;
        /// No enemy with less cargo is rammed.
        least_prize: Halite = 100, 0..=1000;
        /// A ram needs this many other ships of ours nearby, to pick up the remains.
        salvagers: usize = 2, 0..=12;
        /// How near the enemy they and the rammer must be.
        ramming_radius: u32 = 2, 1..=8;

        /// Ships are bought until this share of the game. With more than two players, ramming
        /// begins only then.
        spawn_until: f32 = 0.65, 0.0..=1.0;
        /// The most ships for each cell of the map's width.
        ships_per_column: f32 = 1.7, 0.0..=10.0;
        /// Ships are bought only while the mean cell holds this much.
        spawn_halite: ByFormat<Halite> = ByFormat { two: [50; 5], four: [60; 5] }, 0..=1000;

        /// The halite that a dropoff needs around it.
        site_halite: f32 = 18000.0, 0.0..=100_000.0;
        /// How far around it that halite, and the ships of both sides, are counted.
        site_radius: u32 = 6, 1..=12;
        /// The least distance between our structures.
        site_spacing: u32 = 12, 1..=64;
        /// A site needs one of our ships within this distance.
        site_range: u32 = 12, 0..=64;
        /// A site needs this many of our ships around it for each enemy.
        site_friends: f32 = 0.3, 0.0..=5.0;
        /// Up to this many enemies around a site are ignored.
        site_enemies: usize = 2, 0..=50;
        /// Another dropoff needs this many ships for each structure that we have.
        ships_per_structure: usize = 15, 2..=200;
        /// The most structures, shipyard included.
        most_structures: usize = 9, 1..=50;
        /// No dropoff is built after this share of the game.
        dropoffs_until: f32 = 0.85, 0.0..=1.0;

        /// A dropoff draws one ship for this much halite around it.
        halite_per_settler: f32 = 2000.0, 100.0..=100_000.0;
        /// How far around a dropoff, or a ship, that halite is counted.
        settling_radius: u32 = 9, 1..=12;
        /// Ships are drawn only from ground that is poorer by this factor.
        settling_ratio: f32 = 1.5, 1.0..=10.0;
        /// A ship with more cargo is not drawn away.
        settler_cargo: Halite = 300, 0..=1000;

        /// From this share of the game, empty ships block the enemy's busiest structure.
        block_from: f32 = 0.875, 0.0..=1.0;
        /// A ship with more cargo does not become a blocker.
        blocker_cargo: Halite = 50, 0..=1000;
        /// The most blockers. Other empty ships go on mining.
        most_blockers: usize = 8, 0..=200;
        /// How far from a structure its owner's ships count as its traffic.
        traffic_radius: u32 = 8, 1..=32;
        /// Blockers step out and back in once in this many turns.
        shift_period: u32 = 4, 2..=100;
        /// The final recall allows a turn for this many ships at each structure.
        arrivals_per_turn: f32 = 3.5, 0.5..=4.0;
    }
}
