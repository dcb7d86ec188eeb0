//! What one more ship would earn in the rest of the game.

use saltern_game::PlayerId;

use super::Scene;

const MOST_PLAYERS: usize = 16;
/// A projected score is in doubt by this share of what is still to be mined, and by this many holds.
const DOUBTFUL_SHARE: f32 = 0.25;
const DOUBTFUL_HOLDS: f32 = 3.0;

/// A projection of the harvest, in which all fleets mine in proportion to what is left.
#[derive(Clone, Copy, Debug)]
pub(super) struct Outlook {
    /// For each seat, what its loss is worth to us. The weights add up to 1.
    rivalries: [f32; MOST_PLAYERS],
    /// What one more ship adds to our lead.
    pub ship_value: f32,
    /// The share of the halite that will be gone at the end.
    pub depletion: f32,
}

impl Outlook {
    pub fn of(scene: Scene) -> Self {
        let Scene { seat, style, rules, .. } = scene;
        let state = seat.state;
        let cells = state.torus().area() as f32;
        let mean = state.halite_left() as f32 / cells;
        let minable = (cells * (mean - style.dregs)).max(1.0);
        // Halite per turn: the time to fill a hold, and then the time to haul it.
        let pace = 1.0 / (1.0 / (style.pace * mean + 0.01) + style.haul_turns / rules.hold);
        let reach = pace * (state.turns_left() as f32 - style.idle_turns).max(0.0);
        let (ours, all) = (seat.ships().len() as f32 + 1.0, state.ships().count() as f32 + 1.0);
        let spared = libm::expf(-all * reach / minable);
        let (average, marginal) = (minable * (1.0 - spared) / all, reach * spared);
        // The rest of what the ship mines would have gone to some fleet anyway.
        let taken = (average - marginal) * (1.0 - ours / all);
        let inspired = 1.0 + 0.5 * rules.bonus * style.inspired_share;
        let inspired = inspired * libm::powf(32.0 / cells.sqrt(), style.small_map_zeal);
        Self {
            ship_value: inspired * (marginal + taken * (1.0 + rules.rivalry)),
            depletion: 1.0 - spared,
            rivalries: rivalries(scene, inspired * average),
        }
    }

    /// Whether one more ship is worth its price.
    pub fn wants_ship(&self, Scene { seat, style, rules, .. }: Scene) -> bool {
        if style.fixed_spawning > 0.0 {
            return seat.progress() < style.fixed_spawning;
        }
        self.ship_value > rules.ship_cost
    }

    /// What a loss to `player` is worth to us.
    pub fn rivalry(&self, player: PlayerId) -> f32 {
        self.rivalries[player.index()]
    }
}

/// An opponent matters as far as it could still pass us, or we it.
fn rivalries(scene: Scene, per_ship: f32) -> [f32; MOST_PLAYERS] {
    let (seat, state) = (scene.seat, scene.seat.state);
    let to_come = |id| state.player(id).ships.len() as f32 * per_ship;
    let score = |id| (state.player(id).bank + state.player(id).cargo()) as f32 + to_come(id);
    let doubt = DOUBTFUL_SHARE * to_come(seat.me) + DOUBTFUL_HOLDS * scene.rules.hold;
    let mut weights = [0.0; MOST_PLAYERS];
    for id in state.player_ids().filter(|&id| id != seat.me) {
        let gap = (score(id) - score(seat.me)) / doubt;
        weights[id.index()] = 1.0 / (1.0 + scene.style.rank_focus * gap * gap);
    }
    let total = weights.iter().sum::<f32>().max(f32::MIN_POSITIVE);
    weights.map(|weight| weight / total)
}
