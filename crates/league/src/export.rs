//! The marks as a spreadsheet.

use std::path::Path;

use saltern_formats::{
    files::{printable, spreadsheet_text},
    output::{Guard, Kind},
};

use crate::{Error, League, Result};

/// Excel reads a file without a byte order mark as another encoding.
const FIRST_COLUMNS: &str = "\u{feff}name,status,version,language,games,rating,deviation,rank,";
const MARKS: Kind = Kind {
    name: "export of a league",
    recognises: |head| {
        let heading = head.split(|&byte| byte == b'\n').next().unwrap_or_default();
        heading.starts_with(FIRST_COLUMNS.as_bytes()) && heading.ends_with(b",mark,problem")
    },
};

impl League {
    /// Writes a row for each entrant, and returns how many marks are blank for want of games.
    pub fn export_marks(&self, path: &Path) -> Result<usize> {
        let output = Guard::new(self.own_files()).claim(path, MARKS).map_err(Error::input)?;
        let (bytes, blank) = self.marks_csv()?;
        output.write(&bytes).map(|()| blank).map_err(|cause| Error::Run(cause.to_string()))
    }

    pub(crate) fn marks_csv(&self) -> Result<(Vec<u8>, usize)> {
        fn cell(value: Option<impl ToString>) -> String {
            value.map(|value| value.to_string()).unwrap_or_default()
        }
        let (standings, marks) =
            self.store.snapshot(|| Ok((self.standings()?, self.marks(None)?)))?;
        let rules = &self.settings.marks;
        let mut heading: Vec<_> = FIRST_COLUMNS.split_terminator(',').map(str::to_owned).collect();
        heading.extend(["final_rank", "marked_version"].map(str::to_owned));
        heading.extend(rules.iter().map(|rule| spreadsheet_text(&printable(&rule.name))));
        heading.extend(["mark", "problem"].map(str::to_owned));
        let mut rows = vec![heading];
        for row in &standings.entrants {
            let mark = marks.iter().find(|mark| mark.entrant.id == row.id);
            let mut finalists = standings.final_table.iter().flat_map(|table| &table.entrants);
            let mut cells = vec![
                spreadsheet_text(&row.name),
                row.status.key(),
                cell(row.version),
                spreadsheet_text(&row.language),
                row.games.to_string(),
                cell(row.rating.map(|it| it.round() as i64)),
                cell(row.deviation.map(f64::round)),
                cell(row.rank),
                cell(finalists.find(|it| it.id == row.id).map(|it| it.rank)),
                cell(mark.and_then(|mark| Some(mark.entrant.playing.as_ref()?.number))),
            ];
            cells.extend(
                (0..rules.len()).map(|index| cell(mark.and_then(|it| it.parts[index].points))),
            );
            cells.push(cell(mark.and_then(|mark| mark.total())));
            let reason = row.problem.as_ref().map_or("", |problem| &problem.reason);
            cells.push(spreadsheet_text(&printable(
                &reason.split_whitespace().collect::<Vec<_>>().join(" "),
            )));
            rows.push(cells);
        }
        let mut bytes = Vec::new();
        let mut writer = csv::Writer::from_writer(&mut bytes);
        rows.iter().try_for_each(|row| writer.write_record(row)).map_err(std::io::Error::from)?;
        drop(writer);
        Ok((bytes, marks.iter().filter(|mark| mark.total().is_none()).count()))
    }
}
