//! The deadline, and who is late.

use jiff::tz::TimeZone;
use saltern_arena::Result;

use crate::{
    store::{Entrant, Store, StoredDeadline, StoredRecord},
    time::{Deadline, Time, parse_zone},
};

/// A league's deadline and time zone, which are the same for every command on every machine.
#[derive(Clone, Debug)]
pub struct Calendar {
    /// When uploads close for those who have no extension.
    pub deadline: Option<Time>,
    /// The deadline's zone. A course site's times are read in it, and all times are shown in it.
    pub(crate) zone: TimeZone,
}

impl Calendar {
    /// Stores the instant of a deadline that is read for the first time. The first deadline that
    /// names no zone also stores this machine's, for all later ones.
    pub(crate) fn read(deadline: Option<&Deadline>, store: &Store) -> Result<Self> {
        let stored = store.deadline()?;
        let Some(deadline) = deadline else {
            let zone = stored.zone.as_deref().map_or(Ok(TimeZone::system()), parse_zone)?;
            return Ok(Self { deadline: None, zone });
        };
        let zone_name =
            stored.zone.or_else(|| deadline.zone.is_none().then(|| deadline.system_zone()));
        let zone = match &deadline.zone {
            Some(zone) => zone.clone(),
            None => parse_zone(zone_name.as_deref().unwrap_or_default())?,
        };
        if stored.text == deadline.text {
            return Ok(Self { deadline: stored.instant, zone });
        }
        let (text, instant) = (deadline.text.clone(), Some(deadline.instant(&zone)));
        store.set_deadline(&StoredDeadline { text, instant, zone: zone_name })?;
        Ok(Self { deadline: instant, zone })
    }

    /// A time in the league's zone, to the minute.
    pub fn show(&self, time: Time) -> String {
        time.format(&self.zone, "%Y-%m-%d %H:%M %Z")
    }

    /// The deadline, or this entrant's extension if that is later.
    pub fn deadline_of(&self, entrant: &Entrant) -> Option<Time> {
        self.deadline.map(|deadline| deadline.max(entrant.extension.unwrap_or(deadline)))
    }

    /// Whether there is a deadline, and it has passed.
    pub(crate) fn has_passed(&self) -> bool {
        self.deadline.is_some_and(|deadline| Time::now() > deadline)
    }

    pub(crate) fn is_closed_for(&self, entrant: &Entrant) -> bool {
        self.deadline_of(entrant).is_some_and(|deadline| Time::now() > deadline)
    }

    /// Whether the deadline and every extension have passed.
    pub(crate) fn is_closed_for_all(&self, store: &Store) -> Result<bool> {
        Ok(self.has_passed() && store.last_extension()? < Some(Time::now()))
    }

    /// The course site's time of a hand-in, or else when the league got it.
    pub(crate) fn time_of(&self, record: &StoredRecord) -> Time {
        record.site_time.map_or(record.received, |time| time.instant(&self.zone).into())
    }

    pub(crate) fn is_late(&self, record: &StoredRecord, entrant: &Entrant) -> bool {
        let deadline = self.deadline_of(entrant);
        !record.granted && deadline.is_some_and(|deadline| self.time_of(record) > deadline)
    }
}
