//! Reading text as people save it, and writing files whole or not at all.

use std::{
    borrow::Cow,
    fs::File,
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use tempfile::NamedTempFile;

/// The largest parameter, roster or constants file, in bytes.
pub const MAX_SETTINGS_BYTES: u64 = 1 << 20;

/// Reads a small settings file in any encoding that [`decode_text`] knows.
pub fn read_settings(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_SETTINGS_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_SETTINGS_BYTES {
        return Err(io::Error::other("the file is larger than the limit of 1 MiB"));
    }
    Ok(decode_text(&bytes).replace("\r\n", "\n").replace('\r', "\n"))
}

/// Decodes UTF-8 or UTF-16, with or without a byte order mark. Anything else is read as Latin-1.
pub fn decode_text(bytes: &[u8]) -> Cow<'_, str> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = bytes.as_chunks().0.iter().map(|&pair| unit(pair)).collect();
        Cow::Owned(String::from_utf16_lossy(&units))
    };
    match bytes {
        [0xEF, 0xBB, 0xBF, text @ ..] => String::from_utf8_lossy(text),
        [0xFF, 0xFE, text @ ..] => utf16(text, u16::from_le_bytes),
        [0xFE, 0xFF, text @ ..] => utf16(text, u16::from_be_bytes),
        [1..=0x7F, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0, 1..=0x7F, ..] => utf16(bytes, u16::from_be_bytes),
        _ => str::from_utf8(bytes)
            .map_or_else(|_| bytes.iter().copied().map(char::from).collect(), Cow::Borrowed),
    }
}

/// A CSV cell that stays text: spreadsheets run what starts like a formula, and convert what starts
/// like a number.
pub fn spreadsheet_text(text: &str) -> String {
    let is_risky =
        |first: char| "=+-@".contains(first) || first.is_ascii_digit() || first.is_control();
    if text.trim_start_matches([' ', '.']).starts_with(is_risky) {
        format!("'{text}")
    } else {
        text.to_owned()
    }
}

/// Writes `bytes` to `path`, replacing what is there. A reader sees the old file or the new one.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A rename would swap out a link or a device such as /dev/stdout, instead of writing to it.
    let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    if target.metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return std::fs::write(path, bytes);
    }
    staged(&target, bytes)?.persist(&target)?;
    Ok(())
}

/// Writes `bytes` under the first of `paths` that is not taken, and returns it. The paths must
/// share a folder.
pub fn create(paths: impl IntoIterator<Item = PathBuf>, bytes: &[u8]) -> io::Result<PathBuf> {
    let mut waiting = None;
    for path in paths {
        let file = waiting.take().map_or_else(|| staged(&path, bytes), Ok)?;
        match file.persist_noclobber(&path) {
            Ok(_) => return Ok(path),
            Err(refusal) if refusal.error.kind() == io::ErrorKind::AlreadyExists => {
                waiting = Some(refusal.file)
            }
            Err(refusal) => return Err(refusal.error),
        }
    }
    Err(io::Error::new(io::ErrorKind::AlreadyExists, "the file exists already"))
}

/// The folder that holds `path`.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A hidden file beside `path`, which is deleted unless it is given a name.
fn staged(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    // Opened by hand for the usual permissions: a temporary file's are for its owner alone.
    let open = |path: &Path| File::options().write(true).create_new(true).open(path);
    let mut file = tempfile::Builder::new()
        .prefix(".saltern-")
        .suffix(".tmp")
        .make_in(folder_of(path), open)?;
    file.write_all(bytes)?;
    Ok(file)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_reads_the_same_in_every_encoding() {
        let little: Vec<u8> = "é=1".encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = "é=1".encode_utf16().flat_map(u16::to_be_bytes).collect();
        let marked = [[&[0xFF, 0xFE], &little[..]].concat(), [&[0xFE, 0xFF], &big[..]].concat()];
        for bytes in ["é=1".as_bytes(), "\u{feff}é=1".as_bytes(), b"\xE9=1", &marked[0], &marked[1]]
        {
            assert_eq!(decode_text(bytes), "é=1");
        }
    }

    #[test]
    fn create_never_overwrites_and_leaves_nothing_behind() {
        let folder = tempfile::tempdir().unwrap();
        let names = || ["a", "b"].map(|name| folder.path().join(name));
        assert_eq!(create(names(), b"1").unwrap(), names()[0]);
        assert_eq!(create(names(), b"2").unwrap(), names()[1]);
        assert_eq!(create(names(), b"3").unwrap_err().kind(), io::ErrorKind::AlreadyExists);
        assert_eq!(names().map(|path| std::fs::read(path).unwrap()), [b"1", b"2"]);
        assert_eq!(folder.path().read_dir().unwrap().count(), 2);
    }
}
