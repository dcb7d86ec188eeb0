//! Parameter files and tables, as users write them and as releases stored them.

use std::path::{Path, PathBuf};

use saltern_bots::BuiltIn;

fn bot(name: &str, text: &str) -> BuiltIn {
    let mut bot = BuiltIn::named(name).unwrap();
    bot.read_toml(text).unwrap();
    bot
}

/// The values whose keys begin with `prefix`.
fn values(bot: &BuiltIn, prefix: &str) -> Vec<f64> {
    let named = bot.parameters().iter().filter(|parameter| parameter.name.starts_with(prefix));
    named.map(|parameter| parameter.value).collect()
}

fn in_crate(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

#[test]
fn every_bot_accepts_its_own_defaults() {
    for default in BuiltIn::all() {
        assert_eq!(bot(default.name(), &default.to_toml()).parameters(), default.parameters());
    }
}

#[test]
fn a_file_changes_only_what_it_names() {
    let random = bot("random", "spawn_until = 1 # all game\npoor_cell = 2.5e1");
    assert_eq!(values(&random, ""), [25.0, 1.0, 0.0]);
}

#[test]
fn a_key_without_a_format_sets_every_format() {
    assert_eq!(values(&bot("champion", "fixed_spawning = 0.5"), "fixed_spawning"), [0.5; 2]);
    assert_eq!(values(&bot("champion", "forecasts = false"), "forecasts"), [0.0; 2]);
    let hpt = bot("hpt", "fleet_lead = { 2p40 = 2, 2p = 1, 4p = 3 }");
    assert_eq!(values(&hpt, "fleet_lead"), [1.0, 2.0, 1.0, 1.0, 1.0, 3.0, 3.0, 3.0, 3.0, 3.0]);
    for partial in ["fleet", "fleet_lead.2", "fleet_lead.2p3", ""] {
        assert!(hpt.clone().set(partial, 1.0).is_err(), "{partial}");
    }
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
        ("spawn_until = 'a'", "line 1: `spawn_until` is 'a', but must be a number from 0 to 1"),
        ("x = 1\nversion = 3", "line 2: `version` is 3, but this Saltern reads up to version 2"),
        ("bot = 'idle'", "line 1: these parameters are for the bot 'idle', not for \"random\""),
        ("salt = 1\nsalt = 2", "line 2: duplicate key in `salt = 2`"),
        ("weights = 1", "line 1: `weights` is 1, but must be a path in quotes, or a list of them"),
        ("weights = 'w'", "random has no weights"),
        ("\"\\u001b[2J\" = 1", "line 1: unknown parameter `\\u{1b}[2J`"),
    ] {
        let refusal = BuiltIn::named("random").unwrap().read_toml(text).unwrap_err();
        assert_eq!(refusal.to_string(), message);
    }
}

#[test]
fn a_table_is_read_as_a_file_is() {
    let text = "idle_turns.2p = 20\nqueues = false";
    let (table, mut champion) = (text.parse().unwrap(), BuiltIn::named("champion").unwrap());
    champion.read_table(&table, Path::new("")).unwrap();
    assert_eq!(champion.parameters(), bot("champion", text).parameters());
    let flat = saltern_bots::flatten(&table).unwrap();
    assert_eq!(flat, [("queues".to_owned(), 0.0), ("idle_turns.2p".to_owned(), 20.0)]);
    let refusal = champion.read_table(&"queues = 1".parse().unwrap(), Path::new("")).unwrap_err();
    assert_eq!(refusal.to_string(), "`queues.2p` is 1, but must be true or false");
}

#[test]
fn the_files_of_the_release_open_with_every_value() {
    let folder = in_crate("../../testdata/released/7ac0e2e/parameters");
    let files: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    assert_eq!(files.len(), 12);
    for file in files {
        let mut bot = BuiltIn::named(file.file_stem().unwrap().to_str().unwrap()).unwrap();
        // No value may come from the defaults.
        for parameter in bot.parameters().to_vec() {
            bot.set(&parameter.name, *parameter.range.end()).unwrap();
        }
        bot.load(&file).unwrap();
        let mut table: toml::Table = std::fs::read_to_string(&file).unwrap().parse().unwrap();
        table.retain(|key, _| !["version", "bot"].contains(&key));
        let stored = saltern_bots::flatten(&table).unwrap();
        for (key, value) in stored {
            let name = bot.current_name(&key);
            let found = bot.parameters().iter().find(|today| Some(&today.name) == name.as_ref());
            let is_removed = [
                "adaptation",
                "raider_cargo",
                "rank_focus",
                "spawn_by_depletion",
                "outward_fear",
                "outward_danger_weight",
                "site_interest",
                "site_price_exponent",
                "site_loyalty",
                "site_keep_bonus",
                "greedy",
            ]
            .iter()
            .any(|removed| key.starts_with(removed));
            assert_eq!(
                found.map(|parameter| parameter.value),
                (!is_removed).then_some(value),
                "{key}"
            );
        }
    }
}

#[test]
fn old_names_are_read_from_files_alone() {
    let mut champion = bot("champion", "small_map_zeal = 0.5\nlate_haste.4p = 0.25\ndregs.2p = 7");
    assert!(champion.set("dregs.2p", 8.0).is_err());
    assert_eq!(values(&champion, "size_exponent"), [0.5; 2]);
    assert_eq!(values(&champion, "late_outward_wait_turns.4p"), [0.25]);
    assert_eq!(values(&champion, "unmined_halite.2p"), [7.0]);
    assert_eq!(bot("unet", "").current_name("haste.2p32").unwrap(), "haste.2p32");
}

#[test]
fn a_file_names_weights_from_its_own_folder() {
    let folder = std::path::absolute(env!("CARGO_TARGET_TMPDIR")).unwrap().join("named-weights");
    std::fs::create_dir_all(&folder).unwrap();
    let (file, weights) = (folder.join("own.toml"), folder.join("own.safetensors"));
    std::fs::copy(in_crate("data/svm.safetensors"), &weights).unwrap();
    std::fs::write(&file, "weights = 'own.safetensors'\nfull_cargo = 900").unwrap();
    let mut svm = BuiltIn::named("svm").unwrap();
    svm.load(&file).unwrap();
    for svm in [&svm, &bot("svm", &svm.to_toml())] {
        assert_eq!((svm.weights_files(), values(svm, "")), (&[weights.clone()][..], vec![900.0]));
    }
    let mut unet = BuiltIn::named("unet").unwrap();
    let refusal = unet.load(&file).unwrap_err().to_string();
    let cause = "the weights are for \"svm\", not unet";
    assert_eq!(refusal, format!("{}: {}: {cause}", file.display(), weights.display()));
    assert_eq!(unet.parameters(), BuiltIn::named("unet").unwrap().parameters());
}

#[test]
fn files_that_set_what_is_gone_still_open() {
    let mut revision_5 = bot("champion", "");
    revision_5.load(&in_crate("../../recipes/revision-5/champion.toml")).unwrap();
    // The stored file is older than this parameter.
    revision_5
        .set("correction_fleet", values(&bot("champion", ""), "correction_fleet")[0])
        .unwrap();
    for expected in [revision_5, bot("unet", "")] {
        let name = expected.name();
        let mut stored = BuiltIn::named(name).unwrap();
        stored
            .load(&in_crate(&format!("../../testdata/released/17d0f46/parameters/{name}.toml")))
            .unwrap();
        assert_eq!(stored.parameters(), expected.parameters());
    }
    assert_eq!(values(&bot("champion", "effort = 2"), "effort"), [1.0]);
    assert!(BuiltIn::named("champion").unwrap().read_toml("effort = 5").is_err());
    assert!(BuiltIn::named("champion").unwrap().set("effort", 2.0).is_err());
}

#[test]
fn the_champion_takes_a_file_for_each_of_its_networks() {
    let (moves, corrections) = ("../models/data/moves.safetensors", "data/corrections.safetensors");
    let load = |bot: &str, files: &[&str]| {
        let mut bot = BuiltIn::named(bot).unwrap();
        bot.load_from(&in_crate(""), Path::new(&files.join(","))).map(|()| bot)
    };
    let both = load("champion", &[moves, corrections]).unwrap();
    assert_eq!(both.weights_files(), [moves, corrections].map(in_crate));
    assert_eq!(bot("champion", &both.to_toml()).weights_files().len(), 2);
    for (bot, file) in [("champion", moves), ("svm", "data/svm.safetensors")] {
        let refusal = load(bot, &[file, file]).unwrap_err().to_string();
        assert!(refusal.contains("an earlier file already holds the weights"), "{refusal}");
    }
}
