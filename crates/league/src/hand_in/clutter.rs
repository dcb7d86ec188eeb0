//! What systems, tools and the official kits leave in a bot's folder, and is no part of the bot.

/// The file at the top of every Python virtual environment, which works only where it was made.
pub(super) const ENVIRONMENT_MARK: &str = "pyvenv.cfg";

pub(super) fn is_left_by_system(name: &str) -> bool {
    ["__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini"].contains(&name) || name.starts_with("._")
}

pub(super) fn is_file(path: &str) -> bool {
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    is_folder(folders)
        || is_left_by_system(name)
        || ["halite", "halite.exe", "CMakeCache.txt"].contains(&name)
        || name.ends_with(".hlt")
        || (name.ends_with(".log") && (name.starts_with("bot-") || name.starts_with("errorlog-")))
}

pub(super) fn is_folder(path: &str) -> bool {
    const FOLDERS: [&str; 9] =
        ["__MACOSX", ".git", "__pycache__", "CMakeFiles", ".venv", "venv", ".vs", ".build", ".out"];
    let parts: Vec<_> = path.split('/').collect();
    parts.iter().any(|part| FOLDERS.contains(part))
        || parts.windows(2).any(|pair| matches!(pair, ["target", "debug" | "release"]))
}
