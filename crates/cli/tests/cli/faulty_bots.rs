//! Bots that misbehave, and what they leave behind.

use std::{os::unix::process::ExitStatusExt, process::Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::support::{Folder, HALITE, Run, SALTERN, wait_until, words};

fn play(folder: &Folder, flags: &str, bot: &str) -> Run {
    folder.run(
        SALTERN,
        &[words("play --json --no-replay --seed 1 idle"), words(flags), vec![bot.to_owned()]]
            .concat(),
    )
}

#[test]
fn each_fault_ends_only_that_bot_and_is_explained() {
    for (flags, bot, explanation) in [
        (
            "--size 8",
            "read c; echo x; sleep 0.2; echo last words >&2; exit 3",
            "exited on turn 1\n  its last stderr:\n    last words",
        ),
        (
            "--size 8 --turn-timeout-ms 50",
            "echo x; exec sleep 600",
            "ran out of time on turn 1: timed out after 50 ms",
        ),
        ("--size 8 --turns 50000", "exec yes ''", "timed out after 2000 ms (when sending string)"),
        ("--size 8", "echo x; exec cat /dev/zero", "a line is longer than the limit of 1 MiB"),
        (
            "--size 8",
            r"printf 'x\n\377\376\n'; exec sleep 600",
            r#"failed to decode bot message: "\xff""#,
        ),
        (
            "--size 8",
            "echo x; echo g; echo m 0 north; exec sleep 600",
            "\"o\" (at position 6)\n  it sent: m 0 north\n  the commands are `g`, `c ID`, and `m ID D`",
        ),
        (
            "--size 8",
            "echo x; echo g g; exec sleep 600",
            "broke the rules on turn 1: received more than one spawn",
        ),
    ] {
        let run = play(&Folder::new(), flags, bot);
        run.fails(0, &format!("player 1 (`{bot}`)"));
        run.fails(0, explanation);
        assert_eq!(run.json()["stats"]["1"], json!({ "rank": 2, "score": 0 }), "{bot}");
        assert_eq!(run.json()["terminated"], json!({ "1": true }), "{bot}");
    }
}

#[test]
fn a_bot_that_cannot_start_fails_the_run() {
    let run = play(&Folder::new(), "--size 8", "hungarain");
    run.fails(1, "`hungarain` did not start");
    run.fails(1, "is no program on the PATH; the built-in bots are");
}

#[test]
fn a_flood_on_stderr_does_no_harm_and_its_end_is_kept() {
    let folder = Folder::new();
    let bot = format!("head -c 9000000 /dev/zero >&2; echo the end >&2; exec {SALTERN} bot idle");
    let results = folder.run(HALITE, &["--results-as-json", "--turn-limit 3", &bot]).json();
    assert_eq!(results["terminated"], json!({ "0": false }));
    let log = folder.read(results["error_logs"]["0"].as_str().unwrap());
    assert!(log.ends_with("the end\n\n") && (1 << 20..(1 << 20) + 200).contains(&log.len()));
}

#[test]
fn a_name_that_is_not_text_loses_no_result() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("é")).unwrap();
    let run = folder.run(
        HALITE,
        &["--results-as-json", "--turn-limit 0", "-i é", r"printf 'a\377\n'; exec sleep 600"],
    );
    assert!(run.stdout.is_ascii());
    let replay = crate::support::replay_json(&folder.path(run.json()["replay"].as_str().unwrap()));
    assert_eq!(replay["players"][0]["name"], "a\u{fffd}");
}

#[test]
fn a_bot_s_text_cannot_command_the_terminal() {
    let bot = r"printf '\033]0;name\007\n\033[2J\n'; printf '\033[2J\n' >&2; exec sleep 600";
    let run = Folder::new().run(HALITE, &["--turn-limit 1", "--no-replay", bot]);
    run.fails(0, "Player 0, '\u{fffd}]0;name\u{fffd}', was rank");
    assert!(!run.stderr.contains("\x1b[2J") && !run.stderr.contains('\x07'), "{}", run.stderr);
}

#[test]
fn a_crash_is_seen_though_a_child_holds_the_pipes() {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../../testdata/crash_with_a_child.py");
    let bot = format!("python3 {}", saltern_formats::shell::quote(script));
    play(&Folder::new(), "--size 8 --no-timeout", &bot).fails(0, "exited on turn 2");
    let bot = "sleep 600 & echo b; echo; grep -q '^2$'; exit 0";
    play(&Folder::new(), "--size 8 --no-timeout", bot).fails(0, "exited on turn 2");
}

#[test]
fn a_launcher_may_end_and_leave_its_child_to_play() {
    let bot = "exec 3<&0; (sleep 0.3; echo b; echo; sleep 0.1; echo; cat <&3 >/dev/null) &";
    let run = play(&Folder::new(), "--size 8 --turns 2 --no-timeout", bot);
    assert_eq!(run.json()["terminated"], json!({}), "{}", run.stderr);
}

#[test]
fn a_low_limit_on_open_files_is_raised() {
    let arguments = [words("-c"), vec![r#"ulimit -Sn 32; exec "$0" "$@""#.to_owned()]].concat();
    let game = [HALITE, "--results-as-json", "--turn-limit 0"].map(str::to_owned);
    let bots = vec!["echo b; exec sleep 600".to_owned(); 16];
    let run = Folder::new().run("sh", &[&arguments[..], &game, &bots].concat());
    assert_eq!(run.json()["terminated"], json!({}));
}

#[test]
#[cfg(target_os = "linux")]
fn only_halite_charges_a_bot_for_waiting_for_a_core() {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let cores = status.split_once("Cpus_allowed_list:").unwrap().1.trim();
    let core = cores.split(['-', ',', '\n']).next().unwrap();
    let terminated = |program: &str, flags: &str, turn: &str, bots: usize| {
        let flags = format!("{flags} --no-replay --turn-timeout-ms 500");
        let bots = vec![format!("echo b; grep -q '^1$'; {turn}; echo; exec sleep 600"); bots];
        let arguments = [words(&format!("-c {core}")), vec![program.into()], words(&flags), bots];
        let results = Folder::new().run("taskset", &arguments.concat()).json();
        results["terminated"].as_object().unwrap().len()
    };
    // A child of the bot computes for 0.2 s.
    let think =
        "(until read -r s </proc/self/stat; set -- $s; [ $((${14} + ${15})) -ge 20 ]; do :; done)";
    let play = "play --json --size 8 --turns 1";
    assert_eq!(terminated(SALTERN, play, think, 4), 0);
    assert_eq!(terminated(HALITE, "--results-as-json --turn-limit 1", think, 4), 4);
    for endless in ["sleep 30", "while :; do :; done", "while :; do sleep 0.01; done"] {
        assert_eq!(terminated(SALTERN, play, endless, 1), 1, "{endless}");
    }
}

#[test]
fn bots_think_at_the_same_time() {
    // Each answers only once the other has been sent the turn.
    let bot = |me: u8| {
        format!(
            "echo b; grep -q '^1$'; touch got{me}; until [ -e got{} ]; do sleep 0.01; done; echo; sleep 600",
            1 - me
        )
    };
    let run = Folder::new().run(
        HALITE,
        &["--results-as-json", "--turn-limit 1", "--turn-timeout-ms 20000", &bot(0), &bot(1)],
    );
    assert_eq!(run.json()["terminated"], json!({}));
}

/// A bot with a child in its process group, and on Linux one outside it too.
fn bot_with_children() -> String {
    let escaper = if cfg!(target_os = "linux") { "setsid" } else { "" };
    format!(
        "sleep 600 & a=$!; ({escaper} sleep 600 & echo $$ $a $! >pids.new); mv pids.new pids; echo b; wait"
    )
}

fn assert_all_die(folder: &Folder) {
    let pids = words(&folder.read("pids"));
    assert_eq!(pids.len(), 3);
    for pid in pids {
        let state = || folder.run("ps", &["-o", "stat=", "-p", &pid]).stdout;
        wait_until(&format!("process {pid} is dead"), || {
            matches!(state().trim().chars().next(), None | Some('Z'))
        });
    }
}

#[test]
fn no_process_outlives_the_game() {
    let folder = Folder::new();
    assert_eq!(folder.run(HALITE, &["--turn-limit 0", &bot_with_children()]).status, 0);
    assert_all_die(&folder);
}

#[test]
fn a_signal_that_was_to_be_ignored_is_ignored() {
    let folder = Folder::new();
    let bot = "kill -INT $PPID; kill -HUP $PPID; sleep 0.2; echo b; exec sleep 600";
    let script = ["-c", r#"trap '' INT HUP; exec "$0" --turn-limit 0 "$1""#, HALITE, bot];
    folder.run("sh", &script).fails(0, "'b', was rank 1");
}

#[test]
fn no_process_or_file_outlives_a_signal() {
    for signal in [Signal::INT, Signal::TERM, Signal::KILL] {
        let folder = Folder::new();
        // The second bot's pid file shows that the first has been started completely.
        let bots = [&bot_with_children(), "touch second; exec sleep 600"];
        let engine = folder
            .command(HALITE, &["--no-timeout", bots[0], bots[1]])
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        wait_until("the bots run", || {
            folder.path("pids").exists() && folder.path("second").exists()
        });
        kill_process(Pid::from_child(&engine), signal).unwrap();
        assert_eq!(crate::support::ended(engine).status.signal(), Some(signal.as_raw()));
        assert_all_die(&folder);
        assert_eq!(folder.game_files(), [""; 0]);
    }
}
