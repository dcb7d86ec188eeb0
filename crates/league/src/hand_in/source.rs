//! A zip or a folder, as a list of entries that can be read one by one.

use std::{
    fs::File,
    io::{self, Read, Seek},
    path::{Path, PathBuf},
};

use walkdir::{DirEntry, WalkDir};
use zip::ZipArchive;

use super::{Refusal, clutter};

pub(super) trait Seekable: Read + Seek {}
impl<T: Read + Seek> Seekable for T {}

pub(super) enum Source {
    Zip(ZipArchive<Box<dyn Seekable>>),
    Folder(Vec<PathBuf>),
}

#[derive(Clone, Debug)]
pub(super) struct Entry {
    /// As the source gives it, unchecked.
    pub path: String,
    pub size: u64,
    pub is_folder: bool,
    pub is_link: bool,
    index: usize,
}

impl Source {
    pub fn zip(reader: impl Seekable + 'static) -> Result<(Self, Vec<Entry>), Refusal> {
        let damaged = |cause| format!("it is not a zip, or a damaged one ({cause})");
        let zip = ZipArchive::new(Box::new(reader) as Box<dyn Seekable>).map_err(damaged)?;
        let entry = |index| {
            let file = zip.by_index_data(index)?;
            // macOS writes UTF-8 names without saying so.
            let utf8 = str::from_utf8(file.name_raw()).map(str::to_owned);
            let path = utf8.or_else(|_| file.name().map(|name| name.into_owned()))?;
            let is_folder = path.ends_with(['/', '\\']);
            Ok(Entry { path, size: file.size(), is_folder, is_link: file.is_symlink(), index })
        };
        let entries = (0..zip.len()).map(entry).collect::<Result<_, _>>().map_err(damaged)?;
        Ok((Self::Zip(zip), entries))
    }

    /// The first `most` files and links in `folder`, and its folders. No link is followed.
    pub fn folder(folder: &Path, most: usize) -> Result<(Self, Vec<Entry>), Refusal> {
        let relative = |path: &Path| {
            path.strip_prefix(folder).unwrap_or(path).to_string_lossy().replace('\\', "/")
        };
        let is_wanted = |found: &DirEntry| {
            let path = relative(found.path());
            if !found.file_type().is_dir() {
                return !clutter::is_file(&path);
            }
            !clutter::is_folder(&path) && !found.path().join(clutter::ENVIRONMENT_MARK).exists()
        };
        let walk = WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter();
        let (mut paths, mut entries, mut files) = (Vec::new(), Vec::new(), 0);
        for found in walk.filter_entry(is_wanted) {
            // What cannot be listed fails when it is read, as that hand-in's refusal.
            let (real, is_folder, is_link) = match found {
                Ok(found) => {
                    let kind = found.file_type();
                    if !(kind.is_file() || kind.is_dir() || kind.is_symlink()) {
                        continue;
                    }
                    (found.into_path(), kind.is_dir(), kind.is_symlink())
                }
                Err(cause) if cause.depth() == 0 => return Err(cause.to_string()),
                Err(cause) => (cause.path().unwrap_or(folder).to_owned(), false, false),
            };
            let size = real.symlink_metadata().map_or(0, |metadata| metadata.len());
            entries.push(Entry {
                path: relative(&real),
                size,
                is_folder,
                is_link,
                index: paths.len(),
            });
            paths.push(real);
            files += usize::from(!is_folder);
            if files == most {
                break;
            }
        }
        Ok((Self::Folder(paths), entries))
    }

    /// A file's bytes or a link's target, cut one byte past `limit`.
    pub fn read(&mut self, entry: &Entry, limit: u64) -> io::Result<Vec<u8>> {
        match self {
            Self::Zip(zip) => read_up_to(zip.by_index(entry.index)?, limit),
            Self::Folder(paths) if entry.is_link => {
                Ok(paths[entry.index].read_link()?.into_os_string().into_encoded_bytes())
            }
            Self::Folder(paths) => read_up_to(File::open(&paths[entry.index])?, limit),
        }
    }
}

/// Reads at most one byte more than `limit`.
pub(super) fn read_up_to(reader: impl Read, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(limit + 1).read_to_end(&mut bytes).map(|_| bytes)
}
