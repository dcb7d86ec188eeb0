//! Finding a bot's files, by following mentions from its command until nothing new turns up.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    env,
    path::{Path, PathBuf},
    sync::Arc,
};

use walkdir::{DirEntry, WalkDir};

use super::{
    Kind, Link, Origin, Part, Scan, Stamp,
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
    files: HashMap<PathBuf, (Stamp, Contents)>,
    programs: HashMap<String, Option<PathBuf>>,
    python_paths: HashMap<PathBuf, Vec<PathBuf>>,
}

#[derive(Clone)]
struct Contents {
    fingerprint: String,
    is_binary: bool,
    mentions: Arc<Mentions>,
}

/// Which of a folder's files belong to the bot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Scope {
    /// The packages that it imports, which are not followed.
    Installed,
    /// Those that it mentions.
    Mentioned,
    /// Also all data and libraries, here and below.
    Nearby,
    /// Also all other code.
    Whole,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Folder {
    scope: Scope,
    /// Whether imports are looked up in it.
    has_modules: bool,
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
                self.add_file(&path, Kind::of(&path), Link::Matched);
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
                } else if !is_compiled || Kind::of(&path) != Kind::Source {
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
        self.add_file(&program, Kind::Program, Link::Installed);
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
                    kind: Kind::Data,
                    is_binary: false,
                    stamp: None,
                };
                self.scan.parts.insert(key, part);
                let mentions = Mentions { paths: [value].into(), ..Mentions::default() };
                self.follow(&mentions, &self.working_folder.clone(), false);
            }
        }
    }

    /// A folder that a file in `from` names is the bot's, unless it plainly holds much else.
    fn open_named(&mut self, path: &Path, from: &Path) {
        let Ok(folder) = path.canonicalize() else { return };
        let is_wider = self.working_folder.starts_with(&folder) || from.starts_with(&folder);
        let is_shared = is_wider || is_everyones(&folder) || is_tool_folder(&folder);
        self.open(path, if is_shared { Scope::Mentioned } else { Scope::Whole }, true);
    }

    fn open(&mut self, path: &Path, scope: Scope, has_modules: bool) {
        let Ok(canonical) = path.canonicalize() else { return };
        let is_foreign =
            canonical.parent().is_none() || is_system(&canonical) && scope != Scope::Installed;
        if is_foreign && canonical != self.working_folder
            || canonical.ends_with("__pycache__")
            || !canonical.is_dir()
        {
            return;
        }
        let old = self.folders.get(&canonical).copied();
        let new = old.map_or(Folder { scope, has_modules }, |old| Folder {
            scope: scope.max(old.scope),
            has_modules: has_modules || old.has_modules,
        });
        if old != Some(new) {
            self.note_stamp(path);
            self.folders.insert(canonical, new);
            self.has_grown = true;
        }
    }

    fn look_in(&mut self, path: &Path, folder: Folder) {
        let top = self.listing(path, 1).unwrap_or_default();
        // Below Cargo's `target/release` there is only what the compiler left.
        let is_built = || path.ancestors().take(3).any(|it| it.join("CACHEDIR.TAG").exists());
        let is_deep = folder.scope >= Scope::Nearby && !is_built();
        let may_go_deep = is_deep && !is_everyones(path) && !self.too_large.contains(path);
        let all = may_go_deep.then(|| self.listing(path, usize::MAX)).flatten();
        let deep = all.map(|all| self.candidates(&all, folder)).filter(|it| self.has_room(it));
        let is_complete = deep.is_some() || !is_deep;
        let mut files = deep.unwrap_or_else(|| self.candidates(&top, folder));
        let has_room = self.has_room(&files);
        if !is_complete || !has_room {
            self.doubt_size(path);
        }
        files.retain(|(_, _, link)| has_room || *link == Link::Named);
        files.iter().for_each(|(file, kind, link)| self.add_file(file, *kind, *link));

        for entry in
            top.iter().filter(|entry| entry.file_type().is_dir() && folder.scope > Scope::Installed)
        {
            let name = entry.file_name().to_string_lossy();
            if self.mentions.names.contains(&*name) {
                self.open_named(entry.path(), path);
            } else if self.is_imported(&name, folder)
                || self.mentions.matches(&name) && !is_skipped(entry)
            {
                self.open(entry.path(), Scope::Mentioned, true);
            }
        }
    }

    /// The entries down to `depth`, or `None` if they are too many.
    fn listing(&mut self, folder: &Path, depth: usize) -> Option<Arc<[DirEntry]>> {
        let key = (folder.to_owned(), depth);
        if let Some(entries) = self.listings.get(&key) {
            return entries.clone();
        }
        let walk =
            WalkDir::new(folder).follow_links(true).min_depth(1).max_depth(depth).into_iter();
        let is_wanted = |it: &DirEntry| depth == 1 || it.file_type().is_file() || !is_skipped(it);
        let limit = if depth == 1 { MOST_ENTRIES } else { self.entries_left };
        let entries: Arc<[_]> = walk.filter_entry(is_wanted).flatten().take(limit + 1).collect();
        if depth > 1 {
            self.entries_left = limit.saturating_sub(entries.len());
        }
        let entries = (entries.len() <= limit).then_some(entries);
        match &entries {
            None => self.doubt_size(folder),
            Some(_) if depth == 1 => {}
            Some(all) => all
                .iter()
                .filter(|it| it.file_type().is_dir())
                .for_each(|it| self.note_stamp(it.path())),
        }
        self.listings.insert(key, entries.clone());
        entries
    }

    /// Whether the limits allow these files too.
    fn has_room(&self, files: &[(PathBuf, Kind, Link)]) -> bool {
        let old =
            self.scan.parts.values().filter(|it| it.link < Link::Named).filter_map(|it| it.stamp);
        let new = files
            .iter()
            .filter(|it| it.2 < Link::Named && !self.scan.parts.contains_key(&self.key(&it.0)));
        let costs: Vec<_> =
            old.chain(new.filter_map(|it| Stamp::of(&it.0))).map(|it| it.cost()).collect();
        costs.len() <= MOST_FILES && costs.iter().sum::<u64>() <= MOST_BYTES
    }

    fn doubt_size(&mut self, folder: &Path) {
        self.too_large.insert(folder.to_owned());
        let name = self.key(folder);
        let name = if name.is_empty() { "the working folder" } else { &name };
        self.scan.doubt.get_or_insert(format!("{name} holds too much to be checked"));
    }

    /// The bot's files among `entries`, or at least more than the limit.
    fn candidates(&self, entries: &[DirEntry], folder: Folder) -> Vec<(PathBuf, Kind, Link)> {
        let (mut found, mut guesses) = (Vec::new(), 0);
        for entry in entries {
            let candidate = self.candidate(entry, folder, guesses > MOST_FILES);
            guesses += usize::from(candidate.as_ref().is_some_and(|it| it.2 < Link::Named));
            found.extend(candidate);
        }
        found
    }

    fn candidate(
        &self,
        entry: &DirEntry,
        folder: Folder,
        named_only: bool,
    ) -> Option<(PathBuf, Kind, Link)> {
        let (name, path) = (entry.file_name().to_string_lossy(), entry.path());
        let stem = name.split('.').next().unwrap_or_default();
        let is_imported = entry.depth() == 1 && self.is_imported(stem, folder);
        if folder.scope == Scope::Installed {
            let module = || if path.is_dir() { path.join("__init__.py") } else { path.to_owned() };
            return (is_imported && !name.contains('-'))
                .then(|| (module(), Kind::Script, Link::Installed));
        }
        let is_listed = self.mentions.names.contains(&*name);
        // As `"book"` may mean `book.db` and `book2`.
        let has_stem = || self.mentions.names.contains(stem.trim_end_matches(|it: char| it.is_ascii_digit()));
        let is_data = || matches!(Kind::of(path), Kind::Data | Kind::Settings);
        let is_matched = !named_only && (self.mentions.matches(&name) || entry.file_type().is_file() && has_stem() && is_data());
        let is_in_scope = !named_only && folder.scope >= Scope::Nearby;
        if !entry.file_type().is_file() || !(is_listed || is_imported || is_matched || is_in_scope)
        {
            return None;
        }
        let kind = Kind::of(path);
        let has_script_ending =
            name.rsplit_once('.').is_some_and(|it| self.script_endings.contains(it.1));
        let kind = if kind == Kind::Data && has_script_ending { Kind::Script } else { kind };
        let link = match kind {
            Kind::Log => return None,
            _ if is_listed && entry.depth() == 1 => Link::Named,
            Kind::Script | Kind::Library if is_imported => Link::Named,
            Kind::Source if self.scan.builds && is_in_scope => Link::Matched,
            Kind::Source => return None,
            _ if self.mentions.is_in_compiled_text(&name) => Link::Named,
            Kind::Document => return None,
            _ if name.starts_with('.') => return None,
            _ if is_matched || folder.scope == Scope::Whole => Link::Matched,
            Kind::Library if is_in_scope && folder.has_modules => Link::Nearby,
            Kind::Data | Kind::Settings if is_in_scope => Link::Nearby,
            _ => return None,
        };
        let is_excused = (self.is_output)(&self.key(path), link)
            || link < Link::Named && is_saltern_output(path);
        (!is_excused).then(|| (path.to_owned(), kind, link))
    }

    fn is_imported(&self, stem: &str, folder: Folder) -> bool {
        let is_module =
            || self.mentions.imports.contains(stem) || lists("__init__ __main__ index", stem);
        self.mentions.words.contains(stem) || folder.has_modules && is_module()
    }

    /// Adds a file that the bot names by its path.
    fn add_path(&mut self, path: &Path) {
        let is_launcher = Launcher::of(path).is_some() && Kind::of(path) != Kind::Data;
        let is_own = |file: &PathBuf| file.is_file() && !is_system(file) && !is_launcher;
        if let Some(file) = canonical_file(path).filter(is_own) {
            if file != path && !(self.is_output)(&self.key(&file), Link::Named) {
                self.note_stamp(path);
            }
            self.add_file(&file, Kind::of(&file), Link::Named);
        }
    }

    fn add_file(&mut self, path: &Path, kind: Kind, link: Link) {
        let key = self.key(path);
        let is_known = self.scan.parts.get(&key).is_some_and(|part| part.link >= link);
        if is_known || kind == Kind::Log || (self.is_output)(&key, link) {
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
            return drop(self.scan.empty.insert(key, stamp));
        }
        if link == Link::Installed && kind == Kind::Script {
            // An installer writes the file anew, whichever of the package's files has changed.
            let module = path.iter().skip_while(|it| !it.to_string_lossy().ends_with("-packages")).nth(1);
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
        let Contents { fingerprint, is_binary, mentions } =
            self.read(path, stamp, (link > Link::Installed).then_some(kind));
        self.scan
            .parts
            .insert(key, Part { fingerprint, link, kind, is_binary, stamp: Some(stamp) });
        let is_followed = link == Link::Named
            || kind.is_code()
            || kind == Kind::Settings && link == Link::Matched;
        if self.scan.parts.len() > 2 * MOST_FILES {
            self.doubt_size(saltern_formats::files::folder_of(path));
        } else if link > Link::Installed && is_followed && self.has_command {
            // An interpreter looks for modules beside the file that a link points to.
            let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
            let folder = real.parent().unwrap_or(path);
            self.open_surroundings(folder, kind, link);
            self.script_endings.extend(
                name.rsplit_once('.').filter(|_| kind == Kind::Script).map(|it| it.1.to_owned()),
            );
            self.follow(&mentions, folder, kind.is_compiled());
        }
    }

    /// Opens the folders in which a file of this kind may find others.
    fn open_surroundings(&mut self, folder: &Path, kind: Kind, link: Link) {
        self.has_code |= kind.is_code();
        if kind == Kind::Source && link == Link::Named {
            self.expect_build();
        }
        if kind.is_compiled() || kind == Kind::Source {
            let is_for_programs = |paths| {
                env::split_paths(&paths)
                    .any(|it| it.is_absolute() && it.canonicalize().is_ok_and(|it| it == folder))
            };
            if link == Link::Named && !env::var_os("PATH").is_some_and(is_for_programs) {
                self.open(folder, Scope::Nearby, true);
            }
            self.open(&self.working_folder.clone(), Scope::Nearby, false);
        } else if kind.is_script() || kind == Kind::Settings {
            self.open(folder, Scope::Mentioned, kind.is_script());
        }
    }

    /// Its mentions are looked for only if its `kind` is given.
    fn read(&mut self, path: &Path, stamp: Stamp, kind: Option<Kind>) -> Contents {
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
        let contents = Contents { fingerprint, is_binary: bytes.contains(&0), mentions };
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

/// Whether all sorts of programs write below `folder`.
fn is_everyones(folder: &Path) -> bool {
    let shared = env::home_dir().into_iter().chain([env::temp_dir()]);
    shared.filter_map(|it| it.canonicalize().ok()).any(|it| it.starts_with(folder))
}
