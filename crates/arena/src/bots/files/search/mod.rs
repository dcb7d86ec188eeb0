//! Finding a bot's files, by following mentions from its command until nothing new turns up.

mod folders;

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    env,
    path::{Path, PathBuf},
    sync::Arc,
};

use folders::{Folder, Scope};
use walkdir::{DirEntry, WalkDir};

use super::{
    FileKind, Link, Origin, Part, Scan, Stamp,
    fingerprint::{fingerprint, sha256},
    kind::{is_saltern_output, is_tool_folder, lists},
    launchers::{Launcher, find_program, plain_name, python_path},
    mentions::{Mentions, expanded, fits, shell_words},
};

/// The limits on the files that are not named, which keep a start prompt. Past them, a bot is in doubt.
pub(super) const MOST_FILES: usize = 2_000;
const MOST_BYTES: u64 = 256 << 20;
/// The limit on the entries of one folder, and on all those below, which may be logs and replays.
const MOST_ENTRIES: usize = 100_000;
/// Larger data is taken to hold numbers, and not names.
const LONGEST_READ_DATA: usize = 64 << 10;

const SYSTEM_FOLDERS: &str = "/dev /proc /sys /run /etc /lib /lib64 /usr/lib /usr/share /System";
const MODULE_PATHS: [&str; 5] = ["PYTHONPATH", "CLASSPATH", "NODE_PATH", "RUBYLIB", "PERL5LIB"];
/// Environment variables that describe the session or the machine, and not the bot.
const SESSION_VARIABLES: &str = "PATH PYTHONPATH CLASSPATH *_LIBRARY_PATH *HOME PWD OLDPWD TMP* TEMP \
    USER* LOGNAME HOSTNAME SHELL SHLVL TERM* COLUMNS LINES DISPLAY LANG* LC_* XDG_* SSH_* SLURM_* \
    CUDA_* *_THREADS RUST_* CARGO* SALTERN_*";

/// What one search saves the next.
#[derive(Default)]
pub(super) struct Cache {
    files: HashMap<PathBuf, (Stamp, ReadFile)>,
    programs: HashMap<String, Option<PathBuf>>,
    python_paths: HashMap<PathBuf, Vec<PathBuf>>,
}

#[derive(Clone)]
struct ReadFile {
    fingerprint: String,
    is_binary: bool,
    mentions: Arc<Mentions>,
}

/// Finds all but the files that `is_output`.
pub(super) fn scan(
    origin: &Origin,
    cache: &mut Cache,
    is_output: &dyn Fn(&str, Link) -> bool,
) -> Scan {
    let words = shell_words(&origin.command);
    let folder = Path::new(".").join(&origin.folder);
    let folder = match &words[..] {
        [cd, flag, path, ..] if cd == "cd" && flag == "/d" => folder.join(expanded(path)),
        [cd, path, ..] if cd == "cd" => folder.join(expanded(path)),
        _ => folder,
    };
    let mut search = Search {
        cache,
        is_output,
        here: Path::new(".").canonicalize().unwrap_or_default(),
        working_folder: folder.canonicalize().unwrap_or_else(|_| folder.clone()),
        mentions: Mentions::default(),
        folders: BTreeMap::new(),
        listings: HashMap::new(),
        entries_left: MOST_ENTRIES,
        too_large: BTreeSet::new(),
        script_endings: BTreeSet::new(),
        has_code: origin.command.is_empty() || words.iter().any(|word| lists("-c -e --eval", word)),
        has_command: !origin.command.is_empty(),
        has_grown: true,
        scan: Scan::default(),
    };
    origin.listed.iter().for_each(|path| search.add_listed(path));
    if search.has_command {
        search.note_stamp(&folder);
        search.add_command(&origin.command);
    }
    while std::mem::take(&mut search.has_grown) {
        search.add_variables();
        for (path, folder) in search.folders.clone() {
            search.look_in(&path, folder);
        }
    }
    if !search.has_code {
        search.scan.doubt.get_or_insert("its code was not found".to_owned());
    }
    search.scan
}

struct Search<'a> {
    cache: &'a mut Cache,
    is_output: &'a dyn Fn(&str, Link) -> bool,
    /// Saltern's working folder. It and all other paths here are canonical, up to a file's name.
    here: PathBuf,
    /// The bot's.
    working_folder: PathBuf,
    mentions: Mentions,
    folders: BTreeMap<PathBuf, Folder>,
    /// By folder and depth.
    listings: HashMap<(PathBuf, usize), Option<Arc<[DirEntry]>>>,
    entries_left: usize,
    too_large: BTreeSet<PathBuf>,
    script_endings: BTreeSet<String>,
    has_code: bool,
    /// A built-in bot has none, and reads no more than its listed files.
    has_command: bool,
    /// Whether the folders must be looked through again.
    has_grown: bool,
    scan: Scan,
}

impl Search<'_> {
    fn add_listed(&mut self, path: &Path) {
        let walk = WalkDir::new(path).follow_links(true).into_iter();
        for entry in walk.filter_entry(|it| it.depth() == 0 || !is_skipped(it)).flatten() {
            if entry.file_type().is_dir() {
                self.note_stamp(entry.path());
            } else if entry.depth() == 0 {
                self.add_path(entry.path());
            } else if let Some(path) =
                canonical_file(entry.path()).filter(|it| !is_saltern_output(it))
            {
                self.add_file(&path, FileKind::of(&path), Link::Matched);
            }
        }
    }

    fn add_command(&mut self, command: &str) {
        let working_folder = self.working_folder.clone();
        self.open(&working_folder, Scope::Mentioned, false);
        self.follow(&Mentions::in_command(command), &working_folder, false);
    }

    /// Takes in what a file in `folder` mentions.
    fn follow(&mut self, mentions: &Mentions, folder: &Path, is_compiled: bool) {
        self.mentions.add(mentions);
        self.has_grown = true;
        mentions.programs.iter().for_each(|word| self.add_program(word));
        let bases = BTreeSet::from([self.working_folder.clone(), folder.to_owned()]);
        for base in &bases {
            mentions
                .folders
                .iter()
                .for_each(|it| self.open(&base.join(it), Scope::Mentioned, true));
            if mentions.lists_folders {
                self.open(base, Scope::Whole, false);
            }
        }
        for text in &mentions.paths {
            let paths: Vec<_> =
                bases.iter().map(|base| base.join(text)).filter(|it| it.exists()).collect();
            if paths.is_empty() && !is_compiled {
                bases.iter().for_each(|base| self.note_stamp(&base.join(text)));
                self.mentions.add_parts(text);
            }
            for path in paths {
                if path.is_dir() {
                    self.open_named(&path, folder);
                } else if !is_compiled || FileKind::of(&path) != FileKind::Source {
                    self.add_path(&path);
                }
            }
        }
    }

    fn add_program(&mut self, word: &str) {
        let find = || find_program(word, &self.working_folder);
        let Some(program) = self.cache.programs.entry(word.to_owned()).or_insert_with(find).clone()
        else {
            return;
        };
        let (launcher, working_folder) = (Launcher::of(&program), self.working_folder.clone());
        match launcher {
            None if word.contains(std::path::is_separator) => return,
            None => return self.add_path(&program),
            Some(Launcher::System) => return,
            Some(Launcher::Remote) => self.scan.doubt = Some(format!("it runs through `{word}`")),
            Some(Launcher::Builder) => self.expect_build(),
            Some(Launcher::Saltern) => self.has_code = true,
            Some(Launcher::Interpreter) => {
                for paths in MODULE_PATHS.iter().filter_map(env::var_os) {
                    for path in env::split_paths(&paths) {
                        self.open(&working_folder.join(path), Scope::Mentioned, true);
                    }
                }
            }
        }
        self.add_file(&program, FileKind::Program, Link::Installed);
        if plain_name(&program).starts_with("py") {
            let paths =
                self.cache.python_paths.entry(program).or_insert_with_key(|it| python_path(it));
            for path in paths.clone() {
                let is_installed = path.to_string_lossy().ends_with("-packages");
                let scope = if is_installed { Scope::Installed } else { Scope::Mentioned };
                self.open(&working_folder.join(path), scope, true);
            }
        } else if word == "node" {
            self.mentions.names.extend(["package.json", "package-lock.json"].map(str::to_owned));
        }
    }

    fn expect_build(&mut self) {
        self.scan.builds = true;
        self.open(&self.working_folder.clone(), Scope::Nearby, true);
    }

    /// The values of the environment variables that the bot mentions, and the files that they name.
    fn add_variables(&mut self) {
        let variables = env::vars_os()
            .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        for (name, value) in variables {
            let link = match &self.mentions {
                it if it.variables.contains(&name) => Link::Named,
                it if it.is_in_compiled_text(&name) => Link::Installed,
                _ => continue,
            };
            let key = format!("${name}");
            if !SESSION_VARIABLES.split(' ').any(|it| fits(it, &name))
                && !self.scan.parts.contains_key(&key)
            {
                let part = Part {
                    fingerprint: sha256(&value),
                    link,
                    kind: FileKind::Data,
                    is_binary: false,
                    stamp: None,
                };
                self.scan.parts.insert(key, part);
                let mentions = Mentions { paths: [value].into(), ..Mentions::default() };
                self.follow(&mentions, &self.working_folder.clone(), false);
            }
        }
    }

    /// Adds a file that the bot names by its path.
    fn add_path(&mut self, path: &Path) {
        let is_launcher = Launcher::of(path).is_some() && FileKind::of(path) != FileKind::Data;
        let is_own = |file: &PathBuf| file.is_file() && !is_system(file) && !is_launcher;
        if let Some(file) = canonical_file(path).filter(is_own) {
            if file != path && !(self.is_output)(&self.key(&file), Link::Named) {
                self.note_stamp(path);
            }
            self.add_file(&file, FileKind::of(&file), Link::Named);
        }
    }

    fn add_file(&mut self, path: &Path, kind: FileKind, link: Link) {
        let key = self.key(path);
        let is_known = self.scan.parts.get(&key).is_some_and(|part| part.link >= link);
        if is_known || kind == FileKind::Log || (self.is_output)(&key, link) {
            return;
        }
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if !kind.is_code() && self.mentions.is_written(&name) {
            return self.scan.written.push(key);
        }
        self.note_stamp(path);
        // An empty file is a lock, a marker, or output that has not come yet.
        let Some(stamp) = Stamp::of(path) else { return };
        if stamp.length == 0 && link > Link::Installed {
            self.scan.empty.insert(key, stamp);
            return;
        }
        if link == Link::Installed && kind == FileKind::Script {
            // An installer writes the file anew, whichever of the package's files has changed.
            let module =
                path.iter().skip_while(|it| !it.to_string_lossy().ends_with("-packages")).nth(1);
            let module = module.unwrap_or_default().to_string_lossy();
            if self.mentions.words.contains(module.trim_end_matches(".py")) && !self.has_code {
                // The command runs it, and what it reads is as unknown as with compiled code.
                self.has_code = true;
                self.open(&self.working_folder.clone(), Scope::Nearby, false);
            }
            self.scan.parts.insert(
                key,
                Part {
                    fingerprint: stamp.date(),
                    link,
                    kind,
                    is_binary: false,
                    stamp: Some(stamp),
                },
            );
            return;
        }
        let ReadFile { fingerprint, is_binary, mentions } =
            self.read(path, stamp, (link > Link::Installed).then_some(kind));
        self.scan
            .parts
            .insert(key, Part { fingerprint, link, kind, is_binary, stamp: Some(stamp) });
        let is_followed = link == Link::Named
            || kind.is_code()
            || kind == FileKind::Settings && link == Link::Matched;
        if self.scan.parts.len() > 2 * MOST_FILES {
            self.doubt_size(saltern_formats::files::folder_of(path));
        } else if link > Link::Installed && is_followed && self.has_command {
            // An interpreter looks for modules beside the file that a link points to.
            let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
            let folder = real.parent().unwrap_or(path);
            self.open_surroundings(folder, kind, link);
            self.script_endings.extend(
                name.rsplit_once('.')
                    .filter(|_| kind == FileKind::Script)
                    .map(|it| it.1.to_owned()),
            );
            self.follow(&mentions, folder, kind.is_compiled());
        }
    }

    /// Opens the folders in which a file of this kind may find others.
    fn open_surroundings(&mut self, folder: &Path, kind: FileKind, link: Link) {
        self.has_code |= kind.is_code();
        if kind == FileKind::Source && link == Link::Named {
            self.expect_build();
        }
        if kind.is_compiled() || kind == FileKind::Source {
            let is_for_programs = |paths| {
                env::split_paths(&paths)
                    .any(|it| it.is_absolute() && it.canonicalize().is_ok_and(|it| it == folder))
            };
            if link == Link::Named && !env::var_os("PATH").is_some_and(is_for_programs) {
                self.open(folder, Scope::Nearby, true);
            }
            self.open(&self.working_folder.clone(), Scope::Nearby, false);
        } else if kind.is_script() || kind == FileKind::Settings {
            self.open(folder, Scope::Mentioned, kind.is_script());
        }
    }

    /// Its mentions are looked for only if its `kind` is given.
    fn read(&mut self, path: &Path, stamp: Stamp, kind: Option<FileKind>) -> ReadFile {
        if let Some((_, contents)) = self.cache.files.get(path).filter(|it| it.0 == stamp) {
            return contents.clone();
        }
        let is_settled = stamp.is_settled();
        let (fingerprint, bytes) =
            fingerprint(path, &stamp).unwrap_or_else(|_| (stamp.date(), Vec::new()));
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let kind = kind.filter(|kind| kind.is_code() || bytes.len() <= LONGEST_READ_DATA);
        let mentions =
            Arc::new(kind.map(|kind| Mentions::in_file(&name, kind, &bytes)).unwrap_or_default());
        let contents = ReadFile { fingerprint, is_binary: bytes.contains(&0), mentions };
        if is_settled {
            self.cache.files.insert(path.to_owned(), (stamp, contents.clone()));
        }
        contents
    }

    fn note_stamp(&mut self, path: &Path) {
        let stamp = Stamp::of(path);
        self.scan.is_unsettled |= stamp.is_some_and(|stamp| !stamp.is_settled());
        self.scan.stamps.push((path.to_owned(), stamp));
    }

    /// The same on every system.
    fn key(&self, path: &Path) -> String {
        let text = path.strip_prefix(&self.here).unwrap_or(path).to_string_lossy();
        text.trim_start_matches(r"\\?\").replace(std::path::MAIN_SEPARATOR, "/")
    }
}

/// A link to a file keeps its own name.
fn canonical_file(path: &Path) -> Option<PathBuf> {
    Some(saltern_formats::files::folder_of(path).canonicalize().ok()?.join(path.file_name()?))
}

fn is_skipped(entry: &DirEntry) -> bool {
    let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
    is_hidden || entry.file_type().is_dir() && is_tool_folder(entry.path())
}

fn is_system(path: &Path) -> bool {
    SYSTEM_FOLDERS.split(' ').any(|folder| path.starts_with(folder))
}
