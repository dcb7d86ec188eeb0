//! Parameter files: TOML with a key for each parameter that differs from its default.

use std::fmt::Write;

use toml::de::{DeTable, DeValue};

use super::{Kind, Parameter, ParameterError};

/// The version of this format. A file without one is read as version 1.
const VERSION: u32 = 1;

pub(crate) fn write(bot: &str, parameters: &[Parameter]) -> String {
    let mut text = format!("# Use as {bot}@FILE. A key that is left out keeps its default.\n");
    let _ = writeln!(text, "version = {VERSION}\nbot = \"{bot}\"");
    let stem = |parameter: &Parameter| parameter.name.split('.').next().map(str::to_owned);
    for group in parameters.chunk_by(|a, b| stem(a) == stem(b)) {
        text.push('\n');
        for line in group[0].description.lines() {
            let _ = writeln!(text, "#{line}");
        }
        if group[0].kind != Kind::Switch {
            let _ =
                writeln!(text, "# Range: {} to {}.", group[0].range.start(), group[0].range.end());
        }
        for Parameter { name, kind, value, .. } in group {
            let _ = match kind {
                Kind::Switch => writeln!(text, "{name} = {}", *value != 0.0),
                Kind::Integer => writeln!(text, "{name} = {value}"),
                Kind::Real => writeln!(text, "{name} = {value:?}"),
            };
        }
    }
    text
}

pub(crate) fn read(
    bot: &str,
    defaults: &[Parameter],
    text: &str,
) -> Result<Vec<Parameter>, ParameterError> {
    let mut reader = Reader { bot, text, parameters: defaults.to_vec() };
    let table = DeTable::parse(text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        let line = text.lines().nth(reader.line_at(offset) - 1).unwrap_or_default();
        let excerpt: String =
            line.trim().chars().filter(|letter| !letter.is_control()).take(60).collect();
        ParameterError::new(format!("{} in `{excerpt}`", error.message()))
            .on_line(reader.line_at(offset))
    })?;
    reader.read_table("", table.get_ref())?;
    Ok(reader.parameters)
}

struct Reader<'a> {
    bot: &'a str,
    text: &'a str,
    parameters: Vec<Parameter>,
}

impl Reader<'_> {
    fn line_at(&self, offset: usize) -> usize {
        1 + self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
    }

    fn read_table(&mut self, prefix: &str, table: &DeTable<'_>) -> Result<(), ParameterError> {
        let mut entries: Vec<_> = table.iter().collect();
        // The header first, since it explains any other fault; then as the reader sees the file.
        entries.sort_by_key(|(key, _)| {
            (!matches!(key.get_ref().as_ref(), "version" | "bot"), key.span().start)
        });
        for (key, value) in entries {
            let name = format!("{prefix}{}", key.get_ref());
            if let DeValue::Table(inner) = value.get_ref() {
                self.read_table(&format!("{name}."), inner)?;
            } else {
                let written = self.text.get(value.span()).unwrap_or_default();
                let outcome = self.read_value(&name, value.get_ref(), written);
                outcome.map_err(|error| error.on_line(self.line_at(key.span().start)))?;
            }
        }
        Ok(())
    }

    fn read_value(
        &mut self,
        name: &str,
        value: &DeValue<'_>,
        written: &str,
    ) -> Result<(), ParameterError> {
        let number = match value {
            DeValue::Integer(integer) => {
                i64::from_str_radix(integer.as_str(), integer.radix()).ok().map(|n| n as f64)
            }
            DeValue::Float(real) => real.as_str().parse().ok(),
            _ => None,
        };
        let refusal = match name {
            "version" if number == Some(f64::from(VERSION)) => return Ok(()),
            "version" => {
                format!("`version` is {written}, but this Saltern reads version {VERSION}")
            }
            "bot" if value.as_str() == Some(self.bot) => return Ok(()),
            "bot" => {
                format!("these parameters are for the bot {written}, not for \"{}\"", self.bot)
            }
            _ => {
                let parameter = Parameter::find(&mut self.parameters, name)?;
                let given = if parameter.kind == Kind::Switch {
                    value.as_bool().map(f64::from)
                } else {
                    number
                };
                return parameter.set(given.ok_or_else(|| parameter.refuse(written))?);
            }
        };
        Err(ParameterError::new(refusal))
    }
}

#[cfg(test)]
mod tests {
    use crate::BuiltIn;

    #[test]
    fn every_bot_accepts_its_own_defaults() {
        for bot in BuiltIn::all() {
            let mut read = bot.clone();
            read.read_toml(&bot.to_toml())
                .unwrap_or_else(|error| panic!("{}: {error}", bot.name()));
            assert_eq!(read.parameters(), bot.parameters());
        }
    }

    #[test]
    fn a_file_changes_only_what_it_names() {
        let mut bot = BuiltIn::named("random").unwrap();
        bot.read_toml("spawn_until = 1 # all game\npoor_cell = 2.5e1").unwrap();
        let values: Vec<f64> = bot.parameters().iter().map(|parameter| parameter.value).collect();
        assert_eq!(values, [25.0, 1.0, 0.0]);
    }

    #[test]
    fn faults_are_refused_by_name_and_line() {
        for (text, message) in [
            ("\npoor_cel = 1", "line 2: unknown parameter `poor_cel`; did you mean `poor_cell`?"),
            (
                "poor_cell = 1.5",
                "line 1: `poor_cell` is 1.5, but must be a whole number from 0 to 1000",
            ),
            ("spawn_until = nan", "line 1: `spawn_until` is NaN, but must be a number from 0 to 1"),
            (
                "spawn_until = \"half\"",
                "line 1: `spawn_until` is \"half\", but must be a number from 0 to 1",
            ),
            ("x = 1\nversion = 2", "line 2: `version` is 2, but this Saltern reads version 1"),
            (
                "bot = \"idle\"",
                "line 1: these parameters are for the bot \"idle\", not for \"random\"",
            ),
            ("salt = 1\nsalt = 2", "line 2: duplicate key in `salt = 2`"),
        ] {
            assert_eq!(
                BuiltIn::named("random").unwrap().read_toml(text).unwrap_err().to_string(),
                message
            );
        }
    }
}
