//! What the experiments found, as data, as text and as HTML.

use maud::{Markup, html};
use saltern_analysis::review::{
    Example, Finding, FindingKind, HabitDifference, Habits, Text, excerpt, thousands,
};
use saltern_bots::{Part, Spawning};
use saltern_game::Halite;
use saltern_report::ExampleLink;
use serde::Serialize;

use super::arm::{self, Arm};

/// The results of all experiments on a bot.
#[derive(Clone, Debug, Default)]
pub struct Experiments {
    /// Whom the bot played.
    pub opponent: String,
    /// The parts that have a figure, by falling gain.
    pub parts: Vec<Experiment>,
    /// Why others have none.
    pub notes: Vec<String>,
}

/// What the bot gained when the champion took over one part.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Experiment {
    /// The part.
    pub part: Part,
    /// The mean gain in the bot's lead over its opponents, in halite a game.
    pub gain: Halite,
    /// The lower end of the gain's 95% interval, which takes two games or more.
    pub low: Option<Halite>,
    /// The upper end.
    pub high: Option<Halite>,
    /// The games, each paired with the bot's own game on the same map.
    pub games: usize,
    /// For [`Part::Spawns`], the best of the ways that were tried.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spawning: Option<Spawning>,
    /// The other parts whose gains these games cannot tell from this one's.
    pub too_close_to: Vec<Part>,
    /// The kinds of the review's findings that belong to this part.
    pub findings: Vec<FindingKind>,
    /// The habits that changed most.
    pub habits: Vec<HabitDifference>,
}

impl Experiments {
    pub(super) fn skipped() -> Self {
        let note = "There are no experiments, since the bot was terminated in most of its games. \
                    Mend that first.";
        Self { notes: vec![note.to_owned()], ..Self::default() }
    }

    /// `own` are the habits of the bot by itself.
    pub(super) fn new(opponent: &str, arms: &[Arm], own: &Habits) -> Self {
        let ranking: Vec<_> = arm::ranking(arms).into_iter().map(|index| &arms[index]).collect();
        let experiment = |arm: &&Arm| {
            // The best of several ways looks better than it is, so its interval is widened.
            let ways = arms.iter().filter(|other| other.part == arm.part).count();
            let gain = arm.gain().estimate_among(ways);
            let is_close =
                |other: &&&Arm| other.part != arm.part && arm.lead_over(other).sign() == 0;
            Experiment {
                part: arm.part,
                gain: gain.mean.round() as Halite,
                low: gain.low.map(|low| low.round() as Halite),
                high: gain.high.map(|high| high.round() as Halite),
                games: arm.games(),
                spawning: (arm.part == Part::Spawns).then_some(arm.spawning),
                too_close_to: ranking.iter().filter(is_close).map(|other| other.part).collect(),
                findings: Vec::new(),
                habits: match arm.changed_anything() {
                    true => own.differences(&arm.habits, arm.part),
                    false => Vec::new(),
                },
            }
        };
        let note = |part: Part| {
            let is_ranked = ranking.iter().any(|arm| arm.part == part);
            let errors =
                arms.iter().filter(|arm| arm.part == part).find_map(|arm| arm.error.as_ref());
            let error =
                errors.map_or("it finished none of the games".into(), |error| excerpt(error));
            let key = part.key();
            (!is_ranked).then(|| {
                format!("{key} has no figure, since the bot fails on orders that it did not give: {error}")
            })
        };
        Self {
            opponent: opponent.to_owned(),
            parts: ranking.iter().map(experiment).collect(),
            notes: Part::ALL.into_iter().filter_map(note).collect(),
        }
    }

    /// Gives each part those of the review's `findings` that belong to it.
    pub fn sort_in(&mut self, findings: &[Finding]) {
        for experiment in &mut self.parts {
            let kinds = findings.iter().map(|finding| finding.kind);
            experiment.findings =
                kinds.filter(|kind| kind.part() == Some(experiment.part)).collect();
        }
    }

    /// The examples of all the habits.
    pub fn examples(&self) -> impl Iterator<Item = &Example> {
        self.parts.iter().flat_map(|part| &part.habits).filter_map(|habit| habit.example.as_ref())
    }

    fn introduction(&self) -> Option<String> {
        (!self.parts.is_empty()).then(|| {
            format!(
                "The bot played the same maps against {} again, with the champion taking over one \
                 part of its play. A gain is the measured change in its lead, in halite a game, \
                 with a 95% interval.",
                self.opponent
            )
        })
    }

    /// Names the best part, if its gain is clear.
    pub fn conclusion(&self) -> Option<String> {
        let best = self.parts.first().filter(|best| best.low.is_some_and(|low| low > 0))?;
        Some(format!("It has most to gain in {}: {}.", best.part.key(), best.figure()))
    }

    /// The text for a terminal.
    pub fn to_text(&self) -> String {
        let mut text = Text::default();
        self.introduction().iter().for_each(|words| text.paragraph("", words));
        for (index, part) in self.parts.iter().enumerate() {
            text.line(format_args!("\n{}. {}: {}", index + 1, part.part.key(), part.figure()));
            text.paragraph("   ", &part.remarks(self.parts.get(index + 1)));
            for habit in &part.habits {
                text.paragraph("   - ", &habit.text);
                habit.example.iter().for_each(|example| text.example("     ", example));
            }
        }
        for note in &self.notes {
            text.line("");
            text.paragraph("", note);
        }
        text.into()
    }

    /// A section for the review's page. `link` leads to an example.
    pub fn to_html(&self, link: impl Fn(&Example) -> ExampleLink) -> Markup {
        let highest = self.parts.first().map_or(1, |part| part.gain.max(1));
        html! {
            section #experiments {
                h2 { "What each part would gain" }
                @if let Some(words) = self.introduction() { p.quiet { (words) } }
                ol.findings {
                    @for (index, part) in self.parts.iter().enumerate() {
                        li.finding data-part=(part.part.key()) {
                            h3 { span.pin { (index + 1) } (part.part.key()) span.cost { (part.figure()) } }
                            meter max=(highest) value=(part.gain.max(0)) aria-label="Its gain beside the highest" {}
                            p { (part.remarks(self.parts.get(index + 1))) }
                            @for habit in &part.habits {
                                p { (habit.text) }
                                @if let Some(example) = &habit.example {
                                    @let ExampleLink { label, href } = link(example);
                                    a.example href=(href) { span.quiet { (label) } (example.text) }
                                }
                            }
                        }
                    }
                }
                @for note in &self.notes { p.fault { (note) } }
            }
        }
    }
}

impl Experiment {
    /// As in `+2,300 (-100 to +4,700), from 10 games`.
    fn figure(&self) -> String {
        let signed =
            |gain: Halite| format!("{}{}", if gain > 0 { "+" } else { "" }, thousands(gain as f32));
        let interval = self.low.zip(self.high);
        let interval =
            interval.map(|(low, high)| format!(" ({} to {})", signed(low), signed(high)));
        let unit = if self.games == 1 { "game" } else { "games" };
        format!("{}{}, from {} {unit}", signed(self.gain), interval.unwrap_or_default(), self.games)
    }

    /// What was taken over, how sure the result is, and the findings. `next` is the next best part.
    fn remarks(&self, next: Option<&Self>) -> String {
        let mut sentences = vec![self.meaning().to_owned()];
        let is_unchanged = [self.low, self.high] == [Some(0); 2];
        if is_unchanged {
            sentences.push("That changed nothing.".into());
        } else if self.high.is_some_and(|high| high < 0) {
            sentences.push("That did harm.".into());
        } else if self.low.is_none_or(|low| low <= 0) {
            sentences.push("The gain is not clear.".into());
        }
        if let Some(next) =
            next.filter(|next| !is_unchanged && self.too_close_to.contains(&next.part))
        {
            sentences.push(format!("It cannot be told apart from {}.", next.part.key()));
        }
        if !self.findings.is_empty() {
            let keys: Vec<_> = self.findings.iter().map(|kind| kind.key()).collect();
            sentences.push(format!("Its findings: {}.", keys.join(", ")));
        }
        sentences.join(" ")
    }

    fn meaning(&self) -> &'static str {
        match (self.part, self.spawning) {
            (Part::Mining, _) => "The champion steered each ship until it was laden.",
            (Part::Hauling, _) => "The champion steered each laden ship until it had unloaded.",
            (Part::Fights, _) => {
                "The champion steered the ships that could collide with an enemy, or pick up a wreck."
            }
            (Part::Spawns, Some(Spawning::More)) => {
                "Of three ways to buy ships, 30% more did best."
            }
            (Part::Spawns, Some(Spawning::Fewer)) => {
                "Of three ways to buy ships, 30% fewer did best."
            }
            (Part::Spawns, _) => "The champion decided when to buy ships.",
            (Part::Dropoffs, _) => "The champion chose where and when to build dropoffs.",
            (Part::Ending, _) => "The champion gave all orders in the last turns.",
        }
    }
}
