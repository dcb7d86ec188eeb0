//! Handing a page to the user's browser.

use std::{ffi::OsStr, io::Write};

use saltern_viewer::GamePage;

use crate::failure::{Failure, Outcome};

/// Writes the page to a temporary file, which stays so that its links keep working, and opens it.
pub(crate) fn show(page: &GamePage<'_>) -> Outcome {
    let written = tempfile::Builder::new().prefix("saltern-").suffix(".html").tempfile().and_then(
        |mut file| {
            file.write_all(page.to_html().as_bytes())?;
            Ok(file.keep()?.1)
        },
    );
    let path = written.map_err(|cause| Failure::run(format!("cannot write the page: {cause}")))?;
    note!("Page: {}", path.display());
    open(path.as_os_str());
    Ok(())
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
