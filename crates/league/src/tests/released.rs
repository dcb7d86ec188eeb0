//! A league that Saltern 0.2.0 made, with its export and its links.

use std::{fs, path::Path};

use tempfile::TempDir;

use crate::{Account, Audience, Blank, Gradebook, League, Purpose, marks::Marks};

fn released(name: &str) -> Vec<u8> {
    let folder =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../testdata/released/17d0f46/league");
    fs::read(folder.join(name)).unwrap()
}

fn open(edit: impl Fn(String) -> String) -> (League, TempDir) {
    open_after("", edit)
}

fn open_after(sql: &str, edit: impl Fn(String) -> String) -> (League, TempDir) {
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("league");
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("league.db"), released("league.db")).unwrap();
    rusqlite::Connection::open(folder.join("league.db")).unwrap().execute_batch(sql).unwrap();
    let settings = edit(String::from_utf8(released("league.toml")).unwrap());
    fs::write(folder.join("league.toml"), settings).unwrap();
    (League::open(&folder).unwrap(), root)
}

/// The columns from the name to the mark.
fn marks(csv: &[u8]) -> Vec<String> {
    let rows = csv::Reader::from_reader(csv).into_records().map(Result::unwrap);
    rows.map(|row| row.iter().take(14).collect::<Vec<_>>().join(",")).collect()
}

fn marks_of(league: &League) -> Vec<String> {
    marks(&league.marks().csv(Gradebook::Plain).unwrap().bytes)
}

#[test]
fn it_keeps_its_names_marks_links_and_games() {
    let (league, root) = open(|settings| settings);
    assert_eq!(marks_of(&league), marks(&released("marks.csv")));
    assert_eq!(league.standings().unwrap().public().entrants[0].name, "Ann Lee");
    for line in String::from_utf8(released("links.txt")).unwrap().lines() {
        let name = match league.links().account(line.split('#').nth(1).unwrap()).unwrap().unwrap() {
            Account::Teacher => "(teacher)".to_owned(),
            Account::Student(student) => student.name,
        };
        assert_eq!(line.split('\t').next(), Some(&*name));
    }
    let games = league.games().list(Audience::Teacher, None, None, 100).unwrap();
    let count = |purpose| games.iter().filter(|game| game.purpose == purpose).count();
    assert_eq!(
        [Purpose::Ranked, Purpose::Solo, Purpose::Mark, Purpose::Final].map(count),
        [8, 8, 8, 24]
    );
    assert!(league.games().replay(Audience::Teacher, games[0].id).unwrap().is_some());

    // Nothing is played again, and an old export may be replaced.
    league.prepare().unwrap();
    assert_eq!(Marks::missing_games(league.context()).unwrap(), []);
    fs::write(root.path().join("marks.csv"), released("marks.csv")).unwrap();
    league.marks().export(Gradebook::Plain, &root.path().join("marks.csv")).unwrap();
}

#[test]
fn what_was_on_time_stays_so_under_an_earlier_deadline() {
    let (league, _root) = open(|settings| settings.replace("18:00:00+02", "17:59:00+09"));
    assert_eq!(marks_of(&league), marks(&released("marks.csv")));
}

#[test]
fn marks_by_rating_are_kept_too() {
    let without_final = "PRAGMA foreign_keys = OFF; DELETE FROM finals;
        CREATE TEMP VIEW gone AS SELECT id FROM games WHERE key LIKE 'final/%';
        DELETE FROM seats WHERE game IN gone; DELETE FROM logs WHERE game IN gone;
        DELETE FROM replays WHERE game IN gone; DELETE FROM games WHERE key LIKE 'final/%'";
    let (league, _root) = open_after(without_final, |settings| settings);
    let points = |name| {
        let mark = league.marks().explain(league.class().find(name).unwrap().id).unwrap().unwrap();
        mark.parts[2].points
    };
    // As 0.2.0 exports them.
    let names = ["Ann Lee", "Falcon", "Wei Wang (102)", "Wei Wang (103)"];
    assert_eq!(names.map(points), [50.0, 36.67, 23.33, 10.0].map(Ok));
}

#[test]
fn a_final_of_other_settings_no_longer_decides() {
    let (league, _root) = open(|settings| settings.replace("turns = 10", "turns = 11"));
    let mark = league.marks().all().unwrap().remove(0);
    assert_eq!(mark.blanks(), [Blank::Games, Blank::Final]);
}

#[test]
fn the_next_download_finds_its_students() {
    let (league, root) = open(|settings| settings);
    for name in ["Ann Lee_101", "Wei Wang_103"] {
        let folder = root.path().join(format!("week/{name}_assignsubmission_file_"));
        fs::create_dir_all(&folder)
            .and_then(|()| fs::write(folder.join("MyBot.py"), name))
            .unwrap();
    }
    let rows = league.add_each(&root.path().join("week"), true).unwrap().rows;
    let taken: Vec<_> = rows.iter().map(|row| (&*row.receipt.name, row.receipt.version)).collect();
    assert_eq!(taken, [("Ann Lee (101)", 2), ("Wei Wang (103)", 2)]);
}
