//! Telling whether a file has been written to, and whether it holds the same bytes.

use std::{
    fs::{File, Metadata},
    io::{self, Read, Seek, SeekFrom},
    path::Path,
    time::{Duration, SystemTime},
};

use sha2::{Digest, Sha256};

/// A larger file is known by its length, its two ends and its date, so that a run starts promptly.
pub(super) const LARGEST_HASHED: u64 = 32 << 20;
const END_BYTES: u64 = 1 << 20;
/// The coarsest dates that file systems keep, which are FAT's.
const DATE_RESOLUTION: Duration = Duration::from_secs(2);

/// What the file system says of a file. It differs after a write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Stamp {
    pub length: u64,
    modified: Option<SystemTime>,
    /// It shows a replacement that keeps the length and the date, as `cp -p` may make.
    replaced: (i64, i64),
}

impl Stamp {
    pub fn of(path: &Path) -> Option<Self> {
        path.metadata().ok().as_ref().map(Self::from)
    }

    /// Whether a later write is sure to give another stamp.
    pub fn is_settled(&self) -> bool {
        let age = |time: SystemTime| time.elapsed().unwrap_or_else(|ahead| ahead.duration());
        self.modified.is_some_and(|time| age(time) > DATE_RESOLUTION)
    }

    pub fn date(&self) -> String {
        format!("@{}", since_epoch(self.modified).as_nanos())
    }

    /// The bytes that [`fingerprint`] reads.
    pub fn cost(&self) -> u64 {
        if self.length > LARGEST_HASHED { 2 * END_BYTES } else { self.length }
    }
}

impl From<&Metadata> for Stamp {
    fn from(metadata: &Metadata) -> Self {
        #[cfg(unix)]
        let replaced = {
            use std::os::unix::fs::MetadataExt;
            (metadata.ctime(), metadata.ctime_nsec())
        };
        #[cfg(not(unix))]
        let replaced = (since_epoch(metadata.created().ok()).as_nanos() as i64, 0);
        Self { length: metadata.len(), modified: metadata.modified().ok(), replaced }
    }
}

fn since_epoch(time: Option<SystemTime>) -> Duration {
    time.and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok()).unwrap_or_default()
}

/// The file's SHA-256 and the bytes that it covers. A large file's is followed by its date.
pub(super) fn fingerprint(path: &Path, stamp: &Stamp) -> io::Result<(String, Vec<u8>)> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    if stamp.length <= LARGEST_HASHED {
        file.read_to_end(&mut bytes)?;
        return Ok((sha256(&bytes), bytes));
    }
    for end in [SeekFrom::Start(0), SeekFrom::End(-(END_BYTES as i64))] {
        file.seek(end)?;
        (&file).take(END_BYTES).read_to_end(&mut bytes)?;
    }
    Ok((format!("{}+{}{}", sha256(&bytes), stamp.length, stamp.date()), bytes))
}

/// The part of a fingerprint that a copy on another machine shares.
pub(super) fn without_date(fingerprint: &str) -> &str {
    fingerprint.split_once('@').map_or(fingerprint, |(contents, _)| contents)
}

pub(crate) fn sha256(bytes: impl AsRef<[u8]>) -> String {
    format!("{:x}", Sha256::digest(bytes))
}
