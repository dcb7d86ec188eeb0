//! What a file is, as far as its name and its first bytes tell.

use std::{fs::File, io::Read, path::Path};

use saltern_formats::replay::Replay;

const SCRIPTS: &str = "py pyw js mjs cjs ts rb pl pm lua php jl r dart exs clj groovy awk ps1";
const SHELL_SCRIPTS: &str = "sh bash zsh bat cmd";
const LIBRARIES: &str = "class jar so dylib dll pyd pyc pyz node wasm beam";
const SOURCES: &str = "c cc cpp cxx h hh hpp hxx rs go java kt kts scala cs fs swift hs ml zig nim \
                       pyx cmake mod csproj sln vcxproj gradle";
const BUILD_FILES: &str = "cmakelists.txt makefile cargo.toml cargo.lock pom.xml";
const SETTINGS: &str = "json toml yaml yml ini cfg conf xml properties";
const DOCUMENTS: &str = "md rst org tex html htm pdf doc docx odt xlsx ods ipynb png jpg jpeg gif svg \
                         mp4 bak orig swp tmp lock err o obj d a lib rlib pdb ilk ninja";
const DOCUMENT_NAMES: &str = "readme notes note todo ideas changelog license cmakecache \
                              compile_commands thumbs desktop";
const LOGS: &str = "log flog hlt";
/// ELF, and Mach-O for one architecture or several.
const PROGRAM_HEADERS: [&[u8]; 3] = [b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"];

/// Whether a list of words with spaces between them has `word`.
pub(super) fn lists(list: &str, word: &str) -> bool {
    list.split(' ').any(|it| it == word)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum FileKind {
    Script,
    ShellScript,
    /// Compiled code that another program loads.
    Library,
    Program,
    /// What a compiler reads.
    Source,
    /// Data that is likely to name further files.
    Settings,
    Data,
    /// What is written for people, or left over from a build.
    Document,
    Log,
}

impl FileKind {
    /// Opens the file only if its name has no known ending.
    pub fn of(path: &Path) -> Self {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let (stem, ending) = name.rsplit_once('.').unwrap_or((&name, ""));
        match ending {
            _ if Self::is_log(&name) => Self::Log,
            _ if lists(SCRIPTS, ending) => Self::Script,
            _ if lists(SHELL_SCRIPTS, ending) => Self::ShellScript,
            _ if lists(LIBRARIES, ending) || name.contains(".so.") => Self::Library,
            _ if lists(SOURCES, ending) || lists(BUILD_FILES, &name) => Self::Source,
            "exe" => Self::Program,
            _ if lists(DOCUMENT_NAMES, stem) || name.ends_with('~') => Self::Document,
            _ if lists(SETTINGS, ending) => Self::Settings,
            // `a.out` is a program, and `nohup.out` is not.
            "out" => Self::by_header(path).unwrap_or(Self::Document),
            _ if lists(DOCUMENTS, ending) => Self::Document,
            _ => Self::by_header(path).unwrap_or(Self::Data),
        }
    }

    fn is_log(name: &str) -> bool {
        name.rsplit_once('.')
            .is_some_and(|(stem, ending)| lists(LOGS, ending) || stem.ends_with(".log"))
    }

    fn by_header(path: &Path) -> Option<Self> {
        let start = first_bytes(path, 64);
        let line = String::from_utf8_lossy(start.split(|&byte| byte == b'\n').next()?);
        if line.starts_with("#!") {
            let is_shell = line.split_whitespace().any(|word| word.ends_with("sh"));
            return Some(if is_shell { Self::ShellScript } else { Self::Script });
        }
        PROGRAM_HEADERS.iter().any(|header| start.starts_with(header)).then_some(Self::Program)
    }

    pub fn is_script(self) -> bool {
        matches!(self, Self::Script | Self::ShellScript)
    }

    pub fn is_compiled(self) -> bool {
        matches!(self, Self::Library | Self::Program)
    }

    pub fn is_code(self) -> bool {
        self.is_script() || self.is_compiled() || self == Self::Source
    }
}

/// Whether Saltern wrote the file, or printed what a shell saved in it.
pub(super) fn is_saltern_output(path: &Path) -> bool {
    const HEADS: [&str; 9] = [
        "Beginning run ",
        "Resuming run ",
        "Beginning tuning ",
        "Resuming tuning ",
        "# Tuning ",
        "{\n  \"run\": ",
        "{\"version\":1,\"run\":",
        "game,observation,",
        "\u{feff}game,observation,",
    ];
    let (name, head) = (path.to_string_lossy(), first_bytes(path, 4096));
    let is_database = head.starts_with(b"SQLite format 3\0") && head.get(68..72) == Some(b"Salt");
    is_database
        || ["-journal", "-wal", "-shm"].iter().any(|ending| name.ends_with(ending))
        || HEADS.iter().any(|text| head.starts_with(text.as_bytes()))
        || (Replay::OUTPUT.recognises)(&head)
}

/// Whether a folder belongs to version control, a compiler or a package manager.
pub(super) fn is_tool_folder(path: &Path) -> bool {
    const NAMES: &str = "__pycache__ node_modules CMakeFiles obj deps incremental";
    const MARKERS: [&str; 3] = ["CACHEDIR.TAG", "pyvenv.cfg", "conda-meta"];
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with('.') || lists(NAMES, &name) || MARKERS.iter().any(|it| path.join(it).exists())
}

fn first_bytes(path: &Path, count: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    // A file that cannot be read has no header.
    let _ = File::open(path).and_then(|file| file.take(count).read_to_end(&mut bytes));
    bytes
}
