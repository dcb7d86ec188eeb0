//! What to tell someone whose bot did not start.

use std::{
    env,
    path::{Path, PathBuf},
};

use saltern_bots::BuiltIn;
use saltern_formats::shell::quote;
use saltern_formats::shell::split_words;

const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };
/// The files that a bot's folder is run by, the likeliest first.
const ENTRY_POINTS: [&str; 11] = [
    "bot.py",
    "MyBot.py",
    "main.py",
    "Cargo.toml",
    "CMakeLists.txt",
    "Bot.java",
    "MyBot.java",
    "bot.js",
    "MyBot.js",
    "bot.cpp",
    "MyBot.cpp",
];
const SHELL_WORDS: [&str; 12] =
    ["cd", "exec", "export", "set", "source", ".", "while", "for", "if", "echo", "read", "exit"];

/// What is wrong with a command that failed to start, if it is a folder, a source file or unknown.
pub(super) fn start_advice(line: &str, folder: &Path) -> Option<String> {
    let line = line.trim();
    let first = split_words(line)?.into_iter().next()?;
    // A path with spaces is often given without its own quotes.
    let word = if folder.join(line).exists() { line } else { &first };
    let (path, program) = (folder.join(word), find_program(word, folder));
    if SHELL_WORDS.contains(&word) && word != line
        || word.contains(['=', '$', '(', '{', '%', '~']) && !path.exists()
    {
        return None;
    }
    if path.is_dir() && program.is_none() {
        let entry = ENTRY_POINTS.iter().find(|name| path.join(name).is_file());
        let how = entry.and_then(|name| how_to_run(&Path::new(word).join(name)));
        let how = how.unwrap_or(format!(
            "give the command that starts the bot, such as \"{PYTHON} bot.py\""
        ));
        return Some(format!("`{word}` is a folder: {how}"));
    }
    if program.as_deref().is_some_and(is_executable) && word == first {
        return None;
    }
    if !path.is_file() {
        let names: Vec<_> = BuiltIn::all().map(|bot| bot.name()).collect();
        return Some(match word {
            "python" | "python3" if word != PYTHON => {
                format!("`{word}` was not found: try `{PYTHON}`")
            }
            _ if word.contains(std::path::is_separator) => {
                format!("there is no file `{word}`: build it first, or correct the path")
            }
            _ => format!(
                "`{word}` is no program on the PATH; the built-in bots are {}",
                names.join(", ")
            ),
        });
    }
    Some(match how_to_run(Path::new(word)) {
        Some(how) => format!("`{word}` is not a program: {how}"),
        None if !is_executable(&path) => {
            format!("`{word}` may not be run: try `chmod +x {}`", quote(word))
        }
        None => format!(
            "to run the file `{word}`, give \"{}\"",
            quote(&Path::new(".").join(word).to_string_lossy())
        ),
    })
}

/// The file that a shell in `folder` would run for `word`.
fn find_program(word: &str, folder: &Path) -> Option<PathBuf> {
    let endings: &[&str] =
        if cfg!(windows) { &[".exe", ".bat", ".cmd", ".com", ""] } else { &[""] };
    let is_path = word.contains(std::path::is_separator);
    let here = (is_path || cfg!(windows)).then(|| folder.to_owned());
    let search_path = env::var_os("PATH").filter(|_| !is_path);
    let folders = here.into_iter().chain(search_path.iter().flat_map(env::split_paths));
    let in_folder = |place: PathBuf| {
        endings.iter().map(move |end| folder.join(&place).join(format!("{word}{end}")))
    };
    folders.flat_map(in_folder).find(|path| path.is_file())
}

fn how_to_run(file: &Path) -> Option<String> {
    let quoted = |path: &Path| quote(&path.to_string_lossy());
    let (name, folder) = (quoted(file), saltern_formats::files::folder_of(file));
    let give = |command: String| format!("give \"{command}\" as the bot, with the quotes");
    let build = |command: String| {
        format!("build it with `{command}`, and give the program that this makes")
    };
    Some(match (file.file_name()?.to_str()?, file.extension()?.to_str()?) {
        ("Cargo.toml", _) => build(format!("cargo build --release --manifest-path {name}")),
        ("CMakeLists.txt", _) => {
            build(format!("cmake -S {} -B build && cmake --build build", quoted(folder)))
        }
        (_, "py") => give(format!("{PYTHON} {name}")),
        (_, "js" | "mjs") => give(format!("node {name}")),
        (_, "rb") => give(format!("ruby {name}")),
        (_, "sh") => give(format!("sh {name}")),
        (_, "java") => give(format!("java {name}")),
        (_, "jar") => give(format!("java -jar {name}")),
        (_, "class") => {
            give(format!("java -cp {} {}", quoted(folder), file.file_stem()?.display()))
        }
        (_, "c") => build(format!("cc -O2 -o bot {name}")),
        (_, "cpp" | "cc" | "cxx") => build(format!("c++ -O2 -o bot {name}")),
        (_, "rs") => build("cargo build --release".to_owned()),
        (_, "go") => build(format!("go build {name}")),
        (_, "toml" | "safetensors") => {
            format!("put a built-in bot's name before it, as in champion@{name}")
        }
        _ => return None,
    })
}

#[cfg(unix)]
fn is_executable(path: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    let is_source = || {
        how_to_run(path).is_some()
            && !std::fs::read(path).is_ok_and(|bytes| bytes.starts_with(b"#!"))
    };
    path.metadata().is_ok_and(|file| file.permissions().mode() & 0o111 != 0) && !is_source()
}

#[cfg(not(unix))]
fn is_executable(path: &Path) -> bool {
    how_to_run(path).is_none()
}
