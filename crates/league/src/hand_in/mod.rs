//! What entrants hand in: a zip, a folder or one file, read into memory within the limits.
//!
//! A hand-in has only plain files with checked paths. Its links become copies, so unpacking one can
//! write nothing outside its folder.

mod clutter;
mod download;
mod gradescope;
mod names;
mod source;
#[cfg(test)]
mod tests;

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    io::{self, Cursor, Write},
    path::Path,
};

use sha2::{Digest, Sha256};
use source::{Entry, Source};
use unicode_normalization::UnicodeNormalization;
use zip::{ZipArchive, ZipWriter, write::SimpleFileOptions};
pub(crate) use {
    download::{Download, SiteAttempt, Submission},
    names::{CourseSite, SiteTime},
};

use crate::language::{extension, is_document, is_main_file, split_path};

pub(crate) const MAX_PACKED_BYTES: u64 = 20 << 20;
pub(crate) const MAX_BUILT_BYTES: u64 = 100 << 20;
pub(crate) const MAX_FILES: usize = 10_000;
const LONGEST_PATH: usize = 1000;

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
            return Self::collect(&mut source, entries)?.open_inner_zip();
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
            Self::unzip(bytes)?.open_inner_zip()
        } else if OTHER_ARCHIVES.contains(&extension.as_str()) {
            Err(format!("it is a .{extension} archive, and only zips are taken"))
        } else if is_document(name) || name == "MyBot" {
            let name = split_path(name).1;
            check_path(name).map(|()| Self([(name.replace('\\', "_"), bytes)].into()))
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

    /// The zips among the files that hold a bot's main file.
    pub fn zips_with_bots(&self) -> Vec<&str> {
        let holds_a_bot = |bytes: &[u8]| {
            let Ok(zip) = ZipArchive::new(Cursor::new(bytes)) else { return false };
            zip.file_names().flatten().any(|path| is_main_file(&path.replace('\\', "/")))
        };
        let zips = self.0.iter().filter(|(path, _)| extension(path) == "zip");
        zips.filter(|(_, bytes)| holds_a_bot(bytes)).map(|(path, _)| path.as_str()).collect()
    }

    /// Takes the zip among the files in their place, if the bot is in there and not beside it.
    fn open_inner_zip(mut self) -> Result<Self, Refusal> {
        if self.0.is_empty() {
            return Err("there is no bot: it is empty, or holds only what tools leave".to_owned());
        }
        if self.0.keys().any(|path| is_main_file(path)) {
            return Ok(self);
        }
        let mut zips = self.zips_with_bots();
        let others = || self.0.keys().map(String::as_str).filter(|path| !is_document(path));
        if zips.is_empty() && others().all(|path| extension(path) == "zip") {
            zips = others().collect();
        }
        match zips[..] {
            [] => Ok(self),
            [path] => {
                let path = path.to_owned();
                let files = Self::unzip(self.0.remove(&path).unwrap_or_default());
                files.map_err(|refusal| format!("`{path}`: {refusal}"))
            }
            [a, b, ..] => Err(format!("it holds several zips, `{a}` and `{b}`: hand in one")),
        }
    }

    fn collect(source: &mut Source, entries: Vec<Entry>) -> Result<Self, Refusal> {
        let mut kept = Vec::new();
        for entry in entries {
            let path = resolve("", &entry.path)
                .ok_or_else(|| format!("the path `{}` leaves its folder", shorten(&entry.path)))?;
            if !entry.is_folder && !clutter::is_file(&path) {
                kept.push((path, entry));
            }
        }
        let environments: BTreeSet<_> = (kept.iter().map(|(path, _)| split_path(path)))
            .filter(|(_, name)| *name == clutter::ENVIRONMENT_MARK)
            .map(|(folder, _)| folder.to_owned())
            .collect();
        kept.retain(|(path, _)| {
            !path.match_indices('/').any(|(slash, _)| environments.contains(&path[..=slash]))
        });
        kept.iter().try_for_each(|(path, _)| check_path(path))?;
        let declared = kept.iter().fold(0, |sum: u64, (_, entry)| sum.saturating_add(entry.size));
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
                let folder = split_path(&path).0;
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
        if let Some(path) = files
            .keys()
            .find(|path| files.range(format!("{path}/")..format!("{path}0")).next().is_some())
        {
            return Err(format!("`{path}` is both a file and a folder"));
        }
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

    /// Writes the files into `folder`, as they are.
    pub fn write_exact(&self, folder: &Path) -> io::Result<()> {
        for (path, bytes) in &self.0 {
            let file = folder.join(path);
            fs::create_dir_all(file.parent().unwrap_or(folder))?;
            fs::write(file, bytes)?;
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
    let is_too_long = path.len() > LONGEST_PATH || path.split('/').any(|name| name.len() > 255);
    if path.is_empty() || is_too_long || path.contains(is_odd) {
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
