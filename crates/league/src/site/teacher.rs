//! The teacher's page: what needs attention, and the marks.

use std::collections::{BTreeMap, HashMap, HashSet};

use maud::{Markup, html};

use super::{
    address::Page,
    layout::{Layout, Tone, count, status_tag, tag, tile},
    memory::Memory,
    refusal::sentence,
    student::{mostly_fails, terminations, version_tag},
    studio,
};
use crate::{Entrant, EntrantId, League, Mark, Result, Role, Status};

pub(super) fn page(layout: Layout<'_>, memory: &Memory) -> Result<Markup> {
    let league = layout.league;
    let (mut marks, rows) = (league.marks().all()?, league.standings()?.entrants);
    // The standings tell namesakes apart.
    let names: HashMap<_, _> = rows.iter().map(|row| (row.entrant, &row.name)).collect();
    for student in marks.iter_mut().map(|mark| &mut mark.entrant) {
        student.name.clone_from(names[&student.id]);
    }
    marks.sort_by_cached_key(|mark| mark.entrant.name.to_lowercase());
    let class: Vec<_> = marks.iter().map(|mark| &mark.entrant).collect();
    let (withdrawn, present): (Vec<_>, Vec<_>) = rows
        .iter()
        .filter(|row| row.role == Role::Entrant)
        .partition(|row| row.status == Status::Withdrawn);
    let late: HashSet<_> = present.iter().filter(|row| row.late).map(|row| row.entrant).collect();

    let missing: Vec<_> = class.iter().filter(|student| student.latest.is_none()).collect();
    let failures: Vec<_> = class.iter().copied().filter_map(failure).collect();
    let plays = |student: &&Entrant| student.playing.as_ref().is_some_and(|own| !mostly_fails(own));
    let complete = marks.iter().filter(|mark| mark.total().is_some()).count();
    let of_class = |number: usize| format!("{number} of {}", class.len());
    let is_provisional = marks.iter().any(|mark| mark.provisional);
    Ok(html! {
        h1 { "The teacher's page" }
        section #alerts data-live { (alerts(league, memory, &class)) }
        dl.tiles #figures data-live {
            (tile("Handed in", of_class(class.len() - missing.len()), format!("Late: {}.", late.len())))
            (tile("Playing", of_class(class.iter().copied().filter(plays).count()), format!("With failures: {}.", failures.len())))
            @if !league.settings().marks.is_empty() {
                (tile("Marks known", of_class(complete), if is_provisional { "They can still change." } else { "" }))
            }
            (layout.deadline_tile(league.calendar().deadline))
        }
        section #failures data-live {
            @if !failures.is_empty() { h2 { "What fails" } ul.card.rows { @for failure in &failures { (failure) } } }
        }
        section #missing data-live {
            @if !missing.is_empty() {
                h2 { "Nothing handed in" }
                ul.card.names { @for student in missing { li { (link(student)) } } }
            }
        }
        h2 { "Marks" }
        section #blanks data-live { (blanks(&marks)) }
        form #marks {
            select name="name" aria-label="The form of the file" {
                option value="plain" { "All columns" }
                option value="canvas" { "For Canvas" }
                option value="moodle" { "For Moodle" }
            }
            button { "Download as CSV" }
            output {}
        }
        div.scroll #table data-live tabindex="0" role="region" aria-label="Marks" {
            (table(layout, &marks, &late))
        }
        p.key { "A student's name leads to their page, which shows how each point came about." }
        section #withdrawn data-live {
            @if !withdrawn.is_empty() {
                h2 { "Withdrawn" }
                ul.card.names { @for row in withdrawn { li { (named_link(row.entrant, &row.name)) } } }
            }
        }
    })
}

fn link(student: &Entrant) -> Markup {
    named_link(student.id, &student.name)
}

fn named_link(student: EntrantId, name: &str) -> Markup {
    html! { a href={ (Page::Private.address()) "?student=" (student) } { bdi { (name) } } }
}

/// What is wrong with the league itself, and is no student's fault.
fn alerts(league: &League, memory: &Memory, class: &[&Entrant]) -> Markup {
    let mut held_up = BTreeMap::<&str, Vec<&Entrant>>::new();
    for student in class {
        let versions = student.latest.iter().chain(&student.playing);
        if let Some(error) = versions.map(|own| &own.league_error).find(|error| !error.is_empty()) {
            held_up.entry(error).or_default().push(student);
        }
    }
    let unlinked = class.iter().filter(|student| !student.has_link && !student.revoked).count();
    html! {
        @if let Some(error) = league.settings_error() {
            div.card.failure { h3 { "league.toml has a mistake, so the earlier settings still apply" } pre { (error) } }
        }
        @for (error, students) in held_up {
            div.card.failure {
                h3 { "This machine cannot build " (count(students.len() as u64, "hand-in")) ", and will try again" }
                pre { (error) }
                ul.names { @for student in students { li { (link(student)) } } }
            }
        }
        @if let Some(Err(reason)) = studio::folder(league) { p.card.notice { (reason) } }
        @if !memory.takes_uploads { p.card.notice { "The league runs without a sandbox, so the site takes no uploads." } }
        @if unlinked > 0 {
            p.card.notice {
                "Students without a link to their page: " (unlinked) ". "
                code { "saltern league invite DIR --all" } " prints new links."
            }
        }
    }
}

/// The student's entry under "What fails", if their latest version failed or their bot is terminated.
fn failure(student: &Entrant) -> Option<Markup> {
    let failed = student.latest.as_ref().filter(|latest| latest.status.is_failure());
    let failing = student.playing.as_ref().filter(|playing| playing.faults > 0);
    let reason = |text: &str| {
        html! { @if let Some(first) = text.lines().next() { details { summary { (first) } pre { (text) } } } }
    };
    (failed.is_some() || failing.is_some()).then(|| html! {
        li {
            @if let Some(version) = failed {
                h3 { (link(student)) span.quiet { "version " (version.number) } (version_tag(version)) }
                (reason(&version.reason))
            }
            @if let Some(version) = failing {
                @let tone = if mostly_fails(version) { Tone::Bad } else { Tone::Warning };
                h3 { (link(student)) span.quiet { "version " (version.number) } (tag(tone, &terminations(version))) }
                (reason(&version.last_fault))
            }
        }
    })
}

/// Why marks are blank, with the command that completes them.
fn blanks(marks: &[Mark]) -> Markup {
    let mut counts = BTreeMap::<_, u64>::new();
    for blank in marks.iter().flat_map(Mark::blanks) {
        *counts.entry(blank).or_default() += 1;
    }
    html! {
        @for (blank, number) in counts {
            p.card.notice {
                strong { (count(number, "blank mark")) ". " } (sentence(blank.reason())) " "
                code { "saltern league " (blank.command()) " DIR" } " completes this."
            }
        }
    }
}

fn table(layout: Layout<'_>, marks: &[Mark], late: &HashSet<EntrantId>) -> Markup {
    let rules = layout.league.settings().marks.iter().map(|rule| rule.name.as_str());
    let rest = ["Status", "Marked version", "Handed in", "Alias", "Id"];
    html! {
        table {
            tr { @for heading in ["Name", "Mark"].into_iter().chain(rules).chain(rest) { th scope="col" { (heading) } } }
            @for mark in marks {
                @let student = &mark.entrant;
                tr {
                    th scope="row" { (link(student)) }
                    td { @match mark.total() { Some(total) => strong { (total) }, None => span.quiet { "blank" } } }
                    @for part in &mark.parts {
                        @match &part.points {
                            Ok(points) => td title=(part.detail) { (points) },
                            Err(blank) => td.quiet title=(blank.reason()) { "blank" },
                        }
                    }
                    td {
                        @if late.contains(&student.id) { (tag(Tone::Warning, "late")) " " }
                        @if student.extension.is_some() { (tag(Tone::Plain, "extension")) " " }
                        @match student.playing.as_ref().or(student.latest.as_ref()) {
                            Some(version) => (version_tag(version)),
                            None => (status_tag(student.status())),
                        }
                    }
                    td { @if let Some(version) = &mark.version { (version.number) } }
                    td { @if let Some(time) = mark.handed_in { (layout.time(time)) } }
                    td { bdi { (student.alias) } }
                    td { (student.site_id()) }
                }
            }
        }
    }
}
