//! Where the games of a list come from.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use maud::html;
use rayon::prelude::*;
use saltern_formats::replay::Replay;
use saltern_game::PlayerId;

use crate::{
    Flog, GameList, GamePage, ListedGame, Reviewed,
    html::{PAGE_GENERATOR, application},
};

/// The most games in one written page, which is about 200 MB of contest games.
const MAX_GAMES_IN_A_PAGE: usize = 1000;

/// Games, such as the replays in a folder. More may arrive while they are shown.
pub trait GameCollection: Send + Sync {
    /// The games that are there now.
    fn list(&self) -> Result<Vec<ListedGame>>;

    /// The game with this [`ListedGame::id`].
    fn load(&self, id: &str) -> Result<LoadedGame>;
}

/// A game that has been read.
#[derive(Clone, Debug)]
pub struct LoadedGame {
    /// The recorded game.
    pub replay: Replay,
    /// The file that holds it, if any does.
    pub file: Option<PathBuf>,
    /// See [`GamePage::errors`].
    pub errors: Vec<Option<String>>,
}

impl LoadedGame {
    /// Reads the replay at `path`.
    pub fn read(path: &Path) -> Result<Self> {
        let replay = Replay::read(path).with_context(|| path.display().to_string())?;
        Ok(Self { replay, file: Some(path.to_owned()), errors: Vec::new() })
    }

    /// Its page, without f-logs.
    pub fn bare_page(&self) -> GamePage<'_> {
        let mut page = GamePage::of_file(&self.replay, self.file.as_deref());
        page.errors.clone_from(&self.errors);
        page
    }

    /// Its page, with the f-logs that lie beside its file. A bad one leaves a note.
    pub fn page(&self) -> GamePage<'_> {
        let mut page = self.bare_page();
        let seats = PlayerId::all(self.replay.players.len());
        let paths = seats.filter_map(|seat| Some(Flog::path_beside(self.file.as_ref()?, seat)));
        for path in paths.filter(|path| path.is_file()) {
            if let Err(error) = page.read_flog(&path) {
                page.notes.push(format!("{} is left out: {error}", path.display()));
            }
        }
        page
    }

    /// Its page, with a link back to its row in the list.
    pub(crate) fn listed_page(&self, id: &str) -> GamePage<'_> {
        let mut page = self.page();
        page.back = Some(ListedGame::back(id));
        page
    }
}

impl GameList {
    /// One page with the list and all its games, which are not reviewed, to save time. It calls
    /// `progress` after each game, and marks in the list those that cannot be opened.
    pub fn to_html_with_games(
        &mut self,
        collection: &dyn GameCollection,
        progress: impl Fn() + Sync,
    ) -> Result<String> {
        let count = self.games.len() - self.problems();
        ensure!(
            count <= MAX_GAMES_IN_A_PAGE,
            "there are {count} games, and the limit for one page is {MAX_GAMES_IN_A_PAGE}; \
             leave out -o to browse them, or choose one with --game"
        );
        let pack = |game: &mut ListedGame| {
            let suffix = format!("-{}", game.id);
            let packed = collection.load(&game.id).map(|loaded| {
                let mut page = loaded.listed_page(&game.id);
                page.reviewed = Reviewed::Nobody;
                page.data_blocks(&suffix)
            });
            progress();
            packed.map_err(|error| game.problem = Some(format!("{error:#}"))).ok()
        };
        let openable = self.games.par_iter_mut().filter(|game| game.problem.is_none());
        let games: Vec<_> = openable.filter_map(pack).collect();
        Ok(application(
            PAGE_GENERATOR,
            &html! { (self.data_block()) @for game in games { (game) } },
        ))
    }

    /// How many of its games cannot be opened.
    pub fn problems(&self) -> usize {
        self.games.iter().filter(|game| game.problem.is_some()).count()
    }
}
