//! The results of a study.

use maud::html;
use saltern_formats::{files::printable, output::Kind};
use saltern_game::Halite;
use saltern_report::{self as report, Curve, Plot, Stroke, Table};
use saltern_stats::{Estimate, Mean};
use serde_json::{Map, Value, json};

const TITLE: &str = "Saltern: the single-ship study";
/// The period of the paper's moving mean.
const PERIOD: usize = 16;
/// The bands of mean halite in a cell. Each runs from one of these to the next.
const BANDS: [f64; 5] = [0.0, 150.0, 200.0, 250.0, f64::INFINITY];
const AXES: [&str; 2] = ["mean halite in a cell", "halite deposited"];

/// The results of a [`Study`](crate::Study).
#[derive(Clone, Debug)]
pub struct StudyResults {
    pub(crate) names: Vec<String>,
    pub(crate) opponent: String,
    pub(crate) size: usize,
    pub(crate) turns: u32,
    pub(crate) maps: Vec<MapResults>,
    /// For each bot.
    pub(crate) terminations: Vec<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct MapResults {
    pub seed: u32,
    /// The mean halite in a cell at the start.
    pub density: f64,
    /// For each bot.
    pub deposits: Vec<Halite>,
    /// Whether the opponent was terminated in one of its games. It then counts for no bot.
    pub is_void: bool,
}

impl StudyResults {
    /// What [`Self::to_html`] writes.
    pub const REPORT: Kind =
        Kind { name: "study report", recognises: |head| report::is_page(head, TITLE) };

    /// The output of `saltern study --json`.
    pub fn to_json(&self) -> Value {
        let bot = |(bot, name): (usize, &String)| {
            let halite = self.deposits(bot, |_| true);
            let deposits = self.maps.iter().map(|map| (!map.is_void).then_some(map.deposits[bot]));
            let figures = json!({
                "games": self.counted().count(),
                "terminations": self.terminations[bot],
                "mean": halite.map(|estimate| estimate.mean),
                "low": halite.and_then(|estimate| estimate.low),
                "high": halite.and_then(|estimate| estimate.high),
                "lead": self.lead(bot, 0),
                "deposits": deposits.collect::<Vec<_>>(),
            });
            (name.clone(), figures)
        };
        let map = |map: &MapResults| json!({ "seed": map.seed, "density": map.density });
        json!({
            "size": self.size, "turns": self.turns, "opponent": self.opponent,
            "maps": self.maps.iter().map(map).collect::<Vec<_>>(),
            "bots": self.names.iter().enumerate().map(bot).collect::<Map<_, _>>(),
        })
    }

    /// The tables, for a terminal.
    pub fn to_text(&self) -> String {
        let (totals, bands) = (self.totals().to_text(), self.bands().to_text());
        [printable(&self.description()), totals, bands, printable(&self.conclusion())].join("\n\n")
    }

    /// One self-contained page with the tables and the paper's two figures.
    pub fn to_html(&self) -> String {
        let bots = || self.names.iter().enumerate();
        let line = |bot| Curve::new(Stroke::Line, moving_means(&self.points(bot)));
        let lines = bots().take(Plot::MOST_CURVES).map(|(bot, name)| line(bot).named(name, bot));
        let key =
            format!("Each line is the mean of {PERIOD} maps of like density, at their middle.");
        // One mean is no line.
        let has_lines = self.counted().count() > PERIOD;
        let means = has_lines.then(|| Plot::new("All bots", AXES, lines.collect(), &key));
        // Dots of several bots in one plot would hide each other.
        let most =
            self.counted().flat_map(|map| &map.deposits).max().map_or(0.0, |&most| most as f64);
        let games = bots().map(|(bot, name)| {
            let curves = [Curve::new(Stroke::Dots, self.points(bot)), line(bot)];
            let curves = curves.map(|curve| curve.named("", bot)).into();
            let key = if has_lines {
                "A dot is a game, and the line is their moving mean."
            } else {
                "A dot is a game."
            };
            Plot { span: vec![0.0, most], ..Plot::new(name, AXES, curves, key) }
        });
        let body = html! {
            p { (self.description()) }
            (self.totals())
            (self.bands())
            (report::plots("Halite against the map's density", means.into_iter().chain(games)))
        };
        report::page(TITLE, &self.conclusion(), &body)
    }

    fn description(&self) -> String {
        let Self { size, turns, opponent, maps, .. } = self;
        let (first, last) = (maps[0].seed, maps[maps.len() - 1].seed);
        format!(
            "Seeds {first} to {last}, {size}x{size}, {turns} turns, against {opponent}. \
             Intervals are 95%."
        )
    }

    /// Who deposits the most, and who was terminated.
    fn conclusion(&self) -> String {
        let (mut text, Self { opponent, maps, .. }) = (self.finding(), self);
        for (name, count) in
            self.names.iter().zip(&self.terminations).filter(|&(_, &count)| count > 0)
        {
            text += &format!(" {name} was terminated in {count} games, which score 0.");
        }
        if let void @ 1.. = maps.len() - self.counted().count() {
            text += &format!(" {opponent} was terminated on {void} maps, which count for no bot.");
        }
        text
    }

    fn finding(&self) -> String {
        let means =
            (0..self.names.len()).filter_map(|bot| Some((bot, self.deposits(bot, |_| true)?)));
        let mut means: Vec<_> = means.collect();
        means.sort_by(|a, b| b.1.mean.total_cmp(&a.1.mean));
        let Some(&(best, mean)) = means.first() else { return "No map counts.".to_owned() };
        let (name, mean) = (&self.names[best], mean.with_error(0));
        let Some((next, lead)) =
            means.get(1).and_then(|next| Some((next.0, self.lead(best, next.0)?)))
        else {
            return format!("{name} deposits {mean} halite a game.");
        };
        format!(
            "{name} deposits the most, {mean} halite a game. Its lead over {}, the next, is {}: {}.",
            self.names[next],
            lead.signed(0),
            if lead.sign() > 0 { "a clear one" } else { "chance could explain it" },
        )
    }

    fn counted(&self) -> impl Iterator<Item = &MapResults> {
        self.maps.iter().filter(|map| !map.is_void)
    }

    /// `None` if no map has a value.
    fn mean(&self, value: impl Fn(&MapResults) -> Option<Halite>) -> Option<Estimate> {
        let mut mean = None::<Mean>;
        for (map, value) in self.counted().filter_map(|map| Some((map, value(map)?))) {
            mean.get_or_insert_default().add(map.seed.into(), value as f64);
        }
        mean.map(|mean| mean.estimate())
    }

    /// A bot's mean on the maps whose density `is_wanted`.
    fn deposits(&self, bot: usize, is_wanted: impl Fn(f64) -> bool) -> Option<Estimate> {
        let mean = self.mean(|map| is_wanted(map.density).then_some(map.deposits[bot]));
        mean.map(|mean| mean.within(0.0, f64::INFINITY))
    }

    /// Map by map, which takes the maps' own spread out of the interval.
    fn lead(&self, bot: usize, over: usize) -> Option<Estimate> {
        self.mean(|map| Some(map.deposits[bot] - map.deposits[over])).filter(|_| bot != over)
    }

    fn totals(&self) -> Table {
        let rows = self.names.iter().enumerate().map(|(bot, name)| {
            [
                name.clone(),
                self.counted().count().to_string(),
                self.deposits(bot, |_| true).map_or("-".to_owned(), |mean| mean.with_error(0)),
                self.lead(bot, 0).map_or("-".to_owned(), |lead| lead.signed(0)),
            ]
        });
        let lead = format!("lead over {}", self.names[0]);
        Table::new("Halite deposited", ["bot", "games", "mean", &lead], rows).with_key([
            ("mean", "The halite that it brought home in a game, with a 95% interval."),
            ("lead", "The mean difference on the same map, which is surer than that of the means."),
        ])
    }

    fn bands(&self) -> Table {
        let bands = || BANDS.windows(2).map(|band| band[0]..band[1]);
        let rows = self.names.iter().enumerate().map(|(bot, name)| {
            let means =
                bands().map(move |band| self.deposits(bot, |density| band.contains(&density)));
            let means = means.map(|mean| mean.map_or("-".to_owned(), |mean| mean.with_error(0)));
            [name.clone()].into_iter().chain(means)
        });
        let labels =
            bands().map(|band| format!("{}-{}", band.start, band.end).replace("-inf", "+"));
        let headings = ["bot".to_owned()].into_iter().chain(labels);
        let meaning =
            "The mean deposit on maps that began with that much halite in an average cell.";
        Table::new("By the mean halite in a cell", headings, rows).with_key([("150-200", meaning)])
    }

    /// A bot's games as density and deposit, the poorest map first.
    fn points(&self, bot: usize) -> Vec<(f64, f64)> {
        let points = self.counted().map(|map| (map.density, map.deposits[bot] as f64));
        let mut points: Vec<_> = points.collect();
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        points
    }
}

/// The mean of each [`PERIOD`] neighbouring points, in both coordinates.
fn moving_means(points: &[(f64, f64)]) -> Vec<(f64, f64)> {
    let sums = points
        .windows(PERIOD)
        .map(|run| run.iter().fold((0.0, 0.0), |sum, point| (sum.0 + point.0, sum.1 + point.1)));
    sums.map(|(x, y)| (x / PERIOD as f64, y / PERIOD as f64)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_moving_mean_stands_at_the_middle_of_its_points() {
        let points: Vec<_> =
            (1..=17).map(|number| (f64::from(number), f64::from(2 * number))).collect();
        assert_eq!(moving_means(&points), [(8.5, 17.0), (9.5, 19.0)]);
    }

    #[test]
    fn a_void_map_counts_for_no_bot() {
        let map = |seed, deposits: [Halite; 2], is_void| MapResults {
            seed,
            density: 160.0,
            deposits: deposits.into(),
            is_void,
        };
        let results = StudyResults {
            names: vec!["a".to_owned(), "<b>".to_owned()],
            opponent: "idle".to_owned(),
            size: 32,
            turns: 300,
            maps: vec![map(1, [10, 14], false), map(2, [3, 100], true)],
            terminations: vec![0, 0],
        };
        let bots = &results.to_json()["bots"];
        let figures = [&bots["a"]["mean"], &bots["<b>"]["mean"], &bots["<b>"]["lead"]["mean"]];
        assert_eq!(figures, [10.0, 14.0, 4.0]);
        assert!(results.to_text().contains("idle was terminated on 1 maps"));
        assert!(!results.to_html().contains("<b>"));
        assert!(!results.to_html().contains("line is"), "two maps give no moving mean");
    }
}
