//! Gradescope's `submission_metadata.yml`, which says whose each numbered folder is.

use std::collections::BTreeMap;

use yaml_rust2::{Yaml, YamlLoader};

use super::names::SiteTime;

pub(super) const FILE: &str = "submission_metadata.yml";

pub(super) struct Metadata {
    pub submitters: Vec<Submitter>,
    pub time: Option<SiteTime>,
}

pub(super) struct Submitter {
    pub name: String,
    pub id: Option<String>,
    pub email: Option<String>,
}

/// Each folder's metadata, by the folder's name.
pub(super) fn parse(text: &str) -> Result<BTreeMap<String, Metadata>, String> {
    let documents = YamlLoader::load_from_str(text).map_err(|cause| cause.to_string())?;
    let folders = documents.first().and_then(Yaml::as_hash).ok_or("it lists no submissions")?;
    let read = |(folder, fields): (&Yaml, &Yaml)| {
        let submitters = fields[":submitters"].as_vec()?.iter().filter_map(submitter).collect();
        let time = fields[":created_at"].as_str().and_then(ruby_time);
        Some((text_of(folder)?, Metadata { submitters, time }))
    };
    Ok(folders.iter().filter_map(read).collect())
}

fn submitter(fields: &Yaml) -> Option<Submitter> {
    let email = text_of(&fields[":email"]);
    let id = text_of(&fields[":sid"]).or(email.clone());
    Some(Submitter { name: text_of(&fields[":name"]).or(id.clone())?, id, email })
}

fn text_of(value: &Yaml) -> Option<String> {
    match value {
        Yaml::String(text) | Yaml::Real(text) if !text.is_empty() => Some(text.clone()),
        Yaml::Integer(number) => Some(number.to_string()),
        _ => None,
    }
}

/// Reads `2030-01-31 23:59:00.000000000 -08:00`.
fn ruby_time(text: &str) -> Option<SiteTime> {
    text.replacen(' ', "T", 1).replace(' ', "").parse().ok().map(SiteTime::Exact)
}
