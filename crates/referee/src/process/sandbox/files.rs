//! Which files outside a sandbox belong to a command.

use std::{
    env, io,
    path::{Component, Path, PathBuf},
    sync::Arc,
};

use saltern_formats::shell::split_words;

use super::Sandbox;
use crate::{Contestant, ShellCommand};

/// Folders of the system's programs, which every sandbox shows.
pub(super) const SYSTEM: [&str; 6] = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64"];
/// A folder with more entries is not one bot's, and each entry costs a mount.
const MOST_ENTRIES: usize = 200;

impl Sandbox {
    /// Puts each command among `bots` into a sandbox with its own files.
    pub fn enclose(bots: &mut [Contestant]) -> io::Result<()> {
        let mut commands: Vec<_> = bots
            .iter_mut()
            .filter_map(|bot| match bot {
                Contestant::Command(command) => Some(command),
                _ => None,
            })
            .collect();
        let all: Vec<_> = commands.iter().map(|command| (**command).clone()).collect();
        for command in &mut commands {
            command.wrapper = Some(Arc::new(Self::around(command, &all)?));
        }
        Ok(())
    }

    /// The sandbox of a bot that is given as a command. It shows, at their usual paths, the files
    /// and folders that the command names and what lies beside those files; or else the working
    /// folder. It leaves out what only `rivals` name.
    fn around(command: &ShellCommand, rivals: &[ShellCommand]) -> io::Result<Self> {
        let mut sandbox = Self { folder: working_folder(command)?, ..Self::default() };
        let own = named_paths(command)?;
        for rival in rivals {
            for path in named_paths(rival)? {
                let theirs = [folder_of(&path).to_owned(), path];
                let is_shared = |path: &PathBuf| own.iter().any(|it| it.starts_with(path));
                sandbox.hidden.extend(theirs.into_iter().filter(|path| !is_shared(path)));
            }
        }
        for path in &own {
            if path.is_file() {
                sandbox.show(path.canonicalize()?, path);
            }
            sandbox.show_entries(folder_of(path))?;
        }
        let programs = words(command).filter_map(|word| toolchain(&sandbox.folder.join(word)));
        sandbox.tools = programs.collect();
        Ok(sandbox)
    }

    fn show(&mut self, outside: PathBuf, inside: &Path) {
        let taken = self.mounts.iter().chain(&self.links).any(|it| inside.starts_with(&it.1));
        if !taken {
            self.mounts.push((outside, inside.to_owned()));
        }
    }

    /// Mounts the entries one by one, which leaves the folder itself free for the bot's logs.
    fn show_entries(&mut self, folder: &Path) -> io::Result<()> {
        let entries = folder.read_dir()?.take(MOST_ENTRIES + 1).collect::<io::Result<Vec<_>>>()?;
        if entries.len() > MOST_ENTRIES || is_shared_folder(folder) {
            return Ok(());
        }
        for entry in entries {
            let (path, kind) = (entry.path(), entry.file_type()?);
            let is_output =
                path.extension().is_some_and(|it| ["log", "hlt", "db"].iter().any(|x| it == *x));
            let is_dotfile = entry.file_name().as_encoded_bytes().starts_with(b".");
            let is_shown = self.mounts.iter().chain(&self.links).any(|it| it.1 == path);
            if is_output || is_dotfile || is_shown || self.hidden.contains(&path) {
                continue;
            }
            // A mount would follow a link to wherever it leads.
            if kind.is_symlink() {
                self.links.push((path.read_link()?, path));
            } else if kind.is_file() || kind.is_dir() {
                self.show(path.clone(), &path);
            }
        }
        Ok(())
    }
}

/// Whether `folder` holds a user's or everyone's things, and so is no one program's.
pub(super) fn is_shared_folder(folder: &Path) -> bool {
    let home = env::home_dir().unwrap_or_default();
    let shared = [home.join(".local"), env::temp_dir(), "/tmp".into(), "/etc".into()];
    shared.iter().any(|it| it.starts_with(folder))
}

/// The virtual environment whose interpreter `program` is.
fn toolchain(program: &Path) -> Option<PathBuf> {
    let prefix = program.parent()?.parent()?;
    (program.is_file() && prefix.join("pyvenv.cfg").is_file()).then(|| without_dots(prefix))
}

fn working_folder(command: &ShellCommand) -> io::Result<PathBuf> {
    command.folder.as_deref().unwrap_or(Path::new(".")).canonicalize()
}

fn words(command: &ShellCommand) -> impl Iterator<Item = String> {
    split_words(&command.line).unwrap_or_default().into_iter()
}

fn named_paths(command: &ShellCommand) -> io::Result<Vec<PathBuf>> {
    let folder = working_folder(command)?;
    let paths = words(command).map(|word| {
        let value = word.rsplit('=').next().unwrap_or_default().trim_end_matches(';');
        (!value.is_empty()).then(|| without_dots(&folder.join(value)))
    });
    let is_own = |path: &PathBuf| {
        (path.is_file() || path.is_dir())
            && toolchain(path).is_none()
            && !SYSTEM.iter().chain(&["/proc", "/sys"]).any(|it| path.starts_with(it))
    };
    let paths: Vec<_> = paths.flatten().filter(is_own).collect();
    Ok(if paths.is_empty() { vec![folder] } else { paths })
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|_| !path.is_dir()).unwrap_or(path)
}

fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(part);
        }
    }
    plain
}
