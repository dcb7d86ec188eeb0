//! A bot's command and files, frozen as a tar archive that is named by its content.

use std::{
    fs::{self, File},
    io::{self, BufReader, BufWriter, Read, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use saltern_referee::{Sandbox, ShellCommand};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tempfile::{NamedTempFile, TempDir};

use crate::{Error, Result};

/// A frozen bot: an author's saved version, a league's built hand-in, or a bot in a sandbox.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SavedBot {
    /// What the shell is given.
    pub command: String,
    /// Where the command runs, from the top of the archive.
    pub folder: PathBuf,
    /// Its limits, if it plays in a sandbox. The archive is then unpacked only in there.
    pub sandbox: Option<Box<Sandbox>>,
    hash: String,
    /// The folder that holds the archive.
    store: PathBuf,
    /// Keeps a store that lasts only as long as this bot.
    #[serde(skip)]
    pub(super) temporary: Option<Arc<TempDir>>,
}

impl SavedBot {
    /// The most files that a frozen bot may have.
    pub const MAX_FILES: usize = 10_000;
    /// The most bytes that its files may hold together.
    pub const MAX_BYTES: u64 = 100 << 20;

    /// The bot whose archive has this hash. It may not be in `store`: see [`Self::is_stored`].
    pub fn stored(store: &Path, command: &str, hash: &str) -> Self {
        let (command, hash, store) = (command.to_owned(), hash.to_owned(), store.to_owned());
        Self { command, folder: PathBuf::new(), sandbox: None, hash, store, temporary: None }
    }

    /// Stores a tar archive that was made elsewhere.
    pub fn from_tar(store: &Path, command: &str, mut tar: impl Read) -> io::Result<Self> {
        Self::write(store, command, |file| io::copy(&mut tar, file).map(drop))
    }

    /// Stores files, each given by its path in the archive and its path now. Dates and owners are
    /// left out, so the same files give the same hash. A link is stored as a link.
    pub fn pack(store: &Path, command: &str, files: &[(PathBuf, PathBuf)]) -> io::Result<Self> {
        let mut sorted: Vec<_> = files.iter().collect();
        sorted.sort();
        Self::write(store, command, |file| {
            let mut tar = tar::Builder::new(file);
            tar.mode(tar::HeaderMode::Deterministic);
            tar.follow_symlinks(false);
            tar.sparse(false);
            for (name, path) in sorted {
                tar.append_path_with_name(path, name).map_err(|cause| {
                    io::Error::new(cause.kind(), format!("{}: {cause}", path.display()))
                })?;
            }
            tar.finish()
        })
    }

    fn write(
        store: &Path,
        command: &str,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<Self> {
        fs::create_dir_all(store)?;
        let staged = NamedTempFile::new_in(store)?;
        let mut writer = BufWriter::new(staged.as_file());
        fill(&mut writer)?;
        writer.flush()?;
        drop(writer);
        // Root's sandbox runs as nobody, who must be able to read it.
        #[cfg(unix)]
        staged.as_file().set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o644))?;
        staged.as_file().sync_all()?;
        let bot = Self::stored(store, command, &hash_of(staged.path())?);
        // Windows cannot replace an archive that a game is reading.
        if bot.verify().is_err() {
            staged.persist(bot.archive())?;
        }
        Ok(bot)
    }

    /// The SHA-256 of its archive.
    pub fn hash(&self) -> &str {
        &self.hash
    }

    /// The tar file.
    pub fn archive(&self) -> PathBuf {
        self.store.join(format!("{}.tar", self.hash))
    }

    /// Whether its archive is there.
    pub fn is_stored(&self) -> bool {
        self.archive().is_file()
    }

    /// Fails unless its archive is there and has the right content.
    pub fn verify(&self) -> Result {
        let archive = self.archive();
        let hash = hash_of(&archive).map_err(|cause| Error::in_file(&archive, cause))?;
        (hash == self.hash).then_some(()).ok_or_else(|| Error::in_file(&archive, "it is damaged"))
    }

    /// Looks for its archive in another folder, as a worker must.
    pub(crate) fn move_to(&mut self, store: &Path) {
        store.clone_into(&mut self.store);
    }

    /// The command for one game, and the scratch copy in which it runs unless it has a sandbox.
    pub(super) fn prepare(&self) -> Result<(ShellCommand, Option<TempDir>)> {
        let (mut command, archive) = (ShellCommand::new(&self.command), self.archive());
        let failure = |cause| Error::Run(format!("cannot unpack {}: {cause}", archive.display()));
        let Some(sandbox) = &self.sandbox else {
            let copy = self.unpack().map_err(failure)?;
            command.folder = Some(copy.path().join(&self.folder));
            return Ok((command, Some(copy)));
        };
        let mut sandbox = Sandbox::clone(sandbox);
        let top = saltern_formats::shell::quote(&sandbox.folder.to_string_lossy());
        sandbox.setup = Some(format!("tar xf /bot.tar -C {top}"));
        sandbox.folder.extend(&self.folder);
        sandbox.disk_mib += unpacked_mib(archive.metadata().map_err(failure)?.len());
        sandbox.mounts.push((std::path::absolute(&archive).map_err(failure)?, "/bot.tar".into()));
        command.wrapper = Some(Arc::new(sandbox));
        Ok((command, None))
    }

    fn unpack(&self) -> io::Result<TempDir> {
        let copy = private_folder()?;
        tar::Archive::new(BufReader::new(File::open(self.archive())?)).unpack(copy.path())?;
        fs::create_dir_all(copy.path().join(&self.folder))?;
        saltern_referee::wait_for_starting_processes();
        Ok(copy)
    }
}

/// A temporary folder that other users cannot read.
pub(super) fn private_folder() -> io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    builder.prefix("saltern-");
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.tempdir()
}

fn hash_of(path: &Path) -> io::Result<String> {
    let mut hasher = Sha256::new();
    io::copy(&mut File::open(path)?, &mut hasher)?;
    Ok(format!("{:x}", hasher.finalize()))
}

/// The most room that a tar's files take in a tmpfs, which gives each whole pages of 4 KiB.
fn unpacked_mib(tar_bytes: u64) -> u64 {
    let most_files = (tar_bytes / 1024).min(SavedBot::MAX_FILES as u64);
    (tar_bytes + most_files * 3072) >> 20
}
