//! Private links. The token follows a `#`, so a browser puts it in no request line and no `Referer`.

use sha2::{Digest, Sha256};

use crate::{Error, League, Result, Role, Site, store::Entrant};

/// Who holds a token.
pub(crate) enum Holder {
    Teacher,
    Entrant(Box<Entrant>),
}

impl League {
    /// A new link for this entrant, who is added if need be, or without a name for the teacher. Any
    /// earlier link stops working.
    pub fn invite(&self, name: Option<&str>) -> Result<String> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes).map_err(|cause| Error::Run(cause.to_string()))?;
        let token = format!("{:032x}", u128::from_le_bytes(bytes));
        self.store.transaction(|| {
            let entrant = name.map(|name| self.enrol(name, Role::Entrant)).transpose()?;
            self.store.set_token(entrant.map(|it| it.id), Some(&Sha256::digest(&token)))
        })?;
        let address = self.settings.address.clone().or(self.store.address()?);
        let address = address.unwrap_or(format!("http://127.0.0.1:{}", Site::DEFAULT_PORT));
        Ok(format!("{}/private.html#{token}", address.trim_end_matches('/')))
    }

    /// Ends the link of this entrant, or without a name the teacher's.
    pub fn revoke(&self, name: Option<&str>) -> Result {
        let entrant = name.map(|name| self.named(name)).transpose()?;
        self.store.set_token(entrant.map(|it| it.id), None)
    }

    /// The entrants who have no link.
    pub fn uninvited(&self) -> Result<Vec<String>> {
        let entrants = self.store.entrants(i64::MAX)?.into_iter();
        let wanted =
            entrants.filter(|it| it.role == Role::Entrant && !it.withdrawn && !it.has_link);
        Ok(wanted.map(|entrant| entrant.name).collect())
    }

    pub(crate) fn holder(&self, token: &str) -> Result<Option<Holder>> {
        let hash = Sha256::digest(token);
        if self.store.is_teacher_token(&hash)? {
            return Ok(Some(Holder::Teacher));
        }
        Ok(self.store.entrant_with_token(&hash)?.map(|entrant| Holder::Entrant(Box::new(entrant))))
    }
}
