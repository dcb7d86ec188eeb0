//! How a hand-in's language is recognised, and how it is built and run.

use std::collections::BTreeSet;

use saltern_formats::shell::quote;
use serde::Deserialize;

use crate::hand_in::{HandIn, Refusal, extension};

pub(crate) const INSTALL_SCRIPT: &str = "install.sh";
/// Where a build leaves its programs. What it leaves in the folders of `.build` is not kept.
const PROGRAMS: &str = ".out/bin/";
/// Below the longest argument that Linux takes.
const LONGEST_COMMAND: usize = 100_000;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Language {
    pub name: String,
    /// The file that shows it.
    pub file: String,
    /// A shell line, in which `{*.c}` stands for all files that end so.
    pub build: Option<String>,
    /// A shell line, in which `{program}` stands for what the build made.
    pub run: String,
    /// Where several match, the lowest is taken: a project file comes before a source file.
    #[serde(skip)]
    precedence: u8,
}

/// The teacher's languages, then those that are known.
pub(crate) fn all(extra: &[Language]) -> Vec<Language> {
    let python = if cfg!(windows) { "python" } else { "python3" };
    let cmake = "cmake -S . -B .build -Wno-dev --no-warn-unused-cli -DCMAKE_BUILD_TYPE=Release \
        -DCMAKE_POLICY_VERSION_MINIMUM=3.5 -DCMAKE_RUNTIME_OUTPUT_DIRECTORY_RELEASE=../.out/bin \
        && cmake --build .build --config Release --parallel 2";
    let cargo = "cargo install --quiet --path . --root .out --no-track --target-dir .build";
    // The official kit is from before modules.
    let set = if cfg!(windows) { "set" } else { "export" };
    let go = &format!(
        "{set} GO111MODULE=auto&& (go build -o .out/bin/ . || go build -o .out/bin/ MyBot.go)"
    );
    let known = [
        (1, "Rust", "Cargo.toml", cargo, "{program}"),
        (1, "C++ (CMake)", "CMakeLists.txt", cmake, "{program}"),
        (2, "Python", "MyBot.py", "", &format!("{python} MyBot.py")),
        (2, "C", "MyBot.c", "gcc -O2 -I. -o MyBot {*.c} -lm -pthread", "{program}"),
        (2, "C++", "MyBot.cpp", "g++ -O2 -I. -Ihlt -o MyBot {*.cpp} {*.cc} -pthread", "{program}"),
        (2, "Java", "MyBot.java", "javac -encoding UTF-8 -Xprefer:source MyBot.java", "java MyBot"),
        (2, "JavaScript", "MyBot.js", "", "node MyBot.js"),
        (2, "Go", "MyBot.go", go, "{program}"),
        (3, "Java (jar)", "MyBot.jar", "", "java -jar MyBot.jar"),
        (3, "Python", "bot.py", "", &format!("{python} bot.py")),
        (4, "Executable", "MyBot", "", "{program}"),
    ];
    let known = known.into_iter().map(|(precedence, name, file, build, run)| Language {
        name: name.to_owned(),
        file: file.to_owned(),
        build: (!build.is_empty()).then(|| build.to_owned()),
        run: run.to_owned(),
        precedence,
    });
    let is_replaced = |known: &Language| extra.iter().any(|it| it.file == known.file);
    extra.iter().cloned().chain(known.filter(|it| !is_replaced(it))).collect()
}

/// Keeps only the topmost folder that holds a bot, and corrects the case of its main file's name.
pub(crate) fn bot_folder(hand_in: HandIn, languages: &[Language]) -> Result<HandIn, Refusal> {
    let known = || languages.iter().map(|it| it.file.as_str()).chain([INSTALL_SCRIPT]);
    let usual_name = |name: &str| known().find(|it| it.eq_ignore_ascii_case(name));
    let split = |path: &String| path.rfind('/').map_or(0, |slash| slash + 1);
    let paths = hand_in.0.keys().map(|path| path.split_at(split(path)));
    let folders = paths.filter(|it| usual_name(it.1).is_some()).map(|it| it.0);
    let folders: BTreeSet<_> = folders.map(|it| (it.matches('/').count(), it.to_owned())).collect();
    let mut folders = folders.into_iter();
    let folder = match (folders.next(), folders.next()) {
        (None, _) => return Err(no_bot(&hand_in.0.keys().cloned().collect::<Vec<_>>())),
        (Some(a), Some(b)) if a.0 == b.0 => {
            return Err(format!("it holds two bots, in `{}` and `{}`: hand in one", a.1, b.1));
        }
        (Some((_, folder)), _) => folder,
    };
    let inside = |(path, bytes): (String, _)| Some((path.strip_prefix(&folder)?.to_owned(), bytes));
    let mut files = HandIn(hand_in.0.into_iter().filter_map(inside).collect()).0;
    for name in files.keys().cloned().collect::<Vec<_>>() {
        if let Some(usual) = usual_name(&name).filter(|usual| !files.contains_key(*usual)) {
            let bytes = files.remove(&name).unwrap_or_default();
            files.insert(usual.to_owned(), bytes);
        }
    }
    Ok(HandIn(files))
}

pub(crate) fn detect<'a>(
    files: &[String],
    languages: &'a [Language],
) -> Result<&'a Language, Refusal> {
    let mut found: Vec<_> = languages.iter().filter(|it| files.contains(&it.file)).collect();
    found.sort_by_key(|language| language.precedence);
    match found[..] {
        [] => Err(no_bot(files)),
        [a, b, ..] if a.precedence == b.precedence => {
            Err(format!("it holds both {} and {}: hand in one", a.file, b.file))
        }
        [language, ..] => Ok(language),
    }
}

fn no_bot(files: &[String]) -> Refusal {
    let more = if files.len() > 5 { ", …" } else { "" };
    let held = if files.is_empty() { "nothing" } else { &files[..files.len().min(5)].join(", ") };
    format!(
        "there is no bot: it needs MyBot.py, MyBot.cpp, MyBot.java or the like, or Cargo.toml. \
         It holds {held}{more}"
    )
}

impl Language {
    pub fn build_command(&self, files: &[String]) -> Result<Option<String>, Refusal> {
        let Some(mut line) = self.build.as_deref() else { return Ok(None) };
        let mut command = String::new();
        while let Some((before, rest)) = line.split_once("{*.")
            && let Some((wanted, after)) = rest.split_once('}')
        {
            let matches = files.iter().filter(|path| extension(path) == wanted);
            let words: Vec<_> = matches.map(|path| quote(&format!("./{path}"))).collect();
            command.extend([before, &words.join(" ")]);
            line = after;
        }
        if command.len() > LONGEST_COMMAND {
            return Err("it has too many source files for one command".to_owned());
        }
        Ok(Some(command + line))
    }

    /// The line that starts the bot, given its files after the build.
    pub fn run_command(&self, files: &[String]) -> Result<String, Refusal> {
        if !self.run.contains("{program}") {
            return Ok(self.run.clone());
        }
        let is_usual = |path: &&String| {
            let name = path.strip_prefix(PROGRAMS).or(path.strip_prefix(".build/")).unwrap_or(path);
            ["MyBot", "my_bot"].contains(&name.trim_end_matches(std::env::consts::EXE_SUFFIX))
        };
        let made: Vec<_> = files.iter().filter(|path| path.starts_with(PROGRAMS)).collect();
        let program = match made[..] {
            // In sorted order, what was built comes before a stray program.
            [] => files.iter().filter(is_usual).min(),
            [only] => Some(only),
            _ => made.into_iter().find(is_usual),
        };
        let program = program.ok_or("the build must make one program, or one named MyBot")?;
        let path = format!("./{program}").replace('/', std::path::MAIN_SEPARATOR_STR);
        Ok(self.run.replace("{program}", &quote(&path)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn language_of(paths: &[&str]) -> Result<(String, Vec<String>), Refusal> {
        let hand_in = HandIn(paths.iter().map(|path| (path.to_string(), Vec::new())).collect());
        let languages = all(&[]);
        let files: Vec<_> = bot_folder(hand_in, &languages)?.0.into_keys().collect();
        Ok((detect(&files, &languages)?.name.clone(), files))
    }

    #[test]
    fn the_topmost_bot_is_found_in_any_case() {
        let found = language_of(&["report.pdf", "a/b/mybot.py", "a/b/old/MyBot.py"]).unwrap();
        assert_eq!(found, ("Python".into(), vec!["MyBot.py".into(), "old/MyBot.py".into()]));
        assert_eq!(
            language_of(&["CMakeLists.txt", "MyBot.cpp", "MyBot"]).unwrap().0,
            "C++ (CMake)"
        );
        assert_eq!(language_of(&["MyBot.cpp", "MyBot", "bot.py"]).unwrap().0, "C++");
    }

    #[test]
    fn no_bot_and_two_bots_are_explained() {
        assert!(language_of(&["main.py"]).unwrap_err().ends_with("It holds main.py"));
        assert!(language_of(&["a/MyBot.py", "b/MyBot.py"]).unwrap_err().contains("`a/` and `b/`"));
        assert!(language_of(&["MyBot.py", "MyBot.js"]).unwrap_err().contains("both MyBot.py and"));
    }

    #[test]
    #[cfg(unix)]
    fn file_names_stay_words_in_commands() {
        let files = ["MyBot.c", "-o.c", "$(x) {*.c}.c", "a.h"].map(String::from);
        let languages = all(&[]);
        let line = detect(&files, &languages).unwrap().build_command(&files).unwrap().unwrap();
        let words = saltern_formats::shell::split_words(&line).unwrap();
        assert_eq!(words[5..9], ["./MyBot.c", "./-o.c", "./$(x) {*.c}.c", "-lm"]);
    }
}
