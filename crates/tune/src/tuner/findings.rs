//! What a tuning has found: as a parameter file, text, JSON and a page.

use std::path::Path;

use saltern_arena::Entrant;
use serde_json::{Map, Value, json};

use super::{Method, Tuner, settings::Settings, space::Space};
use saltern_arena::{
    report::{Curve, Document, Plot, Table, printable},
    stats::{Mean, Series},
};

/// What a tuning has found, so far or in the end.
#[derive(Clone, Debug)]
pub struct Findings {
    tuning: u64,
    seed: u32,
    settings: Settings,
    space: Space,
    /// The games of the search that have been counted.
    games: u64,
    pub(super) values: Vec<f64>,
    pub(super) faults: u64,
    history: Series<Stage>,
    /// The candidates' mean worth over the latest rounds.
    worth: f64,
    check: Check,
}

#[derive(Clone, Debug)]
struct Stage {
    games: u64,
    values: Vec<f64>,
    worth: f64,
}

#[derive(Clone, Copy, Debug, Default)]
struct Check {
    maps: u64,
    tuned: Mean,
    start: Mean,
    gain: Mean,
}

impl Findings {
    pub(super) fn new(Tuner { id, seed, settings, space, .. }: &Tuner) -> Self {
        Self {
            tuning: *id,
            seed: *seed,
            settings: settings.clone(),
            space: space.clone(),
            games: 0,
            values: space.start(),
            faults: 0,
            history: Series::default(),
            worth: 0.0,
            check: Check::default(),
        }
    }

    pub(super) fn add_round(&mut self, games: u64, values: Vec<f64>, worth: f64) {
        (self.games, self.values) = (self.games + games, values);
        // Smoothed over a twentieth of the tuning, since the maps differ far more than the rounds.
        let memory = (self.settings.games() / 20).min(self.games).max(games);
        self.worth += (worth - self.worth) * games as f64 / memory as f64;
        if self.history.wants_next() {
            self.history.push(self.stage());
        }
    }

    pub(super) fn add_check(&mut self, tuned: f64, start: f64) {
        let check = &mut self.check;
        check.maps += 1;
        check.tuned.add(check.maps, tuned);
        check.start.add(check.maps, start);
        check.gain.add(check.maps, tuned - start);
    }

    fn stage(&self) -> Stage {
        Stage { games: self.games, values: self.values.clone(), worth: self.worth }
    }

    /// How it is going, in one short line.
    pub fn headline(&self) -> String {
        let label = self.settings.objective.label();
        if self.check.maps > 0 {
            return format!(
                "checking: a gain of {} ({label})",
                self.check.gain.estimate().signed(2)
            );
        }
        if !self.settings.is_duel() {
            return format!("candidates: {:.2} ({label})", self.worth);
        }
        let moves = self.space.dimensions.iter().zip(&self.values);
        let moves = moves.map(|(it, value)| (((value - it.start) / it.stride()).abs(), it, value));
        let farthest = moves.max_by(|a, b| a.0.total_cmp(&b.0));
        farthest.map_or_else(String::new, |(_, it, value)| {
            format!("{} {} -> {value}", it.name, it.start)
        })
    }

    /// What was done, and what the check says.
    fn sentences(&self) -> Vec<String> {
        let Self { tuning, seed, games, settings, check, faults, .. } = self;
        let method = match settings.method {
            Method::Spsa => "SPSA",
            Method::Cmaes => "CMA-ES",
            Method::Genetic => "the genetic algorithm",
        };
        let (label, planned) = (settings.objective.label(), settings.games());
        let rest = if *games < planned { format!(" of {planned}") } else { String::new() };
        let mut sentences = vec![format!(
            "Tuning {tuning}, seed {seed}: {games}{rest} games of {method}, for {label}."
        )];
        sentences.extend((*faults > 0).then(|| format!("Terminations of a bot: {faults}.")));
        if check.maps > 0 {
            let gain = check.gain.estimate();
            let [tuned, start] = [check.tuned, check.start].map(|it| it.estimate().mean);
            let verdict = match gain.interval() {
                Some((low, _)) if low > 0.0 => "better",
                Some((_, high)) if high < 0.0 => "worse",
                _ => "not clearly better",
            };
            let (maps, gain) = (check.maps, gain.signed(2));
            sentences.push(format!(
                "On {maps} fresh maps it is {verdict}: {tuned:.2} against {start:.2}, a gain of {gain} (95%)."
            ));
        }
        sentences
    }

    fn table(&self) -> Table {
        let rows = self.space.dimensions.iter().zip(&self.values).map(|(it, value)| {
            let (moved, range) =
                ((value - it.start) / it.stride(), format!("{} to {}", it.low, it.high));
            [
                it.name.clone(),
                it.start.to_string(),
                value.to_string(),
                format!("{moved:+.1}"),
                range,
            ]
        });
        Table::new("Parameters", ["name", "start", "tuned", "steps moved", "range"], rows)
    }

    /// The shell command with the tuned values in it, unless the bot is built in.
    fn command(&self) -> Option<String> {
        let is_command = matches!(self.space.bot, Entrant::Command(_));
        is_command.then(|| self.space.player(&self.values).entrant.to_string())
    }

    /// For a terminal.
    pub fn to_text(&self) -> String {
        let command = self.command().map(|command| format!("Command: {}", printable(&command)));
        let lines: Vec<_> = self.sentences().into_iter().chain(command).collect();
        format!("{}\n\n{}", self.table().to_text(), lines.join("\n"))
    }

    /// The output of `saltern tune --json`.
    pub fn to_json(&self) -> Value {
        let by_name = |values: &[f64]| -> Map<String, Value> {
            let named = self.space.dimensions.iter().zip(values);
            named
                .map(|(it, &value)| {
                    (it.name.clone(), if it.whole { json!(value as i64) } else { json!(value) })
                })
                .collect()
        };
        let Check { maps, tuned, start, gain } = self.check;
        let check = json!({
            "maps": maps, "tuned": tuned.estimate(), "start": start.estimate(), "gain": gain.estimate(),
        });
        json!({
            "tuning": self.tuning, "seed": self.seed, "method": self.settings.method,
            "objective": self.settings.objective, "games": self.games, "faults": self.faults,
            "start": by_name(&self.space.start()), "parameters": by_name(&self.values),
            "command": self.command(), "check": (maps > 0).then_some(check),
        })
    }

    /// A built-in bot's parameter file. For a shell command it is a roster with that one bot, which
    /// runs in `folder`, given from the file's own.
    pub fn to_toml(&self, folder: &Path) -> String {
        let header: String = self.sentences().iter().map(|line| format!("# {line}\n")).collect();
        if let Entrant::BuiltIn(bot) = &self.space.player(&self.values).entrant {
            return header + &bot.to_toml();
        }
        let [command, folder] =
            [self.space.bot.to_string(), folder.display().to_string()].map(toml::Value::from);
        let values = self.space.dimensions.iter().zip(&self.values);
        let values: String = values.map(|(it, value)| format!("{} = {value}\n", it.name)).collect();
        format!(
            "{header}# Use as `saltern arena --roster FILE`.\nversion = 1\n\n[[bot]]\nname = \"tuned\"\n\
             command = {command}\nfolder = {folder}\n\n[bot.parameters]\n{values}"
        )
    }

    /// One self-contained HTML page, with the path of every parameter.
    pub fn to_html(&self) -> String {
        let mut page = Document::new(&format!("Saltern tuning: {}", self.space.bot));
        self.sentences().iter().for_each(|sentence| page.paragraph(sentence));
        let stages: Vec<_> = self.history.points.iter().cloned().chain([self.stage()]).collect();
        let plot = |title: &str, points: Vec<(f64, f64)>, marks| Plot {
            title: title.to_owned(),
            x_label: "games",
            curves: vec![Curve::through("", points)],
            marks,
        };
        if !self.settings.is_duel() {
            let title = format!("The candidates' {}, smoothed", self.settings.objective.label());
            let worths = stages.iter().map(|stage| (stage.games as f64, stage.worth)).collect();
            page.plots("Progress", [plot(&title, worths, Vec::new())]);
        }
        page.table(&self.table());
        let paths = self.space.dimensions.iter().enumerate().map(|(index, it)| {
            let path = stages.iter().map(|stage| (stage.games as f64, stage.values[index]));
            plot(&it.name, [(0.0, it.start)].into_iter().chain(path).collect(), vec![it.start])
        });
        page.plots("The answer so far, against its start", paths);
        page.finish()
    }
}
