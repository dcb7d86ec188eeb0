//! The page of a run.

use maud::html;
use saltern_formats::output::Kind;

use super::Summary;
use crate::{
    report::{self, Curve, Plot, Stroke},
    stats::Estimate,
    tally::Checkpoint,
};

const TITLE: &str = "Saltern arena";

impl Summary {
    /// What [`Self::to_html`] writes.
    pub const REPORT: Kind =
        Kind { name: "arena report", recognises: |head| report::is_page(head, TITLE) };

    /// One self-contained HTML page.
    pub fn to_html(&self) -> String {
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
            (self.losses())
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

/// A share over time, in percent: its interval and its mean.
fn banded(history: &[Checkpoint], share: fn(&Checkpoint) -> Estimate) -> Vec<Curve> {
    let points = || history.iter().map(|it| (it.games as f64, share(it).percent()));
    let band = Curve::band(points().filter_map(|(games, it)| Some((games, it.interval()?))));
    vec![band, Curve::new(Stroke::Line, points().map(|(games, it)| (games, it.mean)))]
}
