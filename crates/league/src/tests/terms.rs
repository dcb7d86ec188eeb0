//! Random terms, against a plain model of the marks. `SALTERN_TERMS` asks for another number.

use std::{
    collections::{BTreeMap, HashMap},
    path::PathBuf,
    thread,
    time::Duration,
};

use fastrand::Rng;
use jiff::Timestamp;
use saltern_stats::rating::{Pair, fit_field};

use super::fake::{Bot, Course, HOUSE, Referee};
use crate::{Error, League, Time};

const STUDENTS: [(&str, &str); 4] =
    [("101", "Wei Wang"), ("102", "Wei Wang"), ("103", "Zoë Roy"), ("104", "Ann Lee")];
/// The times of a student's attempts on Blackboard. The first two are before the deadline of 2020,
/// and the next two before the extension of 2020.
const SITE_TIMES: [&str; 6] =
    ["06-29-09-00", "06-30-17-30", "06-30-18-30", "07-01-06-00", "07-04-12-00", "07-04-13-00"];
const STEPS: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Site {
    Moodle,
    Canvas,
    Blackboard,
}

/// In the order of time.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
enum Moment {
    /// Around the entries of `SITE_TIMES`, which have the even numbers.
    In2020(usize),
    Today(Time),
    In2099,
}

const DEADLINE_2020: Moment = Moment::In2020(3);
const EXTENSION_2020: Moment = Moment::In2020(7);

#[derive(Clone, Copy, Debug)]
struct HandIn {
    bot: Bot,
    time: Moment,
    granted: bool,
}

#[derive(Clone, Debug, Default)]
struct Student {
    /// The oldest first.
    hand_ins: Vec<HandIn>,
    extension: Option<Moment>,
    withdrawn: bool,
}

#[derive(Clone, Debug)]
struct Model {
    students: BTreeMap<&'static str, Student>,
    deadline: Option<(Moment, String)>,
    turns: u32,
    turn_ms: u64,
    goal: i64,
    maps: usize,
    /// The number of the version of each bot that has passed its check, by its serial.
    checked: HashMap<u32, u32>,
    /// The bots of each ranked game, and its turns and time limit.
    ranked: Vec<(Vec<Bot>, (u32, u64))>,
    has_final: bool,
}

impl Model {
    fn settings(&self) -> String {
        let Self { turns, turn_ms, goal, maps, .. } = self;
        let deadline = self.deadline.as_ref().map(|(_, text)| format!("deadline = '{text}'"));
        format!(
            "version = 1\n{}\ngames = {{ players = [2], sizes = [8], turns = {turns} }}
            limits.turn_ms = {turn_ms}\nfinal.maps = {maps}\nhouse = [{{ bot = 'idle', rating = 1000 }}]
            marks = [
                {{ name = 'Solo', kind = 'solo', points = 20, size = 8, seeds = [1, 2], score = {goal} }},
                {{ name = 'Duel', kind = 'beat', points = 30, bot = 'idle', games = 2, win_rate = 0.5 }},
                {{ name = 'Rank', kind = 'rank', points = 50, last = 20 }},
            ]",
            deadline.unwrap_or_default()
        )
    }

    fn is_on_time(&self, student: &Student, time: Moment) -> bool {
        self.deadline
            .as_ref()
            .is_none_or(|(deadline, _)| time <= *deadline || Some(time) <= student.extension)
    }

    fn marked(&self, student: &Student) -> Option<Bot> {
        let works = |bot: Bot| {
            self.checked.contains_key(&bot.serial) || !bot.is_broken && bot.is_in_time(self.turn_ms)
        };
        let counts =
            |one: &&HandIn| works(one.bot) && (one.granted || self.is_on_time(student, one.time));
        student.hand_ins.iter().rfind(counts).map(|one| one.bot).filter(|_| !student.withdrawn)
    }

    fn field(&self) -> Vec<Bot> {
        self.students.values().filter_map(|student| self.marked(student)).collect()
    }

    fn won(&self, a: Bot, b: Bot) -> f64 {
        let [a, b] = [a, b].map(|bot| bot.score(self.turns, self.turn_ms, 0));
        f64::from(a.cmp(&b) as i8 + 1) / 2.0
    }

    /// What orders the field: points in the final, or else ratings.
    fn merits(&self, field: &[Bot]) -> Vec<f64> {
        if self.has_final {
            return field.iter().map(|&a| field.iter().map(|&b| self.won(a, b)).sum()).collect();
        }
        let players = [field, &[HOUSE]].concat();
        let place = |bot: Bot| players.iter().position(|&other| other == bot);
        let games = self.ranked.iter().filter(|(_, rules)| *rules == (self.turns, self.turn_ms));
        let pairs = games.filter_map(|(bots, _)| {
            let won = self.won(bots[0], bots[1]);
            Some(Pair { a: place(bots[0])?, b: place(bots[1])?, weight: 1.0, won })
        });
        let fixed: Vec<_> = players.iter().map(|&bot| (bot == HOUSE).then_some(1000.0)).collect();
        let ratings = fit_field(&fixed, &pairs.collect::<Vec<_>>());
        ratings[..field.len()].iter().map(|rating| rating.mean.round()).collect()
    }

    fn points(&self, student: &Student) -> [f64; 3] {
        let (Some(bot), field) = (self.marked(student), self.field()) else { return [0.0; 3] };
        let reaches = |seed: &u32| bot.score(self.turns, self.turn_ms, *seed) >= Some(self.goal);
        let merits = self.merits(&field);
        let own = merits[field.iter().position(|&other| other == bot).unwrap()];
        let ahead = merits.iter().filter(|&&merit| merit > own).count();
        [
            10.0 * [1, 2].into_iter().filter(reaches).count() as f64,
            if self.won(bot, HOUSE) >= 0.5 { 30.0 } else { 0.0 },
            50.0 - 30.0 * ahead as f64 / (field.len() - 1).max(1) as f64,
        ]
    }
}

/// A student's attempt on the course site, with its place among theirs and Canvas's mark of lateness.
type Attempt = (&'static str, usize, Bot, bool);

struct Term {
    course: Course,
    model: Model,
    site: Site,
    attempts: Vec<Attempt>,
    downloads: Vec<(PathBuf, Vec<Attempt>)>,
    backup: Option<(PathBuf, Model)>,
    serial: u32,
    rng: Rng,
    /// What happened, for the message of a failure.
    story: Vec<String>,
}

/// A moment that differs from that of anything before or after it.
fn distinct_now() -> Time {
    let pause = || thread::sleep(Duration::from_millis(2));
    pause();
    let now = Time::now();
    pause();
    now
}

impl Term {
    fn new(seed: u64) -> Self {
        let model = Model {
            students: BTreeMap::new(),
            deadline: None,
            turns: 5,
            turn_ms: 300,
            goal: 3000,
            maps: 1,
            checked: HashMap::new(),
            ranked: Vec::new(),
            has_final: false,
        };
        Self {
            course: Course::new(&model.settings()),
            model,
            site: [Site::Moodle, Site::Canvas, Site::Blackboard][seed as usize % 3],
            attempts: Vec::new(),
            downloads: Vec::new(),
            backup: None,
            serial: 0,
            rng: Rng::with_seed(seed),
            story: vec![format!("term {seed}")],
        }
    }

    fn new_name(&mut self, kind: &str) -> String {
        self.serial += 1;
        format!("{kind}{}", self.serial)
    }

    fn new_bot(&mut self) -> Bot {
        self.serial += 1;
        let (is_slow, is_broken) = (self.rng.u8(..5) == 0, self.rng.u8(..8) == 0);
        Bot { is_slow, is_broken, ..Bot::new(self.serial, self.rng.i64(1..=4)) }
    }

    fn enrol(&mut self) {
        let (heading, row): (_, fn(&str, &str) -> String) = match self.site {
            Site::Moodle => ("Identifier;Full name", |id, name| format!("Participant {id};{name}")),
            Site::Canvas => ("Student,ID,SIS User ID", |id, name| format!("{name},{id},s{id}")),
            Site::Blackboard => ("Name,Username,Last Access", |id, name| format!("{name},{id},")),
        };
        let rows = STUDENTS.map(|(id, name)| row(id, name)).join("\n");
        let list = self.course.write("list.csv", &format!("{heading}\n{rows}"));
        self.course.league.class().enrol(&list).unwrap();
        for (id, _) in STUDENTS {
            self.model.students.entry(id).or_default();
        }
    }

    /// Some students hand in on the course site, and the teacher downloads all that is there.
    fn download(&mut self) {
        let first = self.rng.usize(..STUDENTS.len());
        for (index, (id, _)) in STUDENTS.into_iter().enumerate() {
            let place = self.attempts.iter().filter(|attempt| attempt.0 == id).count();
            if (index == first || self.rng.bool()) && place < SITE_TIMES.len() {
                let (bot, is_late) =
                    (self.new_bot(), self.site == Site::Canvas && self.rng.u8(..4) == 0);
                self.attempts.push((id, place, bot, is_late));
            }
        }
        let mut attempts = self.attempts.clone();
        attempts.retain(|&(id, place, ..)| {
            let is_last = !self.attempts.iter().any(|other| other.0 == id && other.1 > place);
            is_last || self.site == Site::Blackboard
        });
        let folder = self.new_name("download");
        for &(id, place, bot, is_late) in &attempts {
            let name = STUDENTS.iter().find(|student| student.0 == id).unwrap().1;
            let (joined, late) =
                (name.to_lowercase().replace(' ', ""), ["", "LATE_"][usize::from(is_late)]);
            let file = match self.site {
                Site::Moodle => format!("{name}_{id}_assignsubmission_file_/MyBot.py"),
                Site::Canvas => format!("{joined}_{late}{id}_{}_MyBot.py", 9000 + bot.serial),
                Site::Blackboard => {
                    format!("Halite_{id}_attempt_2020-{}-00_MyBot.py", SITE_TIMES[place])
                }
            };
            self.course.write(&format!("{folder}/{file}"), &bot.text());
        }
        self.downloads.push((self.course.path(&folder), attempts));
    }

    fn add_download(&mut self, index: usize) {
        let ((folder, attempts), on_time) = (&self.downloads[index], self.rng.u8(..3) > 0);
        self.story.push(format!("{attempts:?}, on time: {on_time}"));
        let intake = self.course.league.add_each(folder, on_time).unwrap();
        assert_eq!(intake.errors, [""; 0]);
        let now = Moment::Today(distinct_now());
        for &(id, place, bot, is_late) in attempts {
            let hand_ins = &mut self.model.students.entry(id).or_default().hand_ins;
            let is_timed = self.site == Site::Blackboard;
            let granted = on_time && !is_late && !is_timed;
            if let Some(known) = hand_ins.iter_mut().find(|one| one.bot == bot) {
                known.granted |= granted;
                continue;
            }
            let time = if is_timed { Moment::In2020(2 * place) } else { now };
            let is_later_attempt = |one: &HandIn| {
                let later = |other: &Attempt| other.2 == one.bot && other.1 > place;
                self.site == Site::Canvas && self.attempts.iter().any(later)
            };
            let later = hand_ins.iter().position(|one| one.time > time || is_later_attempt(one));
            hand_ins.insert(later.unwrap_or(hand_ins.len()), HandIn { bot, time, granted });
        }
    }

    fn set_deadline(&mut self, kind: u8) {
        let zone = self.rng.choice(["Europe/Berlin", "Asia/Tokyo", "America/New_York"]).unwrap();
        self.model.deadline = match kind {
            0 => None,
            1 => Some((Moment::In2099, format!("2099-01-01[{zone}]"))),
            2 => Some((DEADLINE_2020, format!("2020-06-30T18:00[{zone}]"))),
            _ => {
                let now = distinct_now();
                Some((
                    Moment::Today(now),
                    Timestamp::from_millisecond(now.millis()).unwrap().to_string(),
                ))
            }
        };
        self.course.configure(&self.model.settings());
    }

    fn change_rules(&mut self) {
        match self.rng.u8(..4) {
            0 => self.model.turns = 15 - self.model.turns,
            1 => self.model.turn_ms = 1300 - self.model.turn_ms,
            2 => self.model.goal = self.rng.i64(2..=4) * 1000,
            _ => self.model.maps = 3 - self.model.maps,
        }
        self.course.configure(&self.model.settings());
    }

    fn build(&mut self) {
        self.model
            .checked
            .extend(self.course.build().iter().map(|(bot, number)| (bot.serial, *number)));
    }

    fn run(&mut self, ranked_games: u64, lasts: Option<usize>) {
        self.build();
        let mut referee = Referee { lasts, played: Vec::new() };
        match self.course.run(0, &mut referee) {
            Err(Error::Interrupted) => return,
            outcome => outcome.unwrap(),
        }
        // The games for marks are over, so all that follow are ranked.
        referee.played.clear();
        let outcome = self.course.run(ranked_games, &mut referee);
        assert!(
            outcome.as_ref().err().is_none_or(|error| {
                *error == Error::Interrupted || error.to_string().contains("it needs two bots")
            }),
            "{outcome:?}"
        );
        let rules = (self.model.turns, self.model.turn_ms);
        self.model.ranked.extend(referee.played.into_iter().map(|(bots, _)| (bots, rules)));
    }

    fn play_final(&mut self, lasts: Option<usize>) {
        self.build();
        let is_open = matches!(self.model.deadline, Some((Moment::In2099, _)));
        let is_possible = !is_open && self.model.field().len() >= 2;
        match self.course.play_final(&mut Referee { lasts, played: Vec::new() }) {
            Ok(_) | Err(Error::Interrupted) => assert!(is_possible, "{:#?}", self.story),
            Err(error) => assert!(!is_possible, "{error}: {:#?}", self.story),
        }
        self.model.has_final |= is_possible;
    }

    fn back_up_or_restore(&mut self) {
        let name = self.new_name("copy");
        let path = self.course.path(&name);
        match self.backup.take() {
            Some((backup, model)) => {
                League::restore(&path, &backup).unwrap();
                (self.course.league, self.model) = (League::open(&path).unwrap(), model);
            }
            None => {
                self.course.league.backups().write(&path).unwrap();
                self.backup = Some((path, self.model.clone()));
            }
        }
    }

    /// Something that the teacher or one student does about that student.
    fn act_on_student(&mut self) {
        let Some(id) = self.rng.choice(self.model.students.keys().copied().collect::<Vec<_>>())
        else {
            return;
        };
        let (bot, alias, granted) = (self.new_bot(), self.new_name("Alias "), self.rng.bool());
        let (league, mut student) = (&self.course.league, self.model.students[id].clone());
        let (entrant, action) = (league.class().find(id).unwrap(), self.rng.u8(..7));
        let time = Moment::Today(distinct_now());
        self.story.push(format!("action {action} on {id} with {bot:?}, granted: {granted}"));
        match action {
            0 => {
                self.course.add(id, bot, granted);
                student.hand_ins.push(HandIn { bot, time, granted });
            }
            1 => {
                let upload =
                    league.hand_ins().upload(&entrant, "MyBot.py", bot.text().into(), Time::now());
                assert_eq!(
                    upload.is_ok(),
                    !student.withdrawn && self.model.is_on_time(&student, time)
                );
                student.hand_ins.extend(upload.ok().map(|_| HandIn { bot, time, granted: false }));
            }
            2 if granted => league.class().rename(id, &alias).unwrap(),
            2 => league.class().choose_alias(entrant.id, &alias).unwrap(),
            3 => {
                student.withdrawn = !student.withdrawn;
                league.class().withdraw(&entrant.alias, student.withdrawn).unwrap();
            }
            4 => {
                let (until, text) = if granted {
                    (Moment::In2099, "2098-12-01")
                } else {
                    (EXTENSION_2020, "2020-07-02T12:00")
                };
                if league.class().extend(id, Some(text)).is_ok() {
                    student.extension = Some(until);
                }
                let is_later =
                    self.model.deadline.as_ref().is_some_and(|(deadline, _)| until > *deadline);
                assert!(!is_later || student.extension == Some(until));
            }
            _ => {
                let earlier = self.rng.choice(student.hand_ins.clone()).map(|one| one.bot);
                let checked =
                    earlier.and_then(|bot| Some((bot, *self.model.checked.get(&bot.serial)?)));
                if let Some((bot, number)) = checked {
                    league.hand_ins().revert(id, number, granted).unwrap();
                    student.hand_ins.push(HandIn { bot, time, granted });
                }
            }
        }
        // Records of one millisecond could not be told apart from a download's that goes between them.
        distinct_now();
        self.model.students.insert(id, student);
    }

    fn step(&mut self) {
        let (action, lasts) =
            (self.rng.u8(..20), (self.rng.u8(..3) == 0).then(|| self.rng.usize(..6)));
        self.story.push(format!("step {action}, killed after {lasts:?}"));
        match action {
            0 => self.enrol(),
            1..=3 => {
                self.download();
                if self.rng.u8(..4) > 0 {
                    self.add_download(self.downloads.len() - 1);
                }
            }
            4 if !self.downloads.is_empty() => {
                let index = self.rng.usize(..self.downloads.len());
                self.add_download(index);
            }
            5 | 6 => {
                let kind = self.rng.u8(..4);
                self.set_deadline(kind);
            }
            7 => self.change_rules(),
            8 => self.back_up_or_restore(),
            9 if lasts.is_some() => self.course.fail_builds(),
            9 => self.build(),
            10 | 11 => self.run(6, lasts),
            12 => self.play_final(lasts),
            _ => self.act_on_student(),
        }
    }

    /// Returns how many parts of marks are known and above 0, and how many are blank.
    fn compare(&self) -> (usize, usize) {
        let marks = self.course.league.marks().all().unwrap();
        let mut ids: Vec<_> = marks.iter().map(|mark| mark.entrant.site_id()).collect();
        ids.sort();
        let students = self.model.students.iter().filter(|(_, student)| !student.withdrawn);
        assert_eq!(ids, students.map(|(id, _)| *id).collect::<Vec<_>>(), "{:#?}", self.story);
        let (mut earned, mut blank) = (0, 0);
        for mark in &marks {
            let expected = self.model.points(&self.model.students[mark.entrant.site_id()]);
            for (part, expected) in mark.parts.iter().zip(expected) {
                match part.points {
                    Ok(points) => {
                        let (story, model) = (&self.story, &self.model);
                        assert_eq!(
                            points, expected,
                            "{part:?} of {:?}\n{story:#?}\n{model:?}",
                            mark.entrant
                        );
                        earned += usize::from(points > 0.0);
                    }
                    Err(reason) => {
                        assert!(part.detail == reason.reason() && mark.total().is_none());
                        blank += 1;
                    }
                }
            }
        }
        (earned, blank)
    }

    /// Returns the sums of [`Self::compare`] before the term's end.
    fn play(mut self) -> (usize, usize) {
        self.download();
        self.add_download(0);
        let mut sums = (0, 0);
        for _ in 0..STEPS {
            self.step();
            let (earned, blank) = self.compare();
            sums = (sums.0 + earned, sums.1 + blank);
        }
        if matches!(self.model.deadline, Some((Moment::In2099, _))) {
            self.set_deadline(3);
        }
        self.run(0, None);
        self.play_final(None);
        assert_eq!(self.compare().1, 0, "{:#?}", self.story);
        sums
    }
}

#[test]
fn every_mark_is_the_models_or_blank_and_none_is_blank_after_run_and_final() {
    let terms: u64 = std::env::var("SALTERN_TERMS").map_or(200, |text| text.parse().unwrap());
    let half =
        |first| (first..terms).step_by(2).map(|seed| Term::new(seed).play()).collect::<Vec<_>>();
    let sums = thread::scope(|scope| {
        let other = scope.spawn(|| half(1));
        [half(0), other.join().unwrap()].concat()
    });
    let (earned, blank) = sums.iter().fold((0, 0), |all, one| (all.0 + one.0, all.1 + one.1));
    println!("In mid-term, {earned} parts had the model's points above 0, and {blank} were blank.");
    // A league whose marks were always blank until the end would pass all else.
    assert!(earned as u64 > 10 * terms, "{earned}");
}
