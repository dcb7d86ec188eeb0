//! Takes in a whole class's hand-ins, and accounts for each.

use std::path::Path;

use saltern_arena::{Error, Result, require};

use crate::{
    class::{Class, matched_by_name},
    context::Context,
    hand_in::{Download, Submission},
    identity::{Identity, clean, clean_name},
    ids::EntrantId,
    records::{Added, HandIns, Receipt},
    store::{Origin, Status},
};

const UNLISTED: &str =
    "is a new row; if the class has this student under another id or name, `merge` the rows";

/// What became of everything in a download.
#[derive(Clone, Debug, Default)]
pub struct Intake {
    /// A row for each student.
    pub rows: Vec<IntakeRow>,
    /// What the teacher should look at, apart from single students.
    pub notes: Vec<String>,
    /// Why each entry that could not be given to a student was left out.
    pub errors: Vec<String>,
}

/// What became of one student's latest attempt in a download.
#[derive(Clone, Debug)]
pub struct IntakeRow {
    /// Its version, and whether that is new or late.
    pub receipt: Receipt,
    /// The course site's time, or else the attempt's name in the download.
    pub attempt: String,
    /// What the teacher should look at.
    pub notes: Vec<String>,
}

pub(crate) fn add_each(context: &Context, path: &Path, on_time: bool) -> Result<Intake> {
    HandIns(context).check_apart(path)?;
    let download = Download::open(path).map_err(|cause| Error::in_file(path, cause))?;
    require(!download.submissions.is_empty(), format!("{}: it holds no hand-ins", path.display()))?;
    let before = Class(context).all()?;
    // A new row may then be that of a listed student under another id or name.
    let is_anyone_missing = before.iter().any(|one| one.gets_mark() && one.latest.is_none());
    let identities: Vec<_> = download.submissions.iter().filter_map(identity).collect();
    let identified = Class(context).identify(&identities, false)?;
    let unclaimed =
        download.unclaimed.iter().map(|file| format!("{file}: is nobody's, and was not taken"));
    let notes = unclaimed.chain(matched_by_name(&identified)).collect();
    let (mut intake, mut identified) =
        (Intake { notes, ..Intake::default() }, identified.into_iter());
    let mut taken = Vec::<EntrantId>::new();
    for submission in &download.submissions {
        let student = match submission.id.as_ref().and_then(|_| identified.next()) {
            Some(student) => Ok((student.id, student.doubt)),
            None => by_name(context, submission, &taken).map(|id| (id, None)),
        };
        match student {
            Ok((id, doubt)) => {
                let mut row = take(context, &download, submission, id, on_time)?;
                let is_unlisted = is_anyone_missing && before.iter().all(|one| one.id != id);
                row.notes.extend(doubt.or(is_unlisted.then(|| UNLISTED.to_owned())));
                intake.rows.push(row);
                taken.push(id);
            }
            Err(Error::Input(cause)) => {
                intake.errors.push(format!("{}: {cause}", submission.attempts[0].label));
            }
            Err(error) => return Err(error),
        }
    }
    Ok(intake)
}

fn identity(submission: &Submission) -> Option<Identity> {
    let id = clean(submission.id.as_ref()?);
    Some(Identity {
        name: clean_name(&submission.name).unwrap_or(id.clone()),
        site_ids: vec![(submission.site, id)],
        email: submission.email.clone().unwrap_or_default(),
        ..Identity::default()
    })
}

/// The student whom a plain folder or file is named after.
fn by_name(context: &Context, submission: &Submission, taken: &[EntrantId]) -> Result<EntrantId> {
    let student = context.store.transaction(|| Class(context).find_or_add(&submission.name))?;
    let complaint = format!("another entry is {}'s too; add the right one alone", student.name);
    require(!taken.contains(&student.id), complaint).map(|()| student.id)
}

fn take(
    context: &Context,
    download: &Download,
    submission: &Submission,
    student: EntrantId,
    on_time: bool,
) -> Result<IntakeRow> {
    let (calendar, before) = (&context.calendar, Class(context).known(student)?);
    let mut last = None;
    for attempt in &submission.attempts {
        let packed = download.files(attempt).into();
        last = Some((attempt, HandIns(context).take_attempt(student, attempt, &packed, on_time)?));
    }
    let (attempt, receipt) = last.ok_or(Error::Run("a student has no attempt".to_owned()))?;
    let (mut notes, number) = (submission.notes.clone(), receipt.version);
    let latest = Class(context).known(student)?.latest;
    if let Some(latest) = latest.filter(|latest| latest.number != number) {
        let newest = latest.number;
        notes.push(format!(
            "this is version {number}; version {newest} came later, and stays the latest"
        ));
    } else if let Some(record) = before.latest_record.filter(|_| receipt.added == Added::New)
        && record.origin == Origin::Upload
        && attempt.time.is_none()
        && before.latest.is_some_and(|version| version.status == Status::Playing)
    {
        let uploaded = calendar.show(record.received);
        notes.push(format!("the download gives no time, and replaces the upload of {uploaded}"));
    }
    if receipt.late {
        let why = if attempt.late { "the course site marks it late" } else { "it is late" };
        notes.push(format!("{why}, so version {number} does not count for marks"));
    } else if attempt.late {
        notes.push("the course site marks it late, but it counts by the league's deadline".into());
    }
    if receipt.withdrawn {
        notes.push("the student is withdrawn, so it does not play".to_owned());
    }
    let time = attempt.time.map(|time| calendar.show(time.instant(&calendar.zone).into()));
    let mut attempt = time.unwrap_or(attempt.label.clone());
    if submission.attempts.len() > 1 {
        attempt = format!("{attempt}, the last of {}", submission.attempts.len());
    }
    Ok(IntakeRow { receipt, attempt, notes })
}
