//! Private links. The token follows a `#`, so a browser puts it in no request line and no `Referer`.

use saltern_arena::{Error, Result};
use sha2::{Digest, Sha256};

use crate::{class::Class, context::Context, ids::EntrantId, store::Entrant};

/// The port of the site unless another is asked for.
pub const DEFAULT_PORT: u16 = 8000;

/// The private links of a league.
#[derive(Clone, Copy)]
pub struct Links<'a>(pub(crate) &'a Context);

/// Whose a link is.
#[derive(Clone, Debug)]
pub enum Account {
    /// It opens everyone's results.
    Teacher,
    /// It opens this student's own.
    Student(Box<Entrant>),
}

impl Links<'_> {
    /// A new link for this student, who is added if need be, or without a name for the teacher. Any
    /// earlier link stops working.
    pub fn invite(&self, name: Option<&str>) -> Result<String> {
        self.0.store.transaction(|| {
            let student = name.map(|name| Class(self.0).find_or_add(name)).transpose()?;
            self.new_link(student.map(|student| student.id))
        })
    }

    /// A link for each student who has never had one. A revoked link is not replaced.
    pub fn invite_all(&self) -> Result<Vec<(Entrant, String)>> {
        self.0.store.transaction(|| {
            let mut students = Class(self.0).all()?;
            students.retain(|one| one.gets_mark() && !one.has_link && !one.revoked);
            students.sort_by_key(|student| student.name.to_lowercase());
            let invite =
                |student: Entrant| self.new_link(Some(student.id)).map(|link| (student, link));
            students.into_iter().map(invite).collect()
        })
    }

    fn new_link(&self, student: Option<EntrantId>) -> Result<String> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes).map_err(|cause| Error::Run(cause.to_string()))?;
        let token = format!("{:032x}", u128::from_le_bytes(bytes));
        self.0.store.set_token(student, Some(&Sha256::digest(&token)))?;
        let address = self.0.settings.address.clone().or(self.0.store.address()?);
        let address = address.unwrap_or(format!("http://127.0.0.1:{DEFAULT_PORT}"));
        Ok(format!("{}/private.html#{token}", address.trim_end_matches('/')))
    }

    /// Ends the link of this student, or without a name the teacher's.
    pub fn revoke(&self, name: Option<&str>) -> Result {
        let student = name.map(|name| Class(self.0).student(name)).transpose()?;
        self.0.store.set_token(student.map(|student| student.id), None)
    }

    /// Whose token this is, if anyone's.
    pub fn account(&self, token: &str) -> Result<Option<Account>> {
        let hash = Sha256::digest(token);
        if self.0.store.is_teacher_token(&hash)? {
            return Ok(Some(Account::Teacher));
        }
        let Some(id) = self.0.store.entrant_with_token(&hash)? else { return Ok(None) };
        Ok(Class(self.0).get(id)?.map(|student| Account::Student(Box::new(student))))
    }

    /// Notes where the site listens, for links to use if `league.toml` has no `address`.
    pub fn set_address(&self, address: &str) -> Result {
        self.0.store.set_address(address)
    }
}
