//! Stored games, and who may see which.

use saltern_arena::{Error, Result};
use saltern_formats::replay::Replay;

use crate::{
    built_ins,
    class::Class,
    context::Context,
    fixture::Purpose,
    ids::{EntrantId, GameId},
    store::{Entrant, Game, Log, RatingPoint},
};

const ALL_PURPOSES: [Purpose; 6] = [
    Purpose::Ranked,
    Purpose::Requested,
    Purpose::Solo,
    Purpose::Practice,
    Purpose::Mark,
    Purpose::Final,
];

/// Who is looking.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    /// Anyone sees the ranked and requested games, unless a player has been withdrawn.
    Public,
    /// A student also sees their own games. Those on hidden maps are shown only once the deadline and
    /// every extension have passed.
    Student(EntrantId),
    /// The teacher sees everything.
    Teacher,
}

/// The games that a league has played.
#[derive(Clone, Copy)]
pub struct Games<'a>(pub(crate) &'a Context);

impl Games<'_> {
    /// The purposes of the games of `owner`, or of anyone, that `audience` sees beyond the public.
    fn private(&self, audience: Audience, owner: Option<EntrantId>) -> Result<Vec<Purpose>> {
        let mut purposes = ALL_PURPOSES.to_vec();
        match audience {
            Audience::Teacher => {}
            Audience::Student(id) if owner == Some(id) => {
                let is_closed = self.0.calendar.is_closed_for_all(&self.0.store)?;
                purposes.retain(|purpose| is_closed || !purpose.has_hidden_map());
            }
            _ => purposes.clear(),
        }
        Ok(purposes)
    }

    /// The latest games before the game `before`, of one entrant or of all.
    pub fn list(
        &self,
        audience: Audience,
        entrant: Option<EntrantId>,
        before: Option<GameId>,
        most: u32,
    ) -> Result<Vec<Game>> {
        self.0.store.games(entrant, &self.private(audience, entrant)?, before, most)
    }

    /// The latest games that a student asked for.
    pub fn requested(&self, student: EntrantId, most: u32) -> Result<Vec<Game>> {
        self.0.store.requested_games(student, most)
    }

    /// `None` if there is no such game, or `audience` may not see it.
    pub fn get(&self, audience: Audience, id: GameId) -> Result<Option<Game>> {
        let Some(game) = self.0.store.game(id)? else { return Ok(None) };
        let mut players = game.seats.iter().map(|seat| seat.entrant);
        let owner = players.find(|&player| audience == Audience::Student(player));
        let is_shown = self.private(audience, owner)?.contains(&game.purpose);
        Ok((is_shown || self.0.store.is_public(id)?).then_some(game))
    }

    /// A game and its replay, with the aliases that its players have now.
    pub fn replay(&self, audience: Audience, id: GameId) -> Result<Option<(Game, Replay)>> {
        let store = &self.0.store;
        let Some(game) = self.get(audience, id)? else { return Ok(None) };
        let Some(bytes) = store.replay(id)? else { return Ok(None) };
        let damaged = |cause| Error::Run(format!("game {id}: {cause}"));
        let mut replay = Replay::from_bytes(&bytes).map_err(damaged)?;
        for (player, seat) in replay.players.iter_mut().zip(&game.seats) {
            player.name = store.entrant(seat.entrant)?.map(|one| one.alias).unwrap_or_default();
        }
        Ok(Some((game, replay)))
    }

    /// What `entrant` wrote in a game, if `audience` is that student or the teacher.
    pub fn log(&self, audience: Audience, id: GameId, entrant: EntrantId) -> Result<Option<Log>> {
        let is_allowed = [Audience::Teacher, Audience::Student(entrant)].contains(&audience);
        match is_allowed && self.get(audience, id)?.is_some() {
            true => self.0.store.log(id, entrant),
            false => Ok(None),
        }
    }

    /// At most about 100 of an entrant's ratings, the oldest first.
    pub fn history(&self, entrant: EntrantId) -> Result<Vec<RatingPoint>> {
        self.0.store.history(entrant)
    }

    /// Asks for an unranked game against a house bot. It returns `false`, and adds nothing, while
    /// the same request is open. An input error is worded for the student.
    pub fn request(&self, student: &Entrant, house: &str, size: usize) -> Result<bool> {
        let Context { store, settings, .. } = self.0;
        let version = student.active().ok_or(Error::input("You have no version that plays."))?.id;
        if !settings.games.sizes.contains(&size) {
            return Err(Error::input("That is not one of the league's sizes."));
        }
        store.transaction(|| {
            let entrants = store.entrants()?;
            let house = built_ins::named(&entrants, house).filter(|_| settings.is_house_bot(house));
            let house = house.map(|house| Class(self.0).known(house.id)).transpose()?;
            let opponent = house.and_then(|house| house.playing);
            let opponent = opponent.ok_or(Error::input("That is no house bot."))?.id;
            let mut open = store.open_requests()?.into_iter();
            if open.any(|old| (old.version, old.opponent, old.size) == (version, opponent, size)) {
                return Ok(false);
            }
            store.add_request(version, opponent, size).map(|()| true)
        })
    }

    /// Whether a game that this student asked for is still to be played.
    pub fn has_request(&self, student: EntrantId) -> Result<bool> {
        Ok(self.0.store.open_requests()?.iter().any(|request| request.entrant == student))
    }
}
