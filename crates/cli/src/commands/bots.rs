//! `saltern bots`

use saltern_bots::{BuiltIn, Kind};
use saltern_report::text_table;
use serde_json::{Map, Value, json};

use crate::{failure::Outcome, options};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Print this bot's parameters as TOML, ready to edit and use as NAME@FILE
    name: Option<String>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(arguments: Arguments) -> Outcome {
    match (arguments.name.as_deref().map(options::built_in).transpose()?, arguments.json) {
        (Some(bot), false) => say!("{}", bot.to_toml().trim_end()),
        (Some(bot), true) => {
            say!("{:#}", json!({ "name": bot.name(), "parameters": parameters(&bot) }))
        }
        (None, false) => {
            let rows = BuiltIn::all().map(|bot| [bot.name(), bot.summary()]);
            say!("{}", text_table(rows, &[0, 1]).trim_end())
        }
        (None, true) => {
            let bots =
                BuiltIn::all().map(|bot| json!({ "name": bot.name(), "summary": bot.summary() }));
            say!("{:#}", json!({ "bots": bots.collect::<Vec<_>>() }));
        }
    }
    Ok(())
}

fn parameters(bot: &BuiltIn) -> Map<String, Value> {
    let value = |kind, value: f64| match kind {
        Kind::Switch => json!(value != 0.0),
        Kind::Integer => json!(value as i64),
        Kind::Real => json!(value),
    };
    bot.parameters().iter().map(|it| (it.name.clone(), value(it.kind, it.value))).collect()
}
