//! The page of one game.

mod analysis;
mod champion;
mod data;
mod ledger;
pub(crate) mod players;
mod ships;
#[cfg(feature = "native")]
mod temporary;
#[cfg(test)]
mod tests;
mod thoughts;

use std::path::{Path, PathBuf};

use maud::{Markup, html};
use saltern_analysis::review::GameSource;
use saltern_formats::replay::Replay;
use saltern_game::PlayerId;

use crate::{
    Flog, FlogError,
    html::{PAGE_GENERATOR, application, data_block, data_script},
};
use analysis::Analysis;
use data::PageData;
use thoughts::PageFlog;

/// The page of any readable replay. One that does not re-simulate has no ledger.
#[derive(Clone, Debug)]
pub struct GamePage<'a> {
    replay: &'a Replay,
    /// What the page calls the game.
    pub name: String,
    /// The replay's file, for the commands that the page offers.
    pub file: Option<PathBuf>,
    /// The address of the link "All games".
    pub back: Option<String>,
    /// The logs to lay over the game.
    pub flogs: Vec<Flog>,
    /// Sentences to show with the game, such as why a log is missing.
    pub notes: Vec<String>,
    /// By seat, why a bot was terminated, where that is known.
    pub errors: Vec<Option<String>>,
    /// Whose play is reviewed.
    pub reviewed: Reviewed,
}

/// The players that get findings and the champion's orders, which is most of the work of a page.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reviewed {
    /// Every player.
    #[default]
    Everyone,
    /// The player in this seat.
    Seat(PlayerId),
    /// None. The page still has the graph of chances.
    Nobody,
}

impl<'a> GamePage<'a> {
    /// The game alone.
    pub fn new(replay: &'a Replay) -> Self {
        let (name, file, back, flogs, notes, errors, reviewed) = Default::default();
        Self { replay, name, file, back, flogs, notes, errors, reviewed }
    }

    /// The game that was read from `file`, if it has one.
    pub fn of_file(replay: &'a Replay, file: Option<&Path>) -> Self {
        let name = file.and_then(Path::file_name).unwrap_or_default().display().to_string();
        Self { name, file: file.map(Path::to_owned), ..Self::new(replay) }
    }

    /// Lays the f-log at `path` over the game, with a note on any entries that it cannot show.
    pub fn read_flog(&mut self, path: &Path) -> Result<(), FlogError> {
        let flog = Flog::read(path)?;
        let (torus, frames) = (self.replay.production_map.torus(), self.replay.full_frames.len());
        let outside = flog
            .remarks()
            .filter(|remark| !torus.contains(remark.cell) || remark.turn as usize >= frames)
            .count();
        let outside = (outside > 0)
            .then(|| format!("entries beyond this game's map or last turn: {outside}"));
        let warnings = flog.warnings().iter().chain(&outside);
        self.notes.extend(warnings.map(|warning| format!("{}: {warning}", path.display())));
        self.flogs.push(flog);
        Ok(())
    }

    /// The page, as one file that needs no network.
    pub fn to_html(&self) -> String {
        application(PAGE_GENERATOR, &self.data_blocks(""))
    }

    /// The page without its analysis, which it loads from `address` once the game is on screen.
    pub fn to_quick_html(&self, address: &str) -> String {
        let content = html! { (self.game_blocks("")) (data_block("analysis-address", &address)) };
        application(PAGE_GENERATOR, &content)
    }

    /// What [`Self::to_quick_html`] loads.
    pub fn analysis_script(&self) -> String {
        data_script(&self.analysis())
    }

    /// The page for another's frame, with `style` added. See `web/frame.js` for its messages.
    pub fn to_framed_html(&self, style: &str) -> String {
        let content = html! { (self.game_blocks("")) (data_block("frame-style", &style)) };
        application(PAGE_GENERATOR, &content)
    }

    /// What [`Self::to_framed_html`] is sent once the game is on screen.
    pub fn analysis_json(&self) -> String {
        serde_json::to_string(&self.analysis()).expect("every key is a number or a string")
    }

    pub(crate) fn data_blocks(&self, suffix: &str) -> Markup {
        html! { (self.game_blocks(suffix)) (data_block(&format!("analysis{suffix}"), &self.analysis())) }
    }

    /// Thoughts are a block of their own, so that the first picture need not wait for them.
    fn game_blocks(&self, suffix: &str) -> Markup {
        let torus = self.replay.production_map.torus();
        let flogs: Vec<_> = self.flogs.iter().map(|flog| PageFlog::new(flog, torus)).collect();
        html! {
            @match PageData::new(self) {
                Ok(data) => (data_block(&format!("game{suffix}"), &data)),
                Err(cause) => (data_block(&format!("game{suffix}"), &cause.to_string())),
            }
            @if !flogs.is_empty() { (data_block(&format!("thoughts{suffix}"), &flogs)) }
        }
    }

    fn analysis(&self) -> Analysis {
        let is_reviewed =
            |&seat: &PlayerId| [Reviewed::Everyone, Reviewed::Seat(seat)].contains(&self.reviewed);
        let seats: Vec<_> = PlayerId::all(self.replay.players.len()).filter(is_reviewed).collect();
        let mut source =
            GameSource::new(self.file.as_deref().unwrap_or(Path::new("")).to_string_lossy(), 0);
        source.errors.clone_from(&self.errors);
        Analysis::new(self.replay, &seats, &source)
    }
}
