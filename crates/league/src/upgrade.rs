//! Opens a league of Saltern 0.2.0, with its names, marks and links as they were.

use std::{fs, path::Path};

use jiff::tz::TimeZone;
use saltern_arena::Result;

use crate::{
    built_ins::{digest, digest_with},
    finals::FinalPlan,
    fixture::Rules,
    settings::LeagueSettings,
    store::{FinalInputs, OldFinal, Store, Version},
};

pub(crate) fn upgrade(store: &Store, settings: &LeagueSettings, folder: &Path) -> Result {
    if !store.needs_upgrade()? {
        return Ok(());
    }
    store.verify()?;
    let deadline = settings.deadline.as_ref().map(|deadline| deadline.instant(&TimeZone::system()));
    store.upgrade(&settings.rules(), &settings.build_rules, deadline, |last_final| {
        for entrant in store.entrants()? {
            for version in store.versions(entrant.id)? {
                remove_build(&version, folder);
                rehash_built_in(store, settings, folder, version)?;
            }
        }
        last_final.map_or(Ok(()), |old| count_final(store, settings, old))
    })
}

/// Builds were named by their versions. They are made again when they are needed.
fn remove_build(version: &Version, folder: &Path) {
    let path = folder.join("builds").join(version.id.to_string());
    let _ = ["tar", "done"].map(|extension| fs::remove_file(path.with_extension(extension)));
    let _ = fs::remove_dir_all(path);
}

/// A built-in bot that has not changed keeps its version, and so its games.
fn rehash_built_in(
    store: &Store,
    settings: &LeagueSettings,
    folder: &Path,
    version: Version,
) -> Result {
    let Ok(bot) = settings.built_in(&version.command, folder) else { return Ok(()) };
    let values: Vec<_> = bot.parameters().iter().map(|parameter| parameter.value).collect();
    if digest_with(&format!("{} {} {values:?}", bot.name(), bot.revision()), &bot)?
        != version.digest
    {
        return Ok(());
    }
    store.update_version(&Version { digest: digest(&bot)?, ..version })
}

fn count_final(store: &Store, settings: &LeagueSettings, old: OldFinal) -> Result {
    let (Some(stored), today) = (store.last_final()?, settings.final_formats()) else {
        return Ok(());
    };
    // It stepped through both lists together, which left out some formats.
    let formats = today.players.iter().copied().cycle().zip(today.sizes.iter().copied().cycle());
    let is_as_planned = formats.take(today.maps).eq(old.maps.iter().copied());
    let inputs = FinalInputs {
        settings: is_as_planned.then_some(today),
        maps: old.maps,
        rules: Rules { turns: old.turns, ..settings.rules() },
        versions: old.versions,
    };
    FinalPlan { stored, inputs }.count(store).map(drop)
}
