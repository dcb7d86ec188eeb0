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
/// Each page of a game takes up to a second to write.
const MOST_LINKED_BOTS: usize = 8;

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
        let mut links = vec![BTreeMap::new(); self.bots.len()];
        // A name without an ending, such as /dev/stdout, is no place for a folder.
        let linked = self.order().into_iter().take(MOST_LINKED_BOTS);
        let linked = linked.filter(|_| report.path().extension().is_some());
        let losses = linked.flat_map(|bot| self.listed_losses(bot).map(move |loss| (bot, loss)));
        for (place, (bot, loss)) in (1..).zip(losses) {
            let seat = loss.bots.iter().position(|&entry| entry == bot);
            let (Ok(replay), Some(seat)) = (replay(self.run, loss.game), seat) else { continue };
            let mut page = GamePage::new(&replay);
            page.reviewed = Reviewed::Seat(PlayerId(seat as u8));
            page.name = format!("Run {}, game {}", self.run, loss.game);
            links[bot].extend(write_game(report.path(), place, page).map(|link| (loss.game, link)));
        }
        report.write(self.to_html(&links).as_bytes())
    }

    /// `links` has, for each bot, the address of each of its losses that has a page.
    fn to_html(&self, links: &[BTreeMap<u64, String>]) -> String {
        let earlier = self.tally.history.points.iter().cloned();
        let history: Vec<_> = earlier.chain([self.tally.checkpoint()]).collect();
        let gains = self.ranked_variants().map(|variant| self.gain(variant.bot, &history));
        let plots = gains.chain(self.evidence(&history)).chain([self.ratings(&history)]);
        let has_rivals = self.bots.len() > 1;
        let body = html! {
            p { (self.opening_line()) " " (self.notes().join(" ")) }
            (self.paired_difference())
            (self.standings())
            @if has_rivals {
                (self.cross_table())
                (report::plots("As the games went by", plots))
            }
            (self.ledgers())
            (self.times_and_faults())
            @for bot in self.order() {
                @if has_rivals {
                    (report::plots(&self.bots[bot].name, [self.win_rate(bot, &history), self.margins(bot)]))
                }
                (self.losses(bot, &links[bot]))
                (self.breakdown(bot))
            }
        };
        report::page(&format!("{TITLE}: run {}", self.run), &self.conclusion(), &body)
    }

    fn win_rate(&self, bot: usize, history: &[Checkpoint]) -> Plot {
        let title = format!("Win rate of {}", self.bots[bot].name);
        let key = "The line is the rate so far, the band its 95% interval, and the dashes par.";
        let curves = banded(history, |point| point.win_rates[bot]);
        let marks = vec![self.bots[bot].overall.par_win_rate * 100.0];
        Plot { marks, ..Plot::new(title, ["games", "win rate %"], curves, key) }
    }

    fn gain(&self, bot: usize, history: &[Checkpoint]) -> Plot {
        let baseline = &self.bots[self.variants.len()].name;
        let title = format!("Margin of {} less that of {baseline}", self.bots[bot].name);
        let key = "The line is the mean so far, the band its 95% interval, and the dashes no gain.";
        // The first intervals are so wide that they would flatten the rest.
        let curves = banded(&history[history.len() / 8..], |point| point.gains[bot]);
        Plot { marks: vec![0.0], ..Plot::new(title, ["games", "points of margin %"], curves, key) }
    }

    fn ratings(&self, history: &[Checkpoint]) -> Plot {
        let best = self.order().into_iter().take(Plot::MOST_CURVES);
        let curves = best.enumerate().map(|(place, bot)| {
            let points = history.iter().map(|point| (point.games as f64, point.ratings[bot].mean));
            Curve::new(Stroke::Line, points).named(&self.bots[bot].name, place)
        });
        let title =
            if self.bots.len() > Plot::MOST_CURVES { "The best ratings" } else { "Ratings" };
        Plot::new(title, ["games", "rating"], curves.collect(), "")
    }

    /// A histogram of at most some 25 bars.
    fn margins(&self, bot: usize) -> Plot {
        let margins = &self.tally.bots[bot].margins;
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
        let title = format!("Margins of {}", self.bots[bot].name);
        Plot::new(title, ["margin %", "games"], curves.into(), key)
    }

    fn evidence(&self, history: &[Checkpoint]) -> Option<Plot> {
        let line =
            Curve::new(Stroke::Line, history.iter().map(|point| (point.games as f64, point.llr)));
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
fn banded(history: &[Checkpoint], share: impl Fn(&Checkpoint) -> Estimate) -> Vec<Curve> {
    let points = || history.iter().map(|point| (point.games as f64, share(point).percent()));
    let band = Curve::band(points().filter_map(|(games, share)| Some((games, share.interval()?))));
    vec![band, Curve::new(Stroke::Line, points().map(|(games, share)| (games, share.mean)))]
}
