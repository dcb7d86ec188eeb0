//! The page of a run.

use super::{Curve, Document, Plot, Summary};
use crate::stats::Checkpoint;

impl Summary {
    /// One self-contained HTML page.
    pub fn to_html(&self) -> String {
        let mut page = Document::new(&format!("Saltern arena: run {}", self.run));
        page.paragraph(&self.opening_line());
        self.verdict().iter().for_each(|verdict| page.paragraph(verdict));
        page.table(&self.standings());
        let has_rivals = self.bots.len() > 1;
        if has_rivals {
            page.table(&self.cross_table_of(&self.order()));
            let history: Vec<_> = self
                .tally
                .history
                .points
                .iter()
                .cloned()
                .chain([self.tally.checkpoint()])
                .collect();
            let plots = [self.win_rate(&history), self.ratings(&history), self.margins()];
            page.plots("Plots", plots.into_iter().chain(self.evidence(&history)));
        }
        page.table(&self.ledgers());
        page.table(&self.losses());
        page.table(&self.conduct());
        self.order().into_iter().for_each(|bot| page.table(&self.breakdown(bot)));
        page.finish()
    }

    fn win_rate(&self, history: &[Checkpoint]) -> Plot {
        let rates = || history.iter().map(|it| (it.games as f64, it.win_rate.percent()));
        let lows = rates().filter_map(|(games, rate)| Some((games, rate.low?)));
        let highs = rates().filter_map(|(games, rate)| Some((games, rate.high?)));
        let line = Curve::through("", rates().map(|(games, rate)| (games, rate.mean)));
        Plot {
            title: format!("Win rate % of {}", self.bots[0].name),
            x_label: "games",
            curves: vec![Curve { shade: lows.chain(highs.rev()).collect(), ..line }],
            marks: vec![self.bots[0].overall.par_win_rate * 100.0],
        }
    }

    fn ratings(&self, history: &[Checkpoint]) -> Plot {
        let curves = self.order().into_iter().take(Plot::MOST_CURVES).map(|bot| {
            let points = history.iter().map(|it| (it.games as f64, it.ratings.of(bot).mean));
            Curve::through(&self.bots[bot].name, points)
        });
        let title =
            if self.bots.len() > Plot::MOST_CURVES { "The best ratings" } else { "Ratings" };
        Plot { title: title.to_owned(), x_label: "games", curves: curves.collect(), marks: vec![] }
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
        let outline = Curve::through("", bars);
        Plot {
            title: format!("Games by the margin of {}", self.bots[0].name),
            x_label: "margin %",
            curves: vec![Curve { shade: outline.points.clone(), ..outline }],
            marks: vec![],
        }
    }

    fn evidence(&self, history: &[Checkpoint]) -> Option<Plot> {
        Some(Plot {
            marks: self.sprt?.test.thresholds().into(),
            title: "Log-likelihood ratio".to_owned(),
            x_label: "games",
            curves: vec![Curve::through("", history.iter().map(|it| (it.games as f64, it.llr)))],
        })
    }
}
