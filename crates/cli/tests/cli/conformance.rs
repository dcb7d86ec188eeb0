//! `halite` against the official engine's recorded output.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use saltern_formats::replay::Replay;
use serde_json::{Value, json};

use crate::support::{Folder, HALITE, conformance, replay_json, words};

#[test]
fn games() {
    let table = fs::read_to_string(conformance("games/cases.tsv")).unwrap();
    assert!(table.lines().count() > 50);
    for row in table.lines().skip(1) {
        let [file, players, flags, _] = row.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{row}")
        };
        let path = conformance("games").join(file);
        let (expected, folder) = (replay_json(&path), Folder::new());
        // A strict abort does not record its commands.
        let unrecorded = match file {
            "strict_no_fuel.hlt" => Some(["m 0 e", "g"]),
            "strict_self_collision.hlt" => Some(["g", ""]),
            _ => None,
        };
        if unrecorded.is_none() {
            assert_eq!(Replay::read(&path).unwrap().verify(), Ok(()), "{file}");
        }
        // Captured ships are numbered our own way, so only `verify` can send their commands.
        if file == "capture_chaos.hlt" || file == "capture_tie.hlt" {
            continue;
        }
        let mut arguments = with_constants_from(&conformance("games"), flags);
        let answers = (0..players.parse().unwrap()).map(|seat| {
            let last = unrecorded.map_or("garbage", |lines| lines[seat]);
            format!("bot{seat}\n{}{last}\n", recorded_lines(&expected, seat))
        });
        if cfg!(windows) {
            arguments.extend(folder.bots(&answers.map(script).collect::<Vec<_>>()));
        } else {
            // The shell would take too long to read these games line by line.
            for (seat, lines) in answers.enumerate() {
                folder.write(&format!("moves{seat}"), lines);
                arguments.push(format!("cat moves{seat} & cat >/dev/null"));
            }
        }
        assert_eq!(folder.run(HALITE, &arguments).status, 0, "{file}");
        assert_same_replay(&folder, expected, file);
    }
}

#[test]
fn protocol() {
    each_case(
        "protocol",
        |case| case.is_dir(),
        |case, name| {
            let (folder, read) = (Folder::new(), |file: &str| fs::read_to_string(case.join(file)));
            let answers = (0..).map_while(|seat| read(&format!("player{seat}.out")).ok());
            let bots = folder.bots(&answers.map(script).collect::<Vec<_>>());
            let run = folder.run(
                HALITE,
                &[with_constants_from(case, &read("flags.txt").unwrap()), bots.clone()].concat(),
            );
            for seat in 0..bots.len() {
                assert!(
                    folder.read(&format!("bot{seat}.in"))
                        == read(&format!("player{seat}.in")).unwrap(),
                    "{name}, seat {seat}"
                );
            }
            assert_eq!(timeless(&run.stdout), timeless(&read("results.json").unwrap()), "{name}");
            assert_same_replay(&folder, replay_json(&case.join("replay.hlt")), name);
        },
    );
}

#[test]
fn errors() {
    each_case("errors", is_json, |path, name| {
        let (case, folder) = (read_case(path), Folder::new());
        let arguments =
            [strings(&case["flags"]), folder.bots(case["bots"].as_array().unwrap())].concat();
        let run = folder.run(HALITE, &[arguments.clone(), words("--results-as-json")].concat());
        let results = run.json();
        assert_eq!(run.status, case["exit_code"], "{name}");
        if name == "timeout_stderr_flood" {
            // Mended: writing to stderr does no harm.
            return assert_eq!(results["terminated"], json!({ "0": false }));
        }
        assert_eq!(
            timeless(&format!("{results:#}")),
            timeless(&format!("{:#}", case["results"])),
            "{name}"
        );
        for (seat, expected) in case["error_logs"].as_object().unwrap() {
            let log = folder.read(results["error_logs"][seat].as_str().unwrap());
            // The official engine quotes a byte of uninitialised memory in these.
            let arbitrary = ["move_missing_direction", "move_bad_id", "move_truncated_after_move"]
                .contains(&name);
            let lines = |text: &str| {
                text.split('\n')
                    .filter(|line| !(arbitrary && line.contains('"')))
                    .collect::<Vec<_>>()
                    .join("\n")
            };
            assert_eq!(lines(&log), lines(expected.as_str().unwrap()), "{name}");
        }
        assert_same_replay(&folder, replay_json(&path.with_extension("hlt")), name);
        if name != "timeout_init" {
            let log = folder.run(HALITE, &[arguments, words("--no-replay")].concat()).stderr;
            let plain = ["\x1b[0m", "\x1b[0;36m", "\x1b[1;33m", "\x1b[1;31m"]
                .iter()
                .fold(log, |log, code| log.replace(code, ""));
            assert_eq!(
                by_player(&plain),
                by_player(&(strings(&case["log"]).join("\n") + "\n")),
                "{name}"
            );
        }
    });
}

#[test]
fn command_line() {
    each_case("cli", is_json, |path, name| {
        let (case, folder) = (read_case(path), Folder::new());
        for (file, contents) in case["files"].as_object().unwrap() {
            contents.as_str().map_or_else(
                || fs::create_dir(folder.path(file)).unwrap(),
                |text| folder.write(file, text),
            );
        }
        folder.bots(case["bots"].as_array().unwrap());
        let run = folder.run(HALITE, &strings(&case["argv"]));
        match name {
            // Mended: a message in place of an abort.
            "bad_map_type" => return run.fails(1, "there is no map type `nope`"),
            "incomplete_constants" => {
                return run
                    .fails(1, "c.json: CAPTURE_ENABLED, CAPTURE_RADIUS and 26 more are missing");
            }
            // The words for it are the shell's own.
            "bot_not_found" if cfg!(windows) => return run.fails(0, "Failed to initialize"),
            _ => assert_eq!(run.status, case["exit_code"], "{name}"),
        }
        // Mended: the results name the file that was written.
        let stdout = case["stdout"]
            .as_str()
            .unwrap()
            .replace("\"missing/replay", "\"./replay")
            .replace("./halite", HALITE);
        assert_eq!(timeless(&run.stdout), timeless(&stdout), "{name}");
        // The usage text after a parse error is ours.
        let stderr = |text: &str| by_player(text.split("\n\n").next().unwrap());
        assert_eq!(
            stderr(&run.stderr.replace(
                "/bin/sh: ./no_such_bot: No such file or directory",
                "sh: 1: ./no_such_bot: not found"
            )),
            stderr(case["stderr"].as_str().unwrap()),
            "{name}"
        );
        assert_eq!(
            timeless(&folder.game_files().join("\n")),
            timeless(&strings(&case["files_written"]).join("\n")),
            "{name}"
        );
        if path.with_extension("hlt").exists() {
            assert_same_replay(&folder, replay_json(&path.with_extension("hlt")), name);
        }
    });
}

/// Runs each case on a thread of its own, since some only wait for a time limit.
fn each_case(part: &str, is_case: fn(&Path) -> bool, check: impl Fn(&Path, &str) + Sync) {
    let cases: Vec<PathBuf> = conformance(part)
        .read_dir()
        .unwrap()
        .map(|it| it.unwrap().path())
        .filter(|it| is_case(it))
        .collect();
    assert!(cases.len() >= 3);
    std::thread::scope(|scope| {
        for case in &cases {
            scope.spawn(|| check(case, case.file_stem().unwrap().to_str().unwrap()));
            // Staggered, so that the load does not push a slow bot over its limit.
            // Wine takes far longer to start a process.
            let pause = if cfg!(windows) { 1000 } else { 100 };
            std::thread::sleep(std::time::Duration::from_millis(pause));
        }
    });
}

/// The script of a bot that sends these lines.
fn script(lines: String) -> Value {
    json!({ "name": lines.lines().next(), "turns": lines.lines().skip(1).collect::<Vec<_>>() })
}

/// A case with the commands that [`Folder::bots`] gives on this system.
fn read_case(path: &Path) -> Value {
    let text = fs::read_to_string(path).unwrap();
    let prefixless = || text.replace("./bot", "bot").replace("./no_such_bot", "no_such_bot");
    serde_json::from_str(&if cfg!(windows) { prefixless() } else { text.clone() }).unwrap()
}

fn is_json(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "json")
}

fn strings(list: &Value) -> Vec<String> {
    list.as_array().unwrap().iter().map(|item| item.as_str().unwrap().to_owned()).collect()
}

fn with_constants_from(folder: &Path, flags: &str) -> Vec<String> {
    let locate = |word: String| {
        if word.ends_with("constants.json") {
            folder.join(word).display().to_string()
        } else {
            word
        }
    };
    words(flags).into_iter().map(locate).collect()
}

/// A seat's lines up to its termination.
fn recorded_lines(replay: &Value, seat: usize) -> String {
    let turns = replay["full_frames"].as_array().unwrap()[1..]
        .iter()
        .map_while(|frame| frame["moves"][seat.to_string()].as_array());
    let command = |it: &Value| {
        format!("{} {} {} ", it["type"], it["id"], it["direction"])
            .replace("null", "")
            .replace('"', "")
    };
    turns.map(|moves| moves.iter().map(command).collect::<String>() + "\n").collect()
}

/// Without the execution time, and without the time stamps in file names.
fn timeless(text: &str) -> String {
    let unstamped = |line: &str| match ["replay-2", "errorlog-2"]
        .iter()
        .find_map(|kind| Some(line.find(kind)? + kind.len()))
    {
        Some(stamp) => format!("{}{}", &line[..stamp], line[stamp + 19..].trim_start_matches("_2")),
        None => line.to_owned(),
    };
    text.split('\n')
        .filter(|line| !line.contains("\"execution_time\""))
        .map(unstamped)
        .collect::<Vec<_>>()
        .join("\n")
}

/// The log's lines about each player, and about none. The order between players is free.
fn by_player(log: &str) -> BTreeMap<Option<String>, Vec<String>> {
    let mut lines = BTreeMap::<_, Vec<_>>::new();
    for line in timeless(log).split('\n') {
        lines
            .entry(line.split(' ').find(|word| word.starts_with("[P")).map(str::to_owned))
            .or_default()
            .push(line.to_owned());
    }
    lines
}

#[track_caller]
fn assert_same_replay(folder: &Folder, expected: Value, name: &str) {
    let file = folder.game_files().into_iter().find(|file| file.ends_with(".hlt")).unwrap();
    let [ours, theirs] = [replay_json(&folder.path(&file)), expected].map(|mut replay| {
        normalise(
            &mut replay,
            name.starts_with("strict_")
                && !name.starts_with("strict_clean")
                && name != "strict_fatal",
        );
        replay
    });
    for (turn, frame) in theirs["full_frames"].as_array().unwrap().iter().enumerate() {
        assert_eq!(&ours["full_frames"][turn], frame, "{name}, frame {turn}");
    }
    assert_eq!(ours["game_statistics"], theirs["game_statistics"], "{name}");
    assert!(ours == theirs, "{name}");
}

/// Sorts the lists whose order is free, and drops the time and any ranks that are undefined.
fn normalise(value: &mut Value, aborted: bool) {
    if let Some(items) = value.as_array_mut() {
        items.iter_mut().for_each(|item| normalise(item, aborted));
    }
    let Some(object) = value.as_object_mut() else { return };
    object.retain(|key, _| key != "execution_time" && !(aborted && key == "rank"));
    for (key, inner) in object {
        normalise(inner, aborted);
        if let ("cells" | "events" | "entities" | "halite_per_dropoff", Value::Array(items)) =
            (key.as_str(), inner)
        {
            items.sort_by_cached_key(Value::to_string);
        }
    }
}
