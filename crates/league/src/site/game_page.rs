//! A league's game in the viewer.

use std::collections::HashSet;

use saltern_formats::replay::Replay;
use saltern_game::PlayerId;
use saltern_viewer::{GamePage, Reviewed, with_navigation};

use super::{
    address::Page,
    layout::{GENERATOR, Layout},
};
use crate::{Audience, Game, GameId, League, Result};

/// A game as the public sees it, or as the player in one seat does.
pub(super) struct GameView {
    pub game: Game,
    /// It has the aliases that the players have now.
    pub replay: Replay,
    pub seat: Option<usize>,
    /// By seat, why a bot was terminated. Only the entry of `seat` can be filled.
    pub errors: Vec<Option<String>>,
}

impl GameView {
    /// The caller vouches that the player in `seat` is asking, and may see this game.
    pub fn open(league: &League, id: GameId, seat: Option<usize>) -> Result<Option<Self>> {
        let audience = if seat.is_some() { Audience::Teacher } else { Audience::Public };
        let Some((game, mut replay)) = league.games().replay(audience, id)? else {
            return Ok(None);
        };
        let mut errors = vec![None; game.seats.len()];
        if let Some(seat) = seat {
            let log = league.games().log(audience, id, game.seats[seat].entrant)?;
            errors[seat] = log.and_then(|log| log.error);
        }
        // An error quotes the bot, so no one else's may stay in the replay.
        for (player, error) in replay.players.iter_mut().zip(&errors) {
            player.error.clone_from(error);
        }
        Ok(Some(Self { game, replay, seat, errors }))
    }

    /// The page without a review, which would be too much work to do for anyone who asks.
    pub fn public_page(&self, layout: Layout<'_>) -> String {
        let page = with_navigation(&self.page().to_html(), &layout.navigation(&Page::Games));
        format!("<!-- {GENERATOR} -->\n{page}")
    }

    /// The page that loads the player's review from the address `analysis`.
    pub fn private_page(&self, layout: Layout<'_>, analysis: &str) -> String {
        with_navigation(&self.page().to_quick_html(analysis), &layout.navigation(&Page::Games))
    }

    pub fn analysis_script(&self) -> String {
        self.page().analysis_script()
    }

    fn page(&self) -> GamePage<'_> {
        let mut page = GamePage::new(&self.replay);
        page.name = format!("Game {}", self.game.id);
        page.reviewed =
            self.seat.map_or(Reviewed::Nobody, |seat| Reviewed::Seat(PlayerId(seat as u8)));
        page.errors.clone_from(&self.errors);
        let ranks: HashSet<_> = self.game.seats.iter().map(|seat| seat.rank).collect();
        if ranks.len() < self.game.seats.len() {
            page.notes.push("The league counts a tie as a draw.".to_owned());
        }
        page
    }
}
