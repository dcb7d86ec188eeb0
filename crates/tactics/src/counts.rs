//! Counting ships around every cell.

use saltern_game::{Cell, Grid, PlayerId, Ship, State};

use crate::Rings;

/// The ships of everyone but `player`.
pub fn enemies(state: &State, player: PlayerId) -> impl Iterator<Item = &Ship> + Clone {
    let others = state.player_ids().filter(move |&id| id != player);
    others.flat_map(|id| &state.player(id).ships)
}

/// For every cell, how many of `cells` lie within `radius`.
pub fn count_nearby(
    rings: &Rings,
    cells: impl IntoIterator<Item = Cell>,
    radius: u32,
) -> Grid<u32> {
    let mut counts = Grid::filled(rings.torus(), 0);
    for centre in cells {
        rings.within(centre, radius).for_each(|(cell, _)| counts[cell] += 1);
    }
    counts
}

/// Where a ship of `player` would be inspired if the enemies stayed. On a map narrower than the
/// range of inspiration the rules count an enemy more than once, and this does not.
pub fn inspiration(state: &State, rings: &Rings, player: PlayerId) -> Grid<bool> {
    let constants = state.constants();
    if !constants.inspiration_enabled {
        return Grid::filled(state.torus(), false);
    }
    count_nearby(rings, enemies(state, player).map(|ship| ship.cell), constants.inspiration_radius)
        .map(|&count| count >= constants.inspiration_ship_count)
}

#[cfg(test)]
mod tests {
    use saltern_game::Setup;

    use super::*;

    #[test]
    fn inspiration_agrees_with_the_rules() {
        let state = Setup::drawn_on(16, 16, 0, "a A b B a a c C a a . b . a").into_state();
        let rings = Rings::new(state.torus());
        for ship in state.ships() {
            assert_eq!(inspiration(&state, &rings, ship.owner)[ship.cell], ship.inspired);
        }
        assert!(state.ships().any(|ship| ship.inspired));
        assert!(state.ships().any(|ship| !ship.inspired));
    }
}
