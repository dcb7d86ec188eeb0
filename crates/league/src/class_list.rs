//! Reads a class list as a course site exports it, or as a spreadsheet saves that.

use std::{fs::File, io::Read, path::Path};

use saltern_arena::{Error, Result, require};
use saltern_formats::files::decode_text;

use crate::{
    hand_in::CourseSite,
    identity::{Identity, clean, clean_name},
};

const MAX_BYTES: u64 = 10 << 20;
const MAX_STUDENTS: usize = 5000;
/// How far down the headings are looked for.
const MAX_TITLE_ROWS: usize = 30;
/// The names of rows that a spreadsheet adds below a table.
const SUMMARIES: [&str; 5] = ["total", "grand total", "sum", "average", "count"];

pub(crate) struct ClassList {
    pub students: Vec<Identity>,
    /// What the teacher should look at, such as a row that was left out.
    pub notes: Vec<String>,
}

/// The places of the columns that matter.
struct Columns {
    full_name: Option<usize>,
    first_name: Option<usize>,
    last_name: Option<usize>,
    site_id: Option<(CourseSite, usize)>,
    number: Option<usize>,
    username: Option<usize>,
    email: Option<usize>,
    section: Option<usize>,
}

impl Columns {
    /// `None` unless `row` has a heading for names.
    fn of(row: &[String]) -> Option<Self> {
        let plain = |cell: &String| cell.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        let headings: Vec<_> = row.iter().map(plain).collect();
        let find = |names: &[&str]| {
            names.iter().find_map(|name| headings.iter().position(|heading| heading == name))
        };
        let username = find(&["username", "sisloginid", "loginid", "login"]);
        let is_canvas = find(&["student"]).and(find(&["sisuserid", "sisloginid", "section"]));
        let is_blackboard = find(&["lastaccess", "availability", "studentid"]);
        let site_id = [
            (CourseSite::Moodle, find(&["identifier"])),
            (CourseSite::Canvas, is_canvas.and(find(&["id"]))),
            (CourseSite::Blackboard, is_blackboard.and(username)),
        ];
        let site_id = site_id.into_iter().find_map(|(site, column)| Some((site, column?)));
        let numbers =
            ["idnumber", "sisuserid", "orgdefinedid", "studentid", "studentnumber", "sid"];
        let columns = Self {
            full_name: find(&["fullname", "student", "studentname", "name"]),
            first_name: find(&["firstname", "givenname"]),
            last_name: find(&["lastname", "surname", "familyname"]),
            site_id,
            number: find(&numbers).or(find(&["id", "userid"]).filter(|_| site_id.is_none())),
            username,
            email: find(&["emailaddress", "email"]),
            section: find(&["section"]),
        };
        columns.full_name.or(columns.first_name.and(columns.last_name)).map(|_| columns)
    }

    fn has_id(&self) -> bool {
        self.site_id.is_some() || self.number.or(self.username).or(self.email).is_some()
    }

    fn read(&self, row: &[String]) -> Identity {
        let cell =
            |column: Option<usize>| column.and_then(|at| row.get(at)).map_or("", String::as_str);
        // Brightspace puts # before an id, and a spreadsheet may put an apostrophe.
        let id = |column| cell(column).trim_start_matches(['#', '\'']).to_owned();
        let name = match self.first_name.zip(self.last_name) {
            Some(_) => clean(&format!("{} {}", cell(self.first_name), cell(self.last_name))),
            None => cell(self.full_name).to_owned(),
        };
        let site_id = self.site_id.map(|(site, column)| match (site, id(Some(column))) {
            // It is "Participant 101".
            (CourseSite::Moodle, id) => {
                (site, id.trim_start_matches(|c: char| !c.is_numeric()).into())
            }
            other => other,
        });
        Identity {
            name,
            site_ids: site_id.into_iter().filter(|(_, id)| !id.is_empty()).collect(),
            number: id(self.number),
            username: id(self.username),
            email: id(self.email),
            section: cell(self.section).to_owned(),
        }
    }
}

impl ClassList {
    pub fn read(path: &Path) -> Result<Self> {
        let read = || {
            let mut bytes = Vec::new();
            let file = File::open(path).map_err(Error::input)?;
            file.take(MAX_BYTES + 1).read_to_end(&mut bytes).map_err(Error::input)?;
            require(bytes.len() as u64 <= MAX_BYTES, "it is larger than the limit of 10 MiB")?;
            require(
                !bytes.starts_with(b"PK\x03\x04"),
                "it is a workbook or a zip; save it as CSV",
            )?;
            Self::parse(&decode_text(&bytes).map_err(Error::input)?)
        };
        read().map_err(|cause| Error::in_file(path, cause))
    }

    fn parse(text: &str) -> Result<Self> {
        let headings = |separator| {
            let rows = rows(text, separator).take(MAX_TITLE_ROWS).enumerate();
            rows.filter_map(move |(index, row)| Some((separator, index, Columns::of(&row)?)))
        };
        // A title may be a word such as "Student", so a row that also has an id comes first.
        let found = b",;\t|".iter().copied().flat_map(headings);
        let (separator, heading, columns) =
            found.min_by_key(|(.., columns)| !columns.has_id()).ok_or(Error::input(
                "no row has the headings of a class list. It needs `Name`, or `First name` and \
                 `Last name`, and should have `ID`, `Username` or `Email`",
            ))?;
        let mut list = Self { students: Vec::new(), notes: Vec::new() };
        for (index, row) in rows(text, separator).enumerate().skip(heading + 1) {
            let student = columns.read(&row);
            let is_heading = || Columns::of(&row).is_some_and(|again| again.has_id());
            let is_canvas_row = ["Points Possible", "Student, Test"].contains(&&*student.name);
            if student.name.is_empty() && student.ids().count() == 0
                || is_canvas_row
                || is_heading()
            {
                continue;
            }
            let place = format!("row {}", index + 1);
            if columns.has_id() && student.ids().count() == 0 {
                list.notes.push(format!("{place}, `{}`, has no id and was left out", student.name));
            } else if SUMMARIES.iter().any(|word| student.name.eq_ignore_ascii_case(word)) {
                list.notes.push(format!("{place}, `{}`, was left out", student.name));
            } else {
                list.add(student).map_err(|cause| Error::Input(format!("{place}: {cause}")))?;
            }
        }
        if let Some(id) =
            list.students.iter().flat_map(Identity::ids).find(|id| is_grouped_number(id))
        {
            list.notes.push(format!("ids such as `{id}` are kept with their separators, which a spreadsheet may have added"));
        }
        require(!list.students.is_empty(), "it lists no students")?;
        Ok(list)
    }

    fn add(&mut self, student: Identity) -> Result {
        let (name, id) = (clean_name(&student.name)?, student.main_id());
        if let Some(rounded) = student.ids().find(|id| is_rounded_number(id)) {
            let advice = "export the list again, and do not save it in a spreadsheet";
            return Err(Error::Input(format!("the id `{rounded}` has become a number; {advice}")));
        }
        if let Some(error) = student.ids().find(|id| id.ends_with(['!', '?']) || *id == "N/A") {
            return Err(Error::Input(format!("the id `#{error}` is a spreadsheet's error")));
        }
        let is_same =
            |other: &&Identity| other.main_id() == id && (!id.is_empty() || other.name == name);
        match self.students.iter().find(is_same) {
            Some(_) if id.is_empty() => {
                Err(Error::Input(format!("`{name}` is there twice; add a column `ID`")))
            }
            // A student in two groups may have two rows.
            Some(other) => {
                require(other.name == name, format!("`{}` has the id `{id}` too", other.name))
            }
            None => {
                self.students.push(student);
                let complaint = "it lists more than the limit of 5,000 students";
                require(self.students.len() <= MAX_STUDENTS, complaint)
            }
        }
    }
}

/// Whether a spreadsheet has written an id as `1.23457E+11` or `101.0`.
fn is_rounded_number(id: &str) -> bool {
    let is_number = id.replace(',', ".").parse::<f64>().is_ok();
    is_number && (id.contains("E+") || id.ends_with(".0") || id.ends_with(".00"))
}

/// Whether an id is written as `20,231`, `20.231` or `20 231`.
fn is_grouped_number(id: &str) -> bool {
    let groups: Vec<_> = id.split([',', '.', ' ']).collect();
    let is_number = groups.iter().all(|group| group.parse::<u32>().is_ok());
    is_number && groups.len() > 1 && groups[1..].iter().all(|group| group.len() == 3)
}

fn rows(text: &str, separator: u8) -> impl Iterator<Item = Vec<String>> {
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(separator).has_headers(false).flexible(true);
    // Text that is UTF-8 and may have rows of any length gives no errors.
    let records = reader.from_reader(text.as_bytes()).into_records().flatten();
    records.map(|record| record.iter().map(clean).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    const MOODLE: &str = "\"First name\",\"Last name\",\"ID number\",\"Email address\",Groups\n\
        Zoë,Roy,0101,zoe@example.org,A\nWei,Wang,,wei@example.org,\n";

    fn read(text: &str) -> Vec<String> {
        let students = ClassList::parse(text).unwrap().students;
        students.iter().map(|one| format!("{}={}", one.name, one.main_id())).collect()
    }

    #[test]
    fn each_course_site_gives_names_and_ids() {
        assert_eq!(read(MOODLE), ["Zoë Roy=0101", "Wei Wang=wei@example.org"]);
        let worksheet = "Identifier,\"Full name\",\"Email address\",Status,Grade\n\
            \"Participant 7\",\"Ann Lee\",ann@example.org,Submitted,\n";
        let canvas = "Student,ID,SIS User ID,SIS Login ID,Section,Halite (55)\n,,,,,Manual Posting\n\
            \"    Points Possible\",,,,,100\n\"Lee, Ann\",7,s1,alee,A,\n\"Student, Test\",9,,a3f,A,\n";
        let blackboard = "\"Last Name\"\t\"First Name\"\t\"Username\"\t\"Student ID\"\t\"Last Access\"\n\
            \"Lee\"\t\"Ann\"\t\"alee\"\t\"s1\"\t\"\"\n";
        let brightspace = "OrgDefinedId,Username,Last Name,First Name,End-of-Line Indicator\n\
            #s1,#alee,Lee,Ann,#\n";
        for (text, student, site) in [
            (worksheet, "Ann Lee=7", Some(CourseSite::Moodle)),
            (canvas, "Lee, Ann=7", Some(CourseSite::Canvas)),
            (blackboard, "Ann Lee=alee", Some(CourseSite::Blackboard)),
            (brightspace, "Ann Lee=s1", None),
        ] {
            assert_eq!(read(text), [student]);
            let list = ClassList::parse(text).unwrap();
            assert_eq!(list.students[0].site_ids.first().map(|(site, _)| *site), site);
            assert_eq!(list.notes, [""; 0]);
        }
    }

    #[test]
    fn a_list_as_a_spreadsheet_saves_it_gives_the_same_class() {
        let class = ClassList::parse(MOODLE).unwrap().students;
        for variant in [
            MOODLE.replace(',', ";"),
            MOODLE.replace(',', "\t").replace('\n', "\r\n"),
            format!("sep=;\n{}", MOODLE.replace(',', ";")),
            format!("Student,,,,\nExported today\n\n{MOODLE},,,,\n\n"),
            MOODLE.replace('ë', "e\u{308}").replace("Roy", " Roy\u{a0}"),
            MOODLE.replace("First name", "FIRST NAME ").replace('\n', "\r"),
            MOODLE.repeat(2),
        ] {
            assert_eq!(ClassList::parse(&variant).unwrap().students, class, "{variant}");
        }
        let with_total = ClassList::parse(&format!("{MOODLE}Total: 2,,,,\n")).unwrap();
        assert_eq!(with_total.students, class);
        assert_eq!(with_total.notes, ["row 4, `Total: 2`, has no id and was left out"]);
        let with_sum = ClassList::parse(&format!("{MOODLE}Total,,101,,\n")).unwrap();
        assert_eq!((with_sum.students, with_sum.notes.len()), (class, 1));
        let grouped = ClassList::parse("Name;ID\nAnn;20.231").unwrap();
        assert!(grouped.notes[0].starts_with("ids such as `20.231`"));
    }

    #[test]
    fn what_is_ambiguous_is_refused_with_its_row() {
        for (text, complaint) in [
            ("a,b\n1,2\n", "no row has the headings"),
            ("Name,ID\n", "it lists no students"),
            ("Name,ID\nAnn,1\nBo,1\n", "row 3: `Ann` has the id `1` too"),
            ("Name\nAnn\nAnn\n", "row 3: `Ann` is there twice"),
            ("Name,ID\nAnn,1.23457E+11\n", "row 2: the id `1.23457E+11` has become a number"),
            ("Name,ID\nAnn,#DIV/0!\n", "row 2: the id `#DIV/0!` is a spreadsheet's error"),
            ("Name,ID\n,5\n", "row 2: ``: a name needs"),
        ] {
            let error = ClassList::parse(text).err().unwrap().to_string();
            assert!(error.contains(complaint), "{error}");
        }
    }
}
