//! Which files of a folder belong to a bot.

use std::{
    env,
    path::{Path, PathBuf},
    sync::Arc,
};

use walkdir::{DirEntry, WalkDir};

use super::{MOST_BYTES, MOST_ENTRIES, MOST_FILES, Search, is_skipped, is_system};
use crate::bots::files::{
    FileKind, Link, Stamp,
    kind::{is_saltern_output, is_tool_folder, lists},
};

/// Which of a folder's files belong to the bot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Scope {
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
pub(super) struct Folder {
    scope: Scope,
    /// Whether imports are looked up in it.
    has_modules: bool,
}

impl Search<'_> {
    /// A folder that a file in `from` names is the bot's, unless it plainly holds much else.
    pub(super) fn open_named(&mut self, path: &Path, from: &Path) {
        let Ok(folder) = path.canonicalize() else { return };
        let is_wider = self.working_folder.starts_with(&folder) || from.starts_with(&folder);
        let is_shared = is_wider || is_everyones(&folder) || is_tool_folder(&folder);
        self.open(path, if is_shared { Scope::Mentioned } else { Scope::Whole }, true);
    }

    pub(super) fn open(&mut self, path: &Path, scope: Scope, has_modules: bool) {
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

    pub(super) fn look_in(&mut self, path: &Path, folder: Folder) {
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
    fn has_room(&self, files: &[(PathBuf, FileKind, Link)]) -> bool {
        let old =
            self.scan.parts.values().filter(|it| it.link < Link::Named).filter_map(|it| it.stamp);
        let new = files
            .iter()
            .filter(|it| it.2 < Link::Named && !self.scan.parts.contains_key(&self.key(&it.0)));
        let costs: Vec<_> =
            old.chain(new.filter_map(|it| Stamp::of(&it.0))).map(|it| it.cost()).collect();
        costs.len() <= MOST_FILES && costs.iter().sum::<u64>() <= MOST_BYTES
    }

    pub(super) fn doubt_size(&mut self, folder: &Path) {
        self.too_large.insert(folder.to_owned());
        let name = self.key(folder);
        let name = if name.is_empty() { "the working folder" } else { &name };
        self.scan.doubt.get_or_insert(format!("{name} holds too much to be checked"));
    }

    /// The bot's files among `entries`, or at least more than the limit.
    fn candidates(&self, entries: &[DirEntry], folder: Folder) -> Vec<(PathBuf, FileKind, Link)> {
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
    ) -> Option<(PathBuf, FileKind, Link)> {
        let (name, path) = (entry.file_name().to_string_lossy(), entry.path());
        let stem = name.split('.').next().unwrap_or_default();
        let is_imported = entry.depth() == 1 && self.is_imported(stem, folder);
        if folder.scope == Scope::Installed {
            let module = || if path.is_dir() { path.join("__init__.py") } else { path.to_owned() };
            return (is_imported && !name.contains('-'))
                .then(|| (module(), FileKind::Script, Link::Installed));
        }
        let is_listed = self.mentions.names.contains(&*name);
        // As `"book"` may mean `book.db` and `book2`.
        let has_stem =
            || self.mentions.names.contains(stem.trim_end_matches(|it: char| it.is_ascii_digit()));
        let is_data = || matches!(FileKind::of(path), FileKind::Data | FileKind::Settings);
        let is_matched = !named_only
            && (self.mentions.matches(&name)
                || entry.file_type().is_file() && has_stem() && is_data());
        let is_in_scope = !named_only && folder.scope >= Scope::Nearby;
        if !entry.file_type().is_file() || !(is_listed || is_imported || is_matched || is_in_scope)
        {
            return None;
        }
        let kind = FileKind::of(path);
        let has_script_ending =
            name.rsplit_once('.').is_some_and(|it| self.script_endings.contains(it.1));
        let kind =
            if kind == FileKind::Data && has_script_ending { FileKind::Script } else { kind };
        let link = match kind {
            FileKind::Log => return None,
            _ if is_listed && entry.depth() == 1 => Link::Named,
            FileKind::Script | FileKind::Library if is_imported => Link::Named,
            FileKind::Source if self.scan.builds && is_in_scope => Link::Matched,
            FileKind::Source => return None,
            _ if self.mentions.is_in_compiled_text(&name) => Link::Named,
            FileKind::Document => return None,
            _ if name.starts_with('.') => return None,
            _ if is_matched || folder.scope == Scope::Whole => Link::Matched,
            FileKind::Library if is_in_scope && folder.has_modules => Link::Nearby,
            FileKind::Data | FileKind::Settings if is_in_scope => Link::Nearby,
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
}

/// Whether all sorts of programs write below `folder`.
fn is_everyones(folder: &Path) -> bool {
    let shared = env::home_dir().into_iter().chain([env::temp_dir()]);
    shared.filter_map(|it| it.canonicalize().ok()).any(|it| it.starts_with(folder))
}
