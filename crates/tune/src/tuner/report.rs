//! A tuning's results for people: text and a page.

use std::path::Path;

use maud::html;
use saltern_formats::files::printable;
use saltern_report::{self as report, Curve, Plot, Stroke, Table, TableCell};

use super::{Method, TuningResults, results::Progress};

pub(super) const TITLE: &str = "Saltern tuning";
/// Chance moves a parameter further than this many times its drift once in 20.
const CHANCE_LIMIT: f64 = 2.0;

impl TuningResults {
    /// How it is going, in one short line.
    pub fn headline(&self) -> String {
        let label = self.settings.objective.label();
        if !self.check.gains.is_empty() {
            let gain = self.check.gain.estimate().signed(2);
            return format!("checking: a gain of {gain} ({label})");
        }
        if !self.settings.is_duel() {
            return format!("candidates: {:.2} ({label})", self.latest.fitness);
        }
        let (index, _) = self.by_evidence()[0];
        let dimension = &self.space.dimensions[index];
        format!("{} {} -> {}", dimension.name, dimension.start, self.found()[index])
    }

    /// The parameters' places and their evidence, the strongest first.
    fn by_evidence(&self) -> Vec<(usize, f64)> {
        let mut order: Vec<_> = self.evidence().into_iter().enumerate().collect();
        order.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
        order
    }

    /// What was done.
    pub(super) fn description(&self) -> String {
        let Self { tuning, seed, settings, latest: Progress { games, .. }, .. } = self;
        let method = match settings.method {
            Method::Spsa => "SPSA",
            Method::Cmaes => "CMA-ES",
            Method::Genetic => "the genetic algorithm",
        };
        let (label, planned) = (settings.objective.label(), settings.games());
        let rest = if *games < planned { format!(" of {planned}") } else { String::new() };
        format!("Tuning {tuning}, seed {seed}: {games}{rest} games of {method}, for {label}.")
    }

    /// What the check says, and how many terminations there were.
    pub(super) fn conclusion(&self) -> String {
        match self.faults {
            0 => self.verdict(),
            faults => format!("{} Terminations: {faults}.", self.verdict()),
        }
    }

    fn verdict(&self) -> String {
        let Some(check) = self.check.summary() else {
            return "The tuned bot has not been checked against its start.".to_owned();
        };
        format!(
            "On {} fresh maps the {} bot is {}: a gain of {} in {}, with 95% confidence. \
             Its mean {} is {:.2}, against {:.2} at the start.{}",
            check.maps,
            if check.keeps_start { "search's" } else { "tuned" },
            check.verdict,
            check.capped_gain.signed(1),
            check.statistic,
            self.settings.objective.label(),
            check.tuned.mean,
            check.start.mean,
            if check.keeps_start { " So the start is the answer." } else { "" },
        )
    }

    fn movers(&self) -> String {
        let order = self.by_evidence();
        let clear = order.iter().filter(|(_, evidence)| evidence.abs() > CHANCE_LIMIT).count();
        let (first, count) = (&self.space.dimensions[order[0].0], order.len());
        if clear == 0 {
            return "No parameter moved further than chance would move it.".to_owned();
        }
        let search = if self.keeps_start() { "In the rejected search, " } else { "" };
        format!(
            "{search}{clear} of {count} parameters moved further than chance would move them, most \
             clearly {}, from {} to {}.",
            first.name,
            first.start,
            self.found()[order[0].0]
        )
    }

    fn table(&self) -> Table {
        let order = self.by_evidence();
        let widest = order[0].1.abs().max(2.0 * CHANCE_LIMIT);
        let between = |from: f64, to: f64| {
            let [left, right] = [from.min(to), -from.max(to)].map(|end| 50.0 + 50.0 * end / widest);
            format!("left:{left:.1}%;right:{right:.1}%")
        };
        let rows = order.iter().map(|&(index, evidence)| {
            let (dimension, value) = (&self.space.dimensions[index], self.found()[index]);
            let figure = format!("{evidence:+.1}");
            let bar = html! {
                (figure) " "
                span.scale {
                    span.band style=(between(-CHANCE_LIMIT, CHANCE_LIMIT)) {}
                    span.bar style=(between(0.0, evidence)) {}
                }
            };
            [
                dimension.name.clone().into(),
                TableCell::rich(figure, bar),
                dimension.start.to_string().into(),
                value.to_string().into(),
                format!("{:+.1}", dimension.steps_to(value)).into(),
                format!("{} to {}", dimension.low, dimension.high).into(),
            ]
        });
        let found = if self.keeps_start() { "rejected" } else { "tuned" };
        let headings = ["name", "evidence", "start", found, "steps moved", "range"];
        Table::new("Parameters", headings, rows).with_key([
            (
                "evidence",
                "Its move, over the drift of a parameter that has no effect. The grey band is ±2: \
                 chance alone leaves it for one parameter in 20.",
            ),
            ("steps moved", "A step is how far the search first looked to either side."),
            ("range", "The values that the search could try."),
        ])
    }

    /// For a terminal.
    pub fn to_text(&self) -> String {
        let command = self.command().map(|command| format!("Command: {}", printable(&command)));
        let lines = [self.description(), self.movers()].into_iter().chain(command);
        let lines: Vec<_> = lines.chain([self.conclusion()]).collect();
        format!("{}\n\n{}", self.table().to_text(), lines.join("\n"))
    }

    /// One self-contained HTML page, with the path of every parameter and the name of `answer_file`.
    pub fn to_html(&self, answer_file: &Path) -> String {
        let history: Vec<_> = self.history.points.iter().chain([&self.latest]).collect();
        let fitness = Curve::new(
            Stroke::Line,
            history.iter().map(|point| (point.games as f64, point.fitness)),
        );
        let axes = ["games", self.settings.objective.label()];
        let key = "The mean over the latest twentieth of the search's games.";
        let fitness = Plot::new("The candidates' results", axes, vec![fitness], key);
        let body = html! {
            p { (self.description()) }
            p {
                @if self.keeps_start() { "The answer, which is the start, is in " } @else { "The answer is in " }
                code { (answer_file.display()) } "."
            }
            (self.table())
            (report::plots("Progress", (!self.settings.is_duel()).then_some(fitness)))
            (report::plots("Each parameter's path, on one scale", self.paths(&history)))
        };
        let conclusion = format!("{} {}", self.conclusion(), self.movers());
        report::page(&format!("{TITLE}: {}", self.space.bot), &conclusion, &body)
    }

    fn paths(&self, history: &[&Progress]) -> Vec<Plot> {
        let plot = |(index, _): (usize, f64)| {
            let dimension = &self.space.dimensions[index];
            let limits = history
                .iter()
                .map(|point| (point.games as f64, CHANCE_LIMIT * point.drifts[index]));
            let band = [(0.0, 0.0)]
                .into_iter()
                .chain(limits)
                .map(|(games, limit)| (games, (-limit, limit)));
            let path = history
                .iter()
                .map(|point| (point.games as f64, dimension.steps_to(point.values[index])));
            let grey = Plot::MOST_CURVES - 1;
            let path = Curve::new(Stroke::Line, [(0.0, 0.0)].into_iter().chain(path));
            let curves = vec![Curve::band(band).named("", grey), path];
            let key = format!(
                "From {} to {}. Chance alone stays in the band 19 times in 20.",
                dimension.start,
                self.found()[index]
            );
            Plot::new(&dimension.name, ["games", "steps from the start"], curves, &key)
        };
        let mut plots: Vec<Plot> = self.by_evidence().into_iter().map(plot).collect();
        let points = plots.iter().flat_map(|plot| &plot.curves).flat_map(|curve| &curve.points);
        let farthest = points.map(|point| point.1.abs()).fold(0.0, f64::max);
        plots.iter_mut().for_each(|plot| plot.span = vec![-farthest, farthest]);
        plots
    }
}
