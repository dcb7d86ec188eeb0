//! Putting a bot on a drawn board, for tests.

use saltern_game::{Cell, Command, Direction, Halite, PlayerId, Setup, ShipId, State, Turn};

use crate::{Bot, BuiltIn, Topic};

/// `drawing` in the corner of an empty 32 × 32 map, with empty banks and a distant shipyard for each
/// player that has none drawn. There are at least two players.
pub(crate) fn board(drawing: &str) -> Setup {
    board_on(0, drawing)
}

/// As [`board`], with `background` halite in the other cells.
pub(crate) fn board_on(background: Halite, drawing: &str) -> Setup {
    let mut setup = Setup::drawn_on(32, 32, background, drawing);
    if setup.players.len() < 2 {
        setup.players.push(saltern_game::Player::new(Cell::new(u8::MAX, 0), 0));
    }
    for (player, seat) in setup.players.iter_mut().zip(0..) {
        player.bank = 0;
        if player.shipyard.x == u8::MAX {
            player.shipyard = Cell::new(16 + seat, 20);
        }
    }
    setup
}

/// Changes to a board.
pub(crate) trait SetupChanges {
    fn on_turn(self, turn: u32) -> Self;
    fn with_bank(self, bank: Halite) -> Self;
    /// With two more players, who have no ships.
    fn with_four_players(self) -> Self;
    /// With `halite` in every cell within `radius` of a centre.
    fn with_patch(self, centre: (u8, u8), radius: u32, halite: Halite) -> Self;
}

impl SetupChanges for Setup {
    fn on_turn(self, turn: u32) -> Self {
        Self { turn, ..self }
    }

    fn with_bank(mut self, bank: Halite) -> Self {
        self.players[0].bank = bank;
        self
    }

    fn with_four_players(mut self) -> Self {
        self.players.extend([20, 21].map(|x| saltern_game::Player::new(Cell::new(x, 20), 0)));
        self
    }

    fn with_patch(mut self, (x, y): (u8, u8), radius: u32, halite: Halite) -> Self {
        let torus = self.halite.torus();
        let patch = torus.cells().filter(|&cell| torus.distance(cell, Cell::new(x, y)) <= radius);
        patch.for_each(|cell| self.halite[cell] = halite);
        self
    }
}

/// A bot in seat 0, which has given its commands for `state`. The other players never move.
pub(crate) struct Scenario {
    bot: Box<dyn Bot>,
    pub state: State,
    pub commands: Vec<Command>,
    /// The halite that its ships have brought to the bank.
    pub deposited: Halite,
}

impl Scenario {
    /// The bot called `name`, with the `parameters` of a TOML text.
    pub fn new(name: &str, parameters: &str, setup: Setup) -> Self {
        let (mut built_in, state) = (BuiltIn::named(name).unwrap(), setup.into_state());
        built_in.read_toml(parameters).unwrap();
        let mut bot = built_in.start(&state, PlayerId(0));
        Self { commands: bot.play(&state), bot, state, deposited: 0 }
    }

    /// Plays the commands, and asks for the next, `turns` times.
    pub fn after(mut self, turns: u32) -> Self {
        let mut turn = Turn::new(&self.state);
        for _ in 0..turns {
            self.state.step(&[&self.commands], &mut turn);
            assert_eq!(turn.violations, []);
            self.deposited += turn.ships(PlayerId(0)).map(|ship| ship.deposited).sum::<Halite>();
            self.commands = self.bot.play(&self.state);
        }
        self
    }

    /// Shows the bot another position, as if it came next.
    pub fn then(mut self, setup: Setup) -> Self {
        self.state = setup.into_state();
        self.commands = self.bot.play(&self.state);
        self
    }

    /// The protocol's letter for each of our ships, by id, with `c` for a construction.
    pub fn moves(&self) -> String {
        let letter =
            |id: ShipId| match self.commands.iter().find(|command| command.ship() == Some(id)) {
                Some(Command::Move(_, direction)) => direction.letter(),
                Some(_) => 'c',
                None => Direction::Still.letter(),
            };
        self.state.players()[0].ships.iter().map(|ship| letter(ship.id)).collect()
    }

    pub fn spawns(&self) -> bool {
        self.commands.contains(&Command::Spawn)
    }

    pub fn bank(&self) -> Halite {
        self.state.players()[0].bank
    }

    pub fn dropoffs(&self) -> Vec<(u8, u8)> {
        self.state.players()[0]
            .dropoffs
            .iter()
            .map(|dropoff| (dropoff.cell.x, dropoff.cell.y))
            .collect()
    }

    /// The cells of the bot's thoughts on `topic`. Those on ships and targets come by ship id.
    pub fn cells(&self, topic: Topic) -> Vec<(u8, u8)> {
        let thoughts = self.bot.thoughts(&self.state).into_iter();
        thoughts
            .filter(|thought| thought.topic == topic)
            .map(|thought| (thought.cell.x, thought.cell.y))
            .collect()
    }

    pub fn targets(&self) -> Vec<(u8, u8)> {
        self.cells(Topic::Target)
    }

    /// The first word of what each of our ships is doing, by id.
    pub fn roles(&self) -> Vec<String> {
        let thoughts = self.bot.thoughts(&self.state).into_iter();
        let role = |text: &str| text.split([' ', ',']).nth(2).unwrap_or_default().to_owned();
        thoughts
            .filter(|thought| thought.topic == Topic::Ship)
            .map(|thought| role(&thought.text))
            .collect()
    }
}
