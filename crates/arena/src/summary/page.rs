//! The page of a run.

use std::{collections::BTreeMap, ffi::OsStr, path::Path};

use maud::html;
use saltern_formats::{
    output::{Guard, Kind, Output, OutputError},
    replay::Replay,
};
use saltern_game::PlayerId;
use saltern_report::{self as report, Curve, Plot, Stroke};
use saltern_stats::Estimate;
use saltern_viewer::{GamePage, Reviewed};

use super::Summary;
use crate::{error::Result, tally::Checkpoint};

const TITLE: &str = "Saltern arena";

impl Summary {
    /// What [`Self::write_report`] writes.
    pub const REPORT: Kind =
        Kind { name: "arena report", recognises: |head| report::is_page(head, TITLE) };

    /// Writes the page. The games that it lists get pages too, in a folder `NAME-games` beside it, if
    /// `replay` has them by run and game.
    pub fn write_report(
        &self,
        report: &Output,
        replay: impl Fn(u64, u64) -> Result<Replay>,
    ) -> Result<(), OutputError> {
        // A name without an ending, such as /dev/stdout, is no place for a folder.
        let losses = self.worst_losses.iter().filter(|_| report.path().extension().is_some());
        let links = (1..).zip(losses).filter_map(|(place, loss)| {
            let replay = replay(self.run, loss.game).ok()?;
            let mut page = GamePage::new(&replay);
            let seat = loss.bots.iter().position(|&bot| bot == 0)?;
            page.reviewed = Reviewed::Seat(PlayerId(seat as u8));
            page.name = format!("Run {}, game {}", self.run, loss.game);
            Some((loss.game, write_game(report.path(), place, page)?))
        });
        report.write(self.to_html(&links.collect()).as_bytes())
    }

    fn to_html(&self, links: &BTreeMap<u64, String>) -> String {
        let earlier = self.tally.history.points.iter().cloned();
        let history: Vec<_> = earlier.chain([self.tally.checkpoint()]).collect();
        let plots = self.paired.is_some().then(|| self.gain(&history)).into_iter();
        let plots = plots.chain(self.evidence(&history));
        let plots = plots.chain([self.win_rate(&history), self.ratings(&history), self.margins()]);
        let body = html! {
            p { (self.opening_line()) " " (self.notes().join(" ")) }
            (self.paired_difference())
            (self.standings())
            @if self.bots.len() > 1 {
                (self.cross_table())
                (report::plots("As the games went by", plots))
            }
            (self.losses(links))
            (self.ledgers())
            (self.times_and_faults())
            @for bot in self.order() { (self.breakdown(bot)) }
        };
        report::page(&format!("{TITLE}: run {}", self.run), &self.conclusion(), &body)
    }

    fn win_rate(&self, history: &[Checkpoint]) -> Plot {
        let title = format!("Win rate of {}", self.bots[0].name);
        let key = "The line is the rate so far, the band its 95% interval, and the dashes par.";
        let plot =
            Plot::new(title, ["games", "win rate %"], banded(history, |it| it.win_rate), key);
        Plot { marks: vec![self.bots[0].overall.par_win_rate * 100.0], ..plot }
    }

    fn gain(&self, history: &[Checkpoint]) -> Plot {
        let title = format!("Margin of {} less that of {}", self.bots[0].name, self.bots[1].name);
        let key = "The line is the mean so far, the band its 95% interval, and the dashes no gain.";
        // The first intervals are so wide that they would flatten the rest.
        let curves = banded(&history[history.len() / 8..], |it| it.gain);
        Plot { marks: vec![0.0], ..Plot::new(title, ["games", "points of margin %"], curves, key) }
    }

    fn ratings(&self, history: &[Checkpoint]) -> Plot {
        let best = self.order().into_iter().take(Plot::MOST_CURVES);
        let curves = best.enumerate().map(|(place, bot)| {
            let points = history.iter().map(|it| (it.games as f64, it.ratings.of(bot).mean));
            Curve::new(Stroke::Line, points).named(&self.bots[bot].name, place)
        });
        let title =
            if self.bots.len() > Plot::MOST_CURVES { "The best ratings" } else { "Ratings" };
        Plot::new(title, ["games", "rating"], curves.collect(), "")
    }

    /// A histogram of at most some 25 bars.
    fn margins(&self) -> Plot {
        let margins = &self.tally.margins;
        let low = margins.keys().next().copied().unwrap_or(0);
        let high = margins.keys().next_back().copied().unwrap_or(0);
        let width = (high - low) / 25 + 1;
        let bars = (low.div_euclid(width)..=high.div_euclid(width)).flat_map(|bar| {
            let (left, right) = (bar * width, (bar + 1) * width);
            let count = margins.range(left..right).map(|(_, &count)| count as f64).sum();
            [(left, 0.0), (left, count), (right, count), (right, 0.0)].map(|(x, y)| (x.into(), y))
        });
        let curves = [Stroke::Area, Stroke::Line].map(|stroke| Curve::new(stroke, bars.clone()));
        let key =
            "A bar counts the games with its margin. Above 0 the bot outscored its opponents.";
        let title = format!("Margins of {}", self.bots[0].name);
        Plot::new(title, ["margin %", "games"], curves.into(), key)
    }

    fn evidence(&self, history: &[Checkpoint]) -> Option<Plot> {
        let line = Curve::new(Stroke::Line, history.iter().map(|it| (it.games as f64, it.llr)));
        let key = "The test passes above the upper dashes, and fails below the lower.";
        let plot = Plot::new("The test's evidence", ["games", "LLR"], vec![line], key);
        Some(Plot { marks: self.sprt.as_ref()?.evidence.test.thresholds().into(), ..plot })
    }
}

/// Returns the page's address. Pages are named by place, so that a new report replaces the old ones.
fn write_game(report: &Path, place: usize, mut page: GamePage<'_>) -> Option<String> {
    let (mut folder, file) = (report.file_stem()?.to_owned(), format!("loss-{place}.html"));
    folder.push("-games");
    std::fs::create_dir_all(report.with_file_name(&folder)).ok()?;
    let path = report.with_file_name(&folder).join(&file);
    page.back = Some(format!("../{}", percent_encoded(report.file_name()?)));
    let output = Guard::default().claim(&path, saltern_viewer::PAGE).ok()?;
    output.write(page.to_html().as_bytes()).ok()?;
    Some(format!("{}/{file}", percent_encoded(&folder)))
}

fn percent_encoded(name: &OsStr) -> String {
    let encode = |&byte: &u8| match byte {
        b'-' | b'.' | b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    name.as_encoded_bytes().iter().map(encode).collect()
}

/// A share over time, in percent: its interval and its mean.
fn banded(history: &[Checkpoint], share: fn(&Checkpoint) -> Estimate) -> Vec<Curve> {
    let points = || history.iter().map(|it| (it.games as f64, share(it).percent()));
    let band = Curve::band(points().filter_map(|(games, it)| Some((games, it.interval()?))));
    vec![band, Curve::new(Stroke::Line, points().map(|(games, it)| (games, it.mean)))]
}
