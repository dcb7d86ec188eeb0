//! The order in which players act, which decides ids.

use arrayvec::ArrayVec;

use crate::{MAX_PLAYERS, PlayerId};

/// The official engine keeps players in a C++ hash table that starts with this many buckets.
const BUCKETS: usize = 13;

/// The seats that `acts` selects, as that table lists them: descending, up to 13 players.
pub(super) fn of<T>(seats: &[T], acts: impl Fn(&T) -> bool) -> ArrayVec<PlayerId, MAX_PLAYERS> {
    // Built from its end, since the table puts most keys at its front.
    let mut reversed = ArrayVec::<PlayerId, MAX_PLAYERS>::new();
    for (id, _) in PlayerId::all(seats.len()).zip(seats).filter(|(_, seat)| acts(seat)) {
        if reversed.len() == BUCKETS {
            // The table grows, which reverses it and gives each player a bucket of its own.
            reversed.reverse();
        }
        let shares_buckets = id.index() >= BUCKETS && reversed.len() < BUCKETS;
        let twin = reversed
            .iter()
            .position(|other| shares_buckets && other.index() + BUCKETS == id.index());
        match twin {
            Some(place) => reversed.insert(place + 1, id),
            None => reversed.push(id),
        }
    }
    reversed.reverse();
    reversed
}
