//! The public pages as files.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use saltern_formats::output::{Guard, Kind};

use super::{
    address::{Page, public_key},
    front,
    game_page::GameView,
    layout::{self, GENERATOR, Layout},
    pages::Pages,
    results::{self, ENTRANT_GAMES, LISTED_GAMES},
};
use crate::{Audience, Error, GameId, League, Result};

const PAGE: Kind = Kind {
    name: "page of a league",
    recognises: |head| String::from_utf8_lossy(&head[..head.len().min(400)]).contains(GENERATOR),
};

/// Writes the public pages into `folder`, with the games that they link to, and removes those of an
/// earlier export that are no longer linked. Returns how many there are.
pub fn export_site(league: &League, folder: &Path) -> Result<usize> {
    let layout = Layout { league, is_served: false };
    // From one snapshot, so that no page links to a game that is left out.
    let (mut files, games) = league.snapshot(|| collect(&Pages::new(layout, None)?))?;
    let page_count = files.len() + games.len();
    files.insert("style.css".to_owned(), layout::style());

    fs::create_dir_all(folder).map_err(|cause| Error::in_file(folder, cause))?;
    let claim = |name: &str| {
        Guard::new(league.own_files()).claim(&folder.join(name), PAGE).map_err(Error::input)
    };
    let game_names = games.iter().map(|&id| Page::Game(id).address());
    let names: Vec<_> = files.keys().cloned().chain(game_names).collect();
    let outputs = names.iter().map(|name| claim(name)).collect::<Result<Vec<_>>>()?;
    // Games are large, so they are made and written one at a time.
    let game_page = |&id: &GameId| -> Result<String> {
        Ok(match GameView::open(league, id, None)? {
            Some(game) => game.public_page(layout),
            None => layout.not_found("This game's replay is no longer kept."),
        })
    };
    for (output, text) in
        outputs.iter().zip(files.into_values().map(Ok).chain(games.iter().map(game_page)))
    {
        output.write(text?.as_bytes()).map_err(|cause| Error::Run(cause.to_string()))?;
    }
    for entry in folder.read_dir()?.flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if Page::named(&name).is_some() && !names.contains(&name) && claim(&name).is_ok() {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(page_count)
}

/// The pages by the names of their files, and the games that they link to.
fn collect(pages: &Pages<'_>) -> Result<(BTreeMap<String, String>, BTreeSet<GameId>)> {
    let mut files = BTreeMap::from([
        (Page::Front.address(), front::page(pages)?),
        (Page::Standings.address(), results::standings(pages)?),
    ]);
    files.extend(results::games(pages, None, None)?.map(|page| (Page::Games.address(), page)));
    let latest = |entrant, most| pages.league.games().list(Audience::Public, entrant, None, most);
    let mut games = latest(None, LISTED_GAMES)?;
    games.extend(front::featured_game(pages)?);
    for row in pages.standings.rows() {
        let key = public_key(&row.alias);
        files.extend(
            results::entrant(pages, &key)?.map(|page| (Page::Entrant(key).address(), page)),
        );
        games.extend(latest(Some(row.entrant), ENTRANT_GAMES)?);
    }
    Ok((files, games.iter().filter(|game| game.has_replay).map(|game| game.id).collect()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_files_of_an_earlier_release_may_be_replaced() {
        let released =
            Path::new(env!("CARGO_MANIFEST_DIR")).join("../../testdata/released/17d0f46");
        for name in ["league-start.html", "league-game-start.html", "league-start.css"] {
            assert!((PAGE.recognises)(&fs::read(released.join("pages").join(name)).unwrap()));
        }
        assert!(!(PAGE.recognises)(&fs::read(released.join("pages/view-start.html")).unwrap()));
    }
}
