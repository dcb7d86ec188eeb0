//! No game and no file is lost, however a run ends.

use std::fs;

use saltern_arena::Archive;

use crate::{
    arena::start,
    support::{Folder, HALITE, Run, SALTERN, words},
};

const QUICK: &str = "--sizes 8 --turns 30";

fn arena(folder: &Folder, arguments: &str) -> Run {
    folder.run(SALTERN, &words(&format!("arena {arguments} {QUICK}")))
}

fn stored(folder: &Folder, database: &str) -> usize {
    Archive::open(&folder.path(database)).and_then(|it| it.games()).map_or(0, |games| games.len())
}

fn names(folder: &Folder) -> Vec<String> {
    let entries = fs::read_dir(folder.path("")).unwrap();
    let mut names =
        Vec::from_iter(entries.map(|it| it.unwrap().file_name().into_string().unwrap()));
    names.sort();
    names
}

#[test]
fn only_an_earlier_output_of_the_same_kind_is_replaced() {
    let folder = Folder::new();
    let rules = folder.run(HALITE, &["--print-constants", "x"]).stdout;
    let files = [("bot.py", "import hlt"), ("bots.csv", "idle\nrandom"), ("rules.json", &rules)];
    files.iter().for_each(|(name, text)| folder.write(name, text));
    for (arguments, message) in [
        ("idle random --report bot.py", "bot.py: it exists, and is no earlier arena report"),
        ("--roster bots.csv --export bots.csv", "it is an input"),
        ("idle random --constants rules.json --export rules.json", "it is an input"),
        ("idle random --export rules.json", "is no earlier JSON export"),
        ("idle random --report x.json --export x.json", "another output"),
    ] {
        arena(&folder, arguments).fails(2, message);
    }
    assert_eq!(names(&folder), files.map(|file| file.0));
    assert!(files.iter().all(|(name, text)| folder.read(name) == *text));

    let command = "idle random --games 2 --report r.html --export g.csv --export g.json";
    (0..2).for_each(|_| arena(&folder, command).fails(0, "Beginning"));
    let csv = folder.read("g.csv");
    assert!(csv.starts_with("game,"), "plain text has no byte order mark");
    folder.write("g.csv", csv.replacen('\n', ",mark\n", 1));
    arena(&folder, command).fails(2, "is no earlier CSV export");
}

#[test]
fn a_run_is_played_by_one_process_at_a_time() {
    let folder = Folder::new();
    let command = "random idle --ladder -j 1";
    let mut first =
        start(&folder, &format!("arena {command} {QUICK}"), || stored(&folder, "arena.db") > 0);
    let [second, fresh] =
        ["", "--fresh"].map(|flag| arena(&folder, &format!("{command} --games 4 {flag}")));
    first.kill().unwrap();
    first.wait().unwrap();
    second.fails(2, "another process is playing run 1");
    fresh.fails(0, "Beginning run 2");
}

#[test]
fn a_killed_run_ends_with_one_replay_for_each_game() {
    let folder = Folder::new();
    let command = "random idle --keep all -j 3";
    let replays = || folder.game_files().iter().filter(|name| name.ends_with(".hlt")).count();
    for games in [10, 30, 50] {
        let is_far = || fs::read_dir(folder.path("replays")).is_ok_and(|it| it.count() >= games);
        let mut child = start(&folder, &format!("arena {command} --games 99999 {QUICK}"), is_far);
        child.kill().unwrap();
        child.wait().unwrap();
    }
    let games = replays() + 10;
    arena(&folder, &format!("{command} --games {games}")).fails(0, "Resuming run 1");
    assert_eq!((replays(), stored(&folder, "arena.db")), (games, games));
    assert_eq!(names(&folder), ["arena.db", "replays"]);
}

#[cfg(unix)]
#[test]
fn ctrl_c_leaves_every_game_in_the_one_file_and_in_the_export() {
    use rustix::process::{Pid, Signal, kill_process};

    for (storage, files) in
        [("", &["arena.db", "g.csv", "replays"][..]), ("--no-db", &["g.csv", "replays"])]
    {
        let folder = Folder::new();
        let command = format!(
            "arena random idle --ladder --keep all --export g.csv --json {storage} {QUICK}"
        );
        let child = start(&folder, &command, || {
            fs::read_dir(folder.path("replays")).is_ok_and(|it| it.count() > 10)
        });
        kill_process(Pid::from_child(&child), Signal::INT).unwrap();
        let output = crate::support::ended(child);
        let standings: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        let games = folder.game_files().len();
        assert_eq!((output.status.code(), &standings["games"]), (None, &games.into()));
        assert_eq!(folder.read("g.csv").lines().count(), 1 + 2 * games);
        assert_eq!(names(&folder), files);
        if storage.is_empty() {
            assert_eq!(stored(&folder, "arena.db"), games);
        }
    }
}

#[test]
fn a_database_has_no_write_ahead_log_which_shared_file_systems_lack() {
    let folder = crate::released_runs::released();
    for database in ["new.db", "arena.db"] {
        arena(&folder, &format!("idle random --games 2 --db {database}")).fails(0, "Beginning");
        // SQLite's header has 1 here for a rollback journal, and 2 for a log.
        assert_eq!(fs::read(folder.path(database)).unwrap()[18..20], [1, 1]);
    }
}

#[cfg(unix)]
#[test]
fn a_database_in_a_read_only_folder_is_shown() {
    use std::os::unix::{fs::PermissionsExt, process::CommandExt};

    let (folder, programs) = (crate::released_runs::released(), Folder::new());
    arena(&folder, "idle random --games 2 --db new.db").fails(0, "Beginning");
    let set_mode = |folder: &Folder, mode| {
        fs::set_permissions(folder.path(""), PermissionsExt::from_mode(mode)).unwrap()
    };
    set_mode(&folder, 0o555);
    // Root may write anywhere, so it has another user run a copy that this user can reach.
    let is_root = rustix::process::geteuid().is_root();
    let program =
        if is_root { programs.path("saltern").display().to_string() } else { SALTERN.into() };
    if is_root {
        set_mode(&programs, 0o755);
        programs.run("cp", &[SALTERN, &program]).fails(0, "");
    }
    let outputs = ["new.db", "arena.db", "killed.db"].map(|database| {
        let mut command = folder.command(&program, &["arena", "--json", "--db", database]);
        if is_root { command.uid(65534) } else { &mut command }.output().unwrap()
    });
    set_mode(&folder, 0o755);
    let games = outputs.map(|output| {
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()["games"].clone()
    });
    let latest: serde_json::Value = serde_json::from_str(&folder.read("run-3.json")).unwrap();
    assert_eq!(games, [2.into(), latest["games"].clone(), 9.into()]);
}
