//! A teacher's commands, from the class list to marks that can be explained and restored.

use std::{collections::HashMap, os::unix::fs::PermissionsExt, thread};

use super::*;

impl League {
    /// One column of the export, by the students' ids, or by their names if they have none.
    fn column(&self, heading: &str) -> HashMap<String, String> {
        self.ok("export", &["-o", "marks.csv"]);
        let rows = csv::Reader::from_path(self.0.path("marks.csv")).unwrap().into_deserialize();
        let cell = |row: HashMap<String, String>| {
            (row[if row["id"].is_empty() { "name" } else { "id" }].clone(), row[heading].clone())
        };
        rows.map(|row| cell(row.unwrap())).collect()
    }
}

/// The lines of a table, with single spaces.
fn squeezed(text: &str) -> String {
    let lines = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    lines.collect::<Vec<_>>().join("\n")
}

#[test]
fn a_class_goes_from_its_list_to_marks_that_are_explained() {
    let league = League::new("deadline = 2020-06-30T18:00:00Z", MARKS);
    let list =
        "Student;ID;SIS User ID\nWang, Wei;1;s1\nWang, Wei;2;s2\nRoy, Zoë;3;s3\nLee, Ann;4;s4\n";
    league.0.write("list.csv", format!("\u{feff}Algorithms 2\r\n\r\n{list}"));
    assert!(league.ok("enrol", &["list.csv"]).stdout.contains("4 new"));
    league.ok("rename", &["1", "Falcon"]);
    league.write("week/wangwei_1_91_MyBot.sh", &bot(0).replace('\n', " # é\r\n"));
    league.write("week/wangwei_2_92_MyBot.sh", &bot(2));
    league.write("week/royzoe_LATE_3_93_MyBot.sh", &bot(1));
    league.write("week/index.html", "");
    let said = squeezed(&league.ok("add", &["week", "--each", "--on-time"]).stdout);
    for line in [
        "1 MyBot.sh playing, late\n",
        "Lee, Ann (4): has handed in nothing",
        "Roy, Zoë (3): the course site marks it late, so version 1 does not count",
        "index.html: is nobody's",
    ] {
        assert!(said.contains(line), "{line} in {said}");
    }
    league.run("explain", &["Wang, Wei"]).fails(2, "fits several entrants");
    let blank = league.ok("export", &["-o", "marks.csv"]).stderr;
    assert!(
        blank.contains("2 marks are blank") && blank.contains("`saltern league final l`"),
        "{blank}"
    );

    league.play(0);
    league.ok("final", &["--jobs", "1"]);
    let marks = league.column("mark");
    assert_eq!(["1", "2", "3", "4"].map(|id| &marks[id]), ["70", "10", "0", "0"]);
    assert_eq!(league.column("late")["3"], "late");
    let explained = league.ok("explain", &["Falcon"]).stdout;
    for line in [
        "Solo: 20 of 20: reached 4000 on 2 of 2 maps",
        "Duel: 0 of 30: won 1 of 2 against idle, and needs 100%",
        "size 8, drew: 5000 against 5000",
        "Place: 50 of 50: rank 1 of 2 in the final, with 4 points from 4 games",
        "Mark: 70 of 100",
    ] {
        assert!(explained.contains(line), "{line} in {explained}");
    }

    league.ok("extend", &["s3", "2099-01-01"]);
    assert!(league.column("problem")["1"].contains("`saltern league final`"));
    assert!(league.ok("final", &["--jobs", "1"]).stderr.contains("Played 8 games"));
    assert_eq!(league.column("Place")["3"], "30");

    league.ok("fetch", &["1"]);
    assert_eq!(league.0.read("Wang-Wei-1-v1/MyBot.sh"), bot(0).replace('\n', " # é\r\n"));
    league.run("fetch", &["1"]).fails(2, "it exists");
    league.run("fetch", &["4"]).fails(2, "has handed in nothing");
    league.ok("export", &["-o", "canvas.csv", "--for", "canvas"]);
    assert!(league.0.read("canvas.csv").contains("\n\"Wang, Wei\",1,s1,,,70\n"));
}

#[test]
fn the_deadline_is_the_same_in_every_time_zone() {
    let league = League::new("", "");
    league.ok("invite", &["ada"]);
    let shown = |deadline: &str, zone: &str| {
        league.configure(&format!("deadline = '{deadline}'"), "");
        let mut command = league.0.command(SALTERN, &["league", "explain", "l", "ada"]);
        let output = String::from_utf8(command.env("TZ", zone).output().unwrap().stdout).unwrap();
        output.lines().nth(1).unwrap().to_owned()
    };
    assert_eq!(shown("2030-06-30T18:00", "CET-1"), "Deadline: 2030-06-30 18:00 CET");
    assert_eq!(shown("2030-06-30T18:00", "UTC0"), "Deadline: 2030-06-30 18:00 CET");
    assert_eq!(shown("2030-06-30T18:01", "JST-9"), "Deadline: 2030-06-30 18:01 CET");
    assert_eq!(shown("2030-06-30T18:00[Asia/Tokyo]", "UTC0"), "Deadline: 2030-06-30 18:00 JST");
}

#[test]
fn the_teacher_picks_one_of_two_bots_and_the_download_does_not_undo_it() {
    let league = League::new("", MARKS);
    league.write("week/ada/draft/MyBot.sh", &bot(3));
    league.write("week/ada/final/MyBot.sh", &bot(0));
    assert!(league.ok("add", &["week", "--each"]).stdout.contains("several bots"));
    league.run("pick", &["ada", "MyBot.sh"]).fails(2, "draft/MyBot.sh, final/MyBot.sh");
    league.ok("pick", &["ada", "final/MyBot.sh"]);
    let again = squeezed(&league.ok("add", &["week", "--each"]).stdout);
    assert!(again.contains("2 final/MyBot.sh playing, unchanged"), "{again}");
    league.play(0);
    assert_eq!(league.column("Solo")["ada"], "20");
}

#[test]
fn a_backup_made_during_games_gives_the_same_marks_on_a_machine_that_lacks_a_tool_at_first() {
    let league = League::new("", "");
    let compiler = league.0.path("tools/compile");
    league.write("tools/compile", "#!/bin/sh\ncp MyBot.x built.sh\n");
    fs::set_permissions(&compiler, fs::Permissions::from_mode(0o755)).unwrap();
    let (tools, build) = (league.0.path("tools"), compiler.display());
    let language = format!(
        "[build]\ntools = ['{}']\n[[languages]]\nname = 'X'\nfile = 'MyBot.x'\nbuild = '{build}'\n\
         run = 'sh built.sh'\n",
        tools.display()
    );
    league.configure("", &format!("{MARKS}{language}"));
    league.write("ada/MyBot.x", &bot(0));
    league.ok("add", &["ada"]);
    league.add("bo", &bot(2), &[]);
    league.play(0);
    league.ok("final", &["--jobs", "1"]);
    let marks = league.column("mark");

    thread::scope(|scope| {
        let games = scope.spawn(|| league.play(30));
        loop {
            league.ok("backup", &["-o", "backup.zip"]);
            if games.is_finished() || league.query("SELECT ranked_games FROM league").len() > 1 {
                break;
            }
        }
    });
    fs::remove_dir_all(league.0.path("l")).unwrap();
    fs::rename(&compiler, league.0.path("away")).unwrap();
    league.ok("restore", &["backup.zip"]);
    league.run("restore", &["backup.zip"]).fails(2, "not empty");
    let said = league.ok("run", &["--games", "0"]).stderr;
    assert!(said.contains("ada, version 1: the league could not build it"), "{said}");
    assert_eq!((league.column("mark"), league.state("ada")), (marks, json!(["playing", 1])));

    fs::rename(league.0.path("away"), &compiler).unwrap();
    let before = league.entrant("ada")["games"].as_u64();
    league.play(6);
    assert!(league.entrant("ada")["games"].as_u64() > before);
    assert_eq!(league.entrant("ada")["problem"], Value::Null);
}

#[test]
fn a_league_of_the_last_release_builds_again_and_keeps_its_marks() {
    let league = League(Folder::new());
    let released = concat!(env!("CARGO_MANIFEST_DIR"), "/../../testdata/released/17d0f46/league");
    fs::create_dir(league.0.path("l")).unwrap();
    for name in ["league.db", "league.toml"] {
        league.0.write(&format!("l/{name}"), fs::read(format!("{released}/{name}")).unwrap());
    }
    league.play(2);
    assert!(league.ok("final", &[]).stderr.contains("played earlier"));
    let marks = league.column("mark");
    assert_eq!(
        ["Ann Lee", "Wei Wang (102)", "Falcon"].map(|name| &marks[name]),
        ["100", "66.67", "10"]
    );
    assert_eq!(league.query("SELECT count(fault) || ' of ' || max(game) FROM seats"), "0 of 50");
}
