//! Recognising a bot again: its command, its parameters and the contents of its files.

use std::{
    collections::BTreeMap,
    fs::File,
    io,
    path::{Path, PathBuf},
};

use serde_json::json;
use sha2::{Digest, Sha256};
use walkdir::{DirEntry, WalkDir};

use super::{Description, Player};
use crate::{Error, error::Result};

/// Stands in for the files of a built-in bot.
const BUILT_IN: (&str, &str) = ("Saltern's built-in code", env!("SALTERN_BOTS_FINGERPRINT"));

/// One version of a bot.
#[derive(Clone, Debug, PartialEq)]
pub struct Identity {
    pub(crate) description: Description,
    /// The SHA-256 of each file, by its path.
    pub files: BTreeMap<String, String>,
}

impl Identity {
    pub fn of(player: &Player, listed: &[PathBuf]) -> Result<Self> {
        let description = Description::from(player.clone());
        let mut files = BTreeMap::new();
        if description.parameters.is_some() {
            files.insert(BUILT_IN.0.to_owned(), BUILT_IN.1.to_owned());
            if let Some(path) = super::weights_file(&player.entrant) {
                files.extend([digest(path).map_err(|cause| Error::in_file(path, cause))?]);
            }
        } else {
            // A word may look like a file by chance, so an unreadable one is no error.
            let named = files_in_command(&description.command).into_iter();
            files.extend(named.filter_map(|path| digest(&path).ok()));
        }
        for root in listed {
            let walk = WalkDir::new(root).follow_links(true).into_iter();
            for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_by_product(entry)) {
                let entry = entry.map_err(Error::input)?;
                let path = entry.path();
                if entry.file_type().is_file() {
                    files.extend([digest(path).map_err(|cause| Error::in_file(path, cause))?]);
                }
            }
        }
        Ok(Self { description, files })
    }

    /// One SHA-256 for all but its name.
    pub fn hash(&self) -> String {
        let Description { command, parameters, .. } = &self.description;
        format!("{:x}", Sha256::digest(json!([command, parameters, self.files]).to_string()))
    }

    /// What differs from `earlier`, in words.
    pub fn changes_since(&self, earlier: &Self) -> Option<String> {
        let (new, old) = (&self.description, &earlier.description);
        let mut changes = differing(&self.files, &earlier.files);
        if let (Some(new), Some(old)) = (&new.parameters, &old.parameters) {
            changes.extend(differing(new, old));
        }
        if new.command != old.command {
            changes.insert(0, "its command");
        }
        if changes.len() > 4 {
            changes.splice(3.., ["and more"]);
        }
        (!changes.is_empty())
            .then(|| format!("`{}` has changed ({})", new.name, changes.join(", ")))
    }
}

fn differing<'a, T: PartialEq>(
    new: &'a BTreeMap<String, T>,
    old: &'a BTreeMap<String, T>,
) -> Vec<&'a str> {
    let keys = new.keys().chain(old.keys().filter(|&key| !new.contains_key(key)));
    keys.filter(|&key| new.get(key) != old.get(key)).map(String::as_str).collect()
}

fn digest(path: &Path) -> io::Result<(String, String)> {
    let mut hasher = Sha256::new();
    io::copy(&mut File::open(path)?, &mut hasher)?;
    Ok((path.display().to_string(), format!("{:x}", hasher.finalize())))
}

/// What running a bot leaves in its folder.
fn is_by_product(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    name.starts_with('.') || name == "__pycache__" || is_log(&name)
}

fn is_log(name: &str) -> bool {
    name.ends_with(".log") || name.ends_with(".hlt")
}

/// The existing files among a command's words, following `cd` and leaving out what it writes to.
fn files_in_command(command: &str) -> Vec<PathBuf> {
    let spaced = command.replace("&&", " ; ").replace([';', '|', '(', ')'], " ; ");
    let words = shlex::split(&spaced.replace('>', " > ")).unwrap_or_default();
    let (mut folder, mut files) = (PathBuf::new(), Vec::new());
    let mut before = ";";
    for word in &words {
        let path = home_expanded(word.rsplit_once('=').map_or(word, |(_, value)| value));
        match before {
            "cd" => folder.push(path),
            ">" => {}
            _ if is_log(word) => {}
            ";" | "exec" if !word.contains('/') => files.extend(on_search_path(word)),
            _ => files.extend([folder.join(word), folder.join(path)]),
        }
        before = word;
    }
    // Quoted names with the shell's signs in them, such as 'bot (1).py', were broken up above.
    let whole = shlex::split(command).unwrap_or_default();
    let quoted = whole.iter().filter(|word| word.contains(['(', ')']));
    files.extend(quoted.map(|word| folder.join(word)));
    files.retain(|path| path.is_file());
    files.dedup();
    files
}

fn home_expanded(word: &str) -> PathBuf {
    let rest = word.strip_prefix("~/").or_else(|| word.strip_prefix("$HOME/"));
    rest.zip(std::env::home_dir()).map_or_else(|| word.into(), |(rest, home)| home.join(rest))
}

fn on_search_path(program: &str) -> Option<PathBuf> {
    let folders = std::env::var_os("PATH")?;
    std::env::split_paths(&folders).map(|folder| folder.join(program)).find(|path| path.is_file())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_names_what_it_reads_and_not_what_it_writes() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["bot", "my bot.py", "bot (1).py", "net.onnx", "errors.txt", "bot.log"] {
            std::fs::write(folder.path().join(name), name).unwrap();
        }
        for (command, expected) in [
            ("./bot --fast", &["bot"][..]),
            ("no-such-python 'my bot.py' --weights=net.onnx", &["my bot.py", "net.onnx"]),
            ("./bot 2>errors.txt", &["bot"]),
            ("./bot --log bot.log 2>> errors.txt; true=1", &["bot"]),
            ("no-such-python 'bot (1).py'", &["bot (1).py"]),
        ] {
            let found = files_in_command(&format!("cd {}&&{command}", folder.path().display()));
            let found = found.iter().filter(|path| path.starts_with(folder.path()));
            let names: Vec<_> = found.map(|path| path.file_name().unwrap()).collect();
            assert_eq!(names, expected, "{command}");
        }
    }
}
