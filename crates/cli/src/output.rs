//! Results: printing that survives a closed pipe, where `println!` panics, and files.

use std::{
    fmt::Arguments,
    io::{ErrorKind, Write},
};

pub(crate) use saltern_formats::files::printable;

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
