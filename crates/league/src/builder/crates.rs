//! The crates that Rust bots may use without a network.
//!
//! Cargo downloads them outside the sandbox, for a manifest made only from `league.toml`. It runs
//! none of their code there.

use std::{
    fs::{self, File},
    path::PathBuf,
    time::Duration,
};

use saltern_formats::files;
use saltern_referee::{Exit, ShellCommand, run_command};
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use super::Builder;
use crate::{
    Error, Result,
    hand_in::{HandIn, set_mode},
    language::split_path,
};

const MANIFEST: &str = "[package]\nname = 'crates'\nedition = '2021'\nresolver = '3'\n\
    [lib]\npath = 'lib.rs'\n[workspace]\n[dependencies]\n";
const CONFIG: &str = "net.offline = true\nsource.crates-io.replace-with = 'league'\n\
    source.league.directory = '/crates'\n";

/// Files and folders for a sandbox: the path outside, and the path inside.
type Mounts = Vec<(PathBuf, PathBuf)>;

/// The mounts that give a build these crates, if it may want any. The inner error is a failed
/// download, which matters only if the build then fails.
pub(super) fn provide(
    builder: &Builder<'_>,
    hand_in: &HandIn,
    log: &mut String,
) -> Result<Result<Mounts>> {
    let has_dependencies = |(path, bytes): (&String, &Vec<u8>)| {
        split_path(path).1 == "Cargo.toml"
            && String::from_utf8_lossy(bytes).contains("dependencies")
    };
    if !builder.is_offline() || !hand_in.0.iter().any(has_dependencies) {
        return Ok(Ok(Vec::new()));
    }
    let list = toml::to_string(&builder.settings.crates).map_err(Error::input)?;
    let key = format!("{:x}", Sha256::digest(&list));
    let folder = builder.store.join(format!("crates-{}", &key[..16]));
    let (vendor, config) = (folder.join("vendor"), folder.join("config.toml"));
    fs::create_dir_all(&folder)?;
    let lock = File::create(folder.join("lock"))?;
    lock.lock()?;
    if !config.exists() {
        fs::write(folder.join("Cargo.toml"), format!("{MANIFEST}{list}"))?;
        let mut command = ShellCommand::new("cargo vendor --quiet --respect-source-config");
        command.folder = Some(folder.clone());
        let (exit, output) = run_command(&command, Duration::from_secs(builder.settings.seconds))?;
        if exit != Exit::Succeeded {
            // Cargo's words may name the teacher's registry, so they are not for the entrant.
            let failure = folder.join("failure.log");
            fs::write(&failure, output)?;
            let complaint = format!("the crates cannot be downloaded: see {}", failure.display());
            return Ok(Err(Error::Run(complaint)));
        }
        fs::create_dir_all(&vendor)?;
        let mut entries = WalkDir::new(&folder).into_iter().flatten();
        entries.try_for_each(|entry| set_mode(entry.path(), 0o755))?;
        // Written last and at once, since it marks the download as whole.
        files::replace(&config, CONFIG.as_bytes())?;
        set_mode(&config, 0o644)?;
    }
    log.push_str(&format!("There is no network. These crates can be used:\n{list}\n"));
    Ok(Ok(vec![(vendor, "/crates".into()), (config, "/tmp/.cargo/config.toml".into())]))
}
