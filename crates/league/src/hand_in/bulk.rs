//! A whole class's hand-ins: a folder of them, or a course site's bulk download.

use std::{collections::BTreeMap, fs::File, path::Path};

use super::{
    DOCUMENTS, HandIn, Refusal, extension, is_clutter,
    source::{Entry, Source},
};

/// Whose a file or folder at the top is.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Author {
    pub name: String,
    /// Tells namesakes apart.
    pub id: String,
}

/// Each author's name and hand-in, which is read only when its turn comes.
pub(crate) fn each(
    path: &Path,
) -> Result<impl Iterator<Item = (String, Result<HandIn, Refusal>)> + use<>, Refusal> {
    let (mut source, mut entries) = if path.is_dir() {
        Source::folder(path, usize::MAX)?
    } else {
        Source::zip(File::open(path).map_err(|cause| cause.to_string())?)?
    };
    entries.iter_mut().for_each(|entry| entry.path = entry.path.replace('\\', "/"));
    entries.retain(|entry| !entry.is_folder && !is_clutter(&entry.path));
    if !path.is_dir() {
        remove_wrapping_folder(&mut entries);
    }
    let mut groups = BTreeMap::<Author, (bool, Vec<Entry>)>::new();
    for mut entry in entries {
        let (top, inside) = entry.path.split_once('/').unwrap_or((&entry.path, ""));
        let (author, file) = match course_site_name(top) {
            Some(named) => named,
            None if top.starts_with('.') && top != ".." => continue,
            None if inside.is_empty() && is_document(top) => continue,
            None => {
                let stem =
                    top.rsplit_once('.').filter(|_| inside.is_empty()).map_or(top, |it| it.0);
                (Author { name: stem.to_owned(), id: top.to_owned() }, top)
            }
        };
        let is_loose = inside.is_empty();
        entry.path = if is_loose { file } else { inside }.to_owned();
        if !entry.path.is_empty() {
            groups.entry(author).or_insert((is_loose, Vec::new())).1.push(entry);
        }
    }
    let names: Vec<_> = groups.keys().map(|author| author.name.to_lowercase()).collect();
    Ok(groups.into_iter().map(move |(Author { name, id }, (is_loose, entries))| {
        let hand_in = HandIn::collect(&mut source, entries).and_then(|mut all| {
            match all.0.first_entry().filter(|_| is_loose).map(|it| it.key().clone()) {
                Some(file) if all.0.len() == 1 => {
                    HandIn::from_file(&file, all.0.remove(&file).unwrap_or_default())
                }
                _ => all.unwrap_zip(),
            }
        });
        let lower = name.to_lowercase();
        let has_namesake = names.iter().filter(|it| **it == lower).count() > 1;
        (if has_namesake { format!("{name} ({id})") } else { name }, hand_in)
    }))
}

fn is_document(name: &str) -> bool {
    let extension = extension(name);
    DOCUMENTS.iter().chain(&["csv", "xlsx", "toml"]).any(|it| *it == extension)
}

fn remove_wrapping_folder(entries: &mut [Entry]) {
    let Some((top, _)) = entries.first().and_then(|it| it.path.split_once('/')) else { return };
    let prefix = format!("{top}/");
    let is_outside_a_bot = |entry: &Entry| {
        entry.path.strip_prefix(&prefix).is_some_and(|it| !it.to_lowercase().starts_with("mybot."))
    };
    if course_site_name(top).is_none() && entries.iter().all(is_outside_a_bot) {
        entries.iter_mut().for_each(|entry| drop(entry.path.drain(..prefix.len())));
    }
}

/// The author and the file's own name, in the names that course sites give to downloads.
pub(super) fn course_site_name(name: &str) -> Option<(Author, &str)> {
    let author = |name: &str, id: &str| Author { name: name.to_owned(), id: id.to_owned() };
    let is_number = |text: &str| !text.is_empty() && text.chars().all(|it| it.is_ascii_digit());
    // Moodle: NAME_ID_assignsubmission_file_FILE
    if let Some((who, rest)) = name.split_once("_assignsubmission_") {
        let (name, id) = who.rsplit_once('_')?;
        return Some((author(name, id), rest.split_once('_').map_or("", |it| it.1)));
    }
    // Blackboard: ASSIGNMENT_USER_attempt_TIME_FILE
    if let Some((who, rest)) = name.split_once("_attempt_") {
        let user = who.split_once('_')?.1;
        return Some((author(user, user), rest.split_once('_').map_or("", |it| it.1)));
    }
    // Brightspace: ID-ID - NAME - TIME - FILE
    if let [ids, name, _, file @ ..] = &name.splitn(4, " - ").collect::<Vec<_>>()[..]
        && let Some((id, _)) = ids.split_once('-').filter(|it| is_number(it.0) && is_number(it.1))
    {
        return Some((author(name, id), file.first().copied().unwrap_or_default()));
    }
    // Canvas: NAME_[LATE_]ID_ID_FILE
    let (who, rest) = name.split_once('_')?;
    match rest.strip_prefix("LATE_").unwrap_or(rest).splitn(3, '_').collect::<Vec<_>>()[..] {
        [id, upload, file] if is_number(id) && is_number(upload) => Some((author(who, id), file)),
        _ => None,
    }
}
