//! The public pages as files.

use std::{collections::BTreeSet, fs, path::Path};

use saltern_formats::output::{Guard, Kind};

use super::{
    layout::{self, GENERATOR},
    public::{LISTED_GAMES, Page, PublicPages},
};
use crate::{Error, League, Result};

const PAGE: Kind = Kind {
    name: "page of a league",
    recognises: |head| {
        let start = String::from_utf8_lossy(&head[..head.len().min(400)]);
        start.contains(GENERATOR)
    },
};

/// Writes the public pages into `folder`, with the games that they list, and removes those of an
/// earlier export that are no longer linked. Returns how many there are.
pub fn export_site(league: &League, folder: &Path) -> Result<usize> {
    let site = PublicPages::new(league, true)?;
    let entrants = || site.standings.rows().into_iter().map(|row| row.entrant);
    let mut pages = BTreeSet::from([Page::Standings, Page::Games { entrant: None, before: None }]);
    pages.extend(entrants().map(Page::Entrant));
    // At one moment, so that no page links to a game that ended since.
    let mut texts = league.snapshot(|| {
        let mut texts = Vec::new();
        for &page in &pages {
            texts.push((page.address(), site.render(page)?));
        }
        let lists = entrants().map(|id| (Some(id), LISTED_GAMES[0]));
        for (entrant, most) in lists.chain([(None, LISTED_GAMES[1])]) {
            let games = league.games().list(crate::Audience::Public, entrant, None, most)?;
            pages.extend(games.iter().filter(|it| it.has_replay).map(|it| Page::Game(it.id)));
        }
        Ok(texts)
    })?;
    texts.push(("style.css".to_owned(), Some(layout::style())));
    let games: Vec<_> =
        pages.iter().copied().filter(|page| matches!(page, Page::Game(_))).collect();

    fs::create_dir_all(folder).map_err(|cause| Error::in_file(folder, cause))?;
    let claim = |name: &str| {
        Guard::new(league.own_files()).claim(&folder.join(name), PAGE).map_err(Error::input)
    };
    let names = texts.iter().map(|it| it.0.clone()).chain(games.iter().map(|it| it.address()));
    let outputs = names.map(|name| claim(&name)).collect::<Result<Vec<_>>>()?;
    let contents =
        texts.into_iter().map(|it| Ok(it.1)).chain(games.iter().map(|&it| site.render(it)));
    for (output, text) in outputs.iter().zip(contents) {
        let text = text?.unwrap_or_else(|| site.missing(true));
        output.write(text.as_bytes()).map_err(|cause| Error::Run(cause.to_string()))?;
    }
    for entry in folder.read_dir()?.flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        let is_stale = Page::named(&name, None, None).is_some_and(|page| !pages.contains(&page));
        if is_stale && claim(&name).is_ok() {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(pages.len())
}
