//! What `saltern league` prints.

use std::path::Path;

use saltern_formats::{files::printable, shell::quote};
use saltern_league::{
    Added, Attempt, Blank, Entrant, Error, Export, FinalTable, Intake, League, Mark, Receipt, Role,
    Standings, Status, Time, Version,
};
use saltern_report::text_table;

const LATE: &str = "The deadline has passed, so this counts for marks and the final only if you \
                    repeat it with --on-time.";

/// Someone else's lines, with nothing in them that a terminal would obey.
pub(super) fn lines(text: &str) -> String {
    let lines = text.lines().map(|line| printable(&line.replace('\t', "    ")));
    lines.collect::<Vec<_>>().join("\n")
}

fn cell(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

fn table<const N: usize>(
    headings: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
    left: &[usize],
) {
    say!("{}", text_table([headings.map(str::to_owned)].into_iter().chain(rows), left));
}

fn attempt(name: &str, attempt: &Attempt) -> String {
    let Attempt { version, status, reason } = attempt;
    let outcome = match status {
        _ if reason.is_empty() => status.label().to_owned(),
        _ if status.is_failure() => format!("{}: {reason}", status.label()),
        _ => format!("the league could not build it, and will try again: {reason}"),
    };
    lines(&format!("{name}, version {version}: {outcome}"))
}

/// A version's verdict, with the file that was taken as the bot.
pub(super) fn verdict(name: &str, version: &Version) -> String {
    let mut text = attempt(name, &version.into());
    let source = (!version.source.is_empty()).then(|| format!("the bot is {}", version.source));
    text.extend(source.iter().chain(&version.notes).map(|note| format!("\n  {}", printable(note))));
    text
}

pub(super) fn receipt(receipt: &Receipt) {
    let Receipt { name, version, .. } = receipt;
    match &receipt.added {
        Added::Refused(reason) => note!("{name}, version {version}: refused: {}", lines(reason)),
        Added::New => say!("{name}, version {version}: taken in"),
        Added::Unchanged => say!("{name}, version {version}: unchanged"),
    }
    cautions(receipt);
}

pub(super) fn cautions(receipt: &Receipt) {
    if receipt.withdrawn {
        note!("{} is withdrawn, and does not play until `withdraw --undo`.", receipt.name);
    }
    if receipt.late {
        note!("{LATE}");
    }
}

/// Accounts for all that was in a download, and for the students who were not.
pub(super) fn intake(league: &League, intake: &Intake, on_time: bool) -> Result<(), Error> {
    let (mut rows, mut notes, students) = (Vec::new(), Vec::new(), league.class().all()?);
    for student in &students {
        let Some(row) = intake.rows.iter().find(|row| row.receipt.entrant == student.id) else {
            if student.role == Role::Entrant && student.status() == Status::Invited {
                notes.push(format!("{}: has handed in nothing", student.name_and_id()));
            }
            continue;
        };
        let Receipt { name, added, late, .. } = &row.receipt;
        let version = league.hand_ins().numbered(student, Some(row.receipt.version))?;
        let marks = [
            (*added == Added::Unchanged, "unchanged"),
            (*late, "late"),
            (student.withdrawn, "withdrawn"),
        ];
        let marks = marks.into_iter().filter_map(|(holds, word)| holds.then_some(word));
        let result: Vec<_> = [version.status.label()].into_iter().chain(marks).collect();
        rows.push([
            student.name.clone(),
            student.site_id().to_owned(),
            row.attempt.clone(),
            version.number.to_string(),
            version.source.clone(),
            result.join(", "),
        ]);
        let outcome = Attempt::from(&version);
        if !outcome.reason.is_empty() {
            notes.extend(attempt(name, &outcome).lines().next().map(str::to_owned));
        }
        notes.extend(row.notes.iter().chain(&version.notes).map(|note| format!("{name}: {note}")));
    }
    rows.sort_by_key(|row| row[0].to_lowercase());
    notes.sort_by_key(|note| note.to_lowercase());
    notes.extend(intake.errors.iter().map(|error| format!("not taken: {error}")));
    notes.extend_from_slice(&intake.notes);
    table(
        ["student", "id", "attempt", "version", "bot", "result"],
        rows.into_iter(),
        &[0, 1, 2, 4, 5],
    );
    attention(&notes);
    if intake.rows.iter().any(|row| row.receipt.late) {
        if !on_time {
            note!("If only the download was made after the deadline, repeat this with --on-time.");
        }
        note!(
            "To let one late version count, run `saltern league revert DIR NAME VERSION --on-time`."
        );
    }
    Ok(())
}

pub(super) fn extension(league: &League, student: &Entrant, time: Time) -> Result<(), Error> {
    let calendar = league.calendar();
    say!("The deadline of {} is {}", student.name_and_id(), calendar.show(time));
    if let Some(latest) = league.hand_ins().records(student)?.first().filter(|record| record.late) {
        let (version, time) = (latest.version, calendar.show(latest.time));
        note!(
            "Version {version} is of {time}, and is still late. `revert --on-time` lets it count."
        );
    }
    Ok(())
}

pub(super) fn attention(notes: &[String]) {
    if !notes.is_empty() {
        say!("\nPlease check:");
        notes.iter().for_each(|note| say!("  {}", printable(note)));
    }
}

pub(super) fn standings(standings: &Standings) {
    let rows = standings.rows().into_iter().map(|row| {
        let status = match row.role {
            Role::House => "house bot",
            Role::Yardstick if row.status == Status::Playing => "yardstick",
            _ => row.status.label(),
        };
        [
            cell(row.rank),
            row.name.clone(),
            cell(Some(&row.alias).filter(|alias| **alias != row.name)),
            cell(row.version),
            row.rating_text(),
            row.games.to_string(),
            format!("{status}{}", if row.late { ", late" } else { "" }),
        ]
    });
    say!("{}, after {} ranked games", printable(&standings.title), standings.games);
    table(["rank", "name", "alias", "version", "rating", "games", "status"], rows, &[1, 2, 6]);
    for row in standings.entrants.iter().filter(|row| row.status != Status::Withdrawn) {
        if let Some(problem) = row.problem.as_ref().filter(|problem| !problem.reason.is_empty()) {
            say!("\n{}", attempt(&row.name, problem));
        }
    }
    if let Some(result) = &standings.final_table {
        say!("");
        final_table(result);
    } else if standings.final_is_pending {
        say!("\nNo final is shown, since {}.", Blank::Final.reason());
    }
}

pub(super) fn final_table(result: &FinalTable) {
    let rows = result.entrants.iter().map(|row| {
        let (rank, version) = (row.rank.to_string(), row.version.to_string());
        [rank, row.name.clone(), row.id.clone(), version, row.points.to_string()]
    });
    say!("Final with seed {}, {} games each", cell(result.seed), result.games);
    table(["rank", "name", "id", "version", "points"], rows, &[1, 2]);
}

/// Why points are blank, and the command that completes them.
fn remedy(blank: Blank, folder: &Path) -> String {
    let games = match blank {
        Blank::Final | Blank::NoFinal => "",
        Blank::RankedGames => " --games 1000",
        _ => " --games 0",
    };
    let (command, folder) = (blank.command(), quote(&folder.to_string_lossy()));
    format!("{}. Run `saltern league {command} {folder}{games}`", blank.reason())
}

pub(super) fn export(export: &Export, folder: &Path) {
    for &(blank, count) in &export.blank {
        let marks = if count == 1 { "mark is" } else { "marks are" };
        note!("{count} {marks} blank, since {}", remedy(blank, folder));
    }
    if !export.without_id.is_empty() {
        let names = export.without_id.join("; ");
        note!(
            "Left out, since no id of theirs on that site is known: {names}. `enrol` its class list"
        );
    }
    if export.provisional {
        note!("The marks are provisional, since the deadline or an extension is still to come.");
    }
}

pub(super) fn explanation(
    league: &League,
    student: &Entrant,
    mark: Option<&Mark>,
    folder: &Path,
) -> Result<(), Error> {
    let calendar = league.calendar();
    say!("{}, shown in public as {}", student.name_and_id(), student.alias);
    if let Some(deadline) = calendar.deadline_of(student) {
        let is_extended = Some(deadline) != calendar.deadline;
        say!(
            "Deadline: {}{}",
            calendar.show(deadline),
            if is_extended { ", by an extension" } else { "" }
        );
    }
    let mut rows = Vec::new();
    for record in league.hand_ins().records(student)? {
        let version = league.hand_ins().numbered(student, Some(record.version))?;
        let timing = match record {
            _ if record.granted => "on time, by the teacher's word",
            _ if record.late => "late",
            _ if record.site_late => "on time, though the course site calls it late",
            _ => "on time",
        };
        rows.push([
            record.version.to_string(),
            calendar.show(record.time),
            record.origin.label().to_owned(),
            version.source,
            format!("{}; {timing}", version.status.label()),
        ]);
    }
    if !rows.is_empty() {
        say!("");
        table(["version", "time", "how", "bot", "result"], rows.into_iter().rev(), &[1, 2, 3, 4]);
    }
    say!("");
    let Some(mark) = mark else {
        say!("There is no mark, since the entrant is withdrawn or is a built-in bot.");
        return Ok(());
    };
    if let Some(version) = &mark.version {
        say!("Version {} is marked.", version.number);
    }
    mark.notes.iter().for_each(|note| say!("Note: {}.", printable(note)));
    if let Some(latest) =
        student.latest.as_ref().map(Attempt::from).filter(|one| !one.reason.is_empty())
    {
        say!("{}", attempt(&student.name, &latest));
    }
    for part in &mark.parts {
        let (name, most) = (printable(&part.name), part.out_of);
        match part.points {
            Ok(points) => say!("\n{name}: {points} of {most}: {}", part.detail),
            Err(blank) => say!("\n{name}: blank, since {}", remedy(blank, folder)),
        }
        part.games.iter().for_each(|game| say!("  game {}: {}", game.id, game.text));
    }
    let most = mark.parts.iter().fold(0.0, |sum, part| sum + part.out_of);
    let state = if mark.provisional { " so far" } else { "" };
    let total = mark.total().map_or("blank".to_owned(), |total| format!("{total} of {most}"));
    say!("\nMark{state}: {total}");
    Ok(())
}
