//! `saltern league`, with shell scripts for hand-ins and short games on small maps.

mod marks;
mod privacy;
mod site;

use std::{fs, process::Stdio, time::Duration};

use serde_json::{Value, json};

use crate::support::{Folder, Run, SALTERN};

const SETTINGS: &str = "
[games]
players = [2]
sizes = [8]
turns = 5
enough = 4
[final]
maps = 2
[[house]]
bot = 'idle'
rating = 1000
[[languages]]
name = 'Shell'
file = 'MyBot.sh'
run = 'sh MyBot.sh'
";

const MARKS: &str = "
[[marks]]
name = 'Solo'
kind = 'solo'
points = 20
size = 8
seeds = [1, 2]
score = 4000
[[marks]]
name = 'Duel'
kind = 'beat'
points = 30
bot = 'idle'
games = 2
win_rate = 1.0
[[marks]]
name = 'Place'
kind = 'rank'
points = 50
last = 10
";

/// A bot that ends with 5000 halite less 1000 for each ship, so fewer ships win.
fn bot(ships: usize) -> String {
    format!("echo bot; {}yes '' | head -99; cat >/dev/null\n", "echo g; ".repeat(ships))
}

struct League(Folder);

impl League {
    /// `first` are top-level keys, and `last` more tables.
    fn new(first: &str, last: &str) -> Self {
        let league = Self(Folder::new());
        league.ok("new", &[]);
        league.configure(first, last);
        league
    }

    fn configure(&self, first: &str, last: &str) {
        self.0.write("l/league.toml", format!("version = 1\n{first}{SETTINGS}{last}"));
    }

    fn run(&self, action: &str, arguments: &[&str]) -> Run {
        self.0.run(SALTERN, &[&["league", action, "l"], arguments].concat())
    }

    #[track_caller]
    fn ok(&self, action: &str, arguments: &[&str]) -> Run {
        let run = self.run(action, arguments);
        assert_eq!(run.status, 0, "{}", run.stderr);
        run
    }

    fn write(&self, path: &str, text: &str) {
        fs::create_dir_all(self.0.path(path).parent().unwrap()).unwrap();
        self.0.write(path, text);
    }

    fn add(&self, name: &str, script: &str, flags: &[&str]) -> Run {
        self.write(&format!("{name}/MyBot.sh"), script);
        self.ok("add", &[&[name], flags].concat())
    }

    fn play(&self, games: u32) {
        self.ok("run", &["--games", &games.to_string(), "--jobs", "1"]);
    }

    fn table(&self) -> Value {
        self.ok("table", &["--json"]).json()
    }

    fn entrant(&self, name: &str) -> Value {
        let table = self.table();
        table["entrants"].as_array().unwrap().iter().find(|it| it["name"] == name).unwrap().clone()
    }

    fn state(&self, name: &str) -> Value {
        let entrant = self.entrant(name);
        json!([entrant["status"], entrant["version"]])
    }

    /// The name, and the columns from the marked version to the mark.
    fn marks(&self) -> Vec<String> {
        self.ok("export", &["-o", "marks.csv"]);
        let rows = csv::Reader::from_path(self.0.path("marks.csv")).unwrap().into_records();
        let cells = |row: csv::StringRecord| {
            let cells: Vec<_> = row.iter().collect();
            format!("{} {}", cells[0], cells[9..cells.len() - 5].join(","))
        };
        let mut rows: Vec<_> = rows.map(|row| cells(row.unwrap())).collect();
        rows.sort();
        rows
    }

    fn query(&self, sql: &str) -> String {
        let database = rusqlite::Connection::open(self.0.path("l/league.db")).unwrap();
        database.busy_timeout(Duration::from_secs(60)).unwrap();
        database.query_row(&format!("SELECT CAST(({sql}) AS TEXT)"), [], |row| row.get(0)).unwrap()
    }
}

#[test]
fn broken_hand_ins_are_told_why_and_the_rest_get_marks() {
    let league = League::new("", &format!("{MARKS}[limits]\nmemory_mib = 32\nturn_ms = 1000"));
    league.write("class/=Zoë/wrapped/mybot.sh", &bot(1).replace('\n', "\r\n"));
    league.write("class/made/install.sh", &format!("cat >MyBot.sh <<'E'\n{}E\n", bot(2)));
    let broken = [
        ("empty/notes.txt", "", "build_failed", "there is no bot"),
        ("syntax/MyBot.c", "int main() { return missing; }", "build_failed", "undeclared"),
        (
            "setup/install.sh",
            "echo no luck; exit 1",
            "build_failed",
            "install.sh failed\n    no luck",
        ),
        ("cut.zip", "PK\x03\x04", "build_failed", "damaged"),
        ("crash/MyBot.sh", "echo oops >&2; exit 1", "check_failed", "oops"),
        ("hang/MyBot.sh", "echo bot; sleep 200", "check_failed", "ran out of time"),
        ("flood/MyBot.sh", "head -c 2M /dev/zero; sleep 200", "check_failed", "1 MiB"),
        (
            "hog/MyBot.sh",
            "dd if=/dev/zero bs=64M count=1 | sleep 200",
            "check_failed",
            "32 MiB of memory",
        ),
    ];
    broken.iter().for_each(|(path, text, ..)| league.write(&format!("class/{path}"), text));
    league.ok("add", &["class", "--each"]);
    for (path, _, status, words) in broken {
        let entrant = league.entrant(path.split(['/', '.']).next().unwrap());
        assert_eq!(entrant["status"], status, "{entrant}");
        assert!(entrant["problem"]["reason"].as_str().unwrap().contains(words), "{entrant}");
    }
    assert!(league.marks().contains(&"made 1,,,,".to_owned()));

    league.play(24);
    assert_eq!(league.table()["games"], 24);
    let marks = league.marks();
    assert_eq!(marks[..2], ["'=Zoë 1,20,0,50,70", "crash ,0,0,0,0"]);
    assert!(marks.contains(&"made 1,0,0,10,10".to_owned()), "{marks:?}");
    assert!(league.ok("table", &[]).stdout.contains("\ncrash, version 1: check failed: "));
}

#[test]
fn a_win_rate_against_a_house_bot_earns_its_points() {
    let rule = "[[house]]\nbot = 'random'\n[[marks]]\nname = 'Duel'\nkind = 'beat'\npoints = 30\n\
                bot = 'random'\ngames = 2\nwin_rate = 1.0";
    let league = League::new("", rule);
    league.add("saver", &bot(0), &[]);
    league.add("spender", &bot(5), &[]);
    league.play(0);
    assert_eq!(league.marks(), ["saver 1,30,30", "spender 1,0,0"]);
}

#[test]
fn versions_come_and_go_and_the_last_good_one_plays() {
    let league = League::new("", "");
    league.add("ada", &bot(1), &[]);
    league.play(12);
    let before = league.entrant("ada");
    league.add("ada", "exit 1", &[]);
    assert_eq!(league.state("ada"), json!(["playing", 1]));
    assert_eq!(league.entrant("ada")["problem"]["status"], "check_failed");

    league.add("ada", &bot(2), &[]);
    let after = league.entrant("ada");
    assert_eq!((&after["version"], &after["rating"]), (&json!(3), &before["rating"]));
    assert!(after["deviation"].as_f64() > before["deviation"].as_f64());
    assert!(before["rating"].as_f64() < league.table()["house"][0]["rating"].as_f64());

    league.run("revert", &["ada", "2"]).fails(2, "no version 2 that works");
    league.ok("revert", &["ADA", "1"]);
    league.ok("rename", &["ada", "Ada L"]);
    assert_eq!(league.state("ada"), json!(["playing", 1]));
    league.ok("withdraw", &["Ada L"]);
    assert_eq!(league.state("ada"), json!(["withdrawn", 1]));
    league.run("run", &["--games", "1"]).fails(1, "it needs two bots");
    league.ok("withdraw", &["Ada L", "--undo"]);

    // Builds are only a cache, and the same league also runs without a sandbox.
    fs::remove_dir_all(league.0.path("l/builds")).unwrap();
    league.ok("add", &["random"]);
    league.ok("run", &["--games", "3", "--jobs", "1", "--no-sandbox"]);
    assert_eq!(league.entrant("random")["games"], 3);
}

#[test]
fn the_final_takes_the_versions_at_the_deadline_and_repeats_from_its_seed() {
    let league = League::new("deadline = 2999-01-01", "");
    for (name, ships) in [("a", 0), ("b", 1), ("c", 2)] {
        league.add(name, &bot(ships), &[]);
    }
    league.run("final", &[]).fails(2, "is yet to come");
    league.configure(
        "deadline = 2001-01-01T00:00:00Z",
        "[[marks]]\nname='P'\nkind='rank'\npoints=10",
    );
    league.run("final", &[]).fails(2, "needs two entrants");
    for (name, ships) in [("a", 0), ("b", 1), ("c", 2)] {
        league.add(name, &bot(ships), &["--on-time"]);
    }
    assert!(league.add("a", &bot(3), &[]).stderr.contains("--on-time"));

    let first = league.ok("final", &["--jobs", "1"]).stdout;
    assert_eq!(league.marks(), ["a 2,10,10", "b 2,5,5", "c 2,0,0"]);
    let table = league.table()["final"].clone();
    assert_eq!((&table["games"], &table["entrants"][0]["points"]), (&json!(8), &json!(8.0)));
    assert_eq!(league.ok("final", &[]).stdout, first);
    assert_eq!(league.query("SELECT count(*) FROM games"), "12");
    assert_eq!(league.ok("final", &["--seed", &table["seed"].to_string()]).stdout, first);
    let maps = "SELECT group_concat(n) FROM (SELECT count(*) n FROM games GROUP BY seed)";
    assert_eq!(league.query(maps), "12,12");
}

#[test]
fn a_hand_in_reaches_nothing_of_the_league_in_its_build_or_its_games() {
    let league = League::new("", "");
    league.0.write("secret", "");
    let [own, secret] = ["l", "secret"].map(|name| league.0.path(name).display().to_string());
    let look = format!("[ -e {own} -o -e {secret} -o -e left ] && exit 1\n");
    league.write("spy/install.sh", &format!("{look}ln -s {secret} link"));
    league.add("spy", &format!("{look}[ -e link ] && exit 1\ntouch left || exit\n{}", bot(0)), &[]);
    league.play(2);
    assert_eq!(league.state("spy"), json!(["playing", 1]));
    assert_eq!(league.query("SELECT count(fault) FROM seats"), "0");
}

#[test]
fn every_starter_of_ours_goes_in() {
    let league = League(Folder::new());
    league.ok("new", &[]);
    let languages = ["python", "rust", "cpp", "java", "javascript"];
    for language in languages {
        let made =
            league.0.run(SALTERN, &["new", &format!("class/{language}"), "--lang", language]);
        assert_eq!(made.status, 0, "{}", made.stderr);
    }
    league.ok("add", &["class", "--each"]);
    for entrant in languages.map(|language| league.entrant(language)) {
        assert_eq!(entrant["status"], "playing", "{entrant}");
    }
}

#[test]
fn replays_stay_within_their_budget() {
    let league = League::new("", "[site]\nreplays_mib = 1");
    league.add("loud", &format!("head -c 70000 /dev/zero | tr '\\0' x >&2\n{}", bot(0)), &[]);
    league.play(20);
    let kept =
        "SELECT (SELECT sum(length(data)) FROM replays) + (SELECT sum(length(text)) FROM logs)";
    assert!((900_000..=1 << 20).contains(&league.query(kept).parse().unwrap()));
    assert_eq!(league.query("SELECT (min(game) > 1) || max(game) FROM replays"), "120");
}

#[test]
fn exports_replace_only_their_own_files_and_hold_nothing_private() {
    let league = League::new("", "");
    league.add("<b>ada", &format!("echo private words >&2\n{}", bot(0)), &[]);
    league.add("bo", "echo private words >&2", &[]);
    league.ok("rename", &["<b>ada", "<b>Ada"]);
    league.play(2);
    league.0.write("mine.csv", "name,grade\n");
    league.run("export", &["-o", "mine.csv"]).fails(2, "it exists");
    league.write("site/index.html", "mine");
    league.run("export", &["-o", "site"]).fails(2, "index.html");
    for _ in 0..2 {
        league.ok("export", &["-o", "public"]);
    }
    for entry in league.0.path("public").read_dir().unwrap() {
        let text = fs::read_to_string(entry.unwrap().path()).unwrap();
        assert!(!text.contains("private words") && !text.contains("<b>Ada"));
        let links = text.split("<a href=\"").skip(1).map(|rest| rest.split('"').next().unwrap());
        links.for_each(|link| assert!(league.0.path("public").join(link).exists(), "{link}"));
    }
    assert!(league.0.read("public/index.html").contains("&lt;b&gt;Ada"));
    assert!(league.0.path("public/game-2.html").exists());
}

#[test]
fn mistakes_are_refused_and_nothing_is_lost() {
    let league = League::new("", "");
    league.run("new", &[]).fails(2, "not empty");
    league.run("add", &["nothing.zip"]).fails(2, "nothing.zip: there is no such file");
    league.run("add", &["."]).fails(2, "own folder");
    league.write("idle/MyBot.sh", "");
    league.run("add", &["idle"]).fails(2, "name of a built-in bot");
    league.0.write("cut.zip", "PK");
    league.run("add", &["cut.zip"]).fails(2, "cut, version 1: refused");
    league.configure("", "[[house]]\nbot = 'champoin'");
    league.run("table", &[]).fails(2, "league.toml: there is no built-in bot `champoin`");
    let database = rusqlite::Connection::open(league.0.path("l/league.db")).unwrap();
    database.pragma_update(None, "user_version", 3).unwrap();
    league.run("table", &[]).fails(2, "it has version 3, but this Saltern reads 2");
}

#[test]
fn without_bubblewrap_a_league_runs_only_when_told_to() {
    let league = League::new("", "");
    let run = |words: &[&str]| {
        let mut command = league.0.command(SALTERN, &[&["league"], words].concat());
        let output = command.env("PATH", "").stdout(Stdio::null()).output().unwrap();
        (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
    };
    league.write("ada/MyBot.sh", &bot(0));
    assert_eq!(run(&["add", "l", "ada"]).0, 0);
    let (status, complaint) = run(&["run", "l", "--games", "1"]);
    assert!(status == 1 && complaint.contains("bubblewrap") && complaint.contains("--no-sandbox"));
    assert_eq!(league.state("ada"), json!(["waiting", 1]));
}

#[test]
fn play_and_arena_keep_a_bot_from_its_rivals_files() {
    let league = League(Folder::new());
    league.write("a/bot.sh", &format!("[ -e b/bot.sh ] && exit 1\n{}", bot(0)));
    league.write("b/bot.sh", &bot(1));
    let bots = ["sh a/bot.sh", "sh b/bot.sh", "--turns", "5"];
    for command in
        [&["play", "--no-replay"][..], &["arena", "--no-db", "--games", "2", "--jobs", "1"]]
    {
        let status = |flag: &[&str]| league.0.run(SALTERN, &[command, &bots, flag].concat()).status;
        assert_eq!((status(&[]), status(&["--sandbox"])), (1, 0));
    }
}
