//! `saltern verify`

use std::path::PathBuf;

use indicatif::ProgressBar;
use rayon::prelude::*;
use saltern_formats::replay::{self, Candidate, Rejection, Replay, ReplayError};
use serde_json::json;

use crate::{
    failure::{Failure, Outcome},
    output::printable,
};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Replays, or folders to search for them
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Verdict {
    Matched,
    Mismatched,
    Unsupported,
    Unreadable,
    /// A file in a folder that is no replay, and does not claim to be.
    Skipped,
}

impl Verdict {
    const ALL: [Self; 5] =
        [Self::Matched, Self::Mismatched, Self::Unsupported, Self::Unreadable, Self::Skipped];

    fn name(self) -> &'static str {
        ["matched", "mismatched", "unsupported", "unreadable", "skipped"][self as usize]
    }
}

pub(crate) fn run(arguments: Arguments) -> Outcome {
    let candidates = replay::find(&arguments.paths)?;
    let progress = ProgressBar::new(candidates.len() as u64);
    let findings: Vec<_> = candidates.par_iter().map(judge).inspect(|_| progress.inc(1)).collect();
    progress.finish_and_clear();

    let count = |verdict| findings.iter().filter(|finding| finding.0 == verdict).count();
    if count(Verdict::Skipped) == findings.len() {
        return Err(replay::none_in(&arguments.paths).into());
    }
    let mut files = Vec::new();
    for (Candidate { path, .. }, (verdict, reason)) in candidates.iter().zip(&findings) {
        let line = printable(&format!("{}: {}: {reason}", path.display(), verdict.name()));
        match verdict {
            Verdict::Matched => continue,
            Verdict::Skipped => {}
            Verdict::Unreadable => note!("{line}"),
            _ if arguments.json => note!("{line}"),
            _ => say!("{line}"),
        }
        files.push(
            json!({ "path": path.to_string_lossy(), "verdict": verdict.name(), "reason": reason }),
        );
    }
    if arguments.json {
        let mut object = json!({ "files": files });
        Verdict::ALL.into_iter().for_each(|verdict| object[verdict.name()] = count(verdict).into());
        say!("{object:#}");
    } else {
        let shown = Verdict::ALL
            .into_iter()
            .enumerate()
            .filter(|&(place, verdict)| place < 3 || count(verdict) > 0);
        say!(
            "{}",
            shown
                .map(|(_, verdict)| format!("{} {}", count(verdict), verdict.name()))
                .collect::<Vec<_>>()
                .join(", ")
        );
    }
    match (count(Verdict::Mismatched), count(Verdict::Unreadable)) {
        (0, 0) if count(Verdict::Matched) == 0 => {
            note!("Nothing was verified, since no replay has the rules that Saltern knows.");
            Err(Failure::Reported(2))
        }
        (0, 0) => Ok(()),
        (0, _) => Err(Failure::Reported(2)),
        _ => Err(Failure::Reported(1)),
    }
}

fn judge(candidate: &Candidate) -> (Verdict, String) {
    match Replay::read(&candidate.path).map(|replay| replay.verify()) {
        Ok(Ok(())) => (Verdict::Matched, String::new()),
        Ok(Err(Rejection::Unsupported(reason))) => (Verdict::Unsupported, reason),
        Ok(Err(mismatch)) => (Verdict::Mismatched, mismatch.to_string()),
        Err(error @ (ReplayError::Foreign(_) | ReplayError::Empty)) if !candidate.expected => {
            (Verdict::Skipped, error.to_string())
        }
        Err(error) => (Verdict::Unreadable, error.to_string()),
    }
}
