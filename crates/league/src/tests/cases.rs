//! Single cases whose right result a teacher would have to defend.

use std::{collections::HashSet, fs};

use super::fake::{Bot, Course, Referee};
use crate::{Added, Audience, Blank, Gradebook, League, Purpose, Status};

const PAST: &str = "deadline = 2020-06-30T18:00:00Z";
const FUTURE: &str = "deadline = 2099-01-01T00:00:00Z";

fn settings(top: &str) -> String {
    format!(
        "version = 1\n{top}\ngames = {{ players = [2], sizes = [8], turns = 5 }}\nfinal.maps = 1
        house = [{{ bot = 'idle', rating = 1000 }}]
        marks = [
            {{ name = 'Duel', kind = 'beat', points = 50, bot = 'idle', games = 4, win_rate = 1.0 }},
            {{ name = 'Rank', kind = 'rank', points = 50, last = 10 }},
        ]"
    )
}

/// A league whose students `a`, `b`, … have bots of these strengths, which are on time.
fn course(top: &str, strengths: &[i64]) -> Course {
    let course = Course::new(&settings(top));
    for (index, (name, &strength)) in ('a'..).zip(strengths).enumerate() {
        course.add(&name.to_string(), Bot::new(index as u32 + 1, strength), true);
    }
    course.build();
    course
}

impl Course {
    /// Builds and plays what marks need, and returns the seeds of those games.
    fn complete(&self) -> HashSet<u32> {
        let mut referee = Referee::default();
        self.build();
        self.run(0, &mut referee).unwrap();
        referee.played.into_iter().map(|(_, seed)| seed).collect()
    }

    /// How many games the final lacked.
    fn complete_final(&self) -> usize {
        self.build();
        self.play_final(&mut Referee::default()).unwrap().1
    }

    fn rank_points(&self) -> Vec<Result<f64, Blank>> {
        self.league.marks().all().unwrap().iter().map(|mark| mark.parts[1].points).collect()
    }

    fn latest(&self, name: &str) -> u32 {
        self.league.class().find(name).unwrap().latest.unwrap().number
    }

    fn csv(&self, gradebook: Gradebook) -> String {
        String::from_utf8(self.league.marks().csv(gradebook).unwrap().bytes).unwrap()
    }
}

#[test]
fn a_final_plays_only_the_games_that_the_marked_versions_lack() {
    let mut course = course("", &[1, 2, 3]);
    assert_eq!((course.complete_final(), course.complete_final()), (6, 0));
    course.add("a", Bot::new(10, 4), true);
    assert_eq!(
        course.rank_points(),
        [Blank::Unbuilt, Blank::RivalUnbuilt, Blank::RivalUnbuilt].map(Err)
    );
    course.build();
    course.configure(&settings(PAST));
    assert_eq!(course.rank_points(), [Err(Blank::Final); 3]);
    assert_eq!(course.complete_final(), 4);
    assert_eq!(course.rank_points(), [50.0, 10.0, 30.0].map(Ok));

    course.add("d", Bot::new(11, 5), true);
    assert_eq!(course.complete_final(), 6);
    course.league.class().withdraw("d", true).unwrap();
    assert_eq!(course.rank_points(), [50.0, 10.0, 30.0].map(Ok));
    assert_eq!(course.league.standings().unwrap().final_table.unwrap().entrants[0].points, 4.0);
}

#[test]
fn copies_of_one_bot_draw_and_share_their_rank_and_mark() {
    let course = Course::new(&settings("").replace("'idle', rating = 1000", "'idle'"));
    (1..=3).for_each(|serial| course.add(&format!("copy {serial}"), Bot::new(serial, 3), false));
    course.build();
    course.run(18, &mut Referee::default()).unwrap();
    assert!(course.league.standings().unwrap().entrants.iter().all(|row| row.rank == Some(1)));
    assert_eq!(course.rank_points(), [Ok(50.0); 3]);
    course.complete_final();
    assert_eq!(course.rank_points(), [Ok(50.0); 3]);
}

#[test]
fn a_strong_late_version_lifts_no_rank() {
    let course = course(PAST, &[1, 2, 4]);
    assert_eq!(course.rank_points(), [Err(Blank::NoFinal); 3]);
    course.run(60, &mut Referee::default()).unwrap();
    course.add("a", Bot::new(10, 9), false);
    course.build();
    course.run(60, &mut Referee::default()).unwrap();
    assert_eq!(course.rank_points(), [10.0, 30.0, 50.0].map(Ok));
    let row =
        course.csv(Gradebook::Plain).lines().find(|row| row.starts_with("a,")).unwrap().to_owned();
    assert!(row.contains("version 2 is late") && row.ends_with(",late"), "{row}");
}

#[test]
fn the_maps_that_count_are_drawn_after_the_deadline_and_shown_after_the_last_extension() {
    let mut course = course(FUTURE, &[4, 2]);
    course.league.links().invite(Some("a")).unwrap();
    let practice = course.complete();
    assert_eq!(course.league.context().store.hidden_seed().unwrap(), None);

    course.configure(&settings(PAST));
    course.league.class().extend("b", Some("2099-01-01")).unwrap();
    let hidden = course.complete();
    assert!(hidden.len() == 2 && hidden.is_disjoint(&practice));
    course.complete_final();
    let [a, b] = ["a", "b"].map(|name| course.league.class().find(name).unwrap().id);
    let seen = |course: &Course, audience| {
        let (games, marks) = (course.league.games(), course.league.marks());
        let all = games.list(Audience::Teacher, Some(a), None, 99).unwrap();
        let listed = games.list(audience, Some(a), None, 99).unwrap();
        let opened = all.iter().filter(|game| games.get(audience, game.id).unwrap().is_some());
        assert_eq!(opened.count(), listed.len());
        let explained = marks.of(a, audience).unwrap().into_iter().flat_map(|mark| mark.parts);
        let on_hidden_maps = listed.iter().filter(|game| game.purpose != Purpose::Practice).count();
        (listed.len(), on_hidden_maps, explained.map(|part| part.games.len()).sum::<usize>())
    };
    assert_eq!(seen(&course, Audience::Teacher), (10, 6, 6));
    assert_eq!(seen(&course, Audience::Student(a)), (4, 0, 0));
    assert_eq!(seen(&course, Audience::Student(b)), (0, 0, 0));
    course.league.class().extend("b", None).unwrap();
    assert_eq!(seen(&course, Audience::Student(a)), (10, 6, 6));
    assert_eq!(seen(&course, Audience::Public), (0, 0, 0));
    assert_eq!(course.complete(), hidden);

    // Once seen, they cannot count for what is handed in before a new deadline.
    course.configure(&settings(FUTURE));
    course.add("a", Bot::new(10, 4), true);
    course.configure(&settings(PAST));
    assert!(course.complete().is_disjoint(&hidden));
    assert_eq!(course.complete_final(), 2);
}

#[test]
fn a_download_that_comes_again_or_out_of_order_changes_nothing() {
    let course = course("", &[]);
    let add = |folder: &str, file: &str, serial| {
        course.write(&format!("{folder}/{file}"), &Bot::new(serial, 1).text());
        let row = course.league.add_each(&course.path(folder), false).unwrap().rows.remove(0);
        course.build();
        row
    };
    add("second", "leeann_7_902_MyBot.py", 2);
    let stale = add("first", "leeann_7_901_MyBot.py", 1);
    assert_eq!(stale.notes, ["this is version 2; version 1 came later, and stays the latest"]);
    course.add("7", Bot::new(3, 1), false);
    assert_eq!(add("second", "leeann_7_902_MyBot.py", 2).receipt.added, Added::Unchanged);
    assert_eq!(course.latest("7"), 3);
    course.league.hand_ins().revert("7", 2, false).unwrap();
    add("second", "leeann_7_902_MyBot.py", 2);
    assert_eq!(course.latest("7"), 2);
    // Files that are sent again are a new attempt.
    add("third", "leeann_7_903_MyBot.py", 2);
    assert_eq!(course.latest("7"), 1);
}

#[test]
fn a_sites_times_and_marks_of_lateness_hold_against_on_time() {
    let course = course("deadline = '2020-06-30T18:00[Asia/Tokyo]'", &[]);
    for (file, serial) in [
        ("bb/H_jo_attempt_2020-06-30-17-59-00_MyBot.py", 1),
        ("bb/H_jo_attempt_2020-06-30-18-01-00_MyBot.py", 2),
        ("canvas/leeann_LATE_7_901_MyBot.py", 3),
        ("canvas/royzoe_8_902_MyBot.py", 4),
    ] {
        course.write(file, &Bot::new(serial, 1).text());
    }
    let marked = |on_time| {
        for name in ["bb", "canvas"] {
            course.league.add_each(&course.path(name), on_time).unwrap();
        }
        course.build();
        ["jo", "7", "8"]
            .map(|id| course.league.class().find(id).unwrap().marked.map(|(one, _)| one.number))
    };
    assert_eq!(marked(false), [Some(1), None, None]);
    assert_eq!(marked(true), [Some(1), None, Some(1)]);
    course.league.class().extend("jo", Some("2020-06-30T18:05")).unwrap();
    course.league.hand_ins().revert("7", 1, true).unwrap();
    assert_eq!(marked(true), [Some(2), Some(1), Some(1)]);
}

#[test]
fn namesakes_that_a_list_cannot_tell_apart_are_left_to_the_teacher() {
    let course = course("", &[]);
    let list = "First name,Last name,ID number,Email address\nWei,Wang,s1,a@example.org\n\
                Wei,Wang,s2,b@example.org\nZoë,Roy,007,c@example.org\n";
    course.league.class().enrol(&course.write("list.csv", list)).unwrap();
    course.write("week/Wei Wang_51_assignsubmission_file_/MyBot.py", &Bot::new(1, 4).text());
    let rows = course.league.add_each(&course.path("week"), false).unwrap().rows;
    assert!(rows[0].notes[0].contains("`merge`"), "{rows:?}");
    let error = course.league.class().find("Wei Wang").unwrap_err().to_string();
    assert!(error.contains("fits several entrants") && error.contains("`s2`"), "{error}");

    course.league.class().merge("51", "s2").unwrap();
    course.league.add_each(&course.path("week"), false).unwrap();
    course.complete();
    let mut rows: Vec<_> = course.csv(Gradebook::Moodle).lines().map(str::to_owned).collect();
    rows[1..].sort();
    assert_eq!(
        rows,
        [
            "\u{feff}Identifier,Full name,ID number,Email address,Grade,Last modified (grade)",
            ",Wei Wang,s1,a@example.org,0,-",
            ",Zoë Roy,007,c@example.org,0,-",
            "Participant 51,Wei Wang,s2,b@example.org,100,-",
        ]
    );
}

#[test]
fn canvas_gets_its_own_ids_and_its_class_list_is_not_written_over() {
    let course = course("", &[1]);
    let list = "Student,ID,SIS User ID,SIS Login ID,Section,Lab (3)\n    Points Possible,,,,,10\n\
                \"Lee, Ann\",7,s1,alee,=A,9\n";
    let list = course.write("list.csv", list);
    let notes = course.league.class().enrol(&list).unwrap().notes;
    assert_eq!(notes, ["a: is in the league, and not on this list"]);
    course.write("week/anon_Ab3Cd_9001_MyBot.py", &Bot::new(5, 4).text());
    let row = course.league.add_each(&course.path("week"), false).unwrap().rows.remove(0);
    assert!(row.notes[0].starts_with("is a new row"), "{row:?}");
    course.league.class().merge(&row.receipt.name, "alee").unwrap();
    course.complete();
    course.complete_final();
    assert!(course.league.marks().export(Gradebook::Canvas, &list).is_err());
    for _ in 0..2 {
        let export =
            course.league.marks().export(Gradebook::Canvas, &course.path("out.csv")).unwrap();
        assert_eq!(export.without_id, ["a"]);
    }
    assert_eq!(
        fs::read_to_string(course.path("out.csv")).unwrap(),
        "Student,ID,SIS User ID,SIS Login ID,Section,Halite league\nPoints Possible,,,,,100\n\
         \"Lee, Ann\",7,s1,alee,'=A,100\n"
    );
}

#[test]
fn an_alias_takes_nobodys_name_or_hand_in() {
    let course = course("", &[1, 2]);
    let (class, a) = (course.league.class(), course.league.class().find("a").unwrap());
    for taken in ["B", "champion", &class.find("b").unwrap().alias] {
        assert!(class.choose_alias(a.id, taken).unwrap_err().to_string().contains("is taken"));
    }
    class.choose_alias(a.id, "cy").unwrap();
    course.add("cy", Bot::new(5, 1), false);
    assert_eq!((course.latest("a"), class.all().unwrap().len()), (1, 3));

    class.withdraw("b", true).unwrap();
    let public = serde_json::to_value(course.league.standings().unwrap().public()).unwrap();
    let names: Vec<_> =
        public["entrants"].as_array().unwrap().iter().map(|row| &row["name"]).collect();
    assert_eq!(names, ["cy"]);
}

#[test]
fn the_machines_failure_is_no_verdict_and_a_raised_limit_is_another_try() {
    let mut course = course("limits.turn_ms = 300", &[4]);
    course.add("b", Bot { is_slow: true, ..Bot::new(5, 5) }, false);
    course.fail_builds();
    assert_eq!(course.rank_points(), [Blank::RivalUnbuilt, Blank::Machine].map(Err));
    course.complete();
    assert_eq!(course.rank_points(), [50.0, 0.0].map(Ok));

    fs::remove_dir_all(course.league.folder().join("builds")).unwrap();
    course.fail_builds();
    assert_eq!(course.league.class().find("a").unwrap().status(), Status::Playing);
    assert_eq!(course.league.marks().all().unwrap()[0].total(), Some(100.0));

    course.configure(&settings("limits.turn_ms = 1000"));
    assert!(course.league.marks().all().unwrap().iter().all(|mark| mark.total().is_none()));
    course.complete();
    course.complete_final();
    assert_eq!(course.rank_points(), [10.0, 50.0].map(Ok));
}

#[test]
fn many_versions_without_a_game_are_no_less_certain_than_a_newcomer() {
    let course = course("", &[1]);
    course.run(10, &mut Referee::default()).unwrap();
    for serial in 10..35 {
        course.add("a", Bot::new(serial, 1), false);
        course.build();
    }
    assert_eq!(course.league.standings().unwrap().entrants[0].deviation, Some(700.0));
}

#[test]
fn a_revoked_link_is_not_replaced_and_an_open_request_is_not_doubled() {
    let course = course("", &[1, 2]);
    let (links, games) = (course.league.links(), course.league.games());
    assert_eq!(links.invite_all().unwrap().len(), 2);
    links.revoke(Some("a")).unwrap();
    assert_eq!(links.invite_all().unwrap().len(), 0);

    course.complete();
    let a = course.league.class().find("a").unwrap();
    assert_eq!([(); 2].map(|()| games.request(&a, "idle", 8).unwrap()), [true, false]);
    assert_eq!((course.complete().len(), games.requested(a.id, 9).unwrap().len()), (1, 1));
}

#[test]
fn a_few_daily_backups_are_kept_and_a_damaged_one_is_named() {
    let course = course("site.backups = 2", &[1]);
    let folder = course.league.folder().join("backups");
    for name in ["league-2001-01-01.zip", "league-2001-01-02.zip", "league-mine.zip"] {
        course.write(&format!("league/backups/{name}"), "");
    }
    course.league.backups().keep_daily().unwrap();
    let mut kept: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    kept.sort();
    assert!(kept.len() == 3 && kept[0].ends_with("league-2001-01-02.zip"), "{kept:?}");

    let mut bytes = fs::read(&kept[1]).unwrap();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    fs::write(course.path("cut.zip"), bytes).unwrap();
    let error =
        League::restore(&course.path("new"), &course.path("cut.zip")).unwrap_err().to_string();
    assert!(error.contains("cut.zip: it is no backup of a league, or a damaged one"), "{error}");
    League::restore(&course.path("new"), &kept[1]).unwrap();
    assert_eq!(League::open(&course.path("new")).unwrap().class().all().unwrap().len(), 1);
}

#[test]
fn a_copy_that_was_torn_by_a_game_is_named_as_damaged() {
    let course = course("", &[1, 2]);
    let database = course.league.folder().join("league.db");
    course.complete();
    let before = fs::read(&database).unwrap();
    course.run(200, &mut Referee::default()).unwrap();
    let mut torn = fs::read(&database).unwrap();
    torn[4096..before.len()].copy_from_slice(&before[4096..]);
    for (name, bytes) in [("torn", &torn[..]), ("cut", &before[..before.len() / 2])] {
        course.write(&format!("{name}/league.toml"), &settings(""));
        fs::write(course.path(name).join("league.db"), bytes).unwrap();
        let error = League::open(&course.path(name)).err().unwrap().to_string();
        assert!(error.contains("league.db: it is damaged"), "{error}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_game_that_is_sent_to_a_worker_keeps_its_sandbox_and_counts_once() {
    use saltern_arena::{Executor, Job, Work};

    use crate::{Isolation, Until};

    /// Sends games and results as text and reports each twice, as a cluster may.
    struct Remote;

    impl Executor for Remote {
        fn execute(&mut self, work: &mut dyn Work) -> saltern_arena::Result {
            while let Some((ticket, job)) = work.take()? {
                let job: Job = serde_json::from_str(&serde_json::to_string(&job)?)?;
                let played = serde_json::to_string(&job.play()?)?;
                for _ in 0..2 {
                    assert!(work.finish(ticket, serde_json::from_str(&played)?)?.is_continue());
                }
            }
            Ok(())
        }
    }

    let course =
        Course::new("version = 1\ngames = { sizes = [8], turns = 5 }\nhouse = [{ bot = 'idle' }]");
    course.write("ada/MyBot", "#!/bin/sh\npwd >&2; echo bot; yes '' | head -99; cat >/dev/null");
    let ada = course.league.hand_ins().add(&course.path("ada"), None, false).unwrap().entrant;
    course.league.runner(Isolation::Sandbox, &|_| {}).run(Until::Games(2), &mut Remote).unwrap();
    let games = course.league.games().list(Audience::Public, Some(ada), None, 9).unwrap();
    assert_eq!(games.len(), 2);
    let log = course.league.games().log(Audience::Student(ada), games[0].id, ada).unwrap();
    assert!(log.unwrap().text.contains("\n/bot\n"));
}
