//! The evaluation of one position: the network's, corrected by what can still reach a bank.

use libm::{expf, powf, sqrtf};
use saltern_game::{Player, Ship, State};
use saltern_models::value::{Evaluation, ValueModel};

/// A smaller chance is given as 0.
const LEAST_CHANCE: f32 = 0.002;
/// Log odds are multiplied by this, since the network is too careful between steady bots.
const SHARPNESS: f32 = 1.1;
/// This share of their recent rise is added, since smoothing lags and a better bot goes on gaining.
const TREND: f32 = 0.4;
/// No ship gains more than one hold, and this share of a hold for each turn that it can spare.
const HIGHEST_RATE: f32 = 0.15;
/// Over these last turns, a count of the cargo on its way takes over from the network.
const COUNTED_TURNS: u32 = 10;
/// The share of that cargo that is expected to arrive.
const ARRIVING: f32 = 0.9;

pub(super) fn evaluate(state: &State) -> Evaluation {
    let mut evaluation = match without_stranded_cargo(state) {
        Some(state) => ValueModel::shipped().evaluate(&state),
        None => ValueModel::shipped().evaluate(state),
    };
    let able = || state.player_ids().filter(|&id| state.is_able(id));
    if state.turns_left() == 0 || able().next().is_none() {
        return evaluation;
    }
    if let Some(earlier) = COUNTED_TURNS.checked_sub(state.turns_left()) {
        blend(&mut evaluation, &count(state), (earlier + 1) as f32 / COUNTED_TURNS as f32);
    }
    let highest_bank = able().map(|id| state.player(id).bank).max().unwrap_or(0) as f32;
    for id in able() {
        let most = highest_score(state, state.player(id));
        evaluation.score[id.index()] = evaluation.score[id.index()].min(most);
        // The floor keeps the sum above 0 where the network favours only players who cannot win.
        let chance = &mut evaluation.win_chance[id.index()];
        *chance = if most < highest_bank { 0.0 } else { chance.max(f32::EPSILON) };
    }
    normalise(&mut evaluation.win_chance);
    evaluation
}

/// Moves `evaluation` this `share` of the way to `target`.
pub(super) fn blend(evaluation: &mut Evaluation, target: &Evaluation, share: f32) {
    let figures = evaluation.win_chance.iter_mut().chain(&mut evaluation.score);
    for (figure, target) in figures.zip(target.win_chance.iter().chain(&target.score)) {
        *figure = (1.0 - share) * *figure + share * target;
    }
}

/// The chances as they are shown: sharpened, and without the negligible ones. `earlier` is a slow
/// mean of them.
pub(super) fn sharpened(chances: &[f32], earlier: &[f32]) -> Vec<f32> {
    let sharpen = |(&chance, earlier): (&f32, &f32)| match chance < LEAST_CHANCE {
        true => 0.0,
        false => powf(chance, SHARPNESS) * powf(chance / earlier, TREND),
    };
    let mut chances: Vec<_> = chances.iter().zip(earlier).map(sharpen).collect();
    normalise(&mut chances);
    chances
}

fn normalise(chances: &mut [f32]) {
    let total: f32 = chances.iter().sum();
    chances.iter_mut().for_each(|chance| *chance /= total);
}

/// The turns that `ship` can spare and still unload, if it can.
fn spare_turns(state: &State, ship: &Ship) -> Option<u32> {
    let homes = state.player(ship.owner).structures();
    let distance = homes.map(|home| state.torus().distance(ship.cell, home)).min().unwrap_or(0);
    state.turns_left().checked_sub(distance + u32::from(!state.can_move(ship)))
}

/// `None` if all the cargo can get home.
fn without_stranded_cargo(state: &State) -> Option<State> {
    let is_stranded = |ship: &Ship| ship.cargo > 0 && spare_turns(state, ship).is_none();
    if !state.ships().any(is_stranded) {
        return None;
    }
    let mut setup = state.to_setup();
    let ships = setup.players.iter_mut().flat_map(|player| &mut player.ships);
    ships.filter(|ship| is_stranded(ship)).for_each(|ship| ship.cargo = 0);
    State::new(setup).ok()
}

/// A generous bound on the player's final score.
fn highest_score(state: &State, player: &Player) -> f32 {
    let (hold, price) =
        (state.constants().max_energy as f32, state.constants().new_entity_energy_cost);
    let gain =
        |spare: u32| if spare == 0 { 0.0 } else { hold * (1.0 + HIGHEST_RATE * spare as f32) };
    let ships = player
        .ships
        .iter()
        .filter_map(|ship| Some(ship.cargo as f32 + gain(spare_turns(state, ship)?)));
    // A new ship needs three turns to be launched, to leave and to return.
    let turns = state.turns_left().saturating_sub(3);
    let new_ships = (player.bank / price.max(1)).min(turns.into()) as f32;
    player.bank as f32 + ships.sum::<f32>() + new_ships * (gain(turns) - price as f32).max(0.0)
}

/// The evaluation by banks and by the cargo that can still arrive.
fn count(state: &State) -> Evaluation {
    let (mut score, mut all, mut squares) = (Vec::new(), 0.0, 0.0);
    for id in state.player_ids() {
        let arriving =
            state.player(id).ships.iter().filter(|ship| spare_turns(state, ship).is_some());
        let cargoes = arriving.map(|ship| ship.cargo as f32);
        let cargo: f32 = cargoes.clone().sum();
        (all, squares) = (all + cargo, squares + cargoes.map(|cargo| cargo * cargo).sum::<f32>());
        score
            .push(f32::from(state.is_able(id)) * (state.player(id).bank as f32 + ARRIVING * cargo));
    }
    // Single ships may fail to arrive, and the more turns are left, the more a whole fleet may.
    let later = (state.turns_left() - 1) as f32;
    let spread = 1.0 + (0.1 + 0.02 * later) * sqrtf(squares) + 0.01 * later * all;
    let best = score.iter().copied().fold(0.0, f32::max);
    let odds = state.player_ids().zip(&score);
    let mut win_chance: Vec<_> = odds
        .map(|(id, score)| f32::from(state.is_able(id)) * expf((score - best) / spread))
        .collect();
    normalise(&mut win_chance);
    Evaluation { win_chance, score }
}
