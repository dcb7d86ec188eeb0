//! The command line of bubblewrap.

use std::{
    env,
    ffi::{OsStr, OsString},
    io,
    path::{Path, PathBuf},
    process::Command,
    sync::LazyLock,
};

use super::{SYSTEM, Sandbox, syscalls, usage};

/// The starts of the names in `/etc` that programs need. The rest may hold secrets.
const SETTINGS: [&str; 7] =
    ["alternatives", "ld.so.cache", "java", "crypto-policies", "mono", "php", "maven"];
const NETWORK_SETTINGS: [&str; 6] =
    ["resolv.conf", "hosts", "nsswitch.conf", "ssl/certs", "pki/tls/certs", "pki/ca-trust"];
/// The programs whose installations are shown, wherever the `PATH` finds them.
const PROGRAMS: [&str; 9] =
    ["python3", "node", "java", "javac", "cargo", "go", "gcc", "g++", "cmake"];
/// What is shown of an installation. Its other entries may be the user's own.
const INSTALLED: [&str; 9] =
    ["bin", "lib", "lib64", "libexec", "include", "share", "conf", "release", "pyvenv.cfg"];

pub(super) fn command(sandbox: &Sandbox, line: &str) -> io::Result<Command> {
    static TOOLCHAINS: LazyLock<Toolchains> = LazyLock::new(Toolchains::on_path);
    let missing = || io::Error::other("there is no `bwrap`: install the package bubblewrap");
    let mut command = Command::new(find("bwrap").ok_or_else(missing)?);
    // The sandbox's first process is a copy of bwrap, whose environment a bot could read.
    command.env_clear().current_dir("/");
    command.args(["--unshare-all", "--unshare-user", "--disable-userns", "--hostname", "sandbox"]);
    command.args(["--die-with-parent", "--new-session"]);
    command.args(sandbox.network.then_some("--share-net"));
    command.args(["--size", &usage::tmpfs_bytes(sandbox).to_string(), "--tmpfs", "/"]);
    command.args(["--proc", "/proc", "--dev", "/dev", "--size", "16777216", "--tmpfs", "/dev/shm"]);
    command.args(["--remount-ro", "/dev", "--dir", "/tmp"]);

    let mut toolchains = TOOLCHAINS.clone();
    for tool in &sandbox.tools {
        toolchains.add_whole(tool, tool.join("bin"));
        toolchains.add_program(&tool.join("bin/python3"));
    }
    let mut mounts = system_mounts(sandbox.network)?;
    mounts.extend(toolchains.shown.iter().map(|path| (path.clone(), path.clone())));
    mounts.extend(sandbox.mounts.iter().cloned());
    // A folder comes before what is in it, which it then shows already.
    mounts.sort_by(|a, b| a.1.cmp(&b.1));
    mounts.dedup_by(|inner, outer| inner.1.starts_with(&outer.1));

    for folder in SYSTEM {
        if let Ok(target) = Path::new(folder).read_link() {
            command.arg("--symlink").arg(target).arg(folder);
        }
    }
    let sources = mounts.iter().map(|it| &it.0).chain(&sandbox.output);
    let sources = syscalls::leave_root(&mut command, sources)?;
    for (source, (_, inside)) in sources.iter().zip(&mounts) {
        command.arg("--ro-bind").arg(source).arg(inside);
    }
    if let Some(output) = sources.get(mounts.len()) {
        command.arg("--bind").arg(output).arg("/output");
    }
    let is_mounted = |path: &Path| mounts.iter().any(|it| path.starts_with(&it.1));
    for (target, link) in sandbox.links.iter().filter(|it| !is_mounted(&it.1)) {
        command.arg("--symlink").arg(target).arg(link);
    }
    let mut hidden: Vec<_> = sandbox.hidden.iter().cloned().chain(env::home_dir()).collect();
    hidden.retain(|folder| folder.is_dir() && is_mounted(folder));
    hidden.sort();
    hidden.dedup_by(|inner, outer| inner.starts_with(outer));
    for folder in hidden {
        command.arg("--tmpfs").arg(&folder).arg("--remount-ro").arg(&folder);
    }
    command.arg("--dir").arg(&sandbox.folder).arg("--chdir").arg(&sandbox.folder);
    syscalls::restrict(&mut command)?;

    command.envs(environment(sandbox, toolchains)?);
    // The monitor enforces the limits. These stop what grows faster than it looks.
    command.args(["--", "prlimit", "--core=0", "--msgqueue=0"]);
    command.arg(format!("--data={}", (2 * sandbox.memory_mib + 1024) << 20));
    command.arg(format!("--nproc={}", 2 * sandbox.processes));
    command.arg(format!("--fsize={}", usage::tmpfs_bytes(sandbox)));
    let setup = sandbox.setup.as_deref().unwrap_or(":");
    // Should the machine run out of memory all the same, the kernel ends this first.
    let script = format!("echo 1000 >/proc/self/oom_score_adj; {setup} || exit; {line}");
    command.args(["/bin/sh", "-c", &script]);
    Ok(command)
}

fn system_mounts(network: bool) -> io::Result<Vec<(PathBuf, PathBuf)>> {
    let mut paths: Vec<PathBuf> = SYSTEM.iter().map(PathBuf::from).collect();
    paths.retain(|path| !path.is_symlink());
    for entry in Path::new("/etc").read_dir()? {
        let entry = entry?;
        let name = entry.file_name();
        if SETTINGS.iter().any(|it| name.as_encoded_bytes().starts_with(it.as_bytes())) {
            paths.push(entry.path());
        }
    }
    paths.extend(NETWORK_SETTINGS.iter().filter(|_| network).map(|it| Path::new("/etc").join(it)));
    Ok(paths.into_iter().filter_map(|path| Some((path.canonicalize().ok()?, path))).collect())
}

fn environment(sandbox: &Sandbox, tools: Toolchains) -> io::Result<Vec<(&str, OsString)>> {
    let system = ["/usr/local/bin", "/usr/bin", "/bin"].map(PathBuf::from);
    let path = env::join_paths(tools.path.iter().chain(&system)).map_err(io::Error::other)?;
    // Runtimes size their heaps and thread pools by the machine, unless they are told otherwise.
    let java = format!(
        "-XX:MaxRAM={}m -XX:MaxRAMPercentage=70 -XX:ActiveProcessorCount=1",
        sandbox.memory_mib
    );
    let mut variables = vec![("PATH", path), ("JAVA_TOOL_OPTIONS", java.into())];
    let fixed = [("HOME", "/tmp"), ("LANG", "C.UTF-8"), ("OMP_NUM_THREADS", "1")];
    let fixed = fixed.into_iter().chain([("GOMAXPROCS", "2"), ("CARGO_BUILD_JOBS", "2")]);
    variables.extend(fixed.map(|(name, value)| (name, value.into())));
    variables.extend(tools.rustup_home.map(|home| ("RUSTUP_HOME", home.into())));
    Ok(variables)
}

fn find(program: &str) -> Option<PathBuf> {
    let path = env::var_os("PATH")?;
    let folders = env::split_paths(&path).filter(|folder| folder.is_absolute());
    folders.map(|folder| folder.join(program)).find(|path| path.is_file())
}

/// Installations outside the system's folders, such as pyenv's, rustup's and nvm's.
#[derive(Clone, Default)]
struct Toolchains {
    shown: Vec<PathBuf>,
    path: Vec<PathBuf>,
    rustup_home: Option<PathBuf>,
}

impl Toolchains {
    fn on_path() -> Self {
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

    fn add_whole(&mut self, installation: &Path, bin: PathBuf) {
        self.shown.push(installation.to_owned());
        self.path.push(bin);
    }

    fn add_program(&mut self, program: &Path) {
        let Ok(real) = program.canonicalize() else { return };
        // A virtual environment's interpreter is a link into the installation that made it.
        let linked = program.read_link().ok().filter(|target| target.is_absolute());
        for program in [Some(program), linked.as_deref(), Some(&real)].into_iter().flatten() {
            let Some((bin, prefix)) = program.parent().and_then(|it| Some((it, it.parent()?)))
            else {
                continue;
            };
            if SYSTEM.iter().any(|it| program.starts_with(it)) {
                let is_usual = ["/usr/local/bin", "/usr/bin", "/bin"].map(Path::new).contains(&bin);
                self.path.extend((!is_usual).then(|| bin.to_owned()));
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

/// Whether `folder` holds a user's or everyone's things, and so is no one program's.
fn is_shared_folder(folder: &Path) -> bool {
    let home = env::home_dir().unwrap_or_default();
    let shared = [home.join(".local"), env::temp_dir(), "/tmp".into(), "/etc".into()];
    shared.iter().any(|shared| shared.starts_with(folder))
}
