//! Whether two descriptions are of one student.

use saltern_arena::{Result, require};
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

use crate::hand_in::CourseSite;

const LONGEST_NAME: usize = 80;

/// What a class list, a download or the league knows of a student. Unknown fields are empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Identity {
    pub name: String,
    /// The ids in course sites' downloads. Moodle gives a student a new one for each assignment.
    pub site_ids: Vec<(CourseSite, String)>,
    /// The institution's number for the student.
    pub number: String,
    pub username: String,
    pub email: String,
    pub section: String,
}

/// Who a newly described student is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Match {
    /// The known student at this place, by an id.
    Id(usize),
    /// The known student at this place, since nobody else on either side has the name.
    Name(usize),
    /// Someone new, or someone who cannot be told from the known students at these places.
    New { namesakes: Vec<usize> },
}

impl Identity {
    fn list_ids(&self) -> [&str; 3] {
        [&self.number, &self.username, &self.email]
    }

    /// All of its ids, the course site's first.
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        let site_ids = self.site_ids.iter().map(|(_, id)| id.as_str());
        site_ids.chain(self.list_ids()).filter(|id| !id.is_empty())
    }

    pub fn main_id(&self) -> &str {
        self.ids().next().unwrap_or_default()
    }

    /// The latest number that `site` gave. The code of an anonymous hand-in is none.
    pub fn number_on(&self, site: CourseSite) -> Option<&str> {
        let mut ids =
            self.site_ids.iter().filter(|(own, _)| *own == site).map(|(_, id)| id.as_str());
        ids.rfind(|id| id.parse::<u64>().is_ok())
    }

    fn is_listed(&self) -> bool {
        self.list_ids().iter().any(|id| !id.is_empty())
    }

    fn shares_site_id(&self, other: &Self) -> bool {
        self.site_ids.iter().any(|id| other.site_ids.contains(id))
    }

    /// Whether one site has an id for both. Unless they share one, they are then two students.
    fn shares_site(&self, other: &Self) -> bool {
        self.site_ids.iter().any(|(site, _)| other.site_ids.iter().any(|(its, _)| its == site))
    }

    /// Whether an id from class lists agrees. `None` if they have no kind of id in common.
    fn shares_list_id(&self, other: &Self) -> Option<bool> {
        let pairs = self.list_ids().into_iter().zip(other.list_ids());
        let mut both = pairs.filter(|(a, b)| !a.is_empty() && !b.is_empty()).peekable();
        both.peek()?;
        Some(both.any(|(a, b)| a.eq_ignore_ascii_case(b)))
    }

    /// Whether an id of its downloads is in the `other`'s row of a class list.
    fn is_listed_as(&self, other: &Self, has_same_name: bool) -> bool {
        self.site_ids.iter().any(|(site, id)| {
            // Moodle's and Brightspace's numbers are their own, and may equal another's by chance.
            (has_same_name || is_in_lists(*site))
                && other.list_ids().iter().any(|listed| listed.eq_ignore_ascii_case(id))
        })
    }

    /// Whether its downloads' ids are ones that a class list would also have.
    fn has_listed_site_id(&self) -> bool {
        self.site_ids.iter().any(|(site, _)| is_in_lists(*site))
    }

    /// Saltern 0.2.0 stored a namesake as `NAME (ID)`.
    fn was_stored_as(&self, name: &str) -> bool {
        let stored_id = name.strip_suffix(')').and_then(|rest| rest.rsplit_once(" ("));
        stored_id.is_some_and(|(_, stored)| self.site_ids.iter().any(|(_, id)| id == stored))
    }
}

fn is_in_lists(site: CourseSite) -> bool {
    !matches!(site, CourseSite::Moodle | CourseSite::Brightspace)
}

/// A name without its case, accents and punctuation.
struct NameKey {
    /// Canvas's downloads make `leeann` of `Lee, Ann`.
    joined: String,
    /// Lists and downloads differ in whether the family name comes first.
    sorted_words: Vec<String>,
}

impl NameKey {
    fn new(name: &str) -> Self {
        let plain: String = name.to_lowercase().nfd().filter(|&c| !is_combining_mark(c)).collect();
        let words = plain.split(|letter: char| !letter.is_alphanumeric());
        let mut words: Vec<_> = words.filter(|word| !word.is_empty()).map(str::to_owned).collect();
        let joined = words.concat();
        words.sort();
        Self { joined, sorted_words: words }
    }

    fn equals(&self, other: &Self) -> bool {
        !self.joined.is_empty()
            && (self.joined == other.joined || self.sorted_words == other.sorted_words)
    }
}

/// Finds each of the `incoming` among the `known`. No known student is given to two of them,
/// unless both have that student's id.
pub(crate) fn match_up(known: &[Identity], incoming: &[Identity]) -> Vec<Match> {
    let keys = |all: &[Identity]| all.iter().map(|one| NameKey::new(&one.name)).collect::<Vec<_>>();
    let (known_keys, new_keys) = (keys(known), keys(incoming));
    let has_same_name = |new: usize, old: usize| {
        // A Blackboard download may have only the user name.
        let is_username = |a: &Identity, b: &Identity| a.username.eq_ignore_ascii_case(&b.name);
        new_keys[new].equals(&known_keys[old]) || is_username(&incoming[new], &known[old])
    };
    let by_site_id = |new: usize| known.iter().position(|old| old.shares_site_id(&incoming[new]));
    let by_other_id = |new: usize| {
        let a = &incoming[new];
        only((0..known.len()).filter(|&old| {
            let (b, same_name) = (&known[old], has_same_name(new, old));
            let is_listed = a.is_listed_as(b, same_name) || b.is_listed_as(a, same_name);
            a.shares_list_id(b) == Some(true)
                || !a.shares_site(b)
                    && (is_listed || b.ids().count() == 0 && a.was_stored_as(&b.name))
        }))
    };
    let by_id: Vec<_> =
        (0..incoming.len()).map(|new| by_site_id(new).or_else(|| by_other_id(new))).collect();
    // If this download's ids are those of the class list, a namesake with another is someone else.
    let ids_are_listed = by_id.iter().zip(incoming).any(|(old, new)| {
        old.is_some_and(|old| !new.is_listed() && new.is_listed_as(&known[old], true))
    });
    let may_be = |new: usize, old: usize| {
        let (a, b) = (&incoming[new], &known[old]);
        has_same_name(new, old)
            && by_id[new].is_none()
            && !by_id.contains(&Some(old))
            && !a.shares_site(b)
            && a.shares_list_id(b).is_none()
            && !((ids_are_listed || a.has_listed_site_id()) && b.is_listed())
            && !(b.has_listed_site_id() && a.is_listed())
    };
    let decide = |new: usize| {
        let by_name = || {
            let old = only((0..known.len()).filter(|&old| may_be(new, old)))?;
            only((0..incoming.len()).filter(|&rival| may_be(rival, old))).map(|_| Match::Name(old))
        };
        by_id[new].map(Match::Id).or_else(by_name).unwrap_or_else(|| Match::New {
            namesakes: (0..known.len()).filter(|&old| has_same_name(new, old)).collect(),
        })
    };
    (0..incoming.len()).map(decide).collect()
}

fn only(mut places: impl Iterator<Item = usize>) -> Option<usize> {
    places.next().filter(|_| places.next().is_none())
}

/// One spelling for accents and spaces, and nothing that is invisible or reorders text.
pub(crate) fn clean(text: &str) -> String {
    let is_invisible = |letter: &char| {
        letter.is_control()
            || matches!(letter, '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}')
            || matches!(letter, '\u{2060}'..='\u{2069}' | '\u{feff}')
    };
    let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
    words.nfc().filter(|letter| !is_invisible(letter)).collect::<String>().trim().to_owned()
}

/// As [`clean`], for a name or an alias.
pub(crate) fn clean_name(name: &str) -> Result<String> {
    let name = clean(name);
    let shown: String = name.chars().take(LONGEST_NAME).collect();
    let complaint = format!("`{shown}`: a name needs 1 to {LONGEST_NAME} characters");
    require(!name.is_empty() && name == shown, complaint).map(|()| name)
}

#[cfg(test)]
mod tests {
    use CourseSite::{Blackboard, Brightspace, Canvas, Moodle};

    use super::*;

    fn named(name: &str) -> Identity {
        Identity { name: name.to_owned(), ..Identity::default() }
    }

    fn from(site: CourseSite, id: &str, name: &str) -> Identity {
        Identity { site_ids: vec![(site, id.to_owned())], ..named(name) }
    }

    fn listed(number: &str, name: &str) -> Identity {
        Identity { number: number.to_owned(), ..named(name) }
    }

    fn new(namesakes: &[usize]) -> Match {
        Match::New { namesakes: namesakes.to_vec() }
    }

    #[test]
    fn an_id_decides_and_a_name_only_where_it_is_unique_on_both_sides() {
        let known = [from(Moodle, "101", "Wei Wang"), listed("s2", "Roy, Zoë"), listed("7", "Al")];
        let incoming = [
            from(Moodle, "101", "Wei Li"),
            from(Moodle, "202", "Wei Wang"),
            from(Moodle, "7", "Zoe Roy"),
        ];
        assert_eq!(match_up(&known, &incoming), [Match::Id(0), new(&[0]), Match::Name(1)]);

        let twins = [listed("s1", "Wei Wang"), listed("s2", "Wei Wang")];
        let download = [from(Brightspace, "8", "Wei Wang"), from(Brightspace, "9", "Wei Wang")];
        assert_eq!(match_up(&twins, &download[..1]), [new(&[0, 1])]);
        assert_eq!(match_up(&twins[..1], &download), [new(&[0]), new(&[0])]);
        assert_eq!(match_up(&twins[..1], &twins[1..]), [new(&[0])]);
    }

    #[test]
    fn a_download_and_a_list_that_share_their_ids_are_matched_by_them() {
        let list = [listed("101", "Lee, Ann"), listed("102", "Wang, Wei")];
        for site in [Canvas, Moodle] {
            let download = [from(site, "101", "leeann"), from(site, "303", "wangwei")];
            assert_eq!(match_up(&list, &download), [Match::Id(0), new(&[1])]);
        }
        assert_eq!(match_up(&[from(Canvas, "102", "x")], &list), [new(&[]), Match::Id(0)]);
    }

    #[test]
    fn the_names_of_an_earlier_league_are_recognised() {
        let known = ["leeann", "Wei Wang (102)", "jdoe"].map(named);
        let doe = Identity { username: "jdoe".into(), ..from(Blackboard, "jdoe", "Jo Doe") };
        let incoming = [from(Canvas, "1", "Lee, Ann"), from(Moodle, "102", "Wei Wang"), doe];
        assert_eq!(match_up(&known, &incoming), [Match::Name(0), Match::Id(1), Match::Name(2)]);
    }
}
