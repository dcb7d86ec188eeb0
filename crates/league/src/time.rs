//! Instants, and deadlines as people write them.

use jiff::{
    Timestamp, civil,
    fmt::temporal::{DateTimeParser, DateTimePrinter, Pieces},
    tz::TimeZone,
};
use rusqlite::types::{Assign, FromSql, FromSqlResult, ToSql, ValueRef};
use saltern_arena::{Error, Result, require};

/// An instant, to the millisecond.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(i64);

impl Time {
    /// The present, by this machine's clock.
    pub fn now() -> Self {
        Timestamp::now().into()
    }

    /// The milliseconds since 1970.
    pub fn millis(self) -> i64 {
        self.0
    }

    pub(crate) fn just_before(self) -> Self {
        Self(self.0 - 1)
    }

    pub(crate) fn format(self, zone: &TimeZone, pattern: &str) -> String {
        let time = Timestamp::from_millisecond(self.0).unwrap_or_default();
        time.to_zoned_datetime(zone.clone()).strftime(pattern).to_string()
    }
}

impl From<Timestamp> for Time {
    fn from(instant: Timestamp) -> Self {
        Self(instant.as_millisecond())
    }
}

impl ToSql for Time {
    fn to_sql(&self, to: Assign) -> rusqlite::Result<()> {
        self.0.to_sql(to)
    }
}

impl FromSql for Time {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        value.as_i64().map(Self)
    }
}

/// A deadline as it was written.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Deadline {
    pub text: String,
    clock: civil::DateTime,
    /// The zone that the text names, or else its offset.
    pub zone: Option<TimeZone>,
    /// An offset tells apart the two hours that a named zone repeats in autumn.
    offset: Option<TimeZone>,
}

impl Deadline {
    /// A date alone means the end of that day.
    pub fn parse(text: &str) -> Result<Self> {
        let example = "a deadline looks like 2030-06-30T18:00:00+02:00, or like \
                       \"2030-06-30T18:00[Europe/Berlin]\"";
        let pieces = Pieces::parse(text.trim()).map_err(|_| Error::input(example))?;
        let time = pieces.time().unwrap_or(civil::time(23, 59, 59, 999_000_000));
        let clock = pieces.date().to_datetime(time);
        let named = pieces.to_time_zone().map_err(Error::input)?;
        let offset = pieces.to_numeric_offset().map(TimeZone::fixed);
        if let Some((named, offset)) = named.as_ref().zip(offset.as_ref()) {
            let instant = offset.to_timestamp(clock).map_err(Error::input)?;
            let complaint =
                format!("in `{text}`, the offset is not the one that the zone has then");
            require(named.to_datetime(instant) == clock, complaint)?;
        }
        Ok(Self { text: text.to_owned(), clock, zone: named.or(offset.clone()), offset })
    }

    /// Its instant, in `zone` unless it has its own.
    pub fn instant(&self, zone: &TimeZone) -> Time {
        let zone = self.offset.as_ref().or(self.zone.as_ref()).unwrap_or(zone);
        // Only the last day of the year 9999 has no timestamp.
        zone.to_timestamp(self.clock).unwrap_or(Timestamp::MAX).into()
    }

    /// This machine's zone as text. One that has no name is given by its offset at the deadline.
    pub fn system_zone(&self) -> String {
        let (zone, printer) = (TimeZone::system(), DateTimePrinter::new());
        let instant = zone.to_timestamp(self.clock).unwrap_or_default();
        let offset = TimeZone::fixed(zone.to_offset(instant));
        let text = printer.time_zone_to_string(&zone);
        text.or_else(|_| printer.time_zone_to_string(&offset)).unwrap_or("UTC".to_owned())
    }
}

/// Reads what [`Deadline::system_zone`] wrote.
pub(crate) fn parse_zone(text: &str) -> Result<TimeZone> {
    DateTimeParser::new().parse_time_zone(text).map_err(Error::input)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_deadline_is_read_in_the_zone_that_it_names() {
        let tokyo = parse_zone("Asia/Tokyo").unwrap();
        for (text, utc) in [
            ("2030-06-30T18:00:00+02:00", "06-30 16:00:00"),
            ("2030-06-30T18:00[Europe/Berlin]", "06-30 16:00:00"),
            ("2030-01-30 18:00[Europe/Berlin]", "01-30 17:00:00"),
            ("2030-06-30[Europe/Berlin]", "06-30 21:59:59"),
            ("2030-10-27T02:30+01:00[Europe/Berlin]", "10-27 01:30:00"),
            ("2030-06-30T18:00:00Z", "06-30 18:00:00"),
            ("2030-06-30T18:00", "06-30 09:00:00"),
            ("2030-06-30", "06-30 14:59:59"),
        ] {
            let instant = Deadline::parse(text).unwrap().instant(&tokyo);
            assert_eq!(instant.format(&TimeZone::UTC, "%m-%d %H:%M:%S"), utc, "{text}");
        }
        for (text, complaint) in [
            ("01/02/2030", "a deadline looks like"),
            ("2030-06-30T18:00[Europe/Berlim]", "Europe/Berlim"),
            ("2030-06-30T18:00+01:00[Europe/Berlin]", "the offset is not"),
        ] {
            assert!(Deadline::parse(text).unwrap_err().to_string().contains(complaint), "{text}");
        }
    }
}
