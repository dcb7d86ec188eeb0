//! Taking in hand-ins, and giving them back.

use std::path::Path;

use saltern_arena::{Error, Result, require};
use saltern_bots::BuiltIn;
use saltern_formats::files;
use sha2::{Digest, Sha256};

use crate::{
    builder::main_files,
    built_ins::BuiltIns,
    class::Class,
    context::Context,
    hand_in::{HandIn, Refusal, SiteAttempt},
    ids::{EntrantId, VersionId},
    store::{Entrant, Origin, Status, StoredRecord, Version, random_seed},
    time::Time,
};

/// All that students have handed in.
#[derive(Clone, Copy)]
pub struct HandIns<'a>(pub(crate) &'a Context);

/// What became of a hand-in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Receipt {
    /// Whose it is.
    pub entrant: EntrantId,
    /// Their real name, with their id if they have one.
    pub name: String,
    /// The number of its version.
    pub version: u32,
    /// Whether that is new.
    pub added: Added,
    /// Whether it came after the student's deadline, and so does not count for marks or the final.
    pub late: bool,
    /// Whether the student is withdrawn, so that it does not play.
    pub withdrawn: bool,
}

/// Whether a hand-in made a new version.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Added {
    /// It did, and that waits for its build.
    New,
    /// The league has these files already.
    Unchanged,
    /// It cannot be unpacked, for this reason. That is the version's verdict.
    Refused(String),
}

/// One hand-in, or one return to an earlier version.
#[derive(Clone, Debug)]
pub struct Record {
    /// The number of its version.
    pub version: u32,
    /// How it came.
    pub origin: Origin,
    /// The course site's time, or else when the league got it.
    pub time: Time,
    /// Whether it came after the student's deadline, and so does not count.
    pub late: bool,
    /// Whether the course site calls it late.
    pub site_late: bool,
    /// Whether the teacher said that it is on time.
    pub granted: bool,
}

/// A hand-in as it is stored, or why it is refused.
pub(crate) struct Packed {
    digest: Vec<u8>,
    zip: Result<Vec<u8>, Refusal>,
}

impl From<Result<HandIn, Refusal>> for Packed {
    fn from(hand_in: Result<HandIn, Refusal>) -> Self {
        match hand_in.and_then(|files| Ok((files.digest(), files.to_zip()?))) {
            Ok((digest, zip)) => Self { digest, zip: Ok(zip) },
            Err(refusal) => Self { digest: Sha256::digest(&refusal).to_vec(), zip: Err(refusal) },
        }
    }
}

impl HandIns<'_> {
    /// Takes in a folder, a zip or a source file, or a built-in bot as a yardstick. With `on_time` it
    /// counts whatever the deadline is.
    pub fn add(&self, path: &Path, name: Option<&str>, on_time: bool) -> Result<Receipt> {
        if !path.exists() {
            return self.add_built_in(&path.to_string_lossy(), name);
        }
        self.check_apart(path)?;
        let whole = std::path::absolute(path)?;
        let own_name = if path.is_dir() { whole.file_name() } else { whole.file_stem() };
        let own_name = own_name.unwrap_or_default().to_string_lossy();
        let packed = Packed::from(HandIn::read(path));
        self.0.store.transaction(|| {
            let student = Class(self.0).find_or_add(name.unwrap_or(&own_name))?;
            let same = student.latest.clone().filter(|latest| latest.status == Status::Waiting);
            let (version, added) = self.version_for(&student, &packed, same)?;
            let record = StoredRecord::new(version.id, Origin::Teacher, Time::now(), on_time);
            self.keep(&student, &version, &record, added)
        })
    }

    fn add_built_in(&self, text: &str, name: Option<&str>) -> Result<Receipt> {
        let complaint = format!("{text}: there is no such file, folder or built-in bot");
        let (bot, file) = BuiltIn::split(text).ok_or(Error::Input(complaint))?;
        let (bot, file) = (bot.name(), file.map(std::path::absolute).transpose()?);
        let command = file.map_or(bot.to_owned(), |file| format!("{bot}@{}", file.display()));
        let (entrant, is_new) = BuiltIns(self.0).add_yardstick(name.unwrap_or(text), &command)?;
        let version = entrant.playing.map_or(0, |version| version.number);
        let added = if is_new { Added::New } else { Added::Unchanged };
        let (entrant, name) = (entrant.id, entrant.name);
        Ok(Receipt { entrant, name, version, added, late: false, withdrawn: false })
    }

    pub(crate) fn check_apart(&self, path: &Path) -> Result {
        let real = path.canonicalize().map_err(|cause| Error::in_file(path, cause))?;
        let complaint = format!("{}: the league's own folder is in it", path.display());
        require(!self.0.folder.canonicalize()?.starts_with(real), complaint)
    }

    /// Fails, with words for the student, if they may not upload this many bytes at this time.
    pub fn check_upload(&self, student: &Entrant, time: Time, bytes: usize) -> Result {
        let Context { store, calendar, settings, .. } = self.0;
        require(!student.withdrawn, "You are withdrawn from this league.")?;
        if let Some(deadline) = calendar.deadline_of(student) {
            let closed = format!("Uploads closed at the deadline, {}.", calendar.show(deadline));
            require(time <= deadline, closed)?;
        }
        let most = settings.site.uploads_mib;
        let full = format!("Your versions together may take {most} MiB. Ask the teacher for more.");
        require(store.stored_bytes(student.id)? + bytes as u64 <= u64::from(most) << 20, full)
    }

    /// Takes in a file that reached the site at the time `arrived`.
    pub fn upload(
        &self,
        student: &Entrant,
        file_name: &str,
        bytes: Vec<u8>,
        arrived: Time,
    ) -> Result<Receipt> {
        self.check_upload(student, arrived, bytes.len())?;
        let packed = Packed::from(HandIn::from_file(file_name, bytes));
        self.0.store.transaction(|| {
            let student = Class(self.0).known(student.id)?;
            let (version, added) = self.version_for(&student, &packed, student.latest.clone())?;
            let record = StoredRecord::new(version.id, Origin::Upload, arrived, false);
            self.keep(&student, &version, &StoredRecord { position: Time::now(), ..record }, added)
        })
    }

    /// Takes in one attempt of a download. One that was taken before changes nothing, except that
    /// `on_time` now holds for it.
    pub(crate) fn take_attempt(
        &self,
        student: EntrantId,
        attempt: &SiteAttempt,
        packed: &Packed,
        on_time: bool,
    ) -> Result<Receipt> {
        let Context { store, calendar, .. } = self.0;
        store.transaction(|| {
            let (student, records) = (Class(self.0).known(student)?, store.records(student)?);
            let mut same = store.versions(student.id)?;
            same.retain(|version| version.digest == packed.digest);
            let has_same_files =
                |record: &&StoredRecord| same.iter().any(|version| version.id == record.version);
            let earlier = || records.iter().filter(has_same_files);
            let downloaded = || earlier().filter(|old| old.origin == Origin::Download);
            let order = |record: &StoredRecord| (record.site_time, record.site_number);
            let repeated = downloaded().find(|old| order(old) == (attempt.time, attempt.number));
            let known = repeated.or(earlier().next()).map(|old| store.version(old.version));
            let (version, added) = self.version_for(&student, packed, known.transpose()?)?;

            // The teacher's word stands in only for what the course site does not tell.
            let granted = on_time && attempt.time.is_none() && !attempt.late;
            let mut record = StoredRecord::new(version.id, Origin::Download, Time::now(), granted);
            (record.site_time, record.site_number) = (attempt.time, attempt.number);
            record.site_late = attempt.late;
            let came_another_way = attempt.time.is_none() && downloaded().next().is_none();
            if let Some(old) = repeated {
                record = StoredRecord { granted: granted || old.granted, ..old.clone() };
            } else if let Some(old) = earlier().next().filter(|_| came_another_way) {
                record.position = old.position.just_before();
            } else if order(&record) != (None, None) {
                // The site's order holds, in whichever order and zone its downloads are added.
                let ordered = records.iter().filter(|other| order(other) != (None, None));
                let (before, after): (Vec<_>, Vec<_>) =
                    ordered.partition(|other| order(other) <= order(&record));
                let own = calendar.time_of(&record).min(record.received);
                let own = before.iter().map(|other| other.position).fold(own, Time::max);
                record.position =
                    after.iter().map(|other| other.position.just_before()).fold(own, Time::min);
            }
            let receipt = self.keep(&student, &version, &record, added)?;
            let is_late = |old: &StoredRecord| calendar.is_late(old, &student);
            Ok(Receipt { late: receipt.late && earlier().all(is_late), ..receipt })
        })
    }

    /// The version `known` if it has these files, or else a new one.
    fn version_for(
        &self,
        student: &Entrant,
        packed: &Packed,
        known: Option<Version>,
    ) -> Result<(Version, Added)> {
        let store = &self.0.store;
        let (mut version, mut added) = match known.filter(|known| known.digest == packed.digest) {
            Some(version) => (version, Added::Unchanged),
            None => {
                self.renew_seen_maps()?;
                let zip = packed.zip.as_deref().ok();
                (store.add_version(student.id, &packed.digest, zip)?, Added::New)
            }
        };
        if let Err(refusal) = &packed.zip {
            (version.status, version.reason) = (Status::BuildFailed, refusal.clone());
            added = Added::Refused(refusal.clone());
            store.update_version(&version)?;
        } else if version.status.is_failure() {
            // Its build may have failed for want of a library that is now installed.
            (version.status, version.reason) = (Status::Waiting, String::new());
            store.update_version(&version)?;
        }
        Ok((version, added))
    }

    /// Students see the hidden maps once the deadline has passed. If it was then put off and someone
    /// hands in again, those maps can no longer count.
    fn renew_seen_maps(&self) -> Result {
        let Context { store, calendar, .. } = self.0;
        if !calendar.has_passed() && store.hidden_seed()?.is_some() && store.has_invited()? {
            store.forget_hidden_seed()?;
            if store.last_final()?.is_some() {
                store.add_final(random_seed()?)?;
            }
        }
        Ok(())
    }

    fn keep(
        &self,
        student: &Entrant,
        version: &Version,
        record: &StoredRecord,
        added: Added,
    ) -> Result<Receipt> {
        self.0.store.put_record(record)?;
        Ok(Receipt {
            entrant: student.id,
            name: student.name_and_id(),
            version: version.number,
            added,
            late: self.0.calendar.is_late(record, student),
            withdrawn: student.withdrawn,
        })
    }

    /// Makes an earlier version the latest. With `on_time` it counts whatever the deadline is.
    pub fn revert(&self, name: &str, number: u32, on_time: bool) -> Result<Receipt> {
        self.0.store.transaction(|| {
            let student = Class(self.0).student(name)?;
            let version = self.numbered(&student, Some(number))?;
            let complaint = format!("`{}` has no version {number} that works", student.name);
            require(version.status == Status::Playing, complaint)?;
            let record = StoredRecord::new(version.id, Origin::Revert, Time::now(), on_time);
            self.keep(&student, &version, &record, Added::Unchanged)
        })
    }

    /// Settles which of several bots in a version is meant. That makes a new version, which takes
    /// the other's place and time. Without a `number` it is the latest.
    pub fn pick(&self, name: &str, number: Option<u32>, main_file: &str) -> Result<Receipt> {
        let Context { store, settings, .. } = self.0;
        store.transaction(|| {
            let student = Class(self.0).student(name)?;
            let old = self.numbered(&student, number)?;
            let (zip, wanted) = (self.zip_of(&old)?, main_file.replace('\\', "/"));
            let found =
                main_files(&HandIn::unzip(zip.clone()).map_err(Error::Run)?, &settings.languages);
            let paths: Vec<_> = found.into_iter().map(|(path, _)| path).collect();
            let complaint = format!("`{wanted}` is none of its main files: {}", paths.join(", "));
            require(paths.contains(&wanted), complaint)?;
            let new = store.add_version(student.id, &old.digest, Some(&zip))?;
            let new = Version { source: wanted, is_picked: true, ..new };
            store.update_version(&new)?;
            let mut receipts = Vec::new();
            for record in store.records(student.id)?.into_iter().filter(|one| one.version == old.id)
            {
                let record = StoredRecord { version: new.id, ..record };
                receipts.push(self.keep(&student, &new, &record, Added::New)?);
            }
            let replaced = format!("version {} has been replaced by an earlier `pick`", old.number);
            receipts.into_iter().min_by_key(|receipt| receipt.late).ok_or(Error::Input(replaced))
        })
    }

    /// A student's version with this number, or else their latest.
    pub fn numbered(&self, student: &Entrant, number: Option<u32>) -> Result<Version> {
        let name = student.name_and_id();
        let Some(number) = number else {
            return student
                .latest
                .clone()
                .ok_or(Error::Input(format!("{name} has handed in nothing")));
        };
        let found = self.versions(student.id)?.into_iter().find(|version| version.number == number);
        found.ok_or(Error::Input(format!("{name} has no version {number}")))
    }

    fn zip_of(&self, version: &Version) -> Result<Vec<u8>> {
        let why = if version.is_built_in() { "it is a built-in bot" } else { &version.reason };
        let complaint = format!("version {} has no files: {why}", version.number);
        self.0.store.files(version.id)?.ok_or(Error::Input(complaint))
    }

    /// Writes a version's files into a new or empty folder, or as a new `.zip`.
    pub fn fetch(&self, version: &Version, target: &Path) -> Result {
        let (zip, failed) = (self.zip_of(version)?, |cause| Error::in_file(target, cause));
        if target.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip")) {
            return files::create([target.to_owned()], &zip).map(drop).map_err(failed);
        }
        let is_free =
            !target.exists() || target.read_dir().is_ok_and(|mut all| all.next().is_none());
        require(
            is_free,
            format!("{}: it exists; choose another name, or remove it", target.display()),
        )?;
        HandIn::unzip(zip).map_err(Error::Run)?.write_exact(target).map_err(failed)
    }

    /// An entrant's versions, the newest first.
    pub fn versions(&self, entrant: EntrantId) -> Result<Vec<Version>> {
        let versions = self.0.store.versions(entrant)?.into_iter();
        let latest = Class(self.0).get(entrant)?.into_iter().flat_map(Entrant::into_candidates);
        let latest: Vec<_> = latest.collect();
        let today = |version: Version| {
            latest.iter().find(|one| one.id == version.id).cloned().unwrap_or(version)
        };
        Ok(versions.map(today).collect())
    }

    /// A student's hand-ins, the latest first.
    pub fn records(&self, student: &Entrant) -> Result<Vec<Record>> {
        let Context { store, calendar, .. } = self.0;
        let describe = |record: StoredRecord| {
            Ok(Record {
                version: store.version(record.version)?.number,
                origin: record.origin,
                time: calendar.time_of(&record),
                late: calendar.is_late(&record, student),
                site_late: record.site_late,
                granted: record.granted,
            })
        };
        store.snapshot(|| store.records(student.id)?.into_iter().map(describe).collect())
    }

    /// What a version's build printed.
    pub fn build_log(&self, version: VersionId) -> Result<String> {
        self.0.store.build_log(version)
    }
}
