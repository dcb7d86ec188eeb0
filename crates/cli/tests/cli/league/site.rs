//! The site over HTTP, on a port of the loopback address. The browser tests do the users' jobs.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    process::Child,
    thread,
};

use super::*;

/// It ends by `kill -9`.
pub(super) struct Server {
    process: Child,
    address: String,
}

impl Server {
    pub fn start(league: &League, flags: &[&str]) -> Self {
        let words = [&["league", "serve", "l", "--port", "0", "--jobs", "1"], flags].concat();
        let mut command = league.0.command(SALTERN, &words);
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let line = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let address = line.strip_prefix("http://127.0.0.1:").unwrap().trim_end_matches('/');
        Self { process, address: format!("127.0.0.1:{address}") }
    }

    fn ask(&self, request: &str, token: &str, body: &str) -> String {
        ask(&self.address, request, token, body).unwrap()
    }

    /// The status and the body of an answer.
    pub fn get(&self, path: &str, token: &str) -> (u32, Vec<u8>) {
        let request = format!("GET {path} HTTP/1.0\r\nAuthorization: Bearer {token}\r\n\r\n");
        let answer = exchange(&self.address, &request).unwrap();
        let body = answer.windows(4).position(|bytes| bytes == b"\r\n\r\n").unwrap() + 4;
        (String::from_utf8_lossy(&answer[9..12]).parse().unwrap(), answer[body..].to_vec())
    }

    fn status(&self, request: &str, token: &str, body: &str) -> u32 {
        self.ask(request, token, body)[9..12].parse().unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

fn exchange(address: &str, request: &str) -> std::io::Result<Vec<u8>> {
    let (mut stream, mut answer) = (TcpStream::connect(address)?, Vec::new());
    stream.write_all(request.as_bytes())?;
    stream.read_to_end(&mut answer).map(|_| answer)
}

fn ask(address: &str, request: &str, token: &str, body: &str) -> std::io::Result<String> {
    let head = format!("Authorization: Bearer {token}\r\nContent-Length: {}", body.len());
    let answer = exchange(address, &format!("{request} HTTP/1.0\r\n{head}\r\n\r\n{body}"))?;
    Ok(String::from_utf8_lossy(&answer).into_owned())
}

pub(super) fn token(league: &League, who: &str) -> String {
    league.ok("invite", &[who]).stdout.trim().rsplit_once('#').unwrap().1.to_owned()
}

impl League {
    /// Makes games longer than the 30 turns of the check game.
    pub(super) fn lengthen_games(&self) {
        let settings = self.0.read("l/league.toml").replace("turns = 5", "turns = 40");
        self.0.write("l/league.toml", settings);
    }
}

const UPLOAD: &str = "POST /api/upload?name=MyBot.sh";

#[test]
fn a_link_opens_only_its_holders_things_until_it_is_revoked() {
    let league = League::new("", "");
    league.add("ada", &format!("echo ada thinks >bot-0.log\n{}", bot(0)), &[]);
    league.play(1);
    let [ada, bo, teacher] = ["ada", "bo", "--teacher"].map(|who| token(&league, who));
    let database = fs::read(league.0.path("l/league.db")).unwrap();
    assert!(!String::from_utf8_lossy(&database).contains(&ada));
    let server = Server::start(&league, &[]);

    assert!(server.ask("GET /api/log/1", &ada, "").contains("ada thinks"));
    for (request, token, status) in [
        ("GET /api/log/1", &*bo, 404),
        ("GET /api/log/1", "", 401),
        ("GET /api/marks", &ada, 403),
        ("GET /api/marks", &teacher, 200),
        ("GET /api/page", "0", 401),
        (UPLOAD, "", 401),
        ("POST /api/request?name=ada&size=8", &ada, 400),
        ("POST /api/request?name=idle&size=256", &ada, 400),
        ("GET /league.db", &teacher, 404),
        ("GET /game-1.html", "", 200),
        ("GET /game-999.html", "", 404),
    ] {
        assert_eq!(server.status(request, token, ""), status, "{request}");
    }
    assert!(server.ask("GET /", "", "").contains("referrer-policy: no-referrer"));
    league.ok("invite", &["ada", "--revoke"]);
    assert_eq!(server.status("GET /api/page", &ada, ""), 401);
}

#[test]
fn uploads_and_requests_are_limited() {
    let limits = "[site]\nuploads_per_hour = 2\nrequests_per_hour = 1";
    let league = League::new("", limits);
    league.add("ada", &bot(0), &[]);
    let [ada, bo] = ["ada", "bo"].map(|who| token(&league, who));
    let server = Server::start(&league, &[]);
    let request = || server.status("POST /api/request?name=idle&size=8", &ada, "");
    assert_eq!(request(), 200);
    while league.query("SELECT min(played) FROM requests") == "0" {
        thread::sleep(Duration::from_millis(50));
    }
    assert_eq!(request(), 429);
    assert_eq!(server.status(UPLOAD, &ada, &"x".repeat((20 << 20) + 1)), 413);
    assert_eq!(server.status(UPLOAD, &ada, &bot(1)), 200);
    assert_eq!(server.status(UPLOAD, &ada, ""), 429);

    league.configure("deadline = 2001-01-01", limits);
    assert!(server.ask(UPLOAD, &bo, "").contains("Uploads closed at the deadline"));
    league.configure("", limits);
    let unguarded = Server::start(&league, &["--no-sandbox"]);
    assert!(unguarded.ask(UPLOAD, &bo, "").contains("takes no uploads"));
}

/// The text of an HTML answer, with a space in place of each run of tags.
fn words(html: &str) -> String {
    let texts = html.split('<').map(|part| part.split_once('>').map_or(part, |(_, text)| text));
    texts.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_bot_that_crashes_in_its_games_is_a_failure_with_its_error() {
    let league = League::new("", MARKS);
    league.lengthen_games();
    // It gets through the 30 turns of the check game.
    league.add(
        "ada",
        "echo bot; yes '' | head -34; echo out of ideas >&2; echo nonsense; cat >/dev/null",
        &[],
    );
    league.play(4);
    let [ada, teacher] = ["ada", "--teacher"].map(|who| token(&league, who));
    let server = Server::start(&league, &[]);

    let page = words(&server.ask("GET /api/page", &teacher, ""));
    assert!(page.contains("Playing 0 of 1") && page.contains("fails in games"), "{page}");
    assert!(page.contains("What fails ada version 1 terminated in"), "{page}");
    assert!(page.contains("out of ideas"), "{page}");
    let page = words(&server.ask("GET /api/page", &ada, ""));
    assert!(page.contains("Mend first An error") && page.contains("out of ideas"), "{page}");
    let review = words(&server.ask("POST /api/review", &ada, ""));
    assert!(review.contains("version 1 won 0,") && review.contains("out of ideas"), "{review}");
}

#[test]
fn a_review_counts_neither_solo_games_nor_ties_as_wins() {
    let league = League::new("", MARKS);
    league.add("ada", &bot(0), &[]);
    league.play(1);
    let ada = token(&league, "ada");
    let server = Server::start(&league, &[]);
    let review = words(&server.ask("POST /api/review", &ada, ""));
    assert!(review.contains("against other bots, version 1 won 0,"), "{review}");
}

#[test]
fn a_students_standing_is_too_close_to_call_and_then_the_finals() {
    let league = League::new("", MARKS);
    for (name, ships) in [("ada", 0), ("bo", 0), ("cy", 1)] {
        league.add(name, &bot(ships), &[]);
    }
    league.play(3);
    let links = ["ada", "bo", "cy"].map(|who| token(&league, who));
    let server = Server::start(&league, &[]);
    let page = |token| words(&server.ask("GET /api/page", token, ""));
    assert!(page(&links[2]).contains("to 3 are too close to call."), "{}", page(&links[2]));
    assert!(server.ask("GET /standings.html", "", "").contains("Too close to call"));

    league.ok("final", &["--jobs", "1"]);
    for token in &links[..2] {
        assert!(page(token).contains("Final Rank 1 of 3"), "{}", page(token));
        assert!(page(token).contains("It shares this rank with 1 other."));
    }
    assert!(page(&links[2]).contains("Final Rank 3 of 3"));
}

#[test]
fn a_mistake_in_the_settings_is_on_the_teachers_page_until_it_is_mended() {
    let league = League::new("", "");
    let teacher = token(&league, "--teacher");
    let server = Server::start(&league, &[]);
    league.configure("titel = 'x'", "");
    let page = server.ask("GET /api/page", &teacher, "");
    assert!(page.contains("league.toml has a mistake") && page.contains("titel"), "{page}");
    assert!(!server.ask("GET /", "", "").contains("titel"));
    league.configure("", "");
    assert!(!server.ask("GET /api/page", &teacher, "").contains("mistake"));
}

#[test]
fn the_studios_folder_is_served_and_nothing_beside_it() {
    let league = League::new("studio = '../studio'", "");
    for file in ["studio/index.html", "studio/lib/engine.wasm", "studio/.env", "index.html"] {
        league.write(file, "a file");
    }
    std::os::unix::fs::symlink("../l/league.db", league.0.path("studio/link")).unwrap();
    let teacher = token(&league, "--teacher");
    let server = Server::start(&league, &[]);
    assert!(server.ask("GET /", "", "").contains(r#"href="studio/""#));
    assert!(server.ask("GET /studio/", "", "").ends_with("a file"));
    assert!(server.ask("GET /studio/lib/engine.wasm", "", "").contains("application/wasm"));
    assert!(server.ask("GET /studio/league.json", "", "").contains("../private.html"));
    for path in ["../l/league.db", "..%2Fl%2Fleague.db", "link", ".env", "lib", "lib/"] {
        assert_eq!(server.status(&format!("GET /studio/{path}"), "", ""), 404, "{path}");
    }

    league.configure("studio = '..'", "");
    assert_eq!(server.status("GET /studio/l/league.db", "", ""), 404);
    assert!(server.ask("GET /api/page", &teacher, "").contains("The studio is not served"));
}

#[test]
fn the_site_answers_to_the_host_of_its_address_and_to_no_other() {
    let league = League::new("address = 'https://halite.example.org'", "");
    let server = Server::start(&league, &[]);
    let status = |host| {
        let answer = exchange(&server.address, &format!("GET / HTTP/1.0\r\nHost: {host}\r\n\r\n"));
        String::from_utf8_lossy(&answer.unwrap()[9..12]).into_owned()
    };
    assert_eq!(["halite.example.org", "other.example.org"].map(status), ["200", "403"]);
}

/// `SALTERN_KILLS` asks for more than the usual number.
#[test]
fn killing_the_league_loses_and_doubles_nothing() {
    let league = League::new("", &format!("{MARKS}[site]\nuploads_per_hour = 1000"));
    let ada = token(&league, "ada");
    let mut rng = fastrand::Rng::with_seed(16);
    let (mut accepted, mut sent, mut games) = (Vec::new(), 0, 0);
    for _ in 0..std::env::var("SALTERN_KILLS").map_or(6, |kills| kills.parse().unwrap()) {
        let server = Server::start(&league, &[]);
        let (address, pause) = (server.address.clone(), Duration::from_millis(rng.u64(..900)));
        let upload = |number| ask(&address, UPLOAD, &ada, &format!("{}# {number}", bot(1)));
        accepted.push(upload(sent).unwrap());
        games = games.max(league.query("SELECT count(*) FROM games").parse().unwrap());
        thread::sleep(pause);
        thread::scope(|scope| {
            let last = scope.spawn(|| upload(sent + 1));
            thread::sleep(Duration::from_micros(rng.u64(..15_000)));
            drop(server);
            accepted.extend(last.join().unwrap().ok().filter(|answer| answer.ends_with("is in.")));
        });
        sent += 2;
        assert!(league.query("SELECT count(*) FROM games").parse::<u32>().unwrap() >= games);
    }
    league.play(1);

    let numbers: Vec<_> = accepted
        .iter()
        .map(|answer| answer.rsplit(' ').nth(2).unwrap().parse::<u32>().unwrap())
        .collect();
    assert!(numbers.is_sorted_by(|a, b| a < b), "{numbers:?}");
    assert!(
        league.entrant("ada")["version"].as_u64() >= numbers.last().map(|&number| number.into())
    );
    for fact in [
        "SELECT * FROM pragma_integrity_check",
        "SELECT iif(count(DISTINCT digest) = count(*), 'ok', 'doubled') FROM versions",
        "SELECT coalesce(max(reason), 'ok') FROM versions WHERE status != 'playing'",
        "SELECT coalesce(max(fault), 'ok') FROM seats",
        "SELECT iif(count(*) = (SELECT count(*) FROM replays), 'ok', 'no replay') FROM games",
        "SELECT iif(count(*) = (SELECT sum(weight) FROM pairs), 'ok', 'unrated') FROM games WHERE purpose = 'ranked'",
        "SELECT iif(sum(games) = (SELECT 2 * ranked_games FROM league), 'ok', 'miscounted') FROM versions",
    ] {
        assert_eq!(league.query(fact), "ok", "{fact}");
    }
    let totals = league.query("SELECT count(*) || ' games' FROM games");
    println!("{} of {sent} uploads were accepted; {totals}", numbers.len());
}
