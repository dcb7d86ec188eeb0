//! Who is in the league, and which of their versions play and are marked.

use std::{collections::HashMap, ops::ControlFlow, path::Path, sync::Arc};

use saltern_arena::{Error, Result, require};
use saltern_bots::BuiltIn;

use crate::{
    alias,
    class_list::ClassList,
    context::Context,
    identity::{Identity, Match, clean, clean_name, match_up},
    ids::EntrantId,
    store::{Entrant, Role, Status, StoredRecord, Version},
    time::{Deadline, Time},
};

/// The students and the built-in bots of a league.
#[derive(Clone, Copy)]
pub struct Class<'a>(pub(crate) &'a Context);

/// What a class list changed.
#[derive(Clone, Debug)]
pub struct Enrolment {
    /// How many of its students are new to the league.
    pub added: usize,
    /// How many were in the league already.
    pub known: usize,
    /// What the teacher should look at, a sentence each.
    pub notes: Vec<String>,
}

/// The student whom a row of a list or a download describes.
pub(crate) struct Identified {
    pub id: EntrantId,
    pub found: Match,
    /// Why the teacher should check that it is the right one.
    pub doubt: Option<String>,
}

impl Class<'_> {
    /// All entrants, in the order in which they joined.
    pub fn all(&self) -> Result<Vec<Entrant>> {
        self.with_versions(|| self.0.store.entrants())
    }

    /// As [`Self::all`], but read again only if the database has changed. Pages ask for it often.
    pub(crate) fn shared(&self) -> Result<Arc<[Entrant]>> {
        let Context { store, class, .. } = self.0;
        store.snapshot(|| {
            let Some(revision) = store.revision()? else { return Ok(self.all()?.into()) };
            let kept = class.take().filter(|(seen, _)| *seen == revision).map(|(_, all)| all);
            let all = kept.map_or_else(|| self.all().map(Arc::from), Ok)?;
            class.set(Some((revision, Arc::clone(&all))));
            Ok(all)
        })
    }

    /// The entrant with this id, if there is one.
    pub fn get(&self, id: EntrantId) -> Result<Option<Entrant>> {
        Ok(self.with_versions(|| Ok(Vec::from_iter(self.0.store.entrant(id)?)))?.pop())
    }

    pub(crate) fn known(&self, id: EntrantId) -> Result<Entrant> {
        self.get(id)?.ok_or(Error::input("the entrant is no longer in the league"))
    }

    /// The public name of every entrant.
    pub fn aliases(&self) -> Result<HashMap<EntrantId, String>> {
        Ok(self.shared()?.iter().map(|one| (one.id, one.alias.clone())).collect())
    }

    fn with_versions(&self, read: impl FnOnce() -> Result<Vec<Entrant>>) -> Result<Vec<Entrant>> {
        let Context { store, calendar, settings, .. } = self.0;
        let note = |entrant: &mut Entrant, record: StoredRecord, version: Version| {
            let version = version.under(&settings.build_rules);
            let works = version.status == Status::Playing;
            if entrant.latest.is_none() {
                entrant.latest = Some(version.clone());
                entrant.latest_record = Some(record.clone());
            }
            if works && entrant.playing.is_none() {
                entrant.playing = Some(version.clone());
            }
            if entrant.role == Role::Entrant && calendar.is_late(&record, entrant) {
                return ControlFlow::Continue(());
            } else if works {
                entrant.marked = Some((version, record));
                return ControlFlow::Break(());
            }
            entrant.passed_over.push(version);
            ControlFlow::Continue(())
        };
        store.snapshot(|| {
            let mut entrants = read()?;
            store.visit_records(&mut entrants, note).map(|()| entrants)
        })
    }

    /// The entrant with this id, real name or alias. It fails if several have it.
    pub fn find(&self, text: &str) -> Result<Entrant> {
        let unknown = || Error::Input(format!("there is no entrant `{}`", clean(text)));
        self.known(self.look_up(text, true)?.ok_or_else(unknown)?)
    }

    /// As [`Self::find`], for a student.
    pub(crate) fn student(&self, text: &str) -> Result<Entrant> {
        let entrant = self.find(text)?;
        require(entrant.role == Role::Entrant, format!("`{}` is a built-in bot", entrant.name))?;
        Ok(entrant)
    }

    fn look_up(&self, text: &str, by_any_alias: bool) -> Result<Option<EntrantId>> {
        let (entrants, wanted) = (self.0.store.entrants()?, clean(text).to_lowercase());
        let is_wanted = |text: &str| text.to_lowercase() == wanted;
        let having = |test: &dyn Fn(&Entrant) -> bool| {
            entrants.iter().filter(|one| test(one)).map(|one| one.id).collect::<Vec<_>>()
        };
        let has_id = |one: &Entrant| is_wanted(one.site_id()) || is_wanted(&one.name_and_id());
        let mut found = having(&|one| !one.site_id().is_empty() && has_id(one));
        if found.is_empty() {
            found = having(&|one| is_wanted(&one.name));
        }
        if found.is_empty() {
            let identities = self.0.store.identities()?.into_iter();
            found =
                identities.filter(|(_, one)| one.ids().any(is_wanted)).map(|(id, _)| id).collect();
        }
        if found.is_empty() {
            found = having(&|one| is_wanted(&one.alias) && (by_any_alias || !one.alias_by_student));
        }
        if found.len() > 1 {
            let options = entrants.iter().filter(|one| found.contains(&one.id));
            let options = options
                .map(|one| if one.site_id().is_empty() { &one.alias } else { one.site_id() });
            let (text, options) = (clean(text), options.collect::<Vec<_>>().join("` or `"));
            return Err(Error::Input(format!("`{text}` fits several entrants; say `{options}`")));
        }
        Ok(found.pop())
    }

    /// The student with this id or name, who is added if there is none. An alias that a student
    /// chose does not count, since it could be the name of someone who is still to join.
    pub(crate) fn find_or_add(&self, text: &str) -> Result<Entrant> {
        let name = clean_name(text)?;
        let taken = format!("`{name}` is the name of a built-in bot here; choose another");
        require(!self.0.settings.is_house_bot(&name), &taken)?;
        let id = match self.look_up(&name, false)? {
            Some(id) => id,
            None => self.add(&name, &mut self.taken_names()?)?,
        };
        let entrant = self.known(id)?;
        require(entrant.role == Role::Entrant, taken).map(|()| entrant)
    }

    /// Every name and alias, in lower case.
    fn taken_names(&self) -> Result<Vec<String>> {
        let names = self.0.store.entrants()?.into_iter().flat_map(|one| [one.name, one.alias]);
        Ok(names.map(|name| name.to_lowercase()).collect())
    }

    fn add(&self, name: &str, taken: &mut Vec<String>) -> Result<EntrantId> {
        let alias = alias::make_up(|alias| taken.contains(&alias.to_lowercase()));
        taken.push(alias.to_lowercase());
        self.0.store.add_entrant(Role::Entrant, name, &alias)
    }

    /// Finds or adds each of `students`, who come from a class list or else from a download.
    pub(crate) fn identify(
        &self,
        students: &[Identity],
        is_listed: bool,
    ) -> Result<Vec<Identified>> {
        let store = &self.0.store;
        store.transaction(|| {
            let (ids, known): (Vec<_>, Vec<_>) = store.identities()?.into_iter().unzip();
            let mut matches: Vec<_> = match_up(&known, students).into_iter().enumerate().collect();
            // Public ids in the order of a class list would tell who is who.
            fastrand::shuffle(&mut matches);
            let (mut taken, mut all) = (self.taken_names()?, Vec::new());
            for (index, found) in matches {
                let student = &students[index];
                let (id, doubt) = match &found {
                    Match::Id(old) | Match::Name(old) => (ids[*old], None),
                    Match::New { namesakes } => {
                        let namesakes: Vec<_> = namesakes.iter().map(|&old| &known[old]).collect();
                        (self.add(&student.name, &mut taken)?, has_namesakes(&namesakes))
                    }
                };
                store.add_identity(id, student, is_listed)?;
                all.push((index, Identified { id, found, doubt }));
            }
            all.sort_by_key(|(index, _)| *index);
            Ok(all.into_iter().map(|(_, student)| student).collect())
        })
    }

    /// Gives a row to each student of a class list. Nobody is removed.
    pub fn enrol(&self, path: &Path) -> Result<Enrolment> {
        let ClassList { students, mut notes } = ClassList::read(path)?;
        let found = self.identify(&students, true)?;
        for student in self.0.store.entrants()? {
            let row = found.iter().find(|row| row.id == student.id);
            let note = match row {
                Some(_) if student.withdrawn => Some("is on this list, and stays withdrawn"),
                Some(row) => row.doubt.as_deref(),
                None => student.gets_mark().then_some("is in the league, and not on this list"),
            };
            notes.extend(note.map(|note| format!("{}: {note}", student.name_and_id())));
        }
        let added = found.iter().filter(|row| matches!(row.found, Match::New { .. })).count();
        notes.extend(matched_by_name(&found));
        Ok(Enrolment { added, known: found.len() - added, notes })
    }

    /// Sets an entrant's public name, for the teacher.
    pub fn rename(&self, name: &str, alias: &str) -> Result {
        self.change(name, |entrant| self.set_alias(entrant, alias, false))
    }

    /// Sets a student's public name, for that student. An input error is worded for them.
    pub fn choose_alias(&self, id: EntrantId, alias: &str) -> Result {
        self.0.store.transaction(|| self.set_alias(self.known(id)?, alias, true))
    }

    fn set_alias(&self, entrant: Entrant, alias: &str, alias_by_student: bool) -> Result {
        let alias = clean_name(alias)?;
        let is_same = |name: &str| name.to_lowercase() == alias.to_lowercase();
        let others = self.0.store.entrants()?.into_iter().filter(|other| other.id != entrant.id);
        let mut names = others.flat_map(|other| [other.alias, other.name, other.student_id]);
        let is_bot = entrant.role == Role::Entrant && BuiltIn::all().any(|bot| is_same(bot.name()));
        let is_taken =
            is_bot || self.0.settings.is_house_bot(&alias) || names.any(|name| is_same(&name));
        require(!is_taken, format!("the name `{alias}` is taken"))?;
        self.0.store.update_entrant(&Entrant { alias, alias_by_student, ..entrant })
    }

    /// Takes an entrant out of games, ranks and marks, or with `false` back in.
    pub fn withdraw(&self, name: &str, withdrawn: bool) -> Result {
        self.change(name, |entrant| self.0.store.update_entrant(&Entrant { withdrawn, ..entrant }))
    }

    /// Gives a student a deadline of their own, written as in `league.toml`, and returns its instant.
    /// `None` takes it away.
    pub fn extend(&self, name: &str, until: Option<&str>) -> Result<Option<Time>> {
        let Context { store, calendar, .. } = self.0;
        let extension = until.map(Deadline::parse).transpose()?;
        let extension = extension.map(|deadline| deadline.instant(&calendar.zone));
        if extension.is_some() {
            let deadline = calendar.deadline.ok_or(Error::input("league.toml has no deadline"))?;
            let complaint = format!("that is not after the deadline, {}", calendar.show(deadline));
            require(extension > Some(deadline), complaint)?;
        }
        store
            .transaction(|| store.update_entrant(&Entrant { extension, ..self.student(name)? }))?;
        Ok(extension)
    }

    /// Makes one student of two rows. `into` keeps its name and alias, and gets the other's ids,
    /// hand-ins and games.
    pub fn merge(&self, name: &str, into: &str) -> Result {
        self.0.store.transaction(|| {
            let (from, into) = (self.student(name)?, self.student(into)?);
            require(from.id != into.id, format!("both are {}", into.name_and_id()))?;
            self.0.store.merge_entrants(from.id, into.id)
        })
    }

    fn change(&self, name: &str, change: impl FnOnce(Entrant) -> Result) -> Result {
        let complaint = format!("`{name}` is a house bot: change it in league.toml");
        require(!self.0.settings.is_house_bot(name), complaint)?;
        self.0.store.transaction(|| change(self.find(name)?))
    }
}

/// One note for all who had no id in common with the league's rows. A note for each would hide the rest.
pub(crate) fn matched_by_name(students: &[Identified]) -> Option<String> {
    let count = students.iter().filter(|one| matches!(one.found, Match::Name(_))).count();
    (count > 0)
        .then(|| format!("{count} had no known id, and were found by a name that nobody else has"))
}

fn has_namesakes(namesakes: &[&Identity]) -> Option<String> {
    let name = &namesakes.first()?.name;
    let ids: Vec<_> = namesakes.iter().filter_map(|other| other.ids().next()).collect();
    let ids = if ids.is_empty() { String::new() } else { format!(" ({})", ids.join(", ")) };
    Some(format!("is a new row beside {name}{ids}; if that is the same student, `merge` the rows"))
}
