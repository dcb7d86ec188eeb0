//! Reading text as people save it, and writing files whole or not at all.

use std::{
    borrow::Cow,
    fs::File,
    io::{self, Read, Write},
    path::{Path, PathBuf},
    time::Duration,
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
    Ok(decode_text(&bytes)?.replace("\r\n", "\n").replace('\r', "\n"))
}

/// Decodes UTF-8, or what a byte order mark names.
#[cfg(not(target_family = "wasm"))]
pub fn decode_text(bytes: &[u8]) -> io::Result<Cow<'_, str>> {
    let (text, encoding, malformed) = encoding_rs::UTF_8.decode(bytes);
    if malformed {
        let reason = format!("the text is not valid {}; save it as UTF-8", encoding.name());
        return Err(io::Error::new(io::ErrorKind::InvalidData, reason));
    }
    Ok(text)
}

/// Decodes UTF-8. The library's tables of other encodings would add 130 kB to the studio's download.
#[cfg(target_family = "wasm")]
pub fn decode_text(bytes: &[u8]) -> io::Result<Cow<'_, str>> {
    let reason = "the text is not valid UTF-8; save it as UTF-8";
    let text =
        str::from_utf8(bytes).map_err(|_| io::Error::new(io::ErrorKind::InvalidData, reason))?;
    Ok(text.trim_start_matches('\u{feff}').into())
}

/// Someone else's text, with nothing in it that a terminal would obey.
pub fn printable(text: &str) -> String {
    text.chars().map(|letter| if letter.is_control() { '\u{fffd}' } else { letter }).collect()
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
///
/// This is for files that Saltern names, in its own folders. Others go through [`crate::output`].
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if is_stream(path) {
        return std::fs::write(path, bytes);
    }
    let target = link_target(path);
    let mut file = staged(&target, bytes)?;
    // On Windows a virus scanner or an indexer may hold either file for a moment.
    for _ in 0..20 {
        match file.persist(&target) {
            Err(refusal) if is_held_open(&refusal.error) => file = refusal.file,
            result => return Ok(result.map(drop)?),
        }
        std::thread::sleep(Duration::from_millis(100));
    }
    Err(held_open())
}

/// Windows answers "access denied" or "sharing violation" for a file that another program holds.
fn is_held_open(error: &io::Error) -> bool {
    cfg!(windows) && matches!(error.raw_os_error(), Some(5 | 32))
}

fn held_open() -> io::Error {
    io::Error::new(io::ErrorKind::ResourceBusy, "it is open in another program, or protected")
}

/// On Windows, refuses a file that another program holds, and a name that cannot be a file's:
/// `12:30.csv` would be a hidden stream of the file `12`, and `con.csv` the console.
pub(crate) fn check_for_windows(path: &Path) -> io::Result<()> {
    if !cfg!(windows) {
        return Ok(());
    }
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
    let is_port = matches!(
        stem.as_bytes(),
        [b'C', b'O', b'M', b'1'..=b'9'] | [b'L', b'P', b'T', b'1'..=b'9']
    );
    if is_port
        || ["CON", "PRN", "AUX", "NUL"].contains(&&*stem)
        || name.contains(|letter| letter < ' ' || r#"<>:"|?*"#.contains(letter))
        || name.ends_with(['.', ' '])
    {
        let reason =
            r#"Windows does not allow a device's name, a final dot or space, or any of <>:"|?*"#;
        return Err(io::Error::new(io::ErrorKind::InvalidFilename, reason));
    }
    let is_writable =
        path.metadata().is_ok_and(|file| file.is_file() && !file.permissions().readonly());
    if is_writable
        && File::options().write(true).open(path).is_err_and(|error| is_held_open(&error))
    {
        return Err(held_open());
    }
    Ok(())
}

/// Whether `path` is a device or a pipe, such as /dev/stdout, which keeps nothing to be lost.
pub(crate) fn is_stream(path: &Path) -> bool {
    (cfg!(windows) && path.as_os_str().eq_ignore_ascii_case("nul"))
        || path.metadata().is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir())
}

/// A rename onto a link would replace the link, and not the file that it leads to.
fn link_target(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// Fails now if a file could not be made at `path` later.
pub fn check_creatable(path: &Path) -> io::Result<()> {
    check_for_windows(path)?;
    let is_folder = path.to_string_lossy().ends_with(std::path::is_separator);
    let folder = if is_folder { path } else { folder_of(path) };
    if !folder.is_dir() {
        let reason = format!("there is no folder {}", folder.display());
        return Err(io::Error::new(io::ErrorKind::NotFound, reason));
    }
    staged(&link_target(path), b"").map(drop).map_err(|cause| cause.kind().into())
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
        for bytes in ["é=1".as_bytes(), "\u{feff}é=1".as_bytes(), &marked[0], &marked[1]] {
            assert_eq!(decode_text(bytes).unwrap(), "é=1");
        }
        assert!(decode_text(b"\xE9=1").unwrap_err().to_string().contains("save it as UTF-8"));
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
