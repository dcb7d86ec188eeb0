//! The one guard that decides whether a file may be written over.
//!
//! A command claims each of its outputs before it does any work. A claim is granted if nothing can
//! be lost: the file is new or empty, or its content shows it to be an earlier output of its kind.

use std::{
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
};

use crate::files;

/// How much of a file [`Kind::recognises`] is shown.
pub const HEAD_BYTES: u64 = 1 << 20;

/// A kind of output. The code that writes a format defines its kind.
#[derive(Clone, Copy, Debug)]
pub struct Kind {
    /// What users call it, such as "arena report".
    pub name: &'static str,
    /// Whether a file that begins with these bytes is such an output, and holds nothing of the user's.
    pub recognises: fn(&[u8]) -> bool,
}

/// Why a file was not written.
#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {cause}", path.display())]
pub struct OutputError {
    /// The file.
    pub path: PathBuf,
    /// The reason, which has [`io::ErrorKind::AlreadyExists`] if something would have been lost.
    pub cause: io::Error,
}

/// The inputs and the outputs of one command.
#[derive(Debug, Default)]
pub struct Guard {
    inputs: Vec<PathBuf>,
    outputs: Vec<PathBuf>,
}

impl Guard {
    /// A guard for a command that reads `inputs`. They need not exist yet, as a database may not.
    pub fn new(inputs: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { inputs: inputs.into_iter().map(Into::into).collect(), outputs: Vec::new() }
    }

    /// The right to write an output of `kind` to `path`. Nothing is written yet.
    pub fn claim(&mut self, path: &Path, kind: Kind) -> Result<Output, OutputError> {
        let output = Output { path: path.to_owned(), kind };
        if !files::is_stream(path) {
            files::check_for_windows(path)
                .and_then(|()| self.check_apart(path))
                .and_then(|()| check_replaceable(path, kind))
                .and_then(|()| files::check_creatable(path))
                .map_err(|cause| output.error(cause))?;
            self.outputs.push(path.to_owned());
        }
        Ok(output)
    }

    fn check_apart(&self, path: &Path) -> io::Result<()> {
        if self.inputs.iter().any(|input| is_same_file(input, path)) {
            Err(would_lose("it is an input of this command".into()))
        } else if self.outputs.iter().any(|output| is_same_file(output, path)) {
            Err(would_lose("another output of this command goes there".into()))
        } else {
            Ok(())
        }
    }
}

/// A file that may be written.
#[derive(Clone, Debug)]
pub struct Output {
    path: PathBuf,
    kind: Kind,
}

impl Output {
    /// Where it goes.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Writes the file whole. What is there is checked again, since a run may have taken hours.
    pub fn write(&self, bytes: &[u8]) -> Result<(), OutputError> {
        check_replaceable(&self.path, self.kind)
            .and_then(|()| files::replace(&self.path, bytes))
            .map_err(|cause| self.error(cause))
    }

    /// Opens the file empty, for an output that is written as a game goes on.
    pub fn open(&self) -> Result<File, OutputError> {
        self.write(b"")?;
        File::options().write(true).open(&self.path).map_err(|cause| self.error(cause))
    }

    fn error(&self, cause: io::Error) -> OutputError {
        OutputError { path: self.path.clone(), cause }
    }
}

fn check_replaceable(path: &Path, kind: Kind) -> io::Result<()> {
    let metadata = match fs::metadata(path) {
        _ if files::is_stream(path) => return Ok(()),
        Ok(metadata) => metadata,
        Err(_) if path.is_symlink() => return Err(would_lose("it is a link to nothing".into())),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(()),
        Err(cause) => return Err(cause),
    };
    if metadata.is_dir() {
        let reason = "it is a folder, and a file is needed";
        return Err(io::Error::new(io::ErrorKind::IsADirectory, reason));
    }
    if metadata.permissions().readonly() {
        return Err(would_lose("it is read-only".into()));
    }
    let mut head = Vec::new();
    File::open(path)?.take(HEAD_BYTES).read_to_end(&mut head)?;
    if head.is_empty() || (kind.recognises)(&head) {
        return Ok(());
    }
    let name = kind.name;
    Err(would_lose(format!(
        "it exists, and is no earlier {name}; choose another name, or remove it"
    )))
}

fn would_lose(reason: String) -> io::Error {
    io::Error::new(io::ErrorKind::AlreadyExists, reason)
}

/// Whether two paths name one file, or would once it is made.
fn is_same_file(a: &Path, b: &Path) -> bool {
    if a.is_file() || b.is_file() {
        // Opening a named pipe to compare it would wait for its writer.
        return a.is_file() && b.is_file() && same_file::is_same_file(a, b).unwrap_or(false);
    }
    let name = |path: &Path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if cfg!(any(windows, target_os = "macos")) { name.to_lowercase() } else { name.into() }
    };
    name(a) == name(b)
        && same_file::is_same_file(files::folder_of(a), files::folder_of(b)).unwrap_or(false)
}

#[cfg(test)]
mod tests {
    use super::*;

    const REPORT: Kind = Kind { name: "report", recognises: |head| head.starts_with(b"report") };

    fn refusal(guard: &mut Guard, path: &Path) -> String {
        guard.claim(path, REPORT).unwrap_err().cause.to_string()
    }

    #[test]
    fn only_nothing_or_an_earlier_output_of_the_kind_is_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out");
        for earlier in [None, Some(""), Some("report 1")] {
            earlier.inspect(|text| fs::write(&path, text).unwrap());
            Guard::default().claim(&path, REPORT).unwrap().write(b"report 2").unwrap();
            assert_eq!(fs::read(&path).unwrap(), b"report 2");
        }
        let claimed = Guard::default().claim(&path, REPORT).unwrap();
        fs::write(&path, "import halite").unwrap();
        assert!(refusal(&mut Guard::default(), &path).contains("is no earlier report"));
        assert!(claimed.write(b"report 3").is_err() && claimed.open().is_err());
        assert_eq!(fs::read(&path).unwrap(), b"import halite");
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }

    #[test]
    fn inputs_and_other_outputs_are_refused_under_any_name() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        fs::write(path("input"), "report").unwrap();
        fs::hard_link(path("input"), path("link")).unwrap();
        fs::create_dir(path("sub")).unwrap();
        let mut guard = Guard::new([path("input"), path("new.db")]);
        for name in ["input", "link", "sub/../input", "new.db"] {
            assert_eq!(refusal(&mut guard, &path(name)), "it is an input of this command");
        }
        guard.claim(&path("out"), REPORT).unwrap();
        assert!(refusal(&mut guard, &path("sub/../out")).starts_with("another output"));
        assert!(refusal(&mut guard, &path("sub")).starts_with("it is a folder"));
        assert!(refusal(&mut guard, &path("none/out")).starts_with("there is no folder"));
    }

    #[test]
    fn a_read_only_output_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out");
        fs::write(&path, "report").unwrap();
        let mut permissions = path.metadata().unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(&path, permissions).unwrap();
        assert_eq!(refusal(&mut Guard::default(), &path), "it is read-only");
    }
}
