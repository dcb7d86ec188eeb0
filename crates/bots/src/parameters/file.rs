//! Parameter files: TOML with a key for each parameter that differs from its default.

use std::{fmt::Write, path::PathBuf};

use toml::de::{DeTable, DeValue};

use super::{Kind, Parameter, ParameterError, migration};

/// The version of this format. A file of an earlier one, or without one, goes through [`migration`].
const VERSION: u32 = 2;

/// What a file sets.
pub(crate) struct Contents {
    pub parameters: Vec<Parameter>,
    /// As written, and so starting from the file's folder.
    pub weights: Vec<PathBuf>,
}

/// `weights` is `None` for a bot that has none, and empty for the shipped ones.
pub(crate) fn write(bot: &str, parameters: &[Parameter], weights: Option<&[PathBuf]>) -> String {
    let mut text = format!("# Use as {bot}@FILE. A key that is left out keeps its default.\n");
    let _ = writeln!(text, "version = {VERSION}\nbot = \"{bot}\"");
    if let Some(weights) = weights {
        text.push_str("\n# A file of weights to use in place of the shipped ones.\n");
        let files = weights.iter().filter_map(|file| std::path::absolute(file).ok());
        let files: Vec<_> = files.map(|file| toml::Value::from(&*file.to_string_lossy())).collect();
        let _ = match &files[..] {
            [] => writeln!(text, "# weights = \"weights.safetensors\""),
            [file] => writeln!(text, "weights = {file}"),
            _ => writeln!(text, "weights = {}", toml::Value::Array(files)),
        };
    }
    for group in parameters.chunk_by(|a, b| a.description == b.description) {
        text.push('\n');
        for line in group[0].description.lines() {
            let _ = writeln!(text, "#{line}");
        }
        if group[0].kind != Kind::Switch {
            let _ =
                writeln!(text, "# Range: {} to {}.", group[0].range.start(), group[0].range.end());
        }
        for parameter in group {
            let _ = writeln!(text, "{parameter}");
        }
    }
    text
}

pub(crate) fn read(
    bot: &str,
    defaults: &[Parameter],
    text: &str,
) -> Result<Contents, ParameterError> {
    let mut entries = entries(text)?;
    // The header first, since it explains any other fault. Keys for one size come last, to
    // override those for all sizes.
    entries.sort_by_key(|Entry { key, start, .. }| {
        let has_size = key.ends_with(|last: char| last.is_ascii_digit());
        (!matches!(key.as_str(), "version" | "bot"), has_size, *start)
    });
    let mut contents = Contents { parameters: defaults.to_vec(), weights: Vec::new() };
    for entry in entries {
        contents.read(bot, &entry).map_err(|error| error.on_line(line_at(text, entry.start)))?;
    }
    Ok(contents)
}

/// The numbers of a table by their dotted keys, with a switch as 0 or 1.
pub fn flatten(table: &toml::Table) -> Result<Vec<(String, f64)>, ParameterError> {
    let number = |entry: Entry<'_>| match entry.number().or(entry.value.as_bool().map(f64::from)) {
        Some(value) => Ok((entry.key, value)),
        None => Err(ParameterError::new(format!(
            "`{}` is {}, but must be a number, true or false",
            entry.key.escape_debug(),
            entry.written
        ))),
    };
    entries(&table.to_string())?.into_iter().map(number).collect()
}

/// A value that is not a table.
struct Entry<'a> {
    /// With the keys of the tables around it, joined by dots.
    key: String,
    value: DeValue<'a>,
    written: String,
    /// The offset of the key in the text.
    start: usize,
}

impl Entry<'_> {
    fn number(&self) -> Option<f64> {
        match &self.value {
            DeValue::Integer(integer) => {
                i64::from_str_radix(integer.as_str(), integer.radix()).ok().map(|n| n as f64)
            }
            DeValue::Float(real) => real.as_str().parse().ok(),
            _ => None,
        }
    }
}

fn entries(text: &str) -> Result<Vec<Entry<'_>>, ParameterError> {
    let table = DeTable::parse(text).map_err(|error| {
        let line = line_at(text, error.span().map_or(0, |span| span.start));
        let excerpt = excerpt(text.lines().nth(line - 1).unwrap_or_default());
        ParameterError::new(format!("{} in `{excerpt}`", error.message())).on_line(line)
    })?;
    let (mut tables, mut entries) = (vec![(String::new(), table.into_inner())], Vec::new());
    while let Some((prefix, table)) = tables.pop() {
        for (key, value) in table {
            let written = excerpt(text.get(value.span()).unwrap_or_default());
            let (start, key) = (key.span().start, format!("{prefix}{}", key.get_ref()));
            match value.into_inner() {
                DeValue::Table(inner) => tables.push((key + ".", inner)),
                value => entries.push(Entry { key, value, written, start }),
            }
        }
    }
    Ok(entries)
}

fn excerpt(text: &str) -> String {
    text.trim().chars().filter(|letter| !letter.is_control()).take(60).collect()
}

fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}

impl Contents {
    fn read(&mut self, bot: &str, entry: &Entry<'_>) -> Result<(), ParameterError> {
        let Entry { key, value, written, .. } = entry;
        let refusal = match (key.as_str(), value.as_str()) {
            ("version", _)
                if (1..=VERSION).any(|version| entry.number() == Some(version.into())) =>
            {
                None
            }
            ("version", _) => Some(format!(
                "`version` is {written}, but this Saltern reads up to version {VERSION}"
            )),
            ("bot", name) => (name != Some(bot))
                .then(|| format!("these parameters are for the bot {written}, not for \"{bot}\"")),
            ("weights", _) => {
                let path = |value: &DeValue<'_>| value.as_str().map(PathBuf::from);
                let files = match value {
                    DeValue::Array(files) => {
                        files.iter().map(|file| path(file.get_ref())).collect()
                    }
                    _ => path(value).map(|file| vec![file]),
                };
                self.weights = files.unwrap_or_default();
                self.weights.is_empty().then(|| {
                    format!(
                        "`weights` is {written}, but must be a path in quotes, or a list of them"
                    )
                })
            }
            _ => {
                let Some(key) = migration::current_key(bot, key) else { return Ok(()) };
                for parameter in super::find(&mut self.parameters, &key)? {
                    let is_switch = parameter.kind == Kind::Switch;
                    let given =
                        if is_switch { value.as_bool().map(f64::from) } else { entry.number() };
                    let given = given.ok_or_else(|| parameter.refuse(written))?;
                    parameter.set(migration::current_value(bot, &key, given))?;
                }
                None
            }
        };
        refusal.map_or(Ok(()), |cause| Err(ParameterError::new(cause)))
    }
}
