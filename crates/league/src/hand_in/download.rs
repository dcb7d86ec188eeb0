//! A whole class's hand-ins: a course site's download, or a folder with an entry for each student.

use std::{cell::RefCell, collections::BTreeMap, fs::File, path::Path};

use saltern_formats::files::decode_text;

use super::{
    HandIn, MAX_BUILT_BYTES, Refusal, clutter, gradescope,
    names::{CourseSite, SiteName, SiteTime, blackboard_receipt, without_canvas_number},
    source::{Entry, Source},
};
use crate::language::{extension, is_document, is_main_file};

/// Everything at the top of a download is in one of its two lists.
pub(crate) struct Download {
    pub submissions: Vec<Submission>,
    /// The files that are nobody's, such as a site's index.
    pub unclaimed: Vec<String>,
    source: RefCell<Source>,
}

/// All that one student has in a download.
#[derive(Clone, Debug)]
pub(crate) struct Submission {
    pub site: CourseSite,
    /// The site's id for the student. A plain folder gives none.
    pub id: Option<String>,
    pub name: String,
    pub email: Option<String>,
    /// At least one, the oldest first.
    pub attempts: Vec<SiteAttempt>,
    /// What the teacher should look at.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct SiteAttempt {
    /// Its name in the download.
    pub label: String,
    pub time: Option<SiteTime>,
    /// Canvas gives no time, but its uploads' numbers grow. This is the highest.
    pub number: Option<u64>,
    /// Whether the site marks it as late.
    pub late: bool,
    /// With paths from the top of the attempt.
    entries: Vec<Entry>,
    /// Whether its files lie at the top of the download, and not in a folder.
    is_loose: bool,
    problem: Option<Refusal>,
}

/// The entries under each name at the top. A file at the top has one, with an empty path.
type Tops = BTreeMap<String, Vec<Entry>>;

impl Download {
    /// Lists a zip or a folder. No hand-in is read until [`Self::files`] asks for it.
    pub fn open(path: &Path) -> Result<Self, Refusal> {
        let (source, entries) = if path.is_dir() {
            Source::folder(path, usize::MAX)?
        } else {
            Source::zip(File::open(path).map_err(|cause| cause.to_string())?)?
        };
        let mut tops = group_by_top(entries);
        if is_wrapped(&tops, path.is_dir()) {
            tops = group_by_top(tops.into_values().flatten());
        }
        let source = RefCell::new(source);
        let mut download = Self { submissions: Vec::new(), unclaimed: Vec::new(), source };
        download.take_gradescope(&mut tops)?;
        download.take_site_names(&mut tops);
        download.take_plain(tops);
        download.submissions.sort_by(|a, b| (&a.name, &a.id).cmp(&(&b.name, &b.id)));
        Ok(download)
    }

    pub fn files(&self, attempt: &SiteAttempt) -> Result<HandIn, Refusal> {
        attempt.problem.clone().map_or(Ok(()), Err)?;
        let mut all = HandIn::collect(&mut self.source.borrow_mut(), attempt.entries.clone())?;
        if attempt.is_loose
            && all.0.len() == 1
            && let Some((name, bytes)) = all.0.pop_first()
        {
            return HandIn::from_file(&name, bytes);
        }
        all.open_inner_zip()
    }

    fn read_text(&self, entry: &Entry) -> Result<String, String> {
        let bytes = self.source.borrow_mut().read(entry, MAX_BUILT_BYTES);
        let text = bytes.and_then(|bytes| Ok(decode_text(&bytes)?.into_owned()));
        text.map_err(|cause| cause.to_string())
    }

    fn take_gradescope(&mut self, tops: &mut Tops) -> Result<(), Refusal> {
        let Some(entries) = tops.remove(gradescope::FILE) else { return Ok(()) };
        let folders = self.read_text(&entries[0]).and_then(|text| gradescope::parse(&text));
        let folders = folders.map_err(|cause| format!("{}: {cause}", gradescope::FILE))?;
        let mut students = BTreeMap::<String, Submission>::new();
        for (folder, metadata) in
            folders.into_iter().filter(|(_, data)| !data.submitters.is_empty())
        {
            let mut attempt = SiteAttempt { time: metadata.time, ..SiteAttempt::new(&folder) };
            attempt.add(&folder, tops.remove(&folder).unwrap_or_default());
            let group: Vec<_> = metadata.submitters.iter().map(|one| one.name.clone()).collect();
            for gradescope::Submitter { name, id, email } in metadata.submitters {
                let key = id.clone().unwrap_or(folder.clone() + &name);
                let new = Submission { email, ..Submission::new(CourseSite::Gradescope, id, name) };
                let student = students.entry(key).or_insert(new);
                student.attempts.push(attempt.clone());
                if group.len() > 1 {
                    student.notes.push(format!("{folder} is a group's: {}", group.join(", ")));
                }
            }
        }
        self.submissions.extend(students.into_values().map(Submission::in_order));
        Ok(())
    }

    fn take_site_names(&mut self, tops: &mut Tops) {
        let names: Vec<_> = tops.keys().cloned().collect();
        let mut named: Vec<_> =
            names.iter().filter_map(|top| Some((top, SiteName::parse(top)?))).collect();
        // Names with dates, as in `ada_2030_11_5.zip`, look like Canvas's until an id repeats.
        let is_canvas = |name: &SiteName<'_>| name.site == CourseSite::Canvas;
        let mut owners = BTreeMap::new();
        if named.iter().filter(|(_, name)| is_canvas(name)).any(|(_, name)| {
            *owners.entry(name.id.clone()).or_insert(name.name.clone()) != name.name
        }) {
            named.retain(|(_, name)| !is_canvas(name));
        }
        let users = self.blackboard_users(&named, tops);

        let mut students = BTreeMap::<_, Submission>::new();
        for (top, name) in &named {
            let new = users.get(&name.id).cloned().unwrap_or_else(|| {
                Submission::new(name.site, Some(name.id.clone()), name.name.clone())
            });
            let attempts = &mut students.entry((new.site, new.id.clone())).or_insert(new).attempts;
            let known = attempts.iter().position(|attempt| attempt.label == name.attempt);
            let index = known.unwrap_or_else(|| {
                let (time, late) = (name.time, name.late);
                attempts.push(SiteAttempt { time, late, ..SiteAttempt::new(name.attempt) });
                attempts.len() - 1
            });
            attempts[index].number = attempts[index].number.max(name.number);
            attempts[index].add(name.file, tops.remove(*top).unwrap_or_default());
        }
        for mut student in students.into_values() {
            if student.site == CourseSite::Canvas {
                student.remove_canvas_numbers();
            }
            self.submissions.push(student.in_order());
        }
    }

    /// Who each `TITLE_USER` is. Both halves may hold underscores.
    fn blackboard_users(
        &self,
        named: &[(&String, SiteName<'_>)],
        tops: &Tops,
    ) -> BTreeMap<String, Submission> {
        let named = || named.iter().filter(|(_, name)| name.site == CourseSite::Blackboard);
        let student = |name: &str, user: &str| {
            Submission::new(CourseSite::Blackboard, Some(user.to_owned()), name.to_owned())
        };
        let mut users = BTreeMap::new();
        for (top, name) in named().filter(|(top, name)| **top == format!("{}.txt", name.attempt)) {
            let receipt = self.read_text(&tops[*top][0]).unwrap_or_default();
            if let Some((real_name, user)) = blackboard_receipt(&receipt)
                && name.id.ends_with(&format!("_{user}"))
            {
                users.insert(name.id.clone(), student(real_name, user));
            }
        }
        for (_, name) in named() {
            let mut starts = name.id.rmatch_indices('_').map(|(index, _)| &name.id[..=index]);
            let is_shared = |start: &&str| named().all(|(_, other)| other.id.starts_with(start));
            let title = starts.clone().find(is_shared).or(starts.next_back()).unwrap_or_default();
            let user = Some(&name.id[title.len()..]).filter(|user| !user.is_empty());
            let mut new = student(user.unwrap_or(&name.id), user.unwrap_or(&name.id));
            if name.id.matches('_').count() > 1 {
                let note =
                    format!("it has no receipt, so the user name is a part of `{}`", name.id);
                new.notes.push(note);
            }
            users.entry(name.id.clone()).or_insert(new);
        }
        users
    }

    fn take_plain(&mut self, tops: Tops) {
        let mut plain = Vec::new();
        for (top, entries) in tops {
            let is_file = is_file(&entries);
            if is_file && (is_document(&top) || extension(&top) == "toml") {
                self.unclaimed.push(top);
                continue;
            }
            let name = top.rsplit_once('.').filter(|_| is_file).map_or(&*top, |(stem, _)| stem);
            let mut student = Submission::new(CourseSite::Folder, None, name.to_owned());
            if name.strip_prefix("submission_").is_some_and(|rest| rest.parse::<u64>().is_ok()) {
                student.notes.push(format!("only {} can say whose this is", gradescope::FILE));
            }
            let mut attempt = SiteAttempt::new(&top);
            attempt.add(&top, entries);
            student.attempts.push(attempt);
            plain.push(student);
        }
        let names: Vec<_> = plain.iter().map(|student| student.name.to_lowercase()).collect();
        for (student, name) in plain.iter_mut().zip(&names) {
            if names.iter().filter(|other| *other == name).count() > 1 {
                student.notes.push(format!("several entries are named `{}`", student.name));
                student.name = format!("{} ({})", student.name, student.attempts[0].label);
            }
        }
        self.submissions.append(&mut plain);
    }
}

impl Submission {
    fn new(site: CourseSite, id: Option<String>, name: String) -> Self {
        Self { site, id, name, email: None, attempts: Vec::new(), notes: Vec::new() }
    }

    /// Sorts the attempts. If their times do not settle the order, none of them is taken.
    fn in_order(mut self) -> Self {
        // Canvas gives no time, but what is late came after what is not.
        self.attempts.sort_by_key(|attempt| (attempt.time, attempt.late));
        let is_ordered =
            |pair: &[SiteAttempt]| pair[0].time.is_some() || pair[0].late != pair[1].late;
        if !self.attempts.windows(2).all(is_ordered) {
            let labels: Vec<_> = self.attempts.iter().map(|attempt| &*attempt.label).collect();
            let problem = format!(
                "the times of its attempts cannot be read, so the latest is not known: `{}`",
                labels.join("`, `")
            );
            self.notes.push(problem.clone());
            self.attempts.truncate(1);
            self.attempts[0].problem = Some(problem);
        }
        self
    }

    /// Undoes Canvas's numbers, except where two files would then have one name.
    fn remove_canvas_numbers(&mut self) {
        for attempt in self.attempts.iter_mut().filter(|attempt| attempt.is_loose) {
            let own_name = |entry: &Entry| without_canvas_number(&entry.path);
            let names: Vec<_> = (attempt.entries.iter())
                .map(|entry| own_name(entry).unwrap_or(entry.path.clone()))
                .collect();
            for (entry, name) in attempt.entries.iter_mut().zip(&names) {
                if *name != entry.path && names.iter().filter(|other| *other == name).count() == 1 {
                    if names.len() > 1 && !is_document(name) && !is_main_file(name) {
                        self.notes.push(format!("`{}` is taken as `{name}`", entry.path));
                    }
                    entry.path.clone_from(name);
                }
            }
        }
    }
}

impl SiteAttempt {
    fn new(label: &str) -> Self {
        let (label, entries) = (label.to_owned(), Vec::new());
        Self {
            label,
            time: None,
            number: None,
            late: false,
            entries,
            is_loose: true,
            problem: None,
        }
    }

    /// Adds a folder's entries, or a loose file under the name `file`.
    fn add(&mut self, file: &str, mut entries: Vec<Entry>) {
        if is_file(&entries) {
            file.clone_into(&mut entries[0].path);
        } else {
            self.is_loose = false;
        }
        self.entries.extend(entries.into_iter().filter(|entry| !entry.path.is_empty()));
    }
}

fn is_file(entries: &[Entry]) -> bool {
    matches!(entries, [entry] if entry.path.is_empty() && !entry.is_folder)
}

fn group_by_top(entries: impl IntoIterator<Item = Entry>) -> Tops {
    let mut tops = Tops::new();
    for mut entry in entries {
        let path = entry.path.replace('\\', "/");
        let path = path.trim_start_matches("./");
        let (top, inside) = path.split_once('/').unwrap_or((path, ""));
        let is_hidden = top.starts_with('.') && top != "..";
        if !top.is_empty() && !is_hidden && !clutter::is_left_by_system(top) {
            inside.clone_into(&mut entry.path);
            tops.entry(top.to_owned()).or_default().push(entry);
        }
    }
    tops
}

/// Whether the only entry is a folder that holds the class, and not one student's.
fn is_wrapped(tops: &Tops, is_on_disk: bool) -> bool {
    let [(top, entries)] = tops.iter().collect::<Vec<_>>()[..] else { return false };
    let inside = || entries.iter().map(|entry| entry.path.split('/').next().unwrap_or_default());
    let is_from_a_site = |name: &str| name == gradescope::FILE || SiteName::parse(name).is_some();
    SiteName::parse(top).is_none()
        && !is_file(entries)
        && (inside().any(is_from_a_site) || !(is_on_disk || inside().any(is_main_file)))
}
