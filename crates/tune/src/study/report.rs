//! The results of a study.

use saltern_game::Halite;
use serde_json::{Map, Value, json};

use saltern_arena::{
    report::{Curve, Document, Plot, Table, printable},
    stats::{Estimate, Mean},
};

/// The period of the paper's trailing mean.
const PERIOD: usize = 16;
/// The bands of mean halite in a cell. Each runs from one of these to the next.
const BANDS: [f64; 5] = [0.0, 150.0, 200.0, 250.0, f64::INFINITY];

/// The results of a [`Study`](crate::Study).
#[derive(Clone, Debug)]
pub struct Comparison {
    pub(crate) names: Vec<String>,
    pub(crate) opponent: String,
    pub(crate) size: usize,
    pub(crate) turns: u32,
    pub(crate) samples: Vec<Sample>,
}

/// One map.
#[derive(Clone, Debug)]
pub(crate) struct Sample {
    pub seed: u32,
    /// The mean halite in a cell at the start.
    pub density: f64,
    /// For each bot. A game in which either player was terminated is void.
    pub deposits: Vec<Option<Halite>>,
}

impl Comparison {
    /// The games that are left out, because a bot was terminated.
    pub fn void_games(&self) -> usize {
        self.samples.iter().flat_map(|it| &it.deposits).filter(|it| it.is_none()).count()
    }

    /// The output of `saltern study --json`.
    pub fn to_json(&self) -> Value {
        let bot = |(bot, name): (usize, &String)| {
            let halite = self.mean(|it| it.deposits[bot]);
            let figures = json!({
                "games": self.points(bot).len(),
                "mean": halite.map(|it| it.mean),
                "low": halite.and_then(|it| it.low),
                "high": halite.and_then(|it| it.high),
                "lead": self.lead(bot),
                "deposits": self.samples.iter().map(|it| it.deposits[bot]).collect::<Vec<_>>(),
            });
            (name.clone(), figures)
        };
        let map = |it: &Sample| json!({ "seed": it.seed, "density": it.density });
        json!({
            "size": self.size, "turns": self.turns, "opponent": self.opponent,
            "maps": self.samples.iter().map(map).collect::<Vec<_>>(),
            "bots": self.names.iter().enumerate().map(bot).collect::<Map<_, _>>(),
        })
    }

    /// The tables, for a terminal.
    pub fn to_text(&self) -> String {
        let (totals, bands) = (self.totals().to_text(), self.bands().to_text());
        [printable(&self.opening_line()), totals, bands].join("\n\n")
    }

    /// One self-contained page with the tables and the paper's two figures.
    pub fn to_html(&self) -> String {
        let mut page = Document::new("Saltern: the single-ship study");
        page.paragraph(&self.opening_line());
        page.table(&self.totals());
        page.table(&self.bands());
        let scatter = self.plot("Each game".to_owned(), Curve::dots);
        let trailing = self.plot(format!("Trailing mean of {PERIOD} games"), |name, points| {
            Curve::through(name, trailing_means(&points))
        });
        page.plots("Halite deposited against the map's density", [scatter, trailing]);
        page.finish()
    }

    fn opening_line(&self) -> String {
        let Self { size, turns, opponent, samples, .. } = self;
        let (first, last) = (samples[0].seed, samples[samples.len() - 1].seed);
        format!(
            "Seeds {first} to {last}, {size}x{size}, {turns} turns, against {opponent}. \
             Intervals are 95%."
        )
    }

    /// `None` if no map has a value.
    fn mean(&self, value: impl Fn(&Sample) -> Option<Halite>) -> Option<Estimate> {
        let mut mean = None::<Mean>;
        for (sample, value) in self.samples.iter().filter_map(|it| Some((it, value(it)?))) {
            mean.get_or_insert_default().add(sample.seed.into(), value as f64);
        }
        mean.map(|mean| mean.estimate())
    }

    /// Over the first bot, map by map, which takes the maps' own spread out of the interval.
    fn lead(&self, bot: usize) -> Option<Estimate> {
        self.mean(|it| Some(it.deposits[bot]? - it.deposits[0]?)).filter(|_| bot > 0)
    }

    fn totals(&self) -> Table {
        let rows = self.names.iter().enumerate().map(|(bot, name)| {
            [
                name.clone(),
                self.points(bot).len().to_string(),
                self.mean(|it| it.deposits[bot]).map_or("-".to_owned(), |it| it.with_reach(0)),
                self.lead(bot).map_or("-".to_owned(), |it| it.signed(0)),
            ]
        });
        let lead = format!("lead over {}", self.names[0]);
        Table::new("Halite deposited", ["bot", "games", "mean", &lead], rows)
    }

    fn bands(&self) -> Table {
        let bands = || BANDS.windows(2).map(|band| band[0]..band[1]);
        let rows = self.names.iter().enumerate().map(|(bot, name)| {
            let means = bands().map(move |band| {
                let mean = self.mean(|it| it.deposits[bot].filter(|_| band.contains(&it.density)));
                mean.map_or("-".to_owned(), |it| it.with_reach(0))
            });
            [name.clone()].into_iter().chain(means)
        });
        let labels = bands().map(|it| format!("{}-{}", it.start, it.end).replace("-inf", "+"));
        Table::new(
            "By the mean halite in a cell",
            ["bot".to_owned()].into_iter().chain(labels),
            rows,
        )
    }

    /// A bot's games as density and deposit, the poorest map first.
    fn points(&self, bot: usize) -> Vec<(f64, f64)> {
        let point = |it: &Sample| Some((it.density, it.deposits[bot]? as f64));
        let mut points: Vec<_> = self.samples.iter().filter_map(point).collect();
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        points
    }

    fn plot<'a>(
        &'a self,
        title: String,
        curve: impl Fn(&'a str, Vec<(f64, f64)>) -> Curve,
    ) -> Plot {
        let curves = self.names.iter().enumerate().map(|(bot, name)| curve(name, self.points(bot)));
        let curves = curves.take(Plot::MOST_CURVES).collect();
        Plot { title, x_label: "mean halite in a cell", curves, marks: Vec::new() }
    }
}

fn trailing_means(points: &[(f64, f64)]) -> impl Iterator<Item = (f64, f64)> {
    let mean = |run: &[(f64, f64)]| run.iter().map(|point| point.1).sum::<f64>() / PERIOD as f64;
    points.windows(PERIOD).map(move |run| (run[PERIOD - 1].0, mean(run)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_trailing_mean_stands_at_the_last_of_its_points() {
        let points: Vec<_> = (1..=17).map(|it| (f64::from(it), f64::from(2 * it))).collect();
        assert_eq!(trailing_means(&points).collect::<Vec<_>>(), [(16.0, 17.0), (17.0, 19.0)]);
    }

    #[test]
    fn a_void_game_counts_neither_in_a_mean_nor_in_a_lead() {
        let sample =
            |seed, first, second| Sample { seed, density: 160.0, deposits: vec![first, second] };
        let comparison = Comparison {
            names: vec!["a".to_owned(), "<b>".to_owned()],
            opponent: "idle".to_owned(),
            size: 32,
            turns: 300,
            samples: vec![sample(1, Some(10), Some(14)), sample(2, None, Some(100))],
        };
        let bots = &comparison.to_json()["bots"];
        let figures = [&bots["a"]["mean"], &bots["<b>"]["mean"], &bots["<b>"]["lead"]["mean"]];
        assert_eq!(figures, [10.0, 57.0, 4.0]);
        assert_eq!(comparison.void_games(), 1);
        assert!(!comparison.to_html().contains("<b>"));
    }
}
