//! The parameters that are tuned, and the bot that a set of values makes.

use std::{str::FromStr, sync::Arc};

use saltern_arena::Program;
use saltern_bots::{BuiltIn, Kind, Parameter};
use serde::Serialize;

use super::Tuning;
use saltern_arena::{Error, Format, NamedBot, Result, placeholders, require};

/// Parameters to tune, read from `NAME`, `NAME=LOW:HIGH` or `NAME=LOW:HIGH:START`.
///
/// A `*` in the name stands for any text, and a name also stands for its values by format.
#[derive(Clone, Debug, PartialEq)]
pub struct ParameterChoice {
    pattern: String,
    range: Option<(f64, f64)>,
    start: Option<f64>,
}

impl FromStr for ParameterChoice {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let Some((pattern, numbers)) = text.split_once('=') else {
            return Ok(Self { pattern: text.trim().to_owned(), range: None, start: None });
        };
        let number = |part: &str| part.trim().parse().ok().filter(|part: &f64| part.abs() <= 1e15);
        let (low, high, start) = match numbers.split(':').map(number).collect::<Vec<_>>()[..] {
            [Some(low), Some(high)] => (low, high, None),
            [Some(low), Some(high), start @ Some(_)] => (low, high, start),
            _ => return Err(Error::input("expected NAME, NAME=LOW:HIGH or NAME=LOW:HIGH:START")),
        };
        require(high - low >= 1e-12, "the range must rise")?;
        require(
            start.is_none_or(|start| (low..=high).contains(&start)),
            "the start is outside the range",
        )?;
        Ok(Self { pattern: pattern.trim().to_owned(), range: Some((low, high)), start })
    }
}

impl ParameterChoice {
    /// What is not usually tuned must be named without a `*`.
    fn takes(&self, parameter: &Parameter) -> bool {
        let is_vague = !parameter.is_tunable() && self.pattern.contains('*');
        !is_vague && names(&self.pattern, &parameter.name)
    }
}

fn names(pattern: &str, name: &str) -> bool {
    fits(pattern, name) || name.split_once('.').is_some_and(|(stem, _)| fits(pattern, stem))
}

fn fits(pattern: &str, name: &str) -> bool {
    let Some((first, rest)) = pattern.split_once('*') else { return pattern == name };
    let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inside = name.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    let after = |text, part| str::split_once(text, part).map(|(_, after)| after);
    inside.and_then(|inside| middle.split('*').try_fold(inside, after)).is_some()
}

/// One parameter as a search sees it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Dimension {
    /// The parameter's key.
    pub name: String,
    /// The least value to try.
    pub low: f64,
    /// The greatest value to try.
    pub high: f64,
    /// The value before the search.
    pub start: f64,
    /// The share of its width that makes a step.
    pub step: f64,
    /// Whether the range was chosen for this tuning, and is not just all that the bot accepts.
    pub chosen: bool,
    /// Whether it takes only whole numbers.
    pub whole: bool,
    /// The player counts and sizes, among those played, in which it has any effect.
    #[serde(skip)]
    pub formats: Vec<(usize, usize)>,
}

impl Dimension {
    /// A change from `value` that is large enough to show, and small enough to be safe.
    pub fn step_size_at(&self, value: f64) -> f64 {
        let span = self.high - self.low;
        // A built-in bot's own range is often far wider than is useful, so the value sets the scale.
        let width = if self.chosen { span } else { (4.0 * value.abs()).clamp(span / 5.0, span) };
        // Just over a half, so that a step each way always gives two different whole numbers.
        (width * self.step).max(if self.whole { 0.501 } else { 0.0 })
    }

    /// The step size at the start.
    pub fn step_size(&self) -> f64 {
        self.step_size_at(self.start)
    }

    /// How many steps `value` lies above the start.
    pub fn steps_to(&self, value: f64) -> f64 {
        (value - self.start) / self.step_size()
    }

    /// The nearest value that the bot accepts, without digits that mean nothing.
    pub fn round(&self, value: f64) -> f64 {
        let decimals =
            if self.whole { 0.0 } else { (2.0 - self.step_size().log10().floor()).max(0.0) };
        let scale = 10f64.powi(decimals as i32);
        // Adding 0 turns -0 into 0.
        ((value * scale).round() / scale).clamp(self.low, self.high) + 0.0
    }

    fn checked(mut self) -> Result<Self> {
        let is_whole = self.low.fract() == 0.0 && self.high.fract() == 0.0;
        require(
            !self.whole || is_whole,
            format!("the range of `{}` needs whole numbers", self.name),
        )?;
        self.start = if self.whole { self.start.round() } else { self.start };
        Ok(self)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct SearchSpace {
    /// As it was given. A shell command still has its placeholders.
    pub bot: Program,
    /// Candidates are made from it, and so share the watch on its files.
    template: NamedBot,
    pub dimensions: Vec<Dimension>,
}

impl SearchSpace {
    pub fn of(tuning: &Tuning) -> Result<Self> {
        require(
            tuning.step >= 1e-6 && tuning.step <= 0.5,
            "the step lies between 0.000001 and 0.5",
        )?;
        let bot = tuning.bot.program.clone();
        let dimensions = match &bot {
            Program::BuiltIn(bot) => of_built_in(bot, tuning)?,
            command => of_command(&command.to_string(), tuning)?,
        };
        require(!dimensions.is_empty(), "no parameter is left to tune in these kinds of game")?;
        Ok(Self { bot, template: tuning.bot.clone(), dimensions })
    }

    /// The bot as the user named it.
    pub fn name(&self) -> &str {
        &self.template.name
    }

    pub fn start(&self) -> Vec<f64> {
        self.dimensions.iter().map(|dimension| dimension.start).collect()
    }

    pub fn round(&self, point: &[f64]) -> Vec<f64> {
        self.dimensions
            .iter()
            .zip(point)
            .map(|(dimension, &value)| dimension.round(value))
            .collect()
    }

    /// The bot with these values, which are rounded or the start.
    pub fn player(&self, values: &[f64]) -> Arc<NamedBot> {
        let mut player = self.template.clone();
        player.name = "candidate".to_owned();
        for (dimension, &value) in self.dimensions.iter().zip(values) {
            player.set(&dimension.name, value).expect("a dimension lies within its parameter");
        }
        Arc::new(player)
    }
}

pub(super) fn formats(
    Format { players, sizes, .. }: &Format,
) -> impl Iterator<Item = (usize, usize)> {
    players.iter().flat_map(|&players| sizes.iter().map(move |&size| (players, size)))
}

fn of_built_in(bot: &BuiltIn, tuning: &Tuning) -> Result<Vec<Dimension>> {
    let except = tuning.except.clone();
    let mut choices = tuning.parameters.clone();

    for pattern in choices.iter().map(|choice| &choice.pattern).chain(&except) {
        let name = bot.name();
        let message =
            format!("{name} has no parameter `{pattern}`; `saltern bots {name}` lists them");
        require(bot.parameters().iter().any(|parameter| names(pattern, &parameter.name)), message)?;
    }
    if choices.is_empty() {
        choices.push(ParameterChoice { pattern: "*".to_owned(), range: None, start: None });
    }
    let mut dimensions = Vec::new();
    for parameter in bot.parameters() {
        let Parameter { name, range, kind, value, .. } = parameter;
        let Some(choice) = choices.iter().rfind(|choice| choice.takes(parameter)) else { continue };
        let played = formats(&tuning.format);
        let formats: Vec<_> =
            played.filter(|&(players, size)| parameter.applies(players, size)).collect();
        if formats.is_empty() || except.iter().any(|pattern| names(pattern, name)) {
            continue;
        }
        let (least, most) = (*range.start(), *range.end());
        let (low, high) = choice.range.unwrap_or((least, most));
        require(
            least <= low && high <= most,
            format!("`{name}` only goes from {least} to {most}"),
        )?;
        let (start, step) = (choice.start.unwrap_or(value.clamp(low, high)), tuning.step);
        let (name, whole, chosen) = (name.clone(), *kind != Kind::Real, choice.range.is_some());
        let dimension = Dimension { name, low, high, start, step, chosen, whole, formats };
        dimensions.extend((low < high).then(|| dimension.checked()).transpose()?);
    }
    Ok(dimensions)
}

fn of_command(command: &str, tuning: &Tuning) -> Result<Vec<Dimension>> {
    let advice = "put {NAME} in it for each parameter, and give each a --param NAME=LOW:HIGH";
    let message = format!("`{command}` is no built-in bot, so it is a shell command: {advice}");
    require(!tuning.parameters.is_empty() && tuning.except.is_empty(), &message)?;
    let mut dimensions: Vec<Dimension> = Vec::new();
    for ParameterChoice { pattern: name, range, start } in &tuning.parameters {
        let (low, high) = range.ok_or_else(|| Error::input(&message))?;
        require(
            placeholders::is_name(name),
            format!("`{name}` is not made of letters, digits, _ and -"),
        )?;
        require(
            dimensions.iter().all(|other| other.name != *name),
            format!("`{name}` is given twice"),
        )?;
        let whole = placeholders::takes_whole_numbers(command, name);
        let whole = whole.ok_or_else(|| Error::input(format!("`{command}` has no {{{name}}}")))?;
        let (start, formats) =
            (start.unwrap_or(low.midpoint(high)), formats(&tuning.format).collect());
        let dimension = Dimension {
            name: name.clone(),
            low,
            high,
            start,
            step: tuning.step,
            chosen: true,
            whole,
            formats,
        };
        dimensions.push(dimension.checked()?);
    }
    Ok(dimensions)
}

#[cfg(test)]
mod tests {
    use super::*;
    use saltern_arena::NamedBot;

    fn space(bot: &str, choices: &str, except: &str) -> Result<SearchSpace> {
        let mut tuning = Tuning::new(NamedBot::parse(bot)?);
        tuning.format.sizes = vec![32, 64];
        tuning.parameters = choices.split_whitespace().map(str::parse).collect::<Result<_>>()?;
        tuning.except = except.split_whitespace().map(str::to_owned).collect();
        SearchSpace::of(&tuning)
    }

    #[test]
    fn parameters_are_chosen_by_name_among_the_formats_played() {
        for (bot, choices, except, expected) in [
            ("random", "", "salt", "poor_cell spawn_until"),
            ("random", "s*n*l", "", "spawn_until"),
            ("hungarian", "inspiration", "", "inspiration.2p32 inspiration.2p64"),
            ("hungarian", "insp*n.2p*", "*64", "inspiration.2p32"),
            ("champion", "unmined_halite mining_rate", "mining_rate", "unmined_halite.2p"),
            ("./bot {a} {b:int}", "b=1:4 a=0:1", "", "b a"),
        ] {
            let found = space(bot, choices, except).unwrap().dimensions;
            assert_eq!(
                found.iter().map(|dimension| &*dimension.name).collect::<Vec<_>>().join(" "),
                expected
            );
        }
    }

    #[test]
    fn values_are_rounded_and_kept_in_range() {
        let space = space("./bot {a} {b:int}", "a=-1:1:0.5 b=1:4", "").unwrap();
        let command = |values: Vec<f64>| space.player(&values).program.to_string();
        assert_eq!(command(space.start()), "./bot 0.5 3");
        assert_eq!(command(space.round(&[0.123_456, 9.0])), "./bot 0.123 4");
        assert_eq!(command(space.round(&[-1e-9, 1.6])), "./bot 0 2");
    }

    #[test]
    fn faults_are_refused() {
        for (bot, choices, message) in [
            ("random", "poor", "random has no parameter `poor`"),
            ("random", "poor_cell=0:2000", "only goes from 0 to 1000"),
            ("random", "poor_cell=0.5:3", "needs whole numbers"),
            ("random", "poor_cell=3:1", "must rise"),
            ("random", "poor_cell=1:nan", "expected NAME"),
            ("random", "poor_cell=1:3:4", "outside the range"),
            ("hungarian", "*.4p32", "no parameter is left"),
            ("./bot {a}", "a", "--param NAME=LOW:HIGH"),
            ("./bot {a}", "b=0:1", "has no {b}"),
        ] {
            let error = space(bot, choices, "").unwrap_err().to_string();
            assert!(error.contains(message), "{error}");
        }
    }
}
