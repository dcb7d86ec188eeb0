//! The command line of bubblewrap.

use std::{
    env,
    ffi::OsString,
    io,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    process::Command,
};

use super::{
    SYSTEM, Sandbox, syscalls,
    toolchains::{Toolchains, find},
    usage,
};

/// The names in `/etc` that programs need, where `*` stands for any end. The rest may hold secrets.
const SETTINGS: &str = "alternatives ld.so.cache java java-* crypto-policies mono php php.ini \
    php.d ldc2.conf ocamlfind.conf";
const NETWORK_SETTINGS: [&str; 6] =
    ["resolv.conf", "hosts", "nsswitch.conf", "ssl/certs", "pki/tls/certs", "pki/ca-trust"];
/// Programs look up their own user, and `localhost`.
const WRITE_USERS: &str = "echo bot:x:1000:1000::/tmp:/bin/sh >/etc/passwd; \
    echo bot:x:1000: >/etc/group";
const WRITE_HOSTS: &str = "echo 127.0.0.1 localhost sandbox >/etc/hosts; \
    echo hosts: files >/etc/nsswitch.conf";
/// Bubblewrap ends everything when its command ends. The signal 0 asks whether anything is left.
const WAIT_FOR_CHILDREN: &str = "while kill -0 -1 2>/dev/null; do sleep 0.2; done";

/// A path outside, and the path inside at which it is shown.
type Mount = (PathBuf, PathBuf);

pub(super) fn command(sandbox: &Sandbox, line: &str) -> io::Result<Command> {
    let missing = || io::Error::other("there is no `bwrap`: install the package bubblewrap");
    let mut command = Command::new(find("bwrap").ok_or_else(missing)?);
    // The sandbox's first process is a copy of bwrap, whose environment a bot could read.
    command.env_clear().current_dir("/");
    command.args(["--unshare-all", "--unshare-user", "--disable-userns", "--hostname", "sandbox"]);
    command.args(["--die-with-parent", "--new-session", "--uid", "1000", "--gid", "1000"]);
    command.args(sandbox.network.then_some("--share-net"));
    command.args(["--size", &usage::tmpfs_bytes(sandbox).to_string(), "--tmpfs", "/"]);
    command.args(["--proc", "/proc", "--dev", "/dev", "--size", "16777216", "--tmpfs", "/dev/shm"]);
    // With /proc writable, a bot could ask the kernel to end its rivals first.
    command.args([
        "--remount-ro",
        "/proc",
        "--remount-ro",
        "/dev",
        "--dir",
        "/tmp",
        "--dir",
        "/etc",
    ]);
    syscalls::prefer_as_victim(&mut command);

    let toolchains = Toolchains::of(sandbox);
    let mut mounts = system_mounts(sandbox.network)?;
    mounts.extend(toolchains.shown.iter().map(|path| (path.clone(), path.clone())));
    let mut hidden = places_inside(toolchains.saltern(), &mounts);
    mounts.extend(sandbox.mounts.iter().cloned());
    hidden.extend(places_inside(sandbox.hidden.iter().cloned().chain(env::home_dir()), &mounts));
    // A folder comes before what is in it, which it then shows already.
    mounts.sort_by(|a, b| a.1.cmp(&b.1));
    mounts.dedup_by(|inner, outer| inner.1.starts_with(&outer.1));

    for folder in SYSTEM {
        if let Ok(target) = Path::new(folder).read_link() {
            command.arg("--symlink").arg(target).arg(folder);
        }
    }
    let sources = mounts.iter().map(|(source, _)| source).chain(&sandbox.output);
    let sources = syscalls::leave_root(&mut command, sources)?;
    for (source, (_, inside)) in sources.iter().zip(&mounts) {
        command.arg("--ro-bind").arg(source).arg(inside);
    }
    if let Some(output) = sources.get(mounts.len()) {
        command.arg("--bind").arg(output).arg("/output");
    }
    let is_mounted = |path: &Path| mounts.iter().any(|(_, inside)| path.starts_with(inside));
    for (target, link) in sandbox.links.iter().filter(|(_, link)| !is_mounted(link)) {
        command.arg("--symlink").arg(target).arg(link);
    }
    hidden.sort();
    hidden.dedup_by(|inner, outer| inner.starts_with(outer));
    for path in hidden {
        if path.is_file() {
            command.args(["--ro-bind", "/dev/null"]).arg(path);
        } else {
            command.arg("--tmpfs").arg(&path).arg("--remount-ro").arg(&path);
        }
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
    let hosts = if sandbox.network { ":" } else { WRITE_HOSTS };
    let end = if sandbox.waits_for_children { WAIT_FOR_CHILDREN } else { ":" };
    let script = format!("{WRITE_USERS}; {hosts}; {setup} && /bin/sh -c \"$0\" || exit; {end}");
    command.args(["/bin/sh", "-c", &script, line]);
    Ok(command)
}

/// Where `mounts` show these paths, by whichever links they are reached.
fn places_inside(paths: impl IntoIterator<Item = PathBuf>, mounts: &[Mount]) -> Vec<PathBuf> {
    let real = |(source, inside): &Mount| Some((source.canonicalize().ok()?, inside.clone()));
    let mounts: Vec<_> = mounts.iter().filter_map(real).collect();
    // Root's sandbox runs as nobody, who can neither read nor cover what is in a private folder.
    let is_root = rustix::process::geteuid().is_root();
    let is_open =
        |folder: &Path| folder.metadata().is_ok_and(|data| data.permissions().mode() & 1 == 1);
    let mut places = Vec::new();
    for path in paths.into_iter().filter_map(|path| path.canonicalize().ok()) {
        for (source, inside) in &mounts {
            let mut above =
                path.ancestors().skip(1).take_while(|folder| folder.starts_with(source));
            if let Ok(below) = path.strip_prefix(source)
                && (!is_root || above.all(is_open))
            {
                places.push(inside.iter().chain(below).collect());
            }
        }
    }
    places
}

fn system_mounts(network: bool) -> io::Result<Vec<Mount>> {
    let mut paths: Vec<PathBuf> = SYSTEM.iter().map(PathBuf::from).collect();
    paths.retain(|path| !path.is_symlink());
    for entry in Path::new("/etc").read_dir()? {
        let entry = entry?;
        let name = entry.file_name();
        let matches = |pattern: &str| match pattern.strip_suffix('*') {
            Some(start) => name.as_encoded_bytes().starts_with(start.as_bytes()),
            None => name == pattern,
        };
        if SETTINGS.split(' ').any(matches) {
            paths.push(entry.path());
        }
    }
    paths.extend(
        NETWORK_SETTINGS.iter().filter(|_| network).map(|name| Path::new("/etc").join(name)),
    );
    Ok(paths.into_iter().filter_map(|path| Some((path.canonicalize().ok()?, path))).collect())
}

fn environment(sandbox: &Sandbox, tools: Toolchains) -> io::Result<Vec<(&str, OsString)>> {
    let path = env::join_paths(&tools.path).map_err(io::Error::other)?;
    // Runtimes size their heaps and thread pools by the machine, unless they are told otherwise.
    let java = format!(
        "-XX:MaxRAM={}m -XX:MaxRAMPercentage=70 -XX:ActiveProcessorCount=1",
        sandbox.memory_mib
    );
    let mut variables = vec![("PATH", path), ("JAVA_TOOL_OPTIONS", java.into())];
    let fixed = [("HOME", "/tmp"), ("USER", "bot"), ("LANG", "C.UTF-8"), ("OMP_NUM_THREADS", "1")];
    let fixed = fixed.into_iter().chain([("GOMAXPROCS", "2"), ("CARGO_BUILD_JOBS", "2")]);
    variables.extend(fixed.map(|(name, value)| (name, value.into())));
    variables.extend(tools.rustup_home.map(|home| ("RUSTUP_HOME", home.into())));
    variables.extend(tools.conda_prefix.map(|prefix| ("CONDA_PREFIX", prefix.into())));
    Ok(variables)
}
