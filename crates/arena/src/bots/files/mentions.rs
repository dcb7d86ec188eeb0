//! The files that a command, a script or a settings file may refer to.
//!
//! No language is parsed. A mention too many costs a needless new run, and one too few gives a
//! wrong result, so every doubt is settled in favour of a mention.

use std::{
    collections::{BTreeSet, HashSet},
    env,
    path::Path,
};

use super::{
    kind::{FileKind, lists},
    launchers::{Launcher, is_interpreter},
};

/// Calls that find files without naming them.
const LISTING: &str = "listdir scandir iterdir iter_modules walk_packages readdir readdirSync \
                       opendir listFiles";
/// Ways to reach the folder above without writing `..`.
const PARENT: [&str; 5] =
    [".parent.parent", ".parents[", "pardir", "dirname(os.path.dirname", "dirname(dirname"];
/// What may stand before the program in a shell command.
const PREFIXES: &str =
    "exec env nice time timeout nohup taskset stdbuf if then else while until do { ! call";
const SEPARATORS: [char; 2] = ['/', '\\'];
const QUOTES: [char; 3] = ['"', '\'', '`'];
const PIECE: usize = 5;
const LONGEST_PATH: usize = 1024;

#[derive(Clone, Debug, Default)]
pub(super) struct Mentions {
    /// Texts that may be paths. Where one leads nowhere, its parts count as names.
    pub paths: BTreeSet<String>,
    /// The paths of folders in which other mentions are to be looked up.
    pub folders: BTreeSet<String>,
    /// Whole names of files and folders.
    pub names: BTreeSet<String>,
    /// Names in which `*` stands for what the bot computes.
    pub patterns: BTreeSet<String>,
    /// Modules and packages, wherever they are.
    pub words: BTreeSet<String>,
    /// Modules and packages, in the folders from which modules are loaded.
    pub imports: BTreeSet<String>,
    /// The names of files that output is redirected or appended to.
    pub written: BTreeSet<String>,
    /// Words in capitals, which may be environment variables.
    pub variables: BTreeSet<String>,
    /// The programs that shell commands run.
    pub programs: BTreeSet<String>,
    /// Every few bytes of the text in compiled code, where names run into their neighbours.
    pub compiled_text: HashSet<[u8; PIECE]>,
    pub lists_folders: bool,
}

impl Mentions {
    pub fn in_command(command: &str) -> Self {
        let mut mentions = Self::default();
        mentions.read_shell(command);
        mentions
    }

    pub fn in_file(name: &str, kind: FileKind, bytes: &[u8]) -> Self {
        let mut mentions = Self::default();
        if kind.is_compiled() {
            mentions.read_compiled(bytes);
        } else if !bytes.contains(&0) {
            let text = String::from_utf8_lossy(bytes);
            let interpreter = text.lines().next().and_then(|line| line.strip_prefix("#!"));
            mentions.programs.extend(shell_words(interpreter.unwrap_or_default()));
            let is_python =
                name.ends_with(".py") || interpreter.is_some_and(|it| it.contains("python"));
            match kind {
                FileKind::ShellScript => text.lines().for_each(|line| mentions.read_shell(line)),
                FileKind::Script | FileKind::Source => mentions.read_code(&text, is_python),
                _ => mentions.read_settings(&text),
            }
        }
        mentions
    }

    /// Adds all that `other` mentions by name. Its paths start from its own folder, and stay there.
    pub fn add(&mut self, other: &Self) {
        for (mine, theirs) in [
            (&mut self.names, &other.names),
            (&mut self.patterns, &other.patterns),
            (&mut self.words, &other.words),
            (&mut self.imports, &other.imports),
            (&mut self.written, &other.written),
            (&mut self.variables, &other.variables),
        ] {
            mine.extend(theirs.iter().cloned());
        }
        self.compiled_text.extend(&other.compiled_text);
    }

    pub fn matches(&self, name: &str) -> bool {
        self.patterns.iter().any(|pattern| fits(pattern, name))
    }

    pub fn is_in_compiled_text(&self, name: &str) -> bool {
        name.len() >= PIECE && pieces(name.as_bytes()).all(|it| self.compiled_text.contains(&it))
    }

    /// A pattern does not cover a file that the bot names in full.
    pub fn is_written(&self, name: &str) -> bool {
        let fits_pattern = || self.written.iter().any(|pattern| fits(pattern, name));
        self.written.contains(name) || !self.names.contains(name) && fits_pattern()
    }

    /// Takes the last part of `path` for a name or a pattern, and the others for packages.
    pub fn add_parts(&mut self, path: &str) {
        let is_vague = |part: &&str| part.chars().all(|letter| "*.".contains(letter));
        let mut parts = path.rsplit(SEPARATORS).skip_while(is_vague);
        let Some(last) = parts.next() else { return };
        for part in parts.chain([last]) {
            // What is joined to other text begins or ends in a sign.
            let before = if part.starts_with(['.', '_', '-']) { "*" } else { "" };
            let after = if part.ends_with(['.', '_', '-']) { "*" } else { "" };
            let pattern = format!("{before}{part}{after}");
            let letters = part.chars().filter(|letter| letter.is_alphanumeric()).count();
            let is_telling = letters >= 3 || letters > 0 && part.contains(['.', '_']);
            self.patterns.extend((pattern.contains('*') && is_telling).then_some(pattern));
            // `a.b` may be a module, but `a.json` does not mention `a.py`.
            self.words.insert(part.to_owned());
        }
        self.names.insert(last.to_owned());
    }

    fn add_text(&mut self, text: &str) {
        if text.is_empty() || text.len() > LONGEST_PATH {
            return;
        }
        let path = expanded(text);
        if let Some((fixed, _)) = path.split_once('*') {
            let folder = fixed.rfind(SEPARATORS).map(|end| fixed[..end].to_owned());
            let is_all = path[folder.as_ref().map_or(0, String::len)..]
                .chars()
                .all(|it| "*./\\".contains(it));
            if is_all { &mut self.paths } else { &mut self.folders }.extend(folder);
            self.add_parts(&path);
        } else if path.contains(SEPARATORS) || path == "." || path == ".." {
            self.paths.insert(path);
        } else {
            self.add_parts(&path);
            self.imports.extend(
                path.split('.')
                    .filter(|it| !it.is_empty() && is_module_path(&path))
                    .map(str::to_owned),
            );
        }
    }

    fn read_shell(&mut self, line: &str) {
        let words = shell_words(line);
        let has_class_path = words.iter().any(|word| lists("-cp -classpath --class-path", word));
        self.add_variables(line);
        for command in words.split(|word| word == ";") {
            let is_prefix = |word: &&String| {
                lists(PREFIXES, word)
                    || word.contains('=')
                    || word.starts_with(|it: char| it == '-' || it.is_ascii_digit())
            };
            let program = command.iter().find(|word| !is_prefix(word));
            let interpreters = command.iter().filter(|word| is_interpreter(word));
            self.programs.extend(program.into_iter().chain(interpreters).cloned());
            self.lists_folders |= program.is_some_and(|word| lists("ls find", word));
            let mut before = "";
            for word in command {
                match before {
                    ">" => self.add_written(word),
                    "cd" | "pushd" => drop(self.folders.insert(expanded(word))),
                    "-c" | "-e" | "/C" if word.contains(char::is_whitespace) => {
                        self.read_shell(word);
                        self.read_code(word, false);
                    }
                    // The program `python` does not mention a folder of that name.
                    _ if Some(word) == program && Launcher::of(Path::new(word)).is_some() => {}
                    _ => self.read_shell_word(word, has_class_path),
                }
                before = word;
            }
        }
    }

    /// A name that is computed from its first letter on might be any file's.
    fn add_written(&mut self, path: &str) {
        let name = expanded(path).rsplit(SEPARATORS).next().map(str::to_owned);
        self.written.extend(name.filter(|name| !name.starts_with(['*', '.'])));
    }

    fn read_shell_word(&mut self, word: &str, has_class_path: bool) {
        self.lists_folders |= word == "*";
        let values = word.split(['=', '@', ',']).flat_map(env::split_paths);
        for text in
            values.filter_map(|it| it.into_os_string().into_string().ok()).chain([word.to_owned()])
        {
            if text.contains(['/', '\\', '$', '%', '*', '{', '~']) {
                self.add_text(&text);
            } else if !text.starts_with('-') {
                // As in `python -m a.b` and `java a.B`.
                let modules = text
                    .split('.')
                    .filter(|it| !it.is_empty() && is_module_path(&text))
                    .map(str::to_owned);
                if has_class_path { &mut self.imports } else { &mut self.words }.extend(modules);
                self.names.insert(text.clone());
                self.paths.extend(text.contains('.').then_some(text));
            }
        }
        // As in "$(cat weights.txt)".
        if let Some((_, command)) = word.split_once("$(") {
            self.read_shell(command);
        }
    }

    fn read_code(&mut self, text: &str, is_python: bool) {
        self.add_variables(text);
        self.lists_folders |= identifiers(text).any(|word| lists(LISTING, word))
            || ["os.walk", "\"*\")", "'*')"].iter().any(|call| text.contains(call));
        self.folders.extend(PARENT.iter().any(|it| text.contains(it)).then(|| "..".to_owned()));
        self.folders.extend(text.contains("cwd()").then(|| ".".to_owned()));
        let mut in_import = false;
        for line in text.lines() {
            // Python's variables and comments would otherwise claim every `plot.py` and `train.py`.
            if !is_python || in_import || identifiers(line).any(|word| word == "import") {
                self.imports.extend(identifiers(line).map(str::to_owned));
                let is_open = (in_import || line.contains('(')) && !line.contains(')');
                in_import = is_open || line.ends_with('\\');
            }
            self.read_strings(line);
        }
    }

    /// Takes all text between two quotes, so that an apostrophe hides nothing.
    fn read_strings(&mut self, line: &str) {
        let pieces: Vec<&str> = line.split(QUOTES).collect();
        for (place, &text) in pieces.iter().enumerate().take(pieces.len() - 1).skip(1) {
            self.add_text(&text.replace("\\\\", "\\"));
            text.split(' ')
                .filter(|&word| word != text && is_like_file(word))
                .for_each(|word| self.add_text(word));
            // As in `open("moves.txt", "a")`.
            if let [comma, "a" | "ab" | "at", ..] = &pieces[place + 1..]
                && [",", ",mode="].contains(&&*comma.replace(' ', ""))
            {
                self.add_written(text);
            }
        }
    }

    fn read_settings(&mut self, text: &str) {
        for line in text.lines().filter(|line| line.contains(char::is_alphabetic)) {
            let values = line.split(['"', '\'', '=', ',', '<', '>']).flat_map(|it| it.split(": "));
            for value in values.map(|value| value.trim_matches([' ', '\t', '-'])) {
                if value.contains(char::is_alphabetic) {
                    self.add_text(&value.replace("\\\\", "\\"));
                }
            }
        }
    }

    fn read_compiled(&mut self, bytes: &[u8]) {
        let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"._-/".contains(byte);
        for run in bytes.split(|byte| !is_in_name(byte)).filter(|run| run.len() >= PIECE) {
            let has_capitals = || {
                run.windows(5).any(|it| it.iter().all(|it| it.is_ascii_uppercase() || *it == b'_'))
            };
            // Mangled symbols are most of the text, and name no files.
            if !run.starts_with(b"_")
                && (run.contains(&b'.') || run.contains(&b'/') || has_capitals())
            {
                let text = String::from_utf8_lossy(run);
                self.paths
                    .extend((text.contains('/') && is_like_file(&text)).then(|| text.to_string()));
                self.compiled_text.extend(pieces(run));
            }
        }
    }

    fn add_variables(&mut self, text: &str) {
        let is_capitals = |word: &&str| word.len() > 1 && !word.contains(char::is_lowercase);
        self.variables.extend(identifiers(text).filter(is_capitals).map(str::to_owned));
    }
}

fn pieces(text: &[u8]) -> impl Iterator<Item = [u8; PIECE]> {
    text.windows(PIECE).flat_map(<[u8; PIECE]>::try_from)
}

fn is_identifier_part(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter| !is_identifier_part(letter)).filter(|word| !word.is_empty())
}

/// Whether `text` may be `package.module`, and is not plainly the name of a file.
fn is_module_path(text: &str) -> bool {
    let ending = text.rsplit_once('.').map_or("", |(_, ending)| ending);
    let is_file = lists("py js sh log txt csv json toml npy", ending);
    !is_file && text.chars().all(|letter| is_identifier_part(letter) || letter == '.')
}

fn is_like_file(text: &str) -> bool {
    text.rsplit_once('.').is_some_and(|(_, ending)| ending.starts_with(char::is_alphabetic))
}

/// The words of a line for `sh` or `cmd.exe`, without quotes and comments. `>` is a word, and so is
/// `;`, which stands for whatever parts commands.
pub(super) fn shell_words(line: &str) -> Vec<String> {
    let (mut words, mut word, mut quote) = (Vec::new(), String::new(), None);
    let mut letters = line.chars().peekable();
    while let Some(letter) = letters.next() {
        match (quote, letter) {
            (Some(open), _) if letter == open => quote = None,
            (Some(_), _) => word.push(letter),
            (None, '"' | '\'') => quote = Some(letter),
            (None, '#') if word.is_empty() => break,
            (None, '\\') if letters.peek() == Some(&' ') => word.extend(letters.next()),
            (None, _) if letter.is_whitespace() || ";|&()<>`".contains(letter) => {
                words.push(std::mem::take(&mut word));
                words.extend((letter == '>').then(|| ">".to_owned()));
                words.extend("\n;|&()`".contains(letter).then(|| ";".to_owned()));
            }
            (None, _) => word.push(letter),
        }
    }
    words.push(word);
    words.retain(|word| !word.is_empty());
    words
}

/// `text` with `~` and environment variables filled in, and `*` for every other placeholder:
/// `{n}`, `${n}`, `$n`, `%02d`, `?` and `[0-9]`.
pub(super) fn expanded(text: &str) -> String {
    let value = |name: &str| env::var(name).ok();
    let (mut path, mut rest) = (String::new(), text);
    if let Some((below, home)) = text.strip_prefix('~').zip(env::home_dir())
        && below.starts_with(SEPARATORS)
    {
        (path, rest) = (home.to_string_lossy().into_owned(), below);
    }
    while let Some(start) = rest.find(['{', '$', '%', '?', '[']) {
        path += &rest[..start];
        let (sign, after) = rest[start..].split_at(1);
        let name = after.split(|letter| !is_identifier_part(letter)).next().unwrap_or_default();
        let until = |end| after.find(end).map_or(after.len(), |at| at + 1);
        let (length, known) = match sign {
            "$" if after.starts_with('{') => {
                (until('}'), value(after[..until('}')].trim_matches(['{', '}'])))
            }
            "$" => (name.len(), value(name)),
            "%" if after[name.len()..].starts_with('%') && value(name).is_some() => {
                (name.len() + 1, value(name))
            }
            "%" => (after.find(|it: char| it.is_ascii_alphabetic()).map_or(0, |at| at + 1), None),
            "{" => (until('}'), None),
            "[" => (until(']'), None),
            _ => (0, None),
        };
        path += known.as_deref().unwrap_or("*");
        rest = &after[length..];
    }
    path + rest
}

/// Whether `name` is `pattern` with any text in place of each `*`.
pub(super) fn fits(pattern: &str, name: &str) -> bool {
    let Some((start, pattern)) = pattern.split_once('*') else { return pattern == name };
    let (middle, end) = pattern.rsplit_once('*').unwrap_or(("", pattern));
    let between = name.strip_prefix(start).and_then(|rest| rest.strip_suffix(end));
    between.is_some_and(|between| {
        middle
            .split('*')
            .try_fold(between, |rest, piece| Some(&rest[rest.find(piece)? + piece.len()..]))
            .is_some()
    })
}
