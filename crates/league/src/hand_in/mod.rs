//! What entrants hand in: a zip, a folder or one file, read into memory within the limits.
//!
//! A hand-in has only plain files with checked paths. Its links become copies, so unpacking one can
//! write nothing outside its folder.

mod bulk;
mod source;
#[cfg(test)]
mod tests;

use std::{
    collections::BTreeMap,
    fs,
    io::{self, Cursor, Write},
    path::Path,
};

pub(crate) use bulk::each;
use sha2::{Digest, Sha256};
use source::{Entry, Source};
use unicode_normalization::UnicodeNormalization;
use zip::{ZipWriter, write::SimpleFileOptions};

pub(crate) const MAX_PACKED_BYTES: u64 = 20 << 20;
pub(crate) const MAX_BUILT_BYTES: u64 = 100 << 20;
pub(crate) const MAX_FILES: usize = 10_000;
const LONGEST_PATH: usize = 1000;

/// What may lie beside a zip that holds the bot.
const DOCUMENTS: [&str; 7] = ["pdf", "txt", "md", "docx", "odt", "html", "png"];
const OTHER_ARCHIVES: [&str; 6] = ["rar", "7z", "tar", "gz", "tgz", "xz"];

/// Why a hand-in is refused, in words for its author.
pub(crate) type Refusal = String;

/// Files by their paths, whose parts are joined by `/`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct HandIn(pub BTreeMap<String, Vec<u8>>);

impl HandIn {
    pub fn read(path: &Path) -> Result<Self, Refusal> {
        if path.is_dir() {
            let (mut source, entries) = Source::folder(path, MAX_FILES + 1)?;
            return Self::collect(&mut source, entries)?.unwrap_zip();
        }
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let bytes =
            fs::File::open(path).and_then(|file| source::read_up_to(file, MAX_PACKED_BYTES));
        Self::from_file(&name, bytes.map_err(|cause| cause.to_string())?)
    }

    /// A zip, or a bot that is one source file.
    pub fn from_file(name: &str, bytes: Vec<u8>) -> Result<Self, Refusal> {
        check_packed(&bytes)?;
        let extension = extension(name);
        if extension == "zip" || (bytes.starts_with(b"PK") && extension != "jar") {
            Self::unzip(bytes)?.unwrap_zip()
        } else if OTHER_ARCHIVES.contains(&extension.as_str()) {
            Err(format!("it is a .{extension} archive, and only zips are taken"))
        } else if extension.is_empty() || !extension.chars().all(char::is_alphanumeric) {
            Err("it is not a zip".to_owned())
        } else {
            Ok(Self([(format!("MyBot.{extension}"), bytes)].into()))
        }
    }

    pub fn unzip(bytes: Vec<u8>) -> Result<Self, Refusal> {
        check_packed(&bytes)?;
        let (mut source, entries) = Source::zip(Cursor::new(bytes))?;
        Self::collect(&mut source, entries)
    }

    /// Opens a zip that comes alone or with a report.
    fn unwrap_zip(mut self) -> Result<Self, Refusal> {
        let is_document = |path: &&String| DOCUMENTS.contains(&extension(path).as_str());
        let others: Vec<_> = self.0.keys().filter(|path| !is_document(path)).cloned().collect();
        match &others[..] {
            [path] if extension(path) == "zip" => {
                Self::unzip(self.0.remove(path).unwrap_or_default())
            }
            [_, _, ..] if others.iter().all(|path| extension(path) == "zip") => {
                Err(format!("it holds several zips, and one is needed: {}", others[..2].join(", ")))
            }
            _ => Ok(self),
        }
    }

    fn collect(source: &mut Source, entries: Vec<Entry>) -> Result<Self, Refusal> {
        let mut kept = Vec::new();
        for entry in entries {
            let path = resolve("", &entry.path)
                .ok_or_else(|| format!("the path `{}` leaves its folder", shorten(&entry.path)))?;
            if !entry.is_folder && !is_clutter(&path) {
                check_path(&path)?;
                kept.push((path, entry));
            }
        }
        let declared = kept.iter().fold(0, |sum: u64, it| sum.saturating_add(it.1.size));
        check_totals(kept.len(), declared)?;

        let (mut files, mut links, mut total) = (BTreeMap::new(), Vec::new(), 0);
        for (path, entry) in kept {
            // An archive's own account of its sizes may be false.
            let bytes = source.read(&entry, MAX_BUILT_BYTES - total);
            let bytes = bytes.map_err(|cause| format!("`{path}` cannot be read: {cause}"))?;
            total += bytes.len() as u64;
            check_totals(0, total)?;
            if entry.is_link {
                let target = String::from_utf8_lossy(&bytes);
                let folder = path.rsplit_once('/').map_or("", |it| it.0);
                let leaves = || format!("the link `{path}` leaves its folder");
                links.push((resolve(folder, &target).ok_or_else(leaves)?, path));
            } else {
                files.insert(path, bytes);
            }
        }
        let mut copies = BTreeMap::new();
        for (target, link) in links {
            let inside = files.range(format!("{target}/")..format!("{target}0"));
            for (path, bytes) in files.get_key_value(&target).into_iter().chain(inside) {
                total += bytes.len() as u64;
                check_totals(files.len() + copies.len() + 1, total)?;
                copies.insert(format!("{link}{}", &path[target.len()..]), bytes.clone());
            }
        }
        files.append(&mut copies);
        Ok(Self(files))
    }

    pub fn to_zip(&self) -> Result<Vec<u8>, Refusal> {
        let write = || {
            let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
            for (path, bytes) in &self.0 {
                zip.start_file(path, SimpleFileOptions::default())?;
                zip.write_all(bytes)?;
            }
            zip.finish()
        };
        let bytes = write().map_err(|cause| cause.to_string())?.into_inner();
        check_packed(&bytes).map(|()| bytes)
    }

    pub fn digest(&self) -> Vec<u8> {
        let mut hash = Sha256::new();
        for part in self.0.iter().flat_map(|(path, bytes)| [path.as_bytes(), bytes]) {
            hash.update((part.len() as u64).to_le_bytes());
            hash.update(part);
        }
        hash.finalize().to_vec()
    }

    /// Writes the files into `folder`, all runnable, and with Unix line ends in scripts.
    pub fn write(&self, folder: &Path) -> io::Result<()> {
        for (path, bytes) in &self.0 {
            let file = folder.join(path);
            fs::create_dir_all(file.parent().unwrap_or(folder))?;
            let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
            match str::from_utf8(text) {
                Ok(script) if script.starts_with("#!") || extension(path) == "sh" => {
                    fs::write(&file, script.replace("\r\n", "\n"))?
                }
                _ => fs::write(&file, bytes)?,
            }
            file.ancestors()
                .take_while(|it| it.starts_with(folder))
                .try_for_each(|it| set_mode(it, 0o755))?;
        }
        Ok(())
    }
}

/// Sets Unix permissions, where there are any.
pub(crate) fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    #[cfg(unix)]
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode))?;
    let _ = (path, mode);
    Ok(())
}

pub(crate) fn extension(path: &str) -> String {
    Path::new(path).extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn shorten(path: &str) -> String {
    path.chars().take(200).collect()
}

fn check_packed(bytes: &[u8]) -> Result<(), Refusal> {
    let complaint = || "it is larger than the limit of 20 MiB, packed".to_owned();
    (bytes.len() as u64 <= MAX_PACKED_BYTES).then_some(()).ok_or_else(complaint)
}

pub(crate) fn check_totals(files: usize, bytes: u64) -> Result<(), Refusal> {
    if files > MAX_FILES {
        Err("it has more than the limit of 10,000 files".to_owned())
    } else if bytes > MAX_BUILT_BYTES {
        Err("its files are larger than the limit of 100 MiB".to_owned())
    } else {
        Ok(())
    }
}

pub(crate) fn check_path(path: &str) -> Result<(), Refusal> {
    let is_odd = |letter: char| letter.is_control() || (cfg!(windows) && letter == ':');
    if path.is_empty() || path.len() > LONGEST_PATH || path.contains(is_odd) {
        return Err(format!("`{}` cannot be the name of a file", shorten(path)));
    }
    Ok(())
}

/// `path` as seen from `folder`, without `.` and `..`, or `None` if it leaves the hand-in.
fn resolve(folder: &str, path: &str) -> Option<String> {
    if path.starts_with(['/', '\\']) || path.as_bytes().get(1) == Some(&b':') {
        return None;
    }
    let mut parts = Vec::new();
    for part in folder.split('/').chain(path.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/").nfc().collect())
}

/// Whether a path is something that systems, tools and the official kits leave in a bot's folder.
fn is_clutter(path: &str) -> bool {
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    is_clutter_folder(folders)
        || ["halite", "halite.exe", ".DS_Store", "Thumbs.db", "CMakeCache.txt"].contains(&name)
        || name.starts_with("._")
        || name.ends_with(".hlt")
        || (name.ends_with(".log") && (name.starts_with("bot-") || name.starts_with("errorlog-")))
}

fn is_clutter_folder(path: &str) -> bool {
    const FOLDERS: [&str; 8] =
        ["__MACOSX", ".git", "__pycache__", "CMakeFiles", ".venv", ".vs", ".build", ".out"];
    let parts: Vec<_> = path.split('/').collect();
    parts.iter().any(|part| FOLDERS.contains(part))
        || parts.windows(2).any(|pair| matches!(pair, ["target", "debug" | "release"]))
}
