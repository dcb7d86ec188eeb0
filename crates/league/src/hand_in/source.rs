//! A zip or a folder, as a list of entries that can be read one by one.

use std::{
    fs::File,
    io::{self, Read, Seek},
    path::{Path, PathBuf},
};

use walkdir::WalkDir;
use zip::ZipArchive;

use super::{Refusal, is_clutter, is_clutter_folder};

pub(super) trait Seekable: Read + Seek {}
impl<T: Read + Seek> Seekable for T {}

pub(super) enum Source {
    Zip(ZipArchive<Box<dyn Seekable>>),
    Folder(Vec<PathBuf>),
}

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

    /// The first `most` files and links in `folder`. No link is followed.
    pub fn folder(folder: &Path, most: usize) -> Result<(Self, Vec<Entry>), Refusal> {
        let relative = |path: &Path| {
            path.strip_prefix(folder).unwrap_or(path).to_string_lossy().replace('\\', "/")
        };
        let walk = WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter();
        let (mut paths, mut entries) = (Vec::new(), Vec::new());
        for found in walk.filter_entry(|it| !is_clutter_folder(&relative(it.path()))) {
            // What cannot be listed fails when it is read, as that hand-in's refusal.
            let (real, is_link) = match found {
                Ok(it) if it.file_type().is_file() => (it.into_path(), false),
                Ok(it) if it.file_type().is_symlink() => (it.into_path(), true),
                Ok(_) => continue,
                Err(cause) if cause.depth() == 0 => return Err(cause.to_string()),
                Err(cause) => (cause.path().unwrap_or(folder).to_owned(), false),
            };
            let (path, size) = (relative(&real), real.symlink_metadata().map_or(0, |it| it.len()));
            if !is_clutter(&path) {
                entries.push(Entry { path, size, is_folder: false, is_link, index: paths.len() });
                paths.push(real);
            }
            if entries.len() == most {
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
