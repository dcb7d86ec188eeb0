//! The site over HTTP, on a port of the loopback address. The browser tests do the users' jobs.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    process::Child,
    thread,
};

use super::*;

/// It ends by `kill -9`.
struct Server {
    process: Child,
    address: String,
}

impl Server {
    fn start(league: &League, flags: &[&str]) -> Self {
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

fn ask(address: &str, request: &str, token: &str, body: &str) -> std::io::Result<String> {
    let (mut stream, mut answer) = (TcpStream::connect(address)?, String::new());
    let head = format!("Authorization: Bearer {token}\r\nContent-Length: {}", body.len());
    stream.write_all(format!("{request} HTTP/1.0\r\n{head}\r\n\r\n{body}").as_bytes())?;
    stream.read_to_string(&mut answer).map(|_| answer)
}

fn token(league: &League, who: &str) -> String {
    league.ok("invite", &[who]).stdout.trim().rsplit_once('#').unwrap().1.to_owned()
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

/// `SALTERN_KILLS` asks for more than the usual number.
#[test]
fn killing_the_league_loses_and_doubles_nothing() {
    let league = League::new("", &format!("{MARKS}[site]\nuploads_per_hour = 1000"));
    let ada = token(&league, "ada");
    let mut rng = fastrand::Rng::with_seed(16);
    let (mut accepted, mut sent, mut games) = (Vec::new(), 0, 0);
    for _ in 0..std::env::var("SALTERN_KILLS").map_or(6, |it| it.parse().unwrap()) {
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

    let numbers: Vec<_> =
        accepted.iter().map(|it| it.rsplit(' ').nth(2).unwrap().parse::<u32>().unwrap()).collect();
    assert!(numbers.is_sorted_by(|a, b| a < b), "{numbers:?}");
    assert!(league.entrant("ada")["version"].as_u64() >= numbers.last().map(|&it| it.into()));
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
