//! What a collision is worth, which depends on who recovers the cargo.

use saltern_game::{Cell, Direction, Grid, Ship};
use saltern_models::moves::Forecaster;

use super::{Scene, outlook::Outlook};

/// With this many turns left a spill is lost, and this many turns earlier it is fully recovered.
const SALVAGE_ENDS: f32 = 4.0;
const SALVAGE_FADES: f32 = 20.0;
/// The share of a trade's cost that counts on our own structure, which we must keep clear.
const HOME_TRADE: f32 = 0.25;

/// What a collision with a certain enemy adds to our lead, as a function of our cargo.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Stake {
    empty: f32,
    per_cargo: f32,
}

impl Stake {
    #[inline]
    pub fn at(self, cargo: f32) -> f32 {
        self.empty + self.per_cargo * cargo
    }

    fn times(self, factor: f32) -> Self {
        Self { empty: factor * self.empty, per_cargo: factor * self.per_cargo }
    }
}

#[derive(Clone)]
pub(super) struct Combat {
    /// The free holds and the structures around each cell: ours, and the enemies'.
    pub friends: Grid<f32>,
    pub foes: Grid<f32>,
    /// For each cell, the worst and the best collision with an enemy on or beside it.
    pub danger: Grid<Stake>,
    pub loot: Grid<Stake>,
    /// Whether an enemy could meet a ship that starts the turn on a cell.
    pub is_exposed: Grid<bool>,
    /// The chance of each move of the enemy on a cell.
    chances: Grid<[f32; 5]>,
    /// What trading a ship for an enemy's costs us.
    trade: f32,
    /// What is recovered of a spill. It can pass 1, since wrecks are often mined inspired.
    salvage: f32,
    outlook: Outlook,
}

impl Combat {
    pub fn assess(scene: Scene, outlook: Outlook, forecaster: &Forecaster) -> Self {
        let Scene { seat, style, rules, tools } = scene;
        let (state, torus) = (seat.state, seat.state.torus());
        let mut sides = [(); 2].map(|()| Grid::filled(torus, 0.0));
        for id in state.player_ids() {
            let (side, player) = (&mut sides[usize::from(id != seat.me)], state.player(id));
            player.ships.iter().for_each(|ship| side[ship.cell] += strength(scene, ship));
            player.structures().for_each(|cell| side[cell] += style.structure_strength);
        }
        let [friends, foes] = sides.map(|side| tools.control.sum(&side));
        let mut chances = Grid::filled(torus, [0.2; 5]);
        if style.forecasts {
            forecaster.forecasts().for_each(|(ship, forecast)| chances[ship.cell] = forecast);
        }
        // The smaller fleet loses more of its share with each ship.
        let ours = seat.ships().len() as f32 + 1.0;
        let theirs = seat.enemies().count() as f32 * rules.rivalry + 1.0;
        let trade = outlook.ship_value * (1.0 - rules.rivalry * ours / theirs) * style.ship_worth;
        let time = (state.turns_left() as f32 - SALVAGE_ENDS) / SALVAGE_FADES;
        let mut combat = Self {
            friends,
            foes,
            outlook,
            danger: Grid::filled(torus, Stake::default()),
            loot: Grid::filled(torus, Stake::default()),
            is_exposed: Grid::filled(torus, false),
            chances,
            trade: trade + style.trade_cost * (outlook.ship_value / rules.ship_cost).min(1.0),
            salvage: style.salvage * time.clamp(0.0, 1.0),
        };
        seat.enemies().for_each(|enemy| combat.mark(scene, enemy));
        combat
    }

    fn mark(&mut self, scene: Scene, enemy: &Ship) {
        let (style, hold) = (scene.style, scene.rules.hold);
        let friends = (self.friends[enemy.cell] - style.own_strength).max(0.0);
        let foes = self.foes[enemy.cell] - strength(scene, enemy);
        let stake = self.stake(scene, enemy, friends, foes);
        for (cell, distance) in scene.tools.rings.within(enemy.cell, 2) {
            self.is_exposed[cell] = true;
            let danger = stake.times([1.0, 1.0, style.far_danger][distance as usize]);
            if danger.at(hold) < self.danger[cell].at(hold) {
                self.danger[cell] = danger;
            }
            let loot = stake.times([1.0, style.encirclement, 0.0][distance as usize]);
            if loot.empty > self.loot[cell].empty {
                self.loot[cell] = loot;
            }
        }
    }

    /// `friends` and `foes` are the strengths around the wreck, without the two that sink.
    fn stake(&self, scene: Scene, enemy: &Ship, friends: f32, foes: f32) -> Stake {
        let (style, rivalry) = (scene.style, self.outlook.rivalry(enemy.owner) * scene.style.spite);
        let weigh = |strength: f32| {
            let strength = strength.max(0.0) + style.even_strength;
            strength * strength
        };
        let (friends, foes) = (weigh(friends), weigh(foes * style.foe_strength));
        let ours = friends / (friends + foes);
        let recovered = self.salvage * (ours - rivalry * (1.0 - ours));
        Stake {
            empty: (recovered + rivalry) * enemy.cargo as f32 - self.trade,
            per_cargo: recovered - 1.0,
        }
    }

    /// What `ship` can expect to lose in collisions by ending the turn on `cell`.
    pub fn risk(&self, scene: Scene, ship: &Ship, cell: Cell) -> f32 {
        let (seat, style, control) = (scene.seat, scene.style, &scene.tools.control);
        let mut risk = 0.0;
        for way in Direction::ALL {
            let from = seat.state.torus().step(cell, way.opposite());
            let Some(enemy) = seat.enemy_at(from) else { continue };
            let chance = self.chances[from][way as usize];
            if chance == 0.0 {
                continue;
            }
            let without = |side: &Grid<f32>, ship: &Ship| {
                side[cell] - strength(scene, ship) * control.weight(u32::from(ship.cell != cell))
            };
            let cargoes = (ship.cargo + enemy.cargo) as f32;
            // A wreck on a structure is banked by its owner.
            let value = match seat.state.structure_at(cell) {
                Some(owner) if owner == seat.me => {
                    enemy.cargo as f32 - HOME_TRADE * self.trade.max(0.0)
                }
                Some(_) => -cargoes - self.trade,
                None => {
                    let (friends, foes) =
                        (without(&self.friends, ship), without(&self.foes, enemy));
                    self.stake(scene, enemy, friends, foes).at(ship.cargo as f32)
                }
            };
            risk -= value
                * if value > 0.0 {
                    style.boldness * chance
                } else {
                    style.caution * (chance + style.paranoia)
                };
        }
        risk
    }
}

/// What a ship counts for in the race to a wreck.
fn strength(scene: Scene, ship: &Ship) -> f32 {
    1.0 - scene.style.laden_weakness * (ship.cargo as f32 / scene.rules.hold).min(1.0)
}
