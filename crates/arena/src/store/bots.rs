//! The versions of bots in a database.

use std::sync::Mutex;

use rusqlite::params;

use super::{Store, from_json, lock, to_json};
use crate::{
    NamedBot,
    bots::{Identity, Outputs},
    error::Result,
};

/// A bot that is about to play.
pub(super) struct Entered {
    id: u64,
    player: NamedBot,
    identity: Identity,
    stored_outputs: Mutex<Outputs>,
}

impl Store {
    /// Gives the id of each bot's present version, which is stored if it is new.
    pub(crate) fn enter<'a>(
        &mut self,
        players: impl IntoIterator<Item = &'a NamedBot>,
    ) -> Result<Vec<u64>> {
        let mut entered = Vec::new();
        for player in players {
            let identity = Identity::of(player);
            let (id, outputs) = self.recognise(player, &identity)?.unwrap_or_default();
            player.watch.iter().for_each(|watch| watch.add_outputs(&outputs));
            entered.push(Entered {
                id,
                player: player.clone(),
                identity,
                stored_outputs: Mutex::new(outputs),
            });
        }
        let insert =
            "INSERT INTO bots (name, command, parameters, files, hash) VALUES (?, ?, ?, ?, ?)
                      ON CONFLICT DO UPDATE SET name = name RETURNING id";
        self.write(|database| {
            for Entered { id, identity, .. } in entered.iter_mut().filter(|bot| bot.id == 0) {
                let Identity { name, command, parameters, .. } = &*identity;
                let parameters = parameters.as_ref().map(to_json);
                let values =
                    params![name, command, parameters, to_json(&identity.files), identity.hash()];
                *id = database.query_row(insert, values, |row| row.get(0))?;
            }
            Ok(())
        })?;
        self.entered = entered;
        Ok(self.entered.iter().map(|bot| bot.id).collect())
    }

    /// The latest stored version from which it differs in nothing but its outputs.
    fn recognise(&self, player: &NamedBot, identity: &Identity) -> Result<Option<(u64, Outputs)>> {
        let query = "SELECT id FROM bots WHERE name = ? AND command = ? ORDER BY id DESC";
        let Identity { name, command, .. } = identity;
        let ids: Vec<u64> = self.read(|database| {
            database.prepare_cached(query)?.query_map([name, command], |row| row.get(0))?.collect()
        })?;
        for id in ids {
            let outputs = self.outputs(id)?;
            if identity.change_since(player, &self.identity(id)?, &outputs).is_none() {
                return Ok(Some((id, outputs)));
            }
        }
        Ok(None)
    }

    pub(crate) fn identity(&self, bot: u64) -> Result<Identity> {
        let query = "SELECT name, command, coalesce(parameters, 'null') AS parameters, files FROM bots WHERE id = ?";
        let stored = self.read(|database| {
            database.prepare_cached(query)?.query_row([bot], |row| {
                let (name, command, parameters) =
                    (row.get("name")?, row.get("command")?, from_json(row, "parameters")?);
                Ok(Identity { name, command, parameters, files: from_json(row, "files")? })
            })
        })?;
        Ok(stored.upgraded())
    }

    fn outputs(&self, bot: u64) -> Result<Outputs> {
        let query = "SELECT outputs FROM bots WHERE id = ?";
        self.read(|database| {
            database.prepare_cached(query)?.query_row([bot], |row| from_json(row, "outputs"))
        })
    }

    /// Stores what the entered bots have been seen to write, so that it is no change next time.
    pub(crate) fn store_outputs(&self) -> Result {
        for Entered { id, player, stored_outputs, .. } in &self.entered {
            let mut stored = lock(stored_outputs);
            if let Some(outputs) =
                player.watch.as_ref().map(|watch| watch.outputs()).filter(|now| *now != *stored)
            {
                let values = (to_json(&outputs), *id);
                *stored = outputs;
                self.write_soon(move |database| {
                    database
                        .execute("UPDATE bots SET outputs = ? WHERE id = ?", (&values.0, values.1))
                        .map(drop)
                })?;
            }
        }
        Ok(())
    }

    /// How the entered bots differ from those with the ids `earlier`, in words.
    pub(crate) fn changes_since(&self, earlier: &[u64]) -> Result<String> {
        let mut changes = Vec::new();
        for (bot, &id) in self.entered.iter().zip(earlier).filter(|(bot, id)| bot.id != **id) {
            let change =
                bot.identity.change_since(&bot.player, &self.identity(id)?, &self.outputs(id)?);
            changes.push(change.unwrap_or(format!("`{}` is another bot", bot.player.name)));
        }
        if changes.len() > 4 {
            let more = format!("and {} more bots have changed", changes.len() - 3);
            changes.splice(3.., [more]);
        }
        Ok(changes.join("; "))
    }

    /// Whether every entered bot is built in, and so is known to be all that it was.
    pub(crate) fn has_only_built_in_bots(&self) -> bool {
        self.entered.iter().all(|bot| bot.player.program.is_built_in())
    }

    /// A line for each entered bot that has more files than are watched.
    pub(crate) fn listing_notes(&self) -> Vec<String> {
        let notes = self.entered.iter().filter_map(|Entered { player, .. }| {
            let count = player.watch.as_ref().filter(|watch| watch.is_cut_short)?.files.len();
            Some(format!(
                "The folder of `{}` is large, so only {count} files are watched",
                player.name
            ))
        });
        notes.collect()
    }
}
