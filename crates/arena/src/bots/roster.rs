//! Roster files: a bot on each line, or TOML with a `[[bot]]` table for each.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::Spanned;

use crate::{
    Error, NamedBot, Program,
    error::{Result, require},
};

/// The version of the TOML form. A file without one is read as version 1.
const VERSION: u32 = 1;

#[derive(Deserialize)]
struct Header {
    version: Option<u32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Roster {
    #[serde(rename = "version")]
    _version: Option<u32>,
    #[serde(default, alias = "bots")]
    bot: Vec<Spanned<RosterEntry>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RosterEntry {
    name: Option<String>,
    command: String,
    #[serde(default)]
    folder: PathBuf,
    #[serde(default)]
    files: Vec<PathBuf>,
    #[serde(default)]
    parameters: toml::Table,
}

pub(super) fn read(path: &Path) -> Result<Vec<NamedBot>> {
    let bots = saltern_formats::files::read_settings(path).map_err(Error::input).and_then(|text| {
        let folder = path.parent().unwrap_or(Path::new(""));
        let is_toml = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("toml"))
            || text.lines().any(|line| line.trim_start().starts_with("[["));
        let bots = if is_toml { from_toml(&text, folder) } else { from_lines(&text, folder) }?;
        require(!bots.is_empty(), "the roster has no bots").map(|()| bots)
    });
    bots.map_err(|cause| Error::in_file(path, cause))
}

fn from_lines(text: &str, folder: &Path) -> Result<Vec<NamedBot>> {
    let lines = (1..).zip(text.lines().map(|line| without_comment(line).trim()));
    let parse = |line| {
        check_visible(line).and_then(|()| NamedBot::parse_in(line, folder)?.with_files(Vec::new()))
    };
    lines
        .filter(|(_, line)| !line.is_empty())
        .map(|(number, line)| parse(line).map_err(|cause| on_line(number, cause)))
        .collect()
}

/// Text that is pasted from a page often has spaces that neither a shell nor TOML takes for spaces.
fn check_visible(line: &str) -> Result {
    let is_unseen = |letter: char| {
        letter.is_control() || letter.is_whitespace() || matches!(letter, '\u{200b}' | '\u{feff}')
    };
    let unseen = line.chars().find(|&letter| letter != ' ' && letter != '\t' && is_unseen(letter));
    let refusal = |letter| {
        Error::input(format!("it holds the invisible character U+{:04X}", u32::from(letter)))
    };
    unseen.map(refusal).map_or(Ok(()), Err)
}

/// As in the shell, a comment begins with a `#` that starts a word and is not in quotes.
fn without_comment(line: &str) -> &str {
    let mut starts = line.match_indices('#').map(|(at, _)| &line[..at]);
    let begins = |before: &&str| {
        before.chars().next_back().is_none_or(char::is_whitespace)
            && saltern_formats::shell::split_words(before).is_some()
    };
    starts.find(begins).unwrap_or(line)
}

fn from_toml(text: &str, folder: &Path) -> Result<Vec<NamedBot>> {
    let line_at = |offset| 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
    let refuse = |error: toml::de::Error| {
        let number = line_at(error.span().map_or(0, |span| span.start));
        let unseen = text.lines().nth(number - 1).and_then(|line| check_visible(line).err());
        on_line(number, unseen.unwrap_or(Error::input(error.message())))
    };
    let version = toml::from_str::<Header>(text).map_err(refuse)?.version.unwrap_or(VERSION);
    let complaint = format!("`version` is {version}, but this Saltern reads version {VERSION}");
    require(version == VERSION, complaint)?;
    let entries = toml::from_str::<Roster>(text).map_err(refuse)?.bot.into_iter();
    entries
        .map(|entry| {
            let start = entry.span().start;
            entry.into_inner().named_bot(folder).map_err(|cause| on_line(line_at(start), cause))
        })
        .collect()
}

impl RosterEntry {
    fn named_bot(self, roster_folder: &Path) -> Result<NamedBot> {
        let folder: PathBuf = roster_folder.join(&self.folder).components().collect();
        let exists = folder.as_os_str().is_empty() || folder.is_dir();
        require(exists, format!("there is no folder {}", folder.display()))?;
        let mut bot = NamedBot::parse_in(self.command.trim(), &folder)?;
        if let Program::BuiltIn(bot) = &mut bot.program {
            bot.read_table(&self.parameters, &folder).map_err(Error::input)?;
        } else {
            let values = saltern_bots::flatten(&self.parameters).map_err(Error::input)?;
            values.iter().try_for_each(|(name, value)| bot.set(name, *value))?;
        }
        let files: Vec<_> = self.files.iter().map(|file| folder.join(file)).collect();
        if let Some(missing) = files.iter().find(|file| !file.exists()) {
            return Err(Error::input(format!("there is no file {}", missing.display())));
        }
        // A class's bots all have the same command, and differ by folder.
        let name = self.name.or_else(|| self.folder.to_str().map(str::to_owned));
        if let Some(name) = name.as_deref().map(str::trim).filter(|name| !name.is_empty()) {
            name.clone_into(&mut bot.name);
        }
        bot.with_files(files)
    }
}

fn on_line(line: usize, cause: impl std::fmt::Display) -> Error {
    Error::input(format!("line {line}: {cause}"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bots::Identity;

    /// The names and commands of a roster, or its refusal, with `HERE` for its folder.
    fn check(file: &str, bytes: &[u8]) -> String {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir(folder.path().join("ada l")).unwrap();
        std::fs::write(folder.path().join("shy.toml"), "spawn_until = 0.1").unwrap();
        std::fs::write(folder.path().join(file), bytes).unwrap();
        let describe = |bot: &NamedBot| format!("{} = {}", bot.name, Identity::of(bot).command);
        let text = match read(&folder.path().join(file)) {
            Ok(bots) => bots.iter().map(describe).collect::<Vec<_>>().join(" | "),
            Err(error) => error.to_string(),
        };
        let missing = std::io::Error::from_raw_os_error(2).to_string();
        let text = text.replace(folder.path().to_str().unwrap(), "HERE");
        let text = text.replace(&missing, "No such file or directory (os error 2)");
        if cfg!(windows) { text.replace('\\', "/").replace('"', "'") } else { text }
    }

    #[test]
    fn lines_are_read_as_people_save_them() {
        let text = "\u{feff}# Ada's\r\n idle # calm\r\n\r\nrandom@shy.toml\t\r\n./bot '#1 #2'";
        let text = &text.replace("'#1 #2'", &saltern_formats::shell::quote("#1 #2"));
        let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [text.as_bytes(), &utf16] {
            assert_eq!(
                check("bots.txt", bytes),
                "idle = idle | random@shy.toml = random | ./bot '#1 #2' = cd HERE && ./bot '#1 #2'"
            );
        }
    }

    #[test]
    fn tables_give_names_and_folders() {
        let text = "[[bot]]\nname = 'calm'\ncommand = 'idle'\n\
                    [[bot]]\nfolder = 'ada l'\ncommand = './bot'";
        assert_eq!(
            check("bots", text.as_bytes()),
            "calm = idle | ada l = cd 'HERE/ada l' && ./bot"
        );
    }

    #[test]
    fn parameters_are_written_as_in_a_parameter_file() {
        let values = ["idle_turns.2p = 20", "fixed_spawning = 0.5", "queues = false"];
        let folder = tempfile::tempdir().unwrap();
        let roster = folder.path().join("bots.toml");
        std::fs::write(folder.path().join("a.toml"), values.join("\n")).unwrap();
        let text = format!(
            "[[bot]]\ncommand = 'champion'\nparameters = {{ {} }}\n\
             [[bot]]\ncommand = 'champion@a.toml'\n[[bot]]\ncommand = 'champion'\n\
             [[bot]]\ncommand = './bot {{greed}} {{shy:int}}'\nparameters = {{ greed = 0.5, shy = true }}",
            values.join(", ")
        );
        std::fs::write(&roster, text).unwrap();
        let bots = read(&roster).unwrap();
        let [inline, from_file, default] =
            [0, 1, 2].map(|place| Identity::of(&bots[place]).parameters);
        assert!(inline == from_file && inline != default);
        assert_eq!(bots[3].program.to_string(), "./bot 0.5 1");
    }

    #[test]
    fn faults_are_refused_by_line_and_cause() {
        for (file, text, expected) in [
            ("a.txt", "# nobody", "the roster has no bots"),
            ("a.txt", "idle\nrandom@gone.toml", "line 2: HERE/gone.toml: No such file"),
            ("a.txt", "python3\u{a0}bot.py", "line 1: it holds the invisible character U+00A0"),
            (
                "a.toml",
                "[[bot]]\ncommand =\u{a0}'idle'",
                "line 2: it holds the invisible character",
            ),
            (
                "a.toml",
                "[[bot]]\ncommand = 'x'\nparameters.y = 1",
                "line 1: the command has no {y}",
            ),
            ("a.toml", "[[bot]]\ncomand = 'idle'", "line 2: unknown field `comand`"),
            ("a.toml", "\n[[bot]]\nname = 'x'", "line 2: missing field `command`"),
            ("a.toml", "[[bot]]\ncommand = 'x'\nfolder = 'y'", "line 1: there is no folder HERE/y"),
            ("a.toml", "[[bot]]\ncommand = 'x'\nfiles = ['y']", "line 1: there is no file HERE/y"),
            ("a.toml", "version = 2\nnew = 1", "`version` is 2, but this Saltern reads version 1"),
        ] {
            let message = check(file, text.as_bytes());
            assert!(message.starts_with(&format!("HERE/{file}: {expected}")), "{message}");
        }
    }
}
