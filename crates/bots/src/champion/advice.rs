//! Explaining the latest turn: where each ship is bound, and why its move does not lead there if it does not.

use saltern_game::{Cell, Command, Direction, Ship, ShipId, State};
use saltern_kit::Role as Purpose;
use saltern_tactics::MoveCosts;

use super::{orders::Options, role::Role, ways_home::WaysHome};
use crate::{
    Thought, Topic,
    intent::{Intent, straight_path},
};

/// The costs of one ship's five moves, in the parts that the turn added up.
#[derive(Clone)]
struct CostParts {
    ship: ShipId,
    route: [f32; 5],
    risk: [f32; 5],
    concession: [f32; 5],
    /// The sum, with the learned corrections.
    total: [f32; 5],
}

/// What the latest commands were chosen from.
#[derive(Clone, Default)]
pub(super) struct Advisor {
    /// By ship id. A ship that became a dropoff has none.
    costs: Vec<CostParts>,
    commands: Vec<Command>,
}

impl Advisor {
    pub fn remember(&mut self, fleet: &[Options], corrected: &[MoveCosts], commands: &[Command]) {
        self.costs.clear();
        self.costs.extend(fleet.iter().zip(corrected).map(|(options, corrected)| CostParts {
            ship: options.intent.ship.id,
            route: options.route,
            risk: options.risks.map(|risk| risk.cost),
            concession: options.concessions,
            total: corrected.costs,
        }));
        commands.clone_into(&mut self.commands);
    }

    /// The remarks on one ship, and on its target and its way if it has any.
    pub fn thoughts(&self, state: &State, ways: &WaysHome, intent: &Intent<Role>) -> Vec<Thought> {
        let ship = &intent.ship;
        let Ok(index) = self.costs.binary_search_by_key(&ship.id, |costs| costs.ship) else {
            return vec![without_target(ship, "building", Purpose::Building)];
        };
        let direction = self.commands.iter().find_map(|&command| match command {
            Command::Move(id, direction) if id == ship.id => Some(direction),
            _ => None,
        });
        let direction = direction.unwrap_or(Direction::Still);
        let (plan, target) = plan(state, ways, intent, state.torus().step(ship.cell, direction));
        let Some(target) = target else { return vec![without_target(ship, "recalled", plan)] };
        let reason = self.costs[index].reason(state, ship, direction, target);
        let path = straight_path(state.torus(), ship.cell, target);
        let mut thoughts = Intent { target, ..*intent }.thoughts(path);
        (thoughts[0].role, thoughts[1].role) = (reason.or(Some(plan)), Some(plan));
        if let Some(reason) = reason {
            let action = match direction {
                Direction::Still => "stays".to_owned(),
                _ => format!("goes {direction}"),
            };
            thoughts[0].text += &format!(", but {action} {}", reason.words());
        }
        thoughts
    }
}

fn without_target(ship: &Ship, doing: &str, purpose: Purpose) -> Thought {
    let text = format!("ship {}: {doing}, {}", ship.id, purpose.words());
    Thought::new(ship.cell, Topic::Ship, text).about(ship.id).with_role(purpose)
}

/// What a ship that moves onto `next` means to do, and where.
fn plan(
    state: &State,
    ways: &WaysHome,
    intent: &Intent<Role>,
    next: Cell,
) -> (Purpose, Option<Cell>) {
    let (ship, torus) = (&intent.ship, state.torus());
    match intent.role {
        Role::Mining { .. } => (Purpose::Mining, Some(intent.target)),
        Role::Returning { .. } => {
            // It follows the cheapest way, which may lead past its nearest home.
            let is_waiting = intent.target == ship.cell;
            let home = ways.home_from(next).filter(|_| !is_waiting).unwrap_or(intent.target);
            let is_built = state.structure_at(home) == Some(ship.owner);
            (
                if is_built { Purpose::Unloading } else { Purpose::UnloadingAtPlannedDropoff },
                Some(home),
            )
        }
        Role::Recalled { .. } if ship.cargo == 0 => (Purpose::NothingToBring, None),
        Role::Recalled { .. } => {
            let homes = state.player(ship.owner).structures();
            let in_reach =
                homes.filter(|&home| torus.distance(ship.cell, home) <= state.turns_left());
            let home = in_reach.min_by_key(|&home| torus.distance(next, home));
            (if home.is_some() { Purpose::Ending } else { Purpose::TooLate }, home)
        }
    }
}

impl CostParts {
    /// Why `ship` goes in `direction`, unless that is simply the way to `target`. It is the part of the
    /// costs that most favours this move over the cheapest one that leads there.
    fn reason(
        &self,
        state: &State,
        ship: &Ship,
        direction: Direction,
        target: Cell,
    ) -> Option<Purpose> {
        let torus = state.torus();
        let leads_there = |way: &Direction| {
            let distance = torus.distance(torus.step(ship.cell, *way), target);
            distance == 0 || distance < torus.distance(ship.cell, target)
        };
        if leads_there(&direction) {
            return None;
        } else if !state.can_move(ship) {
            return Some(Purpose::NoFuel);
        }
        let direct = Direction::ALL.into_iter().filter(leads_there).map(|way| way as usize);
        let direct = direct.min_by(|&a, &b| self.total[a].total_cmp(&self.total[b]))?;
        let saving = |costs: [f32; 5]| costs[direct] - costs[direction as usize];
        // The solver passes over a cheaper move only when another ship needs that cell.
        if saving(self.total) < 0.0 {
            return Some(Purpose::MakingWay);
        }
        let [route, risk, concession] = [self.route, self.risk, self.concession].map(saving);
        let mines = direction == Direction::Still && state.halite()[ship.cell] > 0;
        let attacks = -self.risk[direction as usize] > self.risk[direct].max(0.0);
        let savings = [
            (Purpose::Learned, saving(self.total) - route - risk - concession),
            (Purpose::DenyingInspiration, concession),
            (if attacks { Purpose::Attacking } else { Purpose::Evading }, risk),
            (if mines { Purpose::MiningOnTheWay } else { Purpose::Detour }, route),
        ];
        savings.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map(|(purpose, _)| purpose)
    }
}

#[cfg(test)]
mod tests {
    use saltern_game::{Game, PlayerId, Setup};

    use super::*;
    use crate::{
        BuiltIn,
        scenario::{SetupChanges, board},
    };

    fn roles(setup: Setup) -> Vec<(Topic, Purpose)> {
        let state = setup.into_state();
        let mut bot = BuiltIn::named("champion").unwrap().start(&state, PlayerId(0));
        bot.play(&state);
        bot.thoughts(&state)
            .iter()
            .filter_map(|thought| Some((thought.topic, thought.role?)))
            .collect()
    }

    #[test]
    fn a_ship_that_cannot_get_home_in_time_has_no_target() {
        let on_turn = |turn| roles(board("A . . . a:500").on_turn(turn));
        assert_eq!(
            on_turn(397),
            [(Topic::Ship, Purpose::Ending), (Topic::Target, Purpose::Ending)]
        );
        assert_eq!(on_turn(398), [(Topic::Ship, Purpose::TooLate)]);
    }

    #[test]
    fn a_ship_whose_way_is_taken_by_a_stuck_one_makes_way() {
        let found = roles(board("A a/20 a:1000"));
        assert_eq!(
            found[2..],
            [(Topic::Ship, Purpose::MakingWay), (Topic::Target, Purpose::Unloading)]
        );
    }

    /// Checks the advice on each ship of each turn against the position alone, and counts the roles.
    fn check_game(size: usize, players: usize, seed: u32, counts: &mut [usize; 15]) {
        let mut game = Game::new(Setup::standard(size, players, seed).unwrap().into_state(), seed);
        let start = |name: &str, seat| BuiltIn::named(name).unwrap().start(game.state(), seat);
        let names = ["champion", "hpt", "adept", "hungarian"].iter().cycle().skip(seed as usize);
        let mut bots =
            Vec::from_iter(names.zip(PlayerId::all(players)).map(|(name, seat)| start(name, seat)));
        let mut champion = start("champion", PlayerId(0));
        while !game.is_over() {
            let (state, torus) = (game.state(), game.state().torus());
            let (commands, thoughts) = (champion.play(state), champion.thoughts(state));
            for ship in &state.player(PlayerId(0)).ships {
                let about = |topic| {
                    thoughts
                        .iter()
                        .find(|thought| thought.ship == Some(ship.id) && thought.topic == topic)
                };
                let role = about(Topic::Ship).unwrap().role.unwrap();
                counts[role as usize] += 1;
                let next = match commands.iter().find(|command| command.ship() == Some(ship.id)) {
                    Some(&Command::Move(_, direction)) => torus.step(ship.cell, direction),
                    _ => ship.cell,
                };
                let home = state
                    .player(ship.owner)
                    .structures()
                    .map(|home| torus.distance(home, ship.cell))
                    .min();
                let enemy = state
                    .ships()
                    .filter(|other| other.owner != ship.owner)
                    .map(|other| torus.distance(other.cell, ship.cell))
                    .min();
                let holds = match role {
                    Purpose::Building => commands.contains(&Command::Construct(ship.id)),
                    Purpose::TooLate => home > Some(state.turns_left()),
                    Purpose::NoFuel => !state.can_move(ship),
                    Purpose::MiningOnTheWay => next == ship.cell,
                    Purpose::Attacking | Purpose::Evading => {
                        enemy.is_some_and(|distance| distance <= 2)
                    }
                    _ => true,
                };
                assert!(holds, "{role:?} of {ship:?} on turn {}", state.turn());
                let Some(target) = about(Topic::Target) else { continue };
                let [before, after] =
                    [ship.cell, next].map(|cell| torus.distance(cell, target.cell));
                assert_eq!(after < before || after == 0, target.role == Some(role), "{target:?}");
                let is_home = state.structure_at(target.cell) == Some(ship.owner);
                let is_planned = |thought: &Thought| {
                    thought.topic == Topic::Dropoff && thought.cell == target.cell
                };
                let holds = match target.role.unwrap() {
                    Purpose::Unloading => is_home,
                    Purpose::Ending => is_home && before <= state.turns_left(),
                    Purpose::UnloadingAtPlannedDropoff => {
                        !is_home && thoughts.iter().any(is_planned)
                    }
                    plan => plan == Purpose::Mining,
                };
                assert!(holds, "{target:?} on turn {}", state.turn());
            }
            let orders = Vec::from_iter(bots.iter_mut().map(|bot| bot.play(state)));
            game.step(&orders);
        }
    }

    #[test]
    fn every_target_is_explained_by_the_words_or_by_the_move() {
        let games = std::env::var("SALTERN_ADVICE_GAMES").map_or(2, |games| games.parse().unwrap());
        let mut counts = [0; 15];
        (0..games)
            .for_each(|seed| check_game(32, [2, 4][seed as usize / 3 % 2], seed, &mut counts));
        println!("roles, in their declared order: {counts:?}");
        assert!(counts.iter().filter(|&&count| count > 0).count() >= 12, "{counts:?}");
    }
}
