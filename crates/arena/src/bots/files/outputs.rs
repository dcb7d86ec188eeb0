//! The files that a bot has been seen to write.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Link, mentions::fits};

/// Paths, and two kinds of pattern: `#` stands for a number, and `*` for any text.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Outputs(pub BTreeSet<String>);

impl Outputs {
    /// Also learns its numbered kin: `log-3.txt` after `log-0.txt`.
    pub(super) fn learn(&mut self, key: &str, link: Link) {
        self.0.insert(if link == Link::Named { key.to_owned() } else { numbered(key) });
    }

    /// For a bot that makes up a new name in each game.
    pub(super) fn learn_any_name(&mut self, key: &str) {
        self.0.insert(any_name(key));
    }

    /// A pattern never covers a file that the bot names in full, and `*` only covers new files.
    pub(super) fn covers(&self, key: &str, link: Link, is_new: bool) -> bool {
        let fits_new =
            || self.0.iter().any(|pattern| pattern.contains('*') && fits(pattern, &numbered(key)));
        self.0.contains(key)
            || link < Link::Named && (self.0.contains(&numbered(key)) || is_new && fits_new())
    }
}

pub(super) fn numbered(key: &str) -> String {
    let mut pattern: Vec<char> =
        key.chars().map(|it| if it.is_ascii_digit() { '#' } else { it }).collect();
    pattern.dedup_by(|a, b| *a == '#' && *b == '#');
    pattern.into_iter().collect()
}

/// `logs/*.txt` for `logs/a3f.txt`.
pub(super) fn any_name(key: &str) -> String {
    let key = numbered(key);
    let (folder, name) = key.split_at(key.rfind('/').map_or(0, |at| at + 1));
    format!("{folder}*{}", name.rfind('.').map_or("", |at| &name[at..]))
}
