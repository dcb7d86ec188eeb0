//! Which file of a hand-in is the bot.
//!
//! The contest takes the main file at the top. Here it may lie in any folder, as long as all other
//! main files lie below that folder. Those are reported. Bots side by side are refused.

use std::collections::BTreeSet;

use crate::{
    hand_in::Refusal,
    language::{
        INSTALL_SCRIPT, Language, extension, is_document, is_main_file, is_named_my_bot, split_path,
    },
};

/// A file that is named as a language's main file, in any case.
#[derive(Clone, Copy, Debug)]
pub(super) struct MainFile<'a> {
    pub path: &'a str,
    pub language: &'a Language,
}

impl<'a> MainFile<'a> {
    pub fn folder(&self) -> &'a str {
        split_path(self.path).0
    }

    /// The path that its language's commands expect.
    pub fn usual_path(&self) -> String {
        format!("{}{}", self.folder(), self.language.file)
    }
}

/// All main files, the shallowest first, and then by precedence.
pub(super) fn main_files<'a>(files: &'a [String], languages: &[&'a Language]) -> Vec<MainFile<'a>> {
    let main_file = |path: &'a String| {
        let name = split_path(path).1;
        let language = languages.iter().find(|known| known.file.eq_ignore_ascii_case(name))?;
        let found = MainFile { path, language };
        (name == language.file || !files.contains(&found.usual_path())).then_some(found)
    };
    let mut found: Vec<_> = own_files(files).filter_map(main_file).collect();
    found.sort_by_key(|file| (file.path.matches('/').count(), file.language.precedence));
    found
}

/// The files outside installed libraries and hidden folders.
fn own_files(files: &[String]) -> impl Iterator<Item = &String> {
    let is_foreign =
        |name: &str| name.starts_with('.') || ["node_modules", "site-packages"].contains(&name);
    files.iter().filter(move |path| !path.split('/').any(is_foreign))
}

/// The bot's main file. `wanted` settles the choice.
pub(super) fn choose<'a>(
    files: &'a [String],
    languages: &[&'a Language],
    wanted: Option<&str>,
) -> Result<MainFile<'a>, Refusal> {
    let mut found = main_files(files, languages);
    if found.is_empty() {
        found.extend(only_source_file(files, languages));
    }
    if let Some(wanted) = wanted {
        let missing = || format!("it has no main file `{wanted}`");
        return found.into_iter().find(|file| file.path == wanted).ok_or_else(missing);
    }
    let folders: BTreeSet<_> = found.iter().map(MainFile::folder).collect();
    found.retain(|file| !ancestors(file.folder()).any(|outer| folders.contains(outer)));
    // As with `src/MyBot.cpp` and `build/MyBot`.
    if found.iter().any(|file| !file.language.is_product()) {
        found.retain(|file| !file.language.is_product());
    }
    let Some(&first) = found.first() else { return Err(no_bot(files)) };
    let is_rival = |file: &&MainFile<'_>| {
        file.folder() != first.folder() || file.language.precedence == first.language.precedence
    };
    let rivals: Vec<_> = found.iter().filter(is_rival).map(|file| file.path).collect();
    match rivals[..] {
        [_] => Ok(first),
        _ => Err(format!(
            "it holds several bots: {}. Hand in one, or the teacher can `saltern league pick` one",
            list(&rivals)
        )),
    }
}

/// The folders above a file or folder, the top first.
fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    let below_top = path.match_indices('/').map(|(slash, _)| &path[..=slash]);
    [""].into_iter().chain(below_top).filter(move |outer| *outer != path)
}

/// A bot that is one source file may have any name, unless an `install.sh` may make the bot.
fn only_source_file<'a>(files: &'a [String], languages: &[&'a Language]) -> Option<MainFile<'a>> {
    let source_file = |path: &'a String| {
        let usual = format!("MyBot.{}", extension(path));
        Some(MainFile { path, language: languages.iter().find(|known| known.file == usual)? })
    };
    let mut sources = own_files(files).filter_map(source_file);
    let names_another =
        |path: &String| (is_named_my_bot(path) && !is_document(path)) || is_install_script(path);
    sources.next().filter(|_| sources.next().is_none() && !files.iter().any(names_another))
}

fn is_install_script(path: &str) -> bool {
    split_path(path).1.eq_ignore_ascii_case(INSTALL_SCRIPT)
}

/// The `install.sh` that runs first: the outermost in or above the bot's folder. Without a main
/// file, the only one that there is may make it.
pub(super) fn install_script<'a>(files: &'a [String], folder: Option<&str>) -> Option<&'a str> {
    let scripts = own_files(files).map(String::as_str).filter(|path| is_install_script(path));
    let scripts: Vec<_> = scripts.collect();
    let outermost_above = |folder: &str| {
        let above = scripts.iter().filter(|script| folder.starts_with(split_path(script).0));
        above.min_by_key(|script| script.len()).copied()
    };
    match scripts[..] {
        [only] if folder.is_none() => Some(only),
        _ => outermost_above(folder.unwrap_or_default()),
    }
}

/// The main files that are not a part of the chosen bot.
pub(super) fn other_bots<'a>(
    files: &'a [String],
    languages: &[&'a Language],
    chosen: MainFile<'_>,
) -> Vec<&'a str> {
    let mut found = main_files(files, languages);
    found.retain(|file| file.path != chosen.path && file.language.file != "MyBot");
    // A project's own source is the nearest file of its kind.
    let is_part = |file: &MainFile<'_>| {
        file.path.starts_with(chosen.folder())
            && chosen.language.parts.contains(&file.language.file)
    };
    if let Some(index) = found.iter().position(is_part) {
        found.remove(index);
    }
    found.into_iter().map(|file| file.path).collect()
}

/// The bot's files, from its folder. The folders of its older copies are left out, since their
/// sources would define everything twice.
pub(super) fn sources<'a>(
    files: &'a [String],
    main: MainFile<'_>,
    others: &[&str],
) -> Vec<&'a str> {
    let others = others.iter().filter_map(|path| path.strip_prefix(main.folder())).map(split_path);
    let copies = others.filter(|(folder, name)| !folder.is_empty() && *name == main.language.file);
    let copies: BTreeSet<_> = copies.map(|(folder, _)| folder).collect();
    let inside = files.iter().filter_map(|path| path.strip_prefix(main.folder()));
    inside.filter(|path| !ancestors(path).any(|folder| copies.contains(folder))).collect()
}

fn no_bot(files: &[String]) -> Refusal {
    if let Some(path) = files.iter().find(|path| is_named_my_bot(path) && !is_document(path)) {
        return format!(
            "`{path}` is in a language that this league does not know. The teacher can add it \
             under [[languages]] in league.toml"
        );
    }
    // Windows hides the ending that Notepad adds.
    let is_misnamed = |path: &&String| {
        path.strip_suffix(".txt")
            .is_some_and(|name| is_main_file(name) && !extension(name).is_empty())
    };
    if let Some(path) = files.iter().find(is_misnamed) {
        return format!("there is no bot: take `.txt` off the name of `{path}`");
    }
    let held: Vec<_> = files.iter().map(String::as_str).collect();
    if held.iter().all(|path| is_document(path)) {
        let held = list(&held);
        return format!("there is no bot, only a link, a text or a picture: {held}");
    }
    format!(
        "there is no bot: it needs MyBot.py, MyBot.cpp, MyBot.java or the like, or Cargo.toml. \
         It holds {}",
        list(&held)
    )
}

pub(super) fn list(paths: &[&str]) -> String {
    const SHOWN: usize = 6;
    let shown = format!("`{}`", paths[..paths.len().min(SHOWN)].join("`, `"));
    match paths.len() {
        0 => "nothing".to_owned(),
        1..=SHOWN => shown,
        count => format!("{shown} and {} more", count - SHOWN),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::language;

    /// The main file and the other bots, or the refusal.
    fn found(paths: &str, wanted: Option<&str>) -> String {
        let files: Vec<_> = paths.split(' ').map(String::from).collect();
        let languages = language::all(&[]);
        let describe = |main: MainFile<'_>| {
            [vec![main.path], other_bots(&files, &languages, main)].concat().join(" ")
        };
        choose(&files, &languages, wanted).map_or_else(|refusal| refusal, describe)
    }

    #[test]
    fn the_outermost_bot_is_taken_and_the_others_are_named() {
        for (paths, expected) in [
            ("report.pdf a/b/mybot.py a/b/old/MyBot.py", "a/b/mybot.py a/b/old/MyBot.py"),
            ("MyBot.py final/MyBot.py", "MyBot.py final/MyBot.py"),
            ("CMakeLists.txt MyBot.cpp MyBot", "CMakeLists.txt"),
            ("CMakeLists.txt src/MyBot.cpp", "CMakeLists.txt"),
            ("CMakeLists.txt MyBot.cpp final/MyBot.cpp", "CMakeLists.txt final/MyBot.cpp"),
            ("Cargo.toml MyBot.py", "Cargo.toml MyBot.py"),
            ("MyBot.cpp MyBot bot.py", "MyBot.cpp bot.py"),
            ("build/MyBot src/MyBot.cpp", "src/MyBot.cpp"),
            ("MyBot.js node_modules/x/CMakeLists.txt", "MyBot.js"),
            ("agent.py report.pdf", "agent.py"),
        ] {
            assert_eq!(found(paths, None), expected);
        }
    }

    #[test]
    fn bots_side_by_side_are_refused_unless_one_is_asked_for() {
        let fork = "engine/CMakeLists.txt kits/python/MyBot.py";
        assert!(found(fork, None).contains("`engine/CMakeLists.txt`, `kits/python/MyBot.py`"));
        assert!(found(fork, Some("kits/python/MyBot.py")).starts_with("kits/python/MyBot.py"));
        assert_eq!(found(fork, Some("MyBot.py")), "it has no main file `MyBot.py`");
        assert!(found("MyBot.js MyBot.py", None).contains("several bots"));
        assert!(found("final/bot.py starter/MyBot.py", None).contains("several bots"));
    }

    #[test]
    fn what_is_there_in_place_of_a_bot_is_named() {
        assert!(found("main.py util.py", None).ends_with("It holds `main.py`, `util.py`"));
        assert!(found("generate.py install.sh", None).starts_with("there is no bot"));
        assert!(
            found("MyBot.py.txt", None).ends_with("take `.txt` off the name of `MyBot.py.txt`")
        );
        assert!(found("link.html", None).ends_with("a link, a text or a picture: `link.html`"));
        assert!(
            found("plot.py src/MyBot.zig", None).starts_with("`src/MyBot.zig` is in a language")
        );
    }
}
