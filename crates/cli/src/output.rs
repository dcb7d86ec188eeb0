//! Results: printing that survives a closed pipe, where `println!` panics, and files.

use std::{
    fmt::Arguments,
    io::{ErrorKind, Write},
    path::{Path, PathBuf},
};

use saltern_formats::files;
pub(crate) use saltern_formats::files::printable;

use crate::failure::{Failure, Outcome};

/// Prints a line of results on stdout.
macro_rules! say {
    ($($argument:tt)*) => { $crate::output::to_stdout(format_args!($($argument)*)) };
}

/// Prints a line of progress or complaint on stderr.
macro_rules! note {
    ($($argument:tt)*) => { $crate::output::to_stderr(format_args!($($argument)*)) };
}

/// A reader such as `head` may leave early. Any other failure loses results, and ends the program.
pub(crate) fn to_stdout(line: Arguments<'_>) {
    if let Err(error) = writeln!(std::io::stdout(), "{line}")
        && error.kind() != ErrorKind::BrokenPipe
    {
        note!("error: cannot write to stdout: {error}");
        std::process::exit(1);
    }
}

/// One write, so that the lines of engines that share a log stay whole.
pub(crate) fn to_stderr(line: Arguments<'_>) {
    let _ = std::io::stderr().write_all(format!("{line}\n").as_bytes());
}

/// Refuses, before any work, a file of results that has no folder or is one of the `inputs`.
pub(crate) fn check_file<'a>(
    file: &Path,
    inputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Outcome {
    let (name, folder) = (file.display(), files::folder_of(file));
    let real = file.canonicalize().ok();
    if !folder.is_dir() {
        Err(Failure::input(format!("{name}: there is no folder {}", folder.display())))
    } else if file.is_dir() {
        Err(Failure::input(format!("{name} is a folder, and a file is needed")))
    } else if real.is_some() && inputs.into_iter().any(|input| input.canonicalize().ok() == real) {
        Err(Failure::input(format!("{name} is an input, and would be written over")))
    } else {
        Ok(())
    }
}
