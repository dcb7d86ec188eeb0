//! The table of languages: the file that shows each, and how it is built and run.

use std::{path::Path, sync::LazyLock};

use saltern_formats::shell::{quote, split_words};
use serde::Deserialize;

pub(crate) const INSTALL_SCRIPT: &str = "install.sh";
/// Where a build leaves its programs. What it leaves in the folders of `.build` is not kept.
const PROGRAMS: &str = ".out/bin/";
/// Below the longest argument that Linux takes.
const LONGEST_COMMAND: usize = 100_000;
/// The first precedence of files that are a build's products, and not source.
const PRODUCT: u8 = 4;

static KNOWN: LazyLock<Vec<Language>> = LazyLock::new(|| {
    #[derive(Deserialize)]
    struct Table {
        languages: Vec<Language>,
    }
    let table: Table = toml::from_str(include_str!("languages.toml")).expect("a test reads it");
    table.languages
});

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Language {
    pub name: String,
    /// The name of its main file.
    pub file: String,
    /// A shell line, in which `{*.c}` stands for all files that end so.
    build: Option<String>,
    /// A shell line, in which `{program}` stands for what the build made.
    run: String,
    windows_build: Option<String>,
    windows_run: Option<String>,
    /// The programs and files that must be installed. By default, each line's first word.
    needs: Option<Vec<String>>,
    /// The Debian packages that hold them.
    pub packages: Option<String>,
    /// Whether its build usually downloads libraries.
    #[serde(default)]
    pub downloads: bool,
    /// Other languages' main files that belong to a bot in this one.
    #[serde(default)]
    pub parts: Vec<String>,
    /// Within one folder the lowest is taken: a project file, then source, then a product.
    #[serde(default)]
    pub precedence: u8,
}

/// The teacher's languages, then the known ones that they do not replace.
pub(crate) fn all(own: &[Language]) -> Vec<&Language> {
    let is_kept = |known: &&Language| own.iter().all(|language| language.file != known.file);
    own.iter().chain(KNOWN.iter().filter(is_kept)).collect()
}

/// Whether `path` is named as a bot's main file in a known language, or as `MyBot` in any.
pub(crate) fn is_main_file(path: &str) -> bool {
    let name = split_path(path).1;
    KNOWN.iter().any(|language| language.file.eq_ignore_ascii_case(name))
        || (is_named_my_bot(path) && !is_document(path))
}

pub(crate) fn is_named_my_bot(path: &str) -> bool {
    Path::new(path).file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case("MyBot"))
        && extension(path) != "zip"
}

/// Whether `path` is a text, a link, a table or a picture, and so no bot.
pub(crate) fn is_document(path: &str) -> bool {
    const EXTENSIONS: &str = "pdf txt md rtf doc docx odt pages ppt pptx html htm url webloc \
        csv xls xlsx ods yml png jpg jpeg gif heic svg mp4 mov";
    let extension = extension(path);
    EXTENSIONS.split(' ').any(|known| known == extension)
}

/// A path's folder, which is empty or ends in `/`, and its name.
pub(crate) fn split_path(path: &str) -> (&str, &str) {
    path.split_at(path.rfind('/').map_or(0, |slash| slash + 1))
}

pub(crate) fn extension(path: &str) -> String {
    Path::new(path).extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

impl Language {
    fn build_line(&self) -> Option<&str> {
        self.windows_build.as_deref().filter(|_| cfg!(windows)).or(self.build.as_deref())
    }

    fn run_line(&self) -> &str {
        self.windows_run.as_deref().filter(|_| cfg!(windows)).unwrap_or(&self.run)
    }

    pub fn is_product(&self) -> bool {
        self.precedence >= PRODUCT
    }

    /// What a build and a game need of this machine.
    pub fn tools(&self) -> Vec<String> {
        let lines = self.build_line().into_iter().chain([self.run_line()]);
        let mut tools = match &self.needs {
            // Windows has other names for the C compiler and for make.
            Some(needs) if cfg!(windows) => needs.iter().take(1).cloned().collect(),
            Some(needs) => needs.clone(),
            None => lines.filter_map(|line| self.installed_program(line)).collect(),
        };
        tools.dedup();
        tools
    }

    /// The installed program that starts the bot, if one does.
    pub fn runtime(&self) -> Option<String> {
        self.installed_program(self.run_line())
    }

    fn installed_program(&self, line: &str) -> Option<String> {
        // In a teacher's line for `cmd.exe`, a bare name may be the bot's own file.
        first_program(line).filter(|_| !cfg!(windows) || KNOWN.contains(self))
    }

    /// The line that builds the bot, given the paths of its files from its folder.
    pub fn build_command(&self, files: &[&str]) -> Result<Option<String>, String> {
        let Some(mut line) = self.build_line() else { return Ok(None) };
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
    pub fn run_command(&self, files: &[&str]) -> Result<String, String> {
        let line = self.run_line();
        if !line.contains("{program}") {
            return Ok(line.to_owned());
        }
        let is_usual = |path: &&&str| {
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
        Ok(line.replace("{program}", &quote(&path)))
    }
}

/// The first word of a shell line, unless that is the bot's own file or the shell's own word.
fn first_program(line: &str) -> Option<String> {
    const SHELL_WORDS: [&str; 12] =
        [".", ":", "cd", "case", "exec", "exit", "export", "for", "if", "set", "ulimit", "while"];
    let sets_variable = |word: &String| word.contains('=') && !word.starts_with("PATH=");
    let word = split_words(line)?.into_iter().find(|word| !sets_variable(word))?;
    let is_name = word.chars().all(|letter| letter.is_alphanumeric() || "_-+.".contains(letter));
    ((is_name && !SHELL_WORDS.contains(&word.as_str())) || Path::new(&word).is_absolute())
        .then_some(word)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn known(file: &str) -> &'static Language {
        KNOWN.iter().find(|language| language.file == file).unwrap()
    }

    #[test]
    #[cfg(unix)]
    fn file_names_stay_words_in_commands() {
        let files = ["MyBot.c", "-o.c", "$(x) {*.c}.c", "a.h"];
        let words = split_words(&known("MyBot.c").build_command(&files).unwrap().unwrap()).unwrap();
        assert_eq!(words[5..9], ["./MyBot.c", "./-o.c", "./$(x) {*.c}.c", "-lm"]);
    }

    #[test]
    fn tools_are_the_first_words_unless_they_are_listed() {
        assert_eq!(known("MyBot.java").tools(), ["javac", "java"]);
        assert_eq!(known("MyBot.go").tools(), ["go"]);
        assert_eq!(first_program("HOME=. julia MyBot.jl").unwrap(), "julia");
        assert!(known("MyBot").tools().is_empty());
        for line in ["./build.sh", "cd src && make", "PATH=bin make", "{program}"] {
            assert_eq!(first_program(line), None, "{line}");
        }
    }
}
