//! The crates that Rust bots may use without a network.
//!
//! Cargo downloads them outside the sandbox, for a manifest made only from `league.toml`. It runs
//! none of their code there.

use std::{
    fs::{self, File},
    path::PathBuf,
    time::Duration,
};

use saltern_referee::{Exit, ShellCommand, run_command};
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use super::{KEPT_LOG_BYTES, end_of};
use crate::{
    Error, League, Result,
    hand_in::{HandIn, set_mode},
};

const MANIFEST: &str = "[package]\nname = 'crates'\nedition = '2021'\nresolver = '3'\n\
    [lib]\npath = 'lib.rs'\n[workspace]\n[dependencies]\n";
const CONFIG: &str = "net.offline = true\nsource.crates-io.replace-with = 'league'\n\
    source.league.directory = '/crates'\n";

impl League {
    /// The mounts that give a build these crates, if it is one that may want any.
    pub(super) fn offline_crates(
        &self,
        hand_in: &HandIn,
        log: &mut String,
    ) -> Result<Vec<(PathBuf, PathBuf)>> {
        let own = hand_in.0.get("Cargo.toml").map(|bytes| String::from_utf8_lossy(bytes));
        if !own.is_some_and(|manifest| manifest.contains("dependencies")) {
            return Ok(Vec::new());
        }
        let (crates, seconds) = (&self.settings.build.crates, self.settings.build.seconds);
        let list = toml::to_string(crates).map_err(Error::input)?;
        let key = Sha256::digest(&list)[..8].iter().fold(0, |key, &it| key << 8 | u64::from(it));
        let folder = self.builds().join(format!("crates-{key:016x}"));
        let (vendor, config) = (folder.join("vendor"), folder.join("config.toml"));
        fs::create_dir_all(&folder)?;
        let lock = File::create(folder.join("lock"))?;
        lock.lock()?;
        if !config.exists() {
            fs::write(folder.join("Cargo.toml"), format!("{MANIFEST}{list}"))?;
            let mut command = ShellCommand::new("cargo vendor --quiet --respect-source-config");
            command.folder = Some(folder.clone());
            let (exit, output) = run_command(&command, Duration::from_secs(seconds))?;
            if exit != Exit::Succeeded {
                // Cargo's words may name the teacher's registry, so they are not for the entrant.
                fs::write(folder.join("failure.log"), end_of(&output, KEPT_LOG_BYTES))?;
                log.push_str(
                    "The league could not download its crates: see builds/crates-*/failure.log\n",
                );
                return Ok(Vec::new());
            }
            fs::create_dir_all(&vendor)?;
            fs::write(&config, CONFIG)?;
            WalkDir::new(&folder)
                .into_iter()
                .flatten()
                .try_for_each(|it| set_mode(it.path(), 0o755))?;
        }
        log.push_str(&format!("There is no network. These crates can be used:\n{list}\n"));
        Ok(vec![(vendor, "/crates".into()), (config, "/tmp/.cargo/config.toml".into())])
    }
}
