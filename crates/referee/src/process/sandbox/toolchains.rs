//! What a sandbox shows of this machine's programs, and what it keeps out of them.

use std::{
    collections::BTreeMap,
    env,
    ffi::OsStr,
    path::{Path, PathBuf},
    sync::{LazyLock, Mutex, PoisonError},
};

use super::Sandbox;

const SYSTEM_PATH: [&str; 3] = ["/usr/local/bin", "/usr/bin", "/bin"];
/// The programs whose installations every sandbox shows, wherever the `PATH` finds them.
const PROGRAMS: [&str; 9] =
    ["python3", "node", "java", "javac", "cargo", "go", "gcc", "g++", "cmake"];
/// What is shown of an installation. Its other entries may be the user's own.
const INSTALLED: [&str; 9] =
    ["bin", "lib", "lib64", "libexec", "include", "share", "conf", "release", "pyvenv.cfg"];
/// The names of Saltern's commands and of its Python package, which hold the built-in bots.
const SALTERN: [&str; 2] = ["saltern", "halite"];

pub(super) fn find(program: &str) -> Option<PathBuf> {
    let path = env::var_os("PATH")?;
    let folders = env::split_paths(&path).filter(|folder| folder.is_absolute());
    folders.map(|folder| folder.join(program)).find(|path| path.is_file())
}

/// Installations outside the system's folders, such as pyenv's, rustup's and nvm's.
#[derive(Clone, Default)]
pub(super) struct Toolchains {
    pub shown: Vec<PathBuf>,
    /// The sandbox's `PATH`.
    pub path: Vec<PathBuf>,
    pub rustup_home: Option<PathBuf>,
    /// Some of conda's programs find their files by this.
    pub conda_prefix: Option<PathBuf>,
}

impl Toolchains {
    pub fn of(sandbox: &Sandbox) -> Self {
        static USUAL: LazyLock<Toolchains> = LazyLock::new(Toolchains::usual);
        let mut found = USUAL.clone();
        for tool in &sandbox.tools {
            found.add_whole(tool, tool.join("bin"));
            found.add_program(&tool.join("bin/python3"));
        }
        let names = sandbox.programs.iter().filter(|name| !name.contains('/'));
        let names = names.filter(|name| !PROGRAMS.contains(&name.as_str()));
        names.filter_map(|name| find(name)).for_each(|program| found.add_program(&program));
        found.path.extend(SYSTEM_PATH.map(PathBuf::from));
        found
    }

    fn usual() -> Self {
        let mut found = Self::default();
        PROGRAMS.into_iter().filter_map(find).for_each(|program| found.add_program(&program));
        if find("rustup").is_some() {
            let home = env::var_os("RUSTUP_HOME").map(PathBuf::from);
            let home = home.or_else(|| Some(env::home_dir()?.join(".rustup")));
            found.rustup_home = home.filter(|home| home.is_dir());
            found.shown.extend(found.rustup_home.clone());
        }
        found
    }

    /// Whether the sandbox has a program of this name, or the file with this full path.
    pub fn has(&self, program: &str) -> bool {
        let is_shown = |file: &Path| {
            Sandbox::shows(file) || self.shown.iter().any(|folder| file.starts_with(folder))
        };
        let mut files = self.path.iter().map(|folder| folder.join(program));
        files.any(|file| file.is_file() && is_shown(&file))
    }

    /// Every copy of Saltern's commands and package that is installed in what is shown.
    pub fn saltern(&self) -> Vec<PathBuf> {
        // Only the list of folders is kept, so that a later installation is seen too.
        static FOLDERS: Mutex<BTreeMap<PathBuf, Vec<PathBuf>>> = Mutex::new(BTreeMap::new());
        let mut known = FOLDERS.lock().unwrap_or_else(PoisonError::into_inner);
        let own_folder = env::current_exe().ok().and_then(|exe| Some(exe.parent()?.to_owned()));
        let mut folders: Vec<_> = self.path.iter().cloned().chain(own_folder).collect();
        for top in self.shown.iter().cloned().chain(["/usr".into()]) {
            let found = known.entry(top).or_insert_with_key(|top| install_folders(top, 5));
            folders.extend_from_slice(found);
        }
        folders.sort();
        folders.dedup();
        let paths = folders.iter().flat_map(|folder| SALTERN.map(|name| folder.join(name)));
        // A package named `halite` is someone else's.
        paths
            .filter(|path| path.is_file() || (path.ends_with("saltern") && path.is_dir()))
            .collect()
    }

    fn add_whole(&mut self, installation: &Path, bin: PathBuf) {
        if let Some(prefix) = bin.parent().filter(|prefix| prefix.join("conda-meta").is_dir()) {
            self.conda_prefix = Some(prefix.to_owned());
        }
        self.shown.push(installation.to_owned());
        self.path.push(bin);
    }

    fn add_program(&mut self, program: &Path) {
        let Ok(real) = program.canonicalize() else { return };
        // A virtual environment's interpreter is a link into the installation that made it.
        let linked = program.read_link().ok().filter(|target| target.is_absolute());
        for program in [Some(program), linked.as_deref(), Some(&real)].into_iter().flatten() {
            let Some(bin) = program.parent() else { continue };
            let Some(prefix) = bin.parent() else { continue };
            if Sandbox::shows(program) {
                let is_usual = SYSTEM_PATH.map(Path::new).contains(&bin);
                self.path.extend((!is_usual).then(|| bin.to_owned()));
            } else if program.starts_with("/etc/alternatives") {
                continue;
            } else if is_shared_folder(prefix) {
                self.add_whole(program, bin.to_owned());
            } else if bin.file_name() == Some(OsStr::new("shims")) || prefix.join("go.env").exists()
            {
                self.add_whole(prefix, bin.to_owned());
            } else {
                self.add_whole(bin, bin.to_owned());
                let parts = INSTALLED.iter().map(|part| prefix.join(part));
                self.shown.extend(parts.filter(|part| part.exists()));
            }
        }
    }
}

/// The folders in `folder` that commands and Python packages are installed into. A version manager
/// has them some levels down, as in `versions/3.12/envs/class/bin`.
fn install_folders(folder: &Path, depth: u32) -> Vec<PathBuf> {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let inside = || {
        let entries = folder.read_dir().into_iter().flatten().flatten();
        entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
    };
    match &*name {
        "bin" | "sbin" | "shims" => vec![folder.to_owned()],
        "lib" | "lib64" => inside()
            .filter(|entry| entry.file_name().as_encoded_bytes().starts_with(b"py"))
            .flat_map(|python| {
                ["site-packages", "dist-packages"].map(|name| python.path().join(name))
            })
            .filter(|packages| packages.is_dir())
            .collect(),
        "share" | "include" | "libexec" | "src" | ".git" => Vec::new(),
        _ if depth == 0 => Vec::new(),
        _ => inside().flat_map(|entry| install_folders(&entry.path(), depth - 1)).collect(),
    }
}

/// Whether `folder` holds a user's or everyone's things, and so is no one program's.
fn is_shared_folder(folder: &Path) -> bool {
    let home = env::home_dir().unwrap_or_default();
    let shared = [home.join(".local"), env::temp_dir(), "/tmp".into(), "/etc".into()];
    shared.iter().any(|shared| shared.starts_with(folder))
}
