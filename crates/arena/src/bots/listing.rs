//! The files and folders that a bot's command names. Nothing here reads a bot's code.

use std::{
    env,
    path::{Component, Path, PathBuf},
};

use saltern_formats::shell::split_words;

/// Folders of the operating system, which hold no bot's own files.
const SYSTEM: [&str; 9] =
    ["/usr/bin", "/usr/lib", "/usr/share", "/bin", "/lib", "/etc", "/dev", "/proc", "/sys"];

/// A part of a command that is the path of a file or a folder.
#[derive(Clone, Debug)]
pub(super) struct Mention {
    /// As the command spells it.
    pub text: String,
    /// From the current folder.
    pub path: PathBuf,
    /// The folder from which the shell reads it.
    pub base: PathBuf,
    /// Whether it is an installed program, such as an interpreter, and so not the bot's own.
    pub is_installed: bool,
}

/// What a command names.
#[derive(Clone, Debug, Default)]
pub(super) struct Listing {
    pub mentions: Vec<Mention>,
    /// The bot's own files and folders, those of its command first.
    pub named: Vec<PathBuf>,
    /// The first file that the command names, which is the bot's script or program.
    pub main: Option<PathBuf>,
    /// The folder of the first path that the command names, or else the one in which it runs.
    /// A program in a build cache, such as Cargo's `target`, has none.
    pub own_folder: Option<PathBuf>,
}

impl Listing {
    pub fn of(line: &str, folder: &Path, extra_files: &[PathBuf]) -> Self {
        let mentions = mentions(line, folder);
        let own = mentions.iter().filter(|mention| !mention.is_installed);
        let mut named: Vec<_> = own.map(|mention| mention.path.clone()).collect();
        let main = named.iter().find(|path| path.is_file()).cloned();
        let own_folder = match named.first() {
            Some(file) if file.is_file() => file.parent().map(Path::to_owned),
            first => Some(first.cloned().unwrap_or_else(|| normalised(folder))),
        };
        let own_folder = own_folder.filter(|folder| named.is_empty() || !is_build_output(folder));
        named.extend(extra_files.iter().map(|path| normalised(path)));
        Self { mentions, named, main, own_folder }
    }

    /// Whether `path` is the main file or has its ending. No bot writes its own code, so a change
    /// to such a file is always an edit.
    pub fn is_code(main: Option<&Path>, path: &Path) -> bool {
        main.is_some_and(|main| {
            main == path || (main.extension().is_some() && main.extension() == path.extension())
        })
    }
}

fn mentions(line: &str, folder: &Path) -> Vec<Mention> {
    let (mut mentions, mut base, mut follows_cd) = (Vec::new(), folder.to_owned(), false);
    for word in split_words(line).unwrap_or_default() {
        // As in `--weights=w.bin`, `champion@a.toml` and `-cp lib.jar:classes`.
        let value = word.rsplit(['=', '@']).next().unwrap_or_default();
        let parts: Vec<_> = match base.join(&word).exists() {
            true => vec![PathBuf::from(&word)],
            false => env::split_paths(value.trim_matches([';', '&', '(', ')', '<'])).collect(),
        };
        for part in parts.iter().filter(|part| !part.as_os_str().is_empty()) {
            let Some(path) = existing(part, &base) else { continue };
            let (text, is_installed) = (part.to_string_lossy().into_owned(), is_installed(&path));
            mentions.push(Mention { text, path: path.clone(), base: base.clone(), is_installed });
            if follows_cd {
                base = path;
            }
        }
        follows_cd = word == "cd";
    }
    mentions
}

fn existing(text: &Path, base: &Path) -> Option<PathBuf> {
    let in_home = text.strip_prefix("~").ok().zip(env::home_dir());
    let path = normalised(&in_home.map_or_else(|| base.join(text), |(rest, home)| home.join(rest)));
    // Windows runs `bot.exe` for `bot`.
    let program = path.with_extension(env::consts::EXE_EXTENSION);
    let is_there = |path: &PathBuf| path.is_file() || Path::new(".").join(path).is_dir();
    let has_no_ending = path.extension().is_none();
    [Some(path), has_no_ending.then_some(program)].into_iter().flatten().find(is_there)
}

/// A program is installed if it belongs to a Python environment, or lies outside the current folder
/// in a folder called `bin` or on the `PATH`.
fn is_installed(path: &Path) -> bool {
    let whole = absolute(path);
    let Some(folder) = whole.parent() else { return true };
    let is_on_path = || {
        env::var_os("PATH").is_some_and(|list| env::split_paths(&list).any(|entry| entry == folder))
    };
    let is_outside = !whole.starts_with(absolute(Path::new("")));
    environment(path).is_some()
        || is_outside && SYSTEM.iter().any(|system| whole.starts_with(system))
        || is_outside && path.is_file() && (folder.ends_with("bin") || is_on_path())
}

/// The Python environment whose program `path` is.
pub(super) fn environment(path: &Path) -> Option<PathBuf> {
    let prefix = absolute(path).parent()?.parent()?.to_owned();
    let has_programs = path.parent()?.ends_with("bin") || path.parent()?.ends_with("Scripts");
    (has_programs && path.is_file() && is_environment(&prefix)).then_some(prefix)
}

pub(super) fn is_environment(folder: &Path) -> bool {
    ["pyvenv.cfg", "conda-meta"].iter().any(|marker| folder.join(marker).exists())
}

/// Whether a folder is marked as the Cache Directory Tagging Specification says.
pub(super) fn is_cache(folder: &Path) -> bool {
    folder.join("CACHEDIR.TAG").exists()
}

/// Cargo puts programs in `target/PROFILE`, or up to two levels further down.
fn is_build_output(folder: &Path) -> bool {
    let is_profile = |folder: &Path| folder.join(".fingerprint").is_dir();
    folder.ancestors().take(2).any(is_profile)
}

/// `path` from the root, with no `.` or `..` in it.
pub(super) fn absolute(path: &Path) -> PathBuf {
    normalised(&env::current_dir().unwrap_or_default().join(path))
}

/// `path` without `.`, and with `..` only at its start. The current folder is the empty path.
pub(super) fn normalised(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => drop(plain.pop()),
            _ => plain.push(part),
        }
    }
    plain
}
