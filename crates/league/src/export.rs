//! The marks as a spreadsheet, or as a file for a course site's gradebook.

use std::{collections::HashMap, path::Path};

use saltern_arena::{Error, Result};
use saltern_formats::{
    files::{printable, spreadsheet_text},
    output::{Guard, Kind},
};

use crate::{
    hand_in::CourseSite,
    identity::Identity,
    marks::{Blank, Mark, Marks},
    standings::{Standings, StandingsRow},
    store::Status,
};

/// Excel reads a file without a byte order mark as another encoding.
const BYTE_ORDER_MARK: &str = "\u{feff}";
const FIRST_COLUMNS: &str =
    "name,status,version,language,games,rating,deviation,rank,final_rank,marked_version";
const LAST_COLUMNS: &str = "mark,problem,id,alias,handed_in,late";
const CANVAS_COLUMNS: &str = "Student,ID,SIS User ID,SIS Login ID,Section";
/// Moodle's gradebook finds students by the third or fourth. An assignment's grading worksheet needs
/// the first and the last two.
const MOODLE_COLUMNS: &str =
    "Identifier,Full name,ID number,Email address,Grade,Last modified (grade)";

const MARKS: Kind = Kind {
    name: "export of a league",
    recognises: |head| {
        let text = String::from_utf8_lossy(head);
        let mut lines = text.trim_start_matches(BYTE_ORDER_MARK).split('\n');
        let (first, second) = (lines.next().unwrap_or_default(), lines.next().unwrap_or_default());
        let is_plain = first.starts_with(FIRST_COLUMNS)
            && (first.ends_with(LAST_COLUMNS) || first.ends_with(",mark,problem"));
        // Canvas's own export indents the second row.
        let is_canvas =
            first.starts_with(CANVAS_COLUMNS) && second.starts_with("Points Possible,,,,,");
        is_plain || is_canvas || first == MOODLE_COLUMNS
    },
};

/// Who reads an export of the marks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gradebook {
    /// The teacher, who gets every part of each mark and its problems.
    Plain,
    /// Canvas's import of grades.
    Canvas,
    /// Moodle's import of grades, or an assignment's upload of a grading worksheet.
    Moodle,
}

/// A CSV file of the marks.
#[derive(Clone, Debug)]
pub struct Export {
    /// The file's content.
    pub bytes: Vec<u8>,
    /// Each reason why marks are blank, and how many it holds for.
    pub blank: Vec<(Blank, usize)>,
    /// The students who are left out, since the gradebook could not tell who they are.
    pub without_id: Vec<String>,
    /// Whether the deadline or an extension is still to come.
    pub provisional: bool,
}

type Rows = Vec<Vec<String>>;

impl Marks<'_> {
    /// Writes [`Self::csv`] to a file.
    pub fn export(&self, gradebook: Gradebook, path: &Path) -> Result<Export> {
        let output =
            Guard::new(self.context.own_files()).claim(path, MARKS).map_err(Error::input)?;
        self.context.store.verify()?;
        let export = self.csv(gradebook)?;
        output.write(&export.bytes).map(|()| export).map_err(|cause| Error::Run(cause.to_string()))
    }

    /// The marks in the form that `gradebook` reads.
    pub fn csv(&self, gradebook: Gradebook) -> Result<Export> {
        let (context, mut without_id) = (self.context, Vec::new());
        let (marks, rows) = context.store.snapshot(|| {
            let mut marks = self.all()?;
            marks.sort_by_key(|mark| mark.entrant.name.to_lowercase());
            let rows = match gradebook {
                Gradebook::Plain => self.plain_rows(&Standings::read(context)?, &marks),
                _ => self.gradebook_rows(gradebook, &marks, &mut without_id)?,
            };
            Ok((marks, rows))
        })?;
        let mut bytes = Vec::new();
        if gradebook == Gradebook::Plain || !rows.iter().flatten().all(|cell| cell.is_ascii()) {
            bytes.extend(BYTE_ORDER_MARK.as_bytes());
        }
        let mut writer = csv::Writer::from_writer(&mut bytes);
        rows.iter().try_for_each(|row| writer.write_record(row)).map_err(std::io::Error::from)?;
        drop(writer);
        let mut reasons: Vec<_> = marks.iter().flat_map(Mark::blanks).collect();
        reasons.sort();
        let blank = reasons.chunk_by(Blank::eq).map(|same| (same[0], same.len())).collect();
        let is_open = marks.first().is_some_and(|mark| mark.provisional);
        let provisional = is_open && context.calendar.deadline.is_some();
        Ok(Export { bytes, blank, without_id, provisional })
    }

    fn plain_rows(&self, standings: &Standings, marks: &[Mark]) -> Rows {
        let (rules, calendar) = (&self.context.settings.marks, &self.context.calendar);
        let names = rules.iter().map(|rule| text(&rule.name));
        let mut rows =
            vec![headings(FIRST_COLUMNS).chain(names).chain(headings(LAST_COLUMNS)).collect()];
        for row in &standings.entrants {
            let mark = marks.iter().find(|mark| mark.entrant.id == row.entrant);
            let mut finalists = standings.final_table.iter().flat_map(|table| &table.entrants);
            let mut cells = vec![
                text(&row.name),
                row.status.key().to_owned(),
                cell(row.version),
                text(&row.language),
                row.games.to_string(),
                cell(row.rating.map(|rating| rating.round() as i64)),
                cell(row.deviation.map(f64::round)),
                cell(row.rank),
                cell(finalists.find(|one| one.entrant == row.entrant).map(|one| one.rank)),
                cell(mark.and_then(|mark| Some(mark.version.as_ref()?.number))),
            ];
            let points = |index: usize| mark.and_then(|mark| mark.parts[index].points.ok());
            cells.extend((0..rules.len()).map(|index| cell(points(index))));
            cells.extend([
                cell(mark.and_then(Mark::total)),
                text(&problem(row, mark)),
                id_text(&row.id),
                text(&row.alias),
                cell(mark.and_then(|mark| Some(calendar.show(mark.handed_in?)))),
                cell(row.late.then_some("late")),
            ]);
            rows.push(cells);
        }
        rows
    }

    fn gradebook_rows(
        &self,
        gradebook: Gradebook,
        marks: &[Mark],
        without_id: &mut Vec<String>,
    ) -> Result<Rows> {
        let settings = &self.context.settings;
        let identities: HashMap<_, _> = self.context.store.identities()?.into_iter().collect();
        let mut rows: Rows = vec![headings(MOODLE_COLUMNS).collect()];
        if gradebook == Gradebook::Canvas {
            let most = settings.marks.iter().fold(0.0, |sum, rule| sum + rule.points);
            rows = vec![
                headings(CANVAS_COLUMNS).chain([text(&settings.title)]).collect(),
                headings("Points Possible,,,,").chain([most.to_string()]).collect(),
            ];
        }
        for mark in marks {
            let student = &identities[&mark.entrant.id];
            let Identity { name, number, username, email, section, .. } = student;
            let (name, total) = (text(name), cell(mark.total()));
            let (ids, row) = if gradebook == Gradebook::Canvas {
                let id = student.number_on(CourseSite::Canvas).unwrap_or_default();
                let [id, number, login] = [id, number, username].map(id_text);
                ([1, 2, 3], vec![name, id, number, login, text(section), total])
            } else {
                let participant = student.number_on(CourseSite::Moodle);
                let participant = cell(participant.map(|id| format!("Participant {id}")));
                (
                    [0, 2, 3],
                    vec![participant, name, id_text(number), id_text(email), total, "-".into()],
                )
            };
            if ids.iter().all(|&column| row[column].is_empty()) {
                without_id.push(mark.entrant.name.clone());
            } else {
                rows.push(row);
            }
        }
        Ok(rows)
    }
}

/// All that the teacher should know about a row, on one line.
fn problem(row: &StandingsRow, mark: Option<&Mark>) -> String {
    let blanks = mark.into_iter().flat_map(Mark::blanks);
    let mut problems: Vec<_> = blanks
        .map(|blank| {
            format!("blank, since {}: `saltern league {}`", blank.reason(), blank.command())
        })
        .collect();
    problems.extend(mark.into_iter().flat_map(|mark| mark.notes.clone()));
    problems.extend((row.status == Status::Withdrawn).then(|| "withdrawn".to_owned()));
    problems.extend(row.problem.iter().map(|problem| problem.reason.clone()));
    problems.retain(|problem| !problem.is_empty());
    problems.join("; ")
}

fn headings(columns: &str) -> impl Iterator<Item = String> {
    columns.split(',').map(str::to_owned)
}

fn cell(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

fn text(text: &str) -> String {
    spreadsheet_text(&printable(&text.split_whitespace().collect::<Vec<_>>().join(" ")))
}

/// An id must reach a gradebook as it is, so only what could be a formula is guarded.
fn id_text(id: &str) -> String {
    if id.starts_with(char::is_alphanumeric) { id.to_owned() } else { text(id) }
}
