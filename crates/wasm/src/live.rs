//! A game that advances whenever the user's bot answers.

use saltern_bots::Bot;
use saltern_formats::{
    Recording,
    protocol::{self, OfficialOrder},
};
use wasm_bindgen::prelude::wasm_bindgen;

use crate::{
    from_json,
    setup::{Setup, USER, built_in},
};

/// The engine's end of the official protocol, with the opponents inside.
#[wasm_bindgen]
pub struct LiveGame {
    recording: Recording,
    order: OfficialOrder,
    opponents: Vec<Box<dyn Bot>>,
}

#[wasm_bindgen]
impl LiveGame {
    /// `setup` is JSON with the keys `opponent`, `size`, `players` and `seed`.
    #[wasm_bindgen(constructor)]
    pub fn new(setup: &str) -> Result<Self, String> {
        let setup: Setup = from_json(setup)?;
        let (recording, opponent) = (setup.recording()?, built_in(&setup.opponent)?);
        let state = recording.state();
        let opponents = state.player_ids().skip(1).map(|id| opponent.start(state, id)).collect();
        Ok(Self { order: OfficialOrder::new(state), opponents, recording })
    }

    /// What the bot reads before it gives its name.
    pub fn greeting(&self) -> String {
        let (mut bytes, opening) = (Vec::new(), self.recording.opening());
        protocol::write_greeting(&mut bytes, &opening.state, opening.seed, USER);
        String::from_utf8_lossy(&bytes).into_owned()
    }

    /// What the bot reads for the coming turn, unless the game is over for it.
    pub fn frame(&self) -> Option<String> {
        if self.recording.game().is_over() || self.recording.termination(USER).is_some() {
            return None;
        }
        let (mut bytes, state) = (Vec::new(), self.recording.state());
        let ships = |owner| self.order.ships(state, owner);
        protocol::write_frame(&mut bytes, state, ships, self.order.marked_cells());
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// Plays a turn with the bot's `answer`, and returns the commands of all seats, a line each.
    pub fn play(&mut self, answer: &str) -> Result<String, String> {
        let mut orders = vec![Vec::new()];
        protocol::decode_commands(answer.as_bytes(), &mut orders[0])
            .map_err(|error| error.to_string())?;
        orders.extend(self.opponents.iter_mut().map(|bot| bot.play(self.recording.state())));
        self.recording.step(&orders);
        self.order.follow(self.recording.game());
        let lines: Vec<_> = orders.iter().map(|seat| protocol::encode_commands(seat)).collect();
        Ok(lines.join("\n"))
    }
}
