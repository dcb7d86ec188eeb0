//! Turning a command and its listed files into a [`SavedBot`], to be kept or to enter a sandbox.

use std::{
    cmp::Reverse,
    collections::BTreeMap,
    env,
    path::{MAIN_SEPARATOR_STR, Path, PathBuf},
    sync::Arc,
};

use saltern_formats::shell::quote;
use saltern_referee::Sandbox;

use super::{
    NamedBot, Program, SavedBot,
    folder::{self, IGNORE_FILE},
    listing::{Listing, Mention, absolute, environment},
    saved::private_folder,
};
use crate::{Error, Result, require};

/// A command with the files that go with it.
pub(super) struct Source<'a> {
    line: &'a str,
    folder: &'a Path,
    pub listing: Listing,
    pub files: Vec<PathBuf>,
}

impl<'a> Source<'a> {
    /// Lists what a saved version holds. Links are followed, since what they lead to may change.
    pub fn for_saving(line: &'a str, folder: &'a Path, extra_files: &[PathBuf]) -> Result<Self> {
        let words = saltern_formats::shell::split_words(line).unwrap_or_default();
        let is_computed = |word: &&String| word.contains(['$', '*']) && word.contains('/');
        if let Some(word) = words.iter().find(is_computed) {
            let advice = "write the path out, so that its files can be saved";
            return Err(Error::input(format!("only the shell knows what `{word}` is: {advice}")));
        }
        Self::list(line, folder, Listing::of(line, folder, extra_files), true)
    }

    fn list(
        line: &'a str,
        folder: &'a Path,
        listing: Listing,
        follows_links: bool,
    ) -> Result<Self> {
        let walk = folder::walk(&listing, SavedBot::MAX_FILES, follows_links)?;
        let length = |file: &PathBuf| {
            let metadata = if follows_links { file.metadata() } else { file.symlink_metadata() };
            metadata.map_or(0, |metadata| metadata.len())
        };
        let lengths: Vec<_> = walk.files.iter().map(length).collect();
        if walk.is_cut_short || lengths.iter().sum::<u64>() > SavedBot::MAX_BYTES {
            return Err(too_large(line, &listing, &walk, &lengths));
        }
        Ok(Self { line, folder, listing, files: walk.files })
    }

    /// Stores the files, laid out as they are below the folder that they all share with the command.
    pub fn freeze(&self, store: &Path, follows_links: bool) -> Result<SavedBot> {
        let folder = absolute(self.folder);
        let paths = self.files.iter().chain(&self.listing.named).map(|path| absolute(path));
        let top = paths.fold(folder.clone(), |top, path| common_folder(&top, &path));
        let inside = |path: &Path| {
            let apart = || Error::in_file(path, "it is on another drive than the rest of the bot");
            let below = absolute(path).strip_prefix(&top).map(Path::to_owned).ok();
            below.filter(|below| below.is_relative()).ok_or_else(apart)
        };
        let mut files = Vec::new();
        for file in &self.files {
            let is_followed = follows_links || self.listing.named.contains(file);
            let source = if is_followed { file.canonicalize() } else { Ok(file.clone()) };
            files.push((inside(file)?, source.map_err(|cause| Error::in_file(file, cause))?));
        }
        let bot = SavedBot::pack(store, &self.portable_command()?, &files);
        let mut bot = bot.map_err(|cause| Error::writing(store, cause))?;
        bot.folder = inside(&folder)?;
        Ok(bot)
    }

    /// The command for a copy: its own paths are relative, and installed programs' are absolute.
    fn portable_command(&self) -> Result<String> {
        let (mut done, mut rest) = (String::new(), self.line);
        for Mention { text, path, base, is_installed } in &self.listing.mentions {
            let is_relative = Path::new(text).is_relative() && !text.starts_with('~');
            let new = match (is_installed, is_relative) {
                (true, true) => absolute(path),
                (false, false) => relative(&absolute(base), &absolute(path)),
                (true, false) if text.starts_with('~') => absolute(path),
                _ => continue,
            };
            let missing = || Error::input(format!("write the path {text} in plain quotes"));
            let start = word_start(rest, text).ok_or_else(missing)?;
            let (before, new) = (&rest[..start], new.to_string_lossy());
            let is_quoted = before.ends_with(['"', '\'']);
            done += before;
            done += &if is_quoted { new.into_owned() } else { quote(&new) };
            rest = &rest[start + text.len()..];
        }
        Ok(done + rest)
    }
}

/// Where `text` stands in `line` as a whole path, and not as a part of a longer one.
fn word_start(line: &str, text: &str) -> Option<usize> {
    let is_edge = |letter: char| letter.is_whitespace() || "\"'=@:;&()<".contains(letter);
    line.match_indices(text).map(|(start, _)| start).find(|&start| {
        let (before, after) = (&line[..start], &line[start + text.len()..]);
        before.chars().next_back().is_none_or(is_edge) && after.chars().next().is_none_or(is_edge)
    })
}

fn common_folder(a: &Path, b: &Path) -> PathBuf {
    a.components().zip(b.components()).take_while(|(a, b)| a == b).map(|(part, _)| part).collect()
}

/// The way from the folder `from` to `to`. It starts with a dot, so that a shell runs it as a path.
fn relative(from: &Path, to: &Path) -> PathBuf {
    let shared = common_folder(from, to).components().count();
    let up = from.components().skip(shared).map(|_| "..".as_ref());
    [".".as_ref()].into_iter().chain(up).chain(to.iter().skip(shared)).collect()
}

fn too_large(line: &str, listing: &Listing, walk: &folder::Walk, lengths: &[u64]) -> Error {
    let own = listing.own_folder.clone().unwrap_or_default();
    let mut parts = BTreeMap::<String, (u64, usize)>::new();
    for (file, length) in walk.files.iter().zip(lengths) {
        let below = file.strip_prefix(&own).ok().and_then(|below| below.iter().next());
        let ending =
            if below.is_some_and(|top| own.join(top) != *file) { MAIN_SEPARATOR_STR } else { "" };
        let part = parts.entry(format!("{}{ending}", below.unwrap_or(file.as_os_str()).display()));
        let (bytes, files) = part.or_default();
        (*bytes, *files) = (*bytes + length, *files + 1);
    }
    let mut parts: Vec<_> = parts.into_iter().collect();
    parts.sort_by_key(|&(_, (bytes, files))| {
        Reverse(if walk.is_cut_short { files as u64 } else { bytes })
    });
    let rows = parts.iter().take(5).map(|(name, (bytes, files))| {
        let (name, mib) = (saltern_formats::files::printable(name), *bytes as f64 / 1_048_576.0);
        format!(
            "\n  {name}: {mib:.1} MiB in {files} {}",
            if *files == 1 { "file" } else { "files" }
        )
    });
    Error::input(format!(
        "`{line}` has more than the limit of {} MiB or {} files. Its largest parts are:{}\n\
         To leave some out, list them in {}, one on each line, or give the bot a folder of its own",
        SavedBot::MAX_BYTES >> 20,
        SavedBot::MAX_FILES,
        rows.collect::<String>(),
        own.join(IGNORE_FILE).display()
    ))
}

/// The bots as they play in sandboxes, each with a frozen copy of its own files and no others.
pub fn enclose(bots: &[NamedBot]) -> Result<Vec<NamedBot>> {
    let listing = |bot: &NamedBot| match &bot.program {
        Program::Command { line, folder } => {
            let mut listing = Listing::of(line, folder, &bot.extra_files);
            listing.own_folder.take_if(|folder| holds_everything(folder));
            Some(listing)
        }
        _ => None,
    };
    let listings: Vec<_> = bots.iter().map(listing).collect();
    let store =
        Arc::new(private_folder().map_err(|cause| Error::writing(&env::temp_dir(), cause))?);
    let mut enclosed = bots.to_vec();
    for (bot, listing) in enclosed.iter_mut().zip(&listings) {
        if let (Program::Command { line, folder }, Some(listing)) = (&bot.program, listing) {
            let mut source = Source::list(line, folder, listing.clone(), false)?;
            for (rival, theirs) in bots.iter().zip(&listings) {
                theirs.iter().try_for_each(|theirs| keep_apart(bot, &mut source, rival, theirs))?;
            }
            let mut saved = source.freeze(store.path(), false)?;
            (saved.sandbox, saved.temporary) = (Some(sandbox_for(listing)), Some(store.clone()));
            (bot.program, bot.watch) = (Program::Saved(saved), None);
        } else if let Program::Saved(saved) = &mut bot.program {
            let listing = Listing::of(&saved.command, store.path(), &[]);
            saved.sandbox.get_or_insert_with(|| sandbox_for(&listing));
        }
    }
    Ok(enclosed)
}

/// Whether `folder` holds a user's or everyone's things, and so is no one bot's.
fn holds_everything(folder: &Path) -> bool {
    let shared = [env::home_dir().unwrap_or_default(), env::temp_dir(), "/tmp".into()];
    shared.iter().any(|shared| shared.starts_with(absolute(folder)))
}

/// Refuses a rival with the same folder, and leaves out the folder of one that lies inside.
fn keep_apart(
    bot: &NamedBot,
    source: &mut Source<'_>,
    rival: &NamedBot,
    theirs: &Listing,
) -> Result {
    let own_folder = |listing: &Listing| listing.own_folder.as_deref().map(absolute);
    let (Some(own), Some(other)) = (own_folder(&source.listing), own_folder(theirs)) else {
        return Ok(());
    };
    if own == other {
        // One program with two sets of arguments has no secrets from itself.
        let is_same = match (&source.listing.main, &theirs.main) {
            (Some(main), Some(their_main)) => absolute(main) == absolute(their_main),
            _ => source.line == rival.program.to_string(),
        };
        let complaint = format!(
            "`{}` and `{}` share the folder {}, so each could read the other's files in its \
             sandbox: give each a folder of its own",
            bot.name,
            rival.name,
            own.display()
        );
        return require(is_same, complaint);
    }
    if !own.starts_with(&other) {
        let named = &source.listing.named;
        source.files.retain(|file| named.contains(file) || !absolute(file).starts_with(&other));
    }
    Ok(())
}

/// The default limits, and the installed programs that the command names.
fn sandbox_for(listing: &Listing) -> Box<Sandbox> {
    let mut sandbox = Box::<Sandbox>::default();
    for Mention { path, .. } in listing.mentions.iter().filter(|mention| mention.is_installed) {
        match environment(path) {
            Some(prefix) => sandbox.tools.push(prefix),
            None if path.is_file() && !Sandbox::shows(&absolute(path)) => {
                sandbox.mounts.extend(path.canonicalize().ok().map(|file| (file, absolute(path))));
            }
            None => {}
        }
    }
    sandbox
}
