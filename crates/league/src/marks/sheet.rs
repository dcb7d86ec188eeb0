//! Adding up the rules for each student.

use std::sync::Arc;

use saltern_arena::Result;

use super::{
    goals::Goals,
    mark::{Blank, Earned, Mark, MarkPart, rounded},
    places::{Places, RatingCache},
};
use crate::{
    class::Class,
    context::Context,
    fixture::Fixture,
    games::{Audience, Games},
    ids::EntrantId,
    settings::{Goal, MarkRule},
    store::{Entrant, Status},
};

/// How many of the games behind a rank a page lists.
const LISTED_GAMES: usize = 100;

/// The marks of a league.
#[derive(Clone, Copy)]
pub struct Marks<'a> {
    pub(crate) context: &'a Context,
    pub(crate) cache: &'a RatingCache,
}

/// What all students' marks share.
struct Sheet<'a> {
    context: &'a Context,
    entrants: Arc<[Entrant]>,
    goals: Goals<'a>,
    places: Result<Places, Blank>,
    provisional: bool,
}

impl Marks<'_> {
    /// The marks of all students who are not withdrawn, without their games.
    pub fn all(&self) -> Result<Vec<Mark>> {
        self.context.store.snapshot(|| {
            let sheet = self.sheet()?;
            let students = sheet.entrants.iter().filter(|entrant| entrant.gets_mark());
            students.map(|student| sheet.mark(student, 0)).collect()
        })
    }

    /// A student's mark, with the first of its games that `audience` may see. `None` for one who is
    /// withdrawn, and for any audience but that student and the teacher.
    pub fn of(&self, student: EntrantId, audience: Audience) -> Result<Option<Mark>> {
        if ![Audience::Teacher, Audience::Student(student)].contains(&audience) {
            return Ok(None);
        }
        self.context.store.snapshot(|| {
            let Some(mut mark) = self.with_games(student, LISTED_GAMES)? else { return Ok(None) };
            for part in &mut mark.parts {
                // The games of one rule all have one purpose.
                if let Some(first) = part.games.first()
                    && Games(self.context).get(audience, first.id)?.is_none()
                {
                    part.games.clear();
                }
            }
            Ok(Some(mark))
        })
    }

    /// A student's mark without its games, which is quicker.
    pub fn summary(&self, student: EntrantId) -> Result<Option<Mark>> {
        self.context.store.snapshot(|| self.with_games(student, 0))
    }

    /// A student's mark with every game behind it, for the teacher.
    pub fn explain(&self, student: EntrantId) -> Result<Option<Mark>> {
        self.context.store.snapshot(|| self.with_games(student, usize::MAX))
    }

    fn with_games(&self, student: EntrantId, most: usize) -> Result<Option<Mark>> {
        let sheet = self.sheet()?;
        let student = sheet.entrants.iter().find(|one| one.id == student && one.gets_mark());
        student.map(|student| sheet.mark(student, most)).transpose()
    }

    fn sheet(&self) -> Result<Sheet<'_>> {
        let (context, entrants) = (self.context, Class(self.context).shared()?);
        let has_rank =
            context.settings.marks.iter().any(|rule| matches!(rule.goal, Goal::Rank { .. }));
        Ok(Sheet {
            context,
            goals: Goals::new(context, &entrants)?,
            places: if has_rank {
                Places::new(context, self.cache, &entrants)?
            } else {
                Err(Blank::NoFinal)
            },
            provisional: !context.calendar.is_closed_for_all(&context.store)?,
            entrants,
        })
    }

    /// The games of `solo` and `beat` rules that are still to be played.
    pub(crate) fn missing_games(context: &Context) -> Result<Vec<Fixture>> {
        context.store.snapshot(|| {
            let entrants = Class(context).all()?;
            let (goals, mut missing) = (Goals::new(context, &entrants)?, Vec::new());
            for student in &entrants {
                let (first, rules) = (missing.len(), context.settings.marks.iter());
                for fixture in rules.filter_map(|rule| goals.games(rule, student)).flatten() {
                    // Two rules may share a game.
                    if context.store.played(&fixture)?.is_none()
                        && !missing[first..].contains(&fixture)
                    {
                        missing.push(fixture);
                    }
                }
            }
            Ok(missing)
        })
    }
}

impl Sheet<'_> {
    /// `most` limits the games that are listed for a rank. With 0, no rule lists any.
    fn mark(&self, student: &Entrant, most: usize) -> Result<Mark> {
        let part = |rule: &MarkRule| {
            let (points, detail, games) = match self.judge(rule, student, most)? {
                Ok(Earned { points, detail, games }) => (Ok(rounded(points)), detail, games),
                Err(blank) => (Err(blank), blank.reason().to_owned(), Vec::new()),
            };
            let games = if most == 0 { Vec::new() } else { games };
            Ok(MarkPart { name: rule.name.clone(), out_of: rule.points, points, detail, games })
        };
        Ok(Mark {
            entrant: student.clone(),
            version: student.marked_version().cloned(),
            handed_in: student
                .marked
                .as_ref()
                .map(|(_, record)| self.context.calendar.time_of(record)),
            provisional: self.provisional,
            notes: self.notes(student),
            parts: self.context.settings.marks.iter().map(part).collect::<Result<_>>()?,
        })
    }

    fn judge(
        &self,
        rule: &MarkRule,
        student: &Entrant,
        most: usize,
    ) -> Result<Result<Earned, Blank>> {
        if let Some(awaited) = student.awaited() {
            return Ok(Err(if awaited.league_error.is_empty() {
                Blank::Unbuilt
            } else {
                Blank::Machine
            }));
        }
        let Some(version) = student.marked_version() else {
            let detail = match student.latest {
                Some(_) => "no version that works was on time",
                None => "nothing was handed in",
            };
            return Ok(Ok(Earned { points: 0.0, detail: detail.to_owned(), games: Vec::new() }));
        };
        let Goal::Rank { last } = rule.goal else {
            let is_unbuildable = !version.league_error.is_empty();
            let earned = self.goals.judge(rule, student, version.id)?;
            return Ok(earned.map_err(|blank| if is_unbuildable { Blank::Machine } else { blank }));
        };
        let places = match &self.places {
            Ok(places) => places,
            Err(blank) => return Ok(Err(*blank)),
        };
        let ((rank, how), count) = (&places.by_student[&student.id], places.by_student.len());
        let fall = (rank - 1) as f64 / (count - 1).max(1) as f64;
        let games = match most {
            0 => Vec::new(),
            _ => places.games(self.context, &self.entrants, student, version.id, most)?,
        };
        let detail = format!("rank {rank} of {count} {how}");
        Ok(Ok(Earned { points: rule.points - fall * (rule.points - last), detail, games }))
    }

    fn notes(&self, student: &Entrant) -> Vec<String> {
        let calendar = &self.context.calendar;
        let Some((latest, record)) = student.latest.as_ref().zip(student.latest_record.as_ref())
        else {
            return vec!["nothing was handed in".to_owned()];
        };
        let (mut notes, number) = (Vec::new(), latest.number);
        let is_marked = student.marked_version().is_some_and(|marked| marked.id == latest.id);
        if calendar.is_late(record, student) && !is_marked {
            let how = match (record.site_time, record.site_late) {
                (None, true) => "by the course site".to_owned(),
                _ => format!("at {}", calendar.show(calendar.time_of(record))),
            };
            notes.push(format!("version {number} is late ({how}), and does not count"));
        } else if record.site_late {
            notes.push(format!("the course site marks version {number} late, but it counts"));
        }
        if let Some(failed) =
            student.passed_over.first().filter(|one| one.status != Status::Waiting)
        {
            let instead = student
                .marked_version()
                .map(|one| format!(", so version {} is marked", one.number));
            let (number, status) = (failed.number, failed.status.label());
            notes.push(format!("version {number}: {status}{}", instead.unwrap_or_default()));
        }
        notes.extend(student.marked_version().into_iter().flat_map(|marked| marked.notes.clone()));
        notes
    }
}
