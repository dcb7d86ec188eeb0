//! Handing a page to the user's browser.

use std::ffi::OsStr;

use saltern_viewer::GamePage;

use crate::failure::{Failure, Outcome};

/// Writes the page to a temporary file and opens it.
pub(crate) fn show(page: &GamePage<'_>) -> Outcome {
    let opened = page.write_temporary(&std::env::temp_dir(), |path| {
        note!("Page: {}", path.display());
        open(path.as_os_str());
    });
    opened.map_err(|cause| Failure::run(format!("cannot write the page: {cause}")))
}

/// `BROWSER` names a program; set but empty, it means none. The page is there either way, so a
/// failure is only noted.
pub(super) fn open(target: &OsStr) {
    let opened = match std::env::var("BROWSER") {
        Ok(program) if program.is_empty() => Ok(()),
        Ok(program) => open::with_detached(target, program),
        Err(_) => open::that_detached(target),
    };
    if let Err(cause) = opened {
        note!("No browser could be started ({cause}); open the page by hand.");
    }
}
