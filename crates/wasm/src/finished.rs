//! A whole game, with its result and its page.

use std::time::Duration;

use saltern_bots::BuiltIn;
use saltern_formats::{
    Recording, protocol,
    replay::{Encoding, Replay},
};
use saltern_game::PlayerId;
use saltern_viewer::{Flog, GamePage, Reviewed};
use serde::Deserialize;
use wasm_bindgen::prelude::wasm_bindgen;

use crate::{
    comparison::{Fault, GameResult},
    from_json,
    setup::{Setup, USER, built_in},
    to_json,
};

/// What came out of a [`crate::LiveGame`].
#[derive(Deserialize)]
struct Transcript {
    setup: Setup,
    /// The bot's first line, if it gave one.
    name: Option<String>,
    /// The result of [`crate::LiveGame::play`] for each turn.
    turns: Vec<String>,
    /// Why there are no more turns, if the bot failed.
    failure: Option<String>,
}

/// A game that was played here, or read from a file.
#[wasm_bindgen]
pub struct FinishedGame {
    replay: Replay,
    /// The user's result, for a game that was played here.
    result: Option<GameResult>,
}

#[wasm_bindgen]
impl FinishedGame {
    /// Steps through a transcript, given as JSON. If it stops short, the user's bot is terminated
    /// there and the opponents play on.
    #[wasm_bindgen(js_name = fromTranscript)]
    pub fn from_transcript(transcript: &str) -> Result<Self, String> {
        let Transcript { setup, name, turns, failure } = from_json(transcript)?;
        let mut recording = setup.recording()?;
        let name = name.map(|line| protocol::decode_name(line.as_bytes()));
        if name.is_none() {
            recording.withdraw(USER);
        }
        recording.names[USER.index()] = name.unwrap_or_else(|| "(failed to initialize)".to_owned());

        let mut reason = follow(&mut recording, &turns)?;
        if !recording.game().is_over() {
            recording.terminate(USER);
            let opponents: Vec<_> = recording.state().player_ids().skip(1).collect();
            play_on(&mut recording, &built_in(&setup.opponent)?, &opponents);
        }
        reason = reason.or(failure);
        let fault = recording.termination(USER).map(|turn| Fault {
            turn,
            reason: reason.unwrap_or_else(|| "it stopped before the end of the game".to_owned()),
        });
        let result = Some(GameResult::new(&recording, fault));
        Ok(Self { replay: recording.to_replay(Duration::ZERO), result })
    }

    /// Plays a game with the opponent in every seat.
    #[wasm_bindgen(js_name = fromSelfPlay)]
    pub fn from_self_play(setup: &str) -> Result<Self, String> {
        let setup: Setup = from_json(setup)?;
        let mut recording = setup.recording()?;
        let seats: Vec<_> = recording.state().player_ids().collect();
        play_on(&mut recording, &built_in(&setup.opponent)?, &seats);
        let result = Some(GameResult::new(&recording, None));
        Ok(Self { replay: recording.to_replay(Duration::ZERO), result })
    }

    /// Reads a replay file.
    #[wasm_bindgen(js_name = fromFile)]
    pub fn from_file(bytes: &[u8]) -> Result<Self, String> {
        let replay = Replay::from_bytes(bytes).map_err(|error| error.to_string())?;
        Ok(Self { replay, result: None })
    }

    /// The contents of its replay file.
    #[wasm_bindgen(js_name = toFile)]
    pub fn to_file(&self) -> Vec<u8> {
        self.replay.to_bytes(Encoding::Json)
    }

    /// The user's result as JSON, which is `null` for a file.
    pub fn result(&self) -> String {
        to_json(&self.result)
    }

    /// The viewer's page for a frame, with `style` added, and without [`Self::analysis`].
    pub fn page(&self, style: &str, flog: Option<String>) -> String {
        let mut page = self.game_page();
        match flog.map(|text| Flog::parse("f-log", &text)) {
            Some(Ok(flog)) => page.flogs.push(flog),
            Some(Err(error)) => page.notes.push(format!("The f-log cannot be shown: {error}.")),
            None => {}
        }
        page.to_framed_html(style)
    }

    /// The review and the champion's orders, as JSON for the page.
    pub fn analysis(&self) -> String {
        self.game_page().analysis_json()
    }

    fn game_page(&self) -> GamePage<'_> {
        let mut page = GamePage::new(&self.replay);
        if let Some(result) = &self.result {
            page.reviewed = Reviewed::Seat(USER);
            page.errors = vec![result.fault.as_ref().map(|fault| fault.reason.clone())];
        }
        page
    }
}

/// Plays the recorded `turns`, and returns the rule that the user's bot broke, if it broke one.
fn follow(recording: &mut Recording, turns: &[String]) -> Result<Option<String>, String> {
    for turn in turns {
        if recording.game().is_over() {
            break;
        }
        let mut orders = vec![Vec::new(); recording.names.len()];
        for (line, commands) in turn.split('\n').zip(&mut orders) {
            protocol::decode_commands(line.as_bytes(), commands).map_err(|e| e.to_string())?;
        }
        recording.step(&orders);
        let violations = &recording.game().last_turn().violations;
        if let Some((_, violation)) = violations.iter().find(|(seat, _)| *seat == USER) {
            return Ok(Some(violation.to_string()));
        }
    }
    Ok(None)
}

/// Lets `bot` play `seats` to the end of the game.
fn play_on(recording: &mut Recording, bot: &BuiltIn, seats: &[PlayerId]) {
    let turn = recording.turns() + 1;
    let mut bots: Vec<_> =
        seats.iter().map(|&id| (id, bot.take_over(recording, turn, id))).collect();
    let mut orders = vec![Vec::new(); recording.names.len()];
    while !recording.game().is_over() {
        for (id, bot) in &mut bots {
            orders[id.index()] = bot.play(recording.state());
        }
        recording.step(&orders);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::LiveGame;

    /// The user's result when it gives `answers` and then fails.
    fn result(players: usize, name: Option<&str>, answers: &[&str]) -> Value {
        let setup = json!({"opponent": "novice", "size": 32, "players": players, "seed": 1});
        let mut live = LiveGame::new(&setup.to_string()).unwrap();
        let turns: Vec<_> = answers.iter().map(|answer| live.play(answer).unwrap()).collect();
        let transcript = json!({"setup": setup, "name": name, "turns": turns, "failure": "oops"});
        let game = FinishedGame::from_transcript(&transcript.to_string()).unwrap();
        from_json(&game.result()).unwrap()
    }

    #[test]
    fn the_opponents_play_on_after_the_bot_fails() {
        let result = result(4, Some("mine"), &["g", ""]);
        assert_eq!(result["fault"], json!({"turn": 3, "reason": "oops"}));
        assert_eq!((&result["rank"], &result["margin"]), (&json!(4), &json!(-2.0)));
        // Each began with 5,000.
        assert!(result["rivalScore"].as_f64().unwrap() > 10_000.0, "{result}");
    }

    #[test]
    fn a_bot_without_a_name_failed_to_start() {
        assert_eq!(result(2, None, &[])["fault"], json!({"turn": 0, "reason": "oops"}));
    }

    #[test]
    fn an_illegal_command_is_the_reason() {
        let fault = &result(2, Some("mine"), &["", "m 77 n"])["fault"];
        assert_eq!(fault["turn"], 2);
        assert!(fault["reason"].as_str().unwrap().contains("77"), "{fault}");
    }
}
