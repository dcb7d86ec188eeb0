//! The programs that run a bot, and are not its own code.

use std::{
    env,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use super::kind::lists;

const INTERPRETERS: &str = "python pythonw py pypy java node nodejs deno bun ruby perl php lua luajit \
                            julia rscript mono dotnet uv npm npx pwsh powershell";
const BUILDERS: &str = "cargo rustc make cmake ninja cc c++ gcc g++ clang clang++ go javac kotlinc \
                        mvn gradle sbt stack cabal zig swift nim";
const REMOTE: &str = "docker podman singularity apptainer kubectl ssh nc ncat socat telnet wsl";
const SYSTEM_FOLDERS: [&str; 5] = ["/bin", "/sbin", "/usr/bin", "/usr/sbin", "c:\\windows"];
/// Prints where Python finds modules other than its own, with those of editable installations.
const PYTHON_PATH: &str = "import os, sys
for folder in sys.path[1:]:
    own = folder.startswith(os.path.dirname(os.__file__)) or folder in (sys.prefix, sys.base_prefix)
    if folder.endswith('-packages') or not (own or folder.endswith('DLLs')): print(folder)
for name, module in list(sys.modules.items()):
    for path in getattr(module, 'MAPPING', {}).values() if name.startswith('__editable__') else ():
        print(os.path.dirname(path))";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Launcher {
    /// It runs code that the command names.
    Interpreter,
    /// It compiles the sources that it finds.
    Builder,
    /// It runs code that is not in this machine's folders.
    Remote,
    /// As in `saltern bot champion`.
    Saltern,
    /// Any other program of the operating system.
    System,
}

impl Launcher {
    pub fn of(program: &Path) -> Option<Self> {
        match &*plain_name(program) {
            "saltern" => Some(Self::Saltern),
            name if lists(INTERPRETERS, name) => Some(Self::Interpreter),
            name if lists(BUILDERS, name) => Some(Self::Builder),
            name if lists(REMOTE, name) => Some(Self::Remote),
            "sh" | "bash" | "env" => Some(Self::System),
            // A version manager's stand-in says nothing of the program behind it.
            _ if program.parent().is_some_and(|it| it.ends_with("shims")) => Some(Self::System),
            _ => {
                // Windows spells its own folder in several ways.
                let program = PathBuf::from(program.as_os_str().to_ascii_lowercase());
                SYSTEM_FOLDERS.iter().any(|it| program.starts_with(it)).then_some(Self::System)
            }
        }
    }
}

pub(super) fn is_interpreter(word: &str) -> bool {
    lists(INTERPRETERS, &plain_name(Path::new(word)))
}

/// `python` for `/usr/bin/python3.12` and `Python.exe`.
pub(super) fn plain_name(program: &Path) -> String {
    let name = program.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let name = name.trim_end_matches(".exe").trim_end_matches(".cmd");
    name.trim_end_matches(|letter: char| letter.is_ascii_digit() || ".-".contains(letter))
        .to_owned()
}

/// The file that a shell in `folder` would run for `word`.
pub(crate) fn find_program(word: &str, folder: &Path) -> Option<PathBuf> {
    let endings: &[&str] =
        if cfg!(windows) { &[".exe", ".bat", ".cmd", ".com", ""] } else { &[""] };
    let is_path = word.contains(std::path::is_separator);
    let here = (is_path || cfg!(windows)).then(|| folder.to_owned());
    let search_path = env::var_os("PATH").filter(|_| !is_path);
    let folders = here.into_iter().chain(search_path.iter().flat_map(env::split_paths));
    let in_folder =
        |it: PathBuf| endings.iter().map(move |end| folder.join(&it).join(format!("{word}{end}")));
    folders.flat_map(in_folder).find(|path| path.is_file())
}

/// Only Python knows its virtual environment, whatever chose it.
pub(super) fn python_path(python: &Path) -> Vec<PathBuf> {
    let mut command = Command::new(python);
    command.args(["-c", PYTHON_PATH]).env("PYTHONIOENCODING", "utf-8").stdin(Stdio::null());
    let printed = command.output().map(|output| output.stdout).unwrap_or_default();
    String::from_utf8_lossy(&printed).lines().map(PathBuf::from).collect()
}
