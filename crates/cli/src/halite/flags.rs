//! The official command line.
//!
//! It is parsed by hand because it is unlike any library's: a flag and its value may share one
//! word, `--seed=5` is no flag, and scripts read the wording of its errors.

use std::{path::PathBuf, str::FromStr};

/// Each flag's short name, long name, the name of its value, and its help.
const FLAGS: [(&str, &str, &str, &str); 21] = [
    ("-s", "--seed", "SEED", "The seed of the map [default: a random one]"),
    ("", "--width", "N", "The width of the map [default: 32 to 64, by the seed]"),
    ("", "--height", "N", "The height of the map [default: the same]"),
    ("-n", "--players", "N", "Make the map for this many players, if there are fewer bots"),
    ("-m", "--map-type", "TYPE", "fractal, blur_tile or basic [default: fractal]"),
    ("", "--from-snapshot", "TEXT", "Start from the final_snapshot of a game's results"),
    ("", "--turn-limit", "N", "The length of the game [default: 400 to 500, by the size]"),
    ("-c", "--constants-file", "FILE", "Read all the game's constants from a JSON file"),
    ("", "--print-constants", "", "Print the constants as JSON, and exit"),
    ("", "--strict", "", "Abort the game at the first warning"),
    ("", "--turn-timeout-ms", "MS", "The time that a bot has for each turn [default: 2000]"),
    ("", "--no-timeout", "", "Let bots take any time"),
    ("-i", "--replay-directory", "FOLDER", "Where to write the replay and logs [default: .]"),
    ("", "--no-replay", "", "Write no replay"),
    ("", "--no-compression", "", "Write the replay as plain JSON"),
    ("", "--no-logs", "", "Write logs only for terminated players"),
    ("-o", "--override-names", "NAME", "Name the next player; may be repeated"),
    ("", "--results-as-json", "", "Print the results on stdout, and no log"),
    ("-v", "--verbosity", "", "Once: errors; twice: warnings too; four times: everything"),
    ("", "--version", "", "Print the version of the official engine that this replaces"),
    ("-h", "--help", "", "Print this help"),
];

pub(super) const USAGE: &str = "Usage: halite [FLAGS] BOT_COMMAND...";

pub(super) fn help() -> String {
    let mut text =
        format!("Plays one game of Halite III, as the official engine does.\n\n{USAGE}\n\n");
    text += "Each BOT_COMMAND runs in a shell. After `--`, every argument is a bot command.\n";
    for (short, long, value, help) in FLAGS {
        text += &format!("\n  {short:<2} {:<26} {help}", format!("{long} {value}"));
    }
    text
}

#[derive(Default)]
pub(super) struct Flags {
    pub bots: Vec<String>,
    pub seed: Option<u32>,
    pub width: Option<usize>,
    pub height: Option<usize>,
    pub players: Option<usize>,
    pub map_type: Option<String>,
    pub snapshot: Option<String>,
    pub turn_limit: Option<u32>,
    pub constants_file: Option<PathBuf>,
    pub turn_timeout_ms: Option<u64>,
    pub replay_directory: Option<String>,
    pub names: Vec<String>,
    pub verbosity: usize,
    /// The long name of every flag that was given.
    given: Vec<&'static str>,
}

pub(super) struct UsageError {
    pub argument: String,
    pub reason: String,
}

impl Flags {
    /// Whether the flag with this long name was given.
    pub fn has(&self, long: &str) -> bool {
        debug_assert!(FLAGS.iter().any(|flag| flag.1 == long), "there is no flag {long}");
        self.given.contains(&long)
    }

    pub fn parse(words: impl IntoIterator<Item = String>) -> Result<Self, UsageError> {
        let (mut flags, mut words) = (Self::default(), words.into_iter());
        while let Some(word) = words.next() {
            if word == "--" {
                flags.bots.extend(words.by_ref());
            } else if !word.starts_with('-') {
                flags.bots.push(word);
            } else if word.len() > 1 && word[1..].bytes().all(|letter| letter == b'v') {
                flags.verbosity += word.len() - 1;
            } else {
                flags.read_flag(&word, &mut words)?;
            }
            if flags.has("--help") || flags.has("--version") {
                return Ok(flags);
            }
        }
        if flags.bots.is_empty() {
            return Err(UsageError {
                argument: " ".to_owned(),
                reason: "Required argument missing: bot-commands".to_owned(),
            });
        }
        Ok(flags)
    }

    fn read_flag(
        &mut self,
        word: &str,
        words: &mut impl Iterator<Item = String>,
    ) -> Result<(), UsageError> {
        let (name, attached) =
            word.split_once(' ').map_or((word, None), |(name, value)| (name, Some(value)));
        let known = FLAGS.iter().find(|&&(short, long, value, _)| {
            (name == short || name == long) && (attached.is_none() || !value.is_empty())
        });
        let &(short, long, value_name, _) = known.ok_or_else(|| unknown(word))?;
        let argument = format!(
            "Argument: {}({long})",
            if short.is_empty() { String::new() } else { format!("{short} ") }
        );
        let refuse =
            |reason: &str| UsageError { argument: argument.clone(), reason: reason.to_owned() };
        if self.has(long) && !matches!(long, "--override-names" | "--verbosity") {
            return Err(refuse("Argument already set!"));
        }
        self.given.push(long);
        if value_name.is_empty() {
            self.verbosity += usize::from(long == "--verbosity");
            return Ok(());
        }
        let value =
            attached.filter(|value| !value.is_empty()).map(str::to_owned).or_else(|| words.next());
        let value = value.ok_or_else(|| refuse("Missing a value for this argument!"))?;
        self.set(long, &value)
            .ok_or_else(|| refuse(&format!("Couldn't read argument value from string '{value}'")))
    }

    fn set(&mut self, long: &str, value: &str) -> Option<()> {
        fn number<T: FromStr>(text: &str) -> Option<T> {
            text.trim().parse().ok()
        }
        match long {
            // A negative seed wraps around, as in C++.
            "--seed" => {
                self.seed = Some(
                    value
                        .strip_prefix('-')
                        .map_or(number(value), |digits| number(digits).map(u32::wrapping_neg))?,
                )
            }
            "--width" => self.width = Some(number(value)?),
            "--height" => self.height = Some(number(value)?),
            "--players" => self.players = Some(number(value)?),
            "--turn-limit" => self.turn_limit = Some(number(value)?),
            "--turn-timeout-ms" => {
                self.turn_timeout_ms = Some(number(value).filter(|&time| time > 0)?)
            }
            "--map-type" => self.map_type = Some(value.to_owned()),
            "--from-snapshot" => self.snapshot = Some(value.to_owned()),
            "--constants-file" => self.constants_file = Some(value.into()),
            "--replay-directory" => self.replay_directory = Some(value.to_owned()),
            _ => self.names.push(value.to_owned()),
        }
        Some(())
    }
}

fn unknown(word: &str) -> UsageError {
    let name = word.split([' ', '=']).next().unwrap_or(word);
    let likeness =
        |long: &str| strsim::jaro(long.trim_start_matches('-'), name.trim_start_matches('-'));
    let nearest = FLAGS
        .iter()
        .max_by(|a, b| likeness(a.1).total_cmp(&likeness(b.1)))
        .filter(|flag| likeness(flag.1) > 0.8);
    let meant =
        nearest.or(FLAGS.iter().find(|flag| !flag.0.is_empty() && word.starts_with(flag.0)));
    let hint = meant.map(|(_, long, value, _)| {
        format!(" Did you mean `{}`?", format!("{long} {value}").trim_end())
    });
    UsageError {
        argument: format!("Argument: {word}"),
        reason: format!("There is no such flag.{}", hint.unwrap_or_default()),
    }
}
