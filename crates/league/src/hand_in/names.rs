//! The names that course sites give to the files and folders in their downloads.

use jiff::{
    Timestamp,
    civil::{self, DateTime},
    tz::TimeZone,
};

/// Where a download came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum CourseSite {
    Moodle,
    Canvas,
    Blackboard,
    Brightspace,
    Gradescope,
    /// A folder or a zip with one entry for each student.
    Folder,
}

/// When a site says that an attempt was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum SiteTime {
    /// On the clock of a zone that the download does not name.
    Local(DateTime),
    Exact(Timestamp),
}

impl SiteTime {
    /// The moment, if the site's clock is that of `zone`.
    pub fn instant(self, zone: &TimeZone) -> Timestamp {
        match self {
            Self::Local(time) => zone.to_timestamp(time).unwrap_or(Timestamp::MAX),
            Self::Exact(time) => time,
        }
    }
}

/// What the name of a file or folder at the top of a download says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct SiteName<'a> {
    pub site: CourseSite,
    /// For Blackboard, the assignment's title and the user name, which only a receipt tells apart.
    pub id: String,
    pub name: String,
    /// The start of the name, which all the files of one attempt share.
    pub attempt: &'a str,
    pub time: Option<SiteTime>,
    pub number: Option<u64>,
    pub late: bool,
    /// The name that the student gave the file.
    pub file: &'a str,
}

impl<'a> SiteName<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        [moodle, blackboard, brightspace, canvas].into_iter().find_map(|parse| parse(text))
    }

    fn new(site: CourseSite, id: &str, name: &str, attempt: &'a str, file: &'a str) -> Self {
        let (id, name) = (id.to_owned(), name.to_owned());
        Self { site, id, name, attempt, time: None, number: None, late: false, file }
    }
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// `NAME_ID_assignsubmission_KIND[_FILE]`
fn moodle(text: &str) -> Option<SiteName<'_>> {
    let (who, rest) = text.split_once("_assignsubmission")?;
    let (name, id) = who.rsplit_once('_')?;
    let file = rest.splitn(3, '_').nth(2).unwrap_or_default();
    Some(SiteName::new(CourseSite::Moodle, id, name, who, file))
}

/// `TITLE_USER_attempt_2030-01-31-23-59-00[_FILE]`. The receipt has only `.txt` after the time.
fn blackboard(text: &str) -> Option<SiteName<'_>> {
    text.match_indices("_attempt_").find_map(|(start, mark)| {
        let time_start = start + mark.len();
        let (attempt, rest) = text.split_at_checked(time_start + "2030-01-31-23-59-00".len())?;
        let time = DateTime::strptime("%Y-%m-%d-%H-%M-%S", &attempt[time_start..]).ok()?;
        let (who, file) = (&text[..start], rest.strip_prefix('_').unwrap_or_default());
        let name = SiteName::new(CourseSite::Blackboard, who, who, attempt, file);
        Some(SiteName { time: Some(SiteTime::Local(time)), ..name })
    })
}

/// `USER-ASSIGNMENT - NAME - TIME[ - FILE]`
fn brightspace(text: &str) -> Option<SiteName<'_>> {
    const DASH: &str = " - ";
    let parts: Vec<_> = text.split(DASH).collect();
    let (id, assignment) = parts[0].split_once('-')?;
    if !is_number(id) || !is_number(assignment) || parts.len() < 3 {
        return None;
    }
    // A name may hold a dash too.
    let timed = (2..parts.len()).find_map(|index| Some((index, written_time(parts[index])?)));
    let index = timed.map_or(2, |(index, _)| index);
    let (attempt, rest) = text.split_at(parts[..=index].join(DASH).len());
    let (name, file) = (parts[1..index].join(DASH), rest.strip_prefix(DASH).unwrap_or_default());
    let name = SiteName::new(CourseSite::Brightspace, id, &name, attempt, file);
    Some(SiteName { time: timed.map(|(_, time)| SiteTime::Local(time)), ..name })
}

/// Reads `Oct 9, 2030 305 PM` and `9 October 2030 1505`. A file's name cannot hold the colon.
fn written_time(text: &str) -> Option<DateTime> {
    const MONTHS: [&str; 12] =
        ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
    let text = text.to_lowercase().replace(['_', ':', '.', ','], "");
    let words: Vec<_> = text.split_whitespace().collect();
    let [first, second, year, clock, ref half @ ..] = words[..] else { return None };
    let (day, month) = if is_number(first) { (first, second) } else { (second, first) };
    let month = MONTHS.iter().position(|name| month.starts_with(name))? as i8 + 1;
    let clock: i16 = clock.parse().ok()?;
    let hour = match half {
        [] => clock / 100,
        ["am"] => clock / 100 % 12,
        ["pm"] => clock / 100 % 12 + 12,
        _ => return None,
    };
    let date = civil::Date::new(year.parse().ok()?, month, day.parse().ok()?).ok()?;
    let time = civil::Time::new(hour.try_into().ok()?, (clock % 100) as i8, 0, 0).ok()?;
    Some(date.to_datetime(time))
}

/// `NAME_[LATE_]USER_`, or `[LATE_]anon_CODE_` under anonymous marking, and then `UPLOAD_FILE`,
/// `text.html` or `link.html`.
fn canvas(text: &str) -> Option<SiteName<'_>> {
    let parts: Vec<_> = text.split('_').collect();
    let is_id = |part: &str| is_number(part) && !part.starts_with('0');
    (1..parts.len()).find_map(|index| {
        let (attempt, rest) = text.split_at(parts[..=index].join("_").len());
        let file = match parts[index + 1..] {
            ["text.html" | "link.html"] => &rest[1..],
            [upload, _, ..] if is_id(upload) => &rest[upload.len() + 2..],
            _ => return None,
        };
        let anonymous = format!("anon_{}", parts[index]);
        let (id, name, late) = match &parts[..index] {
            ["anon"] => (anonymous.as_str(), anonymous.clone(), false),
            ["LATE", "anon"] => (anonymous.as_str(), anonymous.clone(), true),
            _ if !is_id(parts[index]) => return None,
            [name @ .., "LATE" | "late"] if !name.is_empty() => {
                (parts[index], name.join("_"), true)
            }
            name => (parts[index], name.join("_"), false),
        };
        let number = parts[index + 1].parse().ok();
        Some(SiteName {
            number,
            late,
            ..SiteName::new(CourseSite::Canvas, id, &name, attempt, file)
        })
    })
}

/// `helper.py` for `helper-2.py`: Canvas numbers a file whose name the student has used before.
pub(super) fn without_canvas_number(file: &str) -> Option<String> {
    let (stem, ending) = file.split_at(file.rfind('.').unwrap_or(file.len()));
    let (stem, number) = stem.rsplit_once('-')?;
    (is_number(number) && number.len() < 3 && !stem.is_empty()).then(|| format!("{stem}{ending}"))
}

/// The name and the user name in the first line of Blackboard's receipt: `Name: Ada King (aking)`.
pub(super) fn blackboard_receipt(text: &str) -> Option<(&str, &str)> {
    let (name, user) = text.lines().next()?.split_once(':')?.1.trim().rsplit_once(" (")?;
    Some((name, user.strip_suffix(')')?))
}
