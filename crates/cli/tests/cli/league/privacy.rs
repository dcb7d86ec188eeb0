//! Nothing private is on a public page, in an answer to a stranger or a classmate, or in an export.

use std::collections::BTreeSet;

use base64::{Engine, prelude::BASE64_STANDARD};
use saltern_formats::replay::{Encoding, Replay};

use super::{
    site::{Server, token},
    *,
};

const RULES: &str = "
[[marks]]
name = 'Solo'
kind = 'solo'
points = 4321.87
size = 8
seeds = [918273645]
score = 1000
[[marks]]
name = 'Duel'
kind = 'beat'
points = 1234.56
bot = 'idle'
games = 2
win_rate = 0.5
";

/// It gets through the check game, and is then terminated, so that its errors quote its stderr.
const CRASH: &str = "echo bot; yes '' | head -34; echo nonsense; cat >/dev/null";

/// A given name, a surname and an id each. The last three withdraw, fail and hand in nothing.
const CLASS: [[&str; 3]; 6] = [
    ["Ada", "Lovelace", "770010001"],
    ["Brook", "Tayloring", "770010002"],
    ["Carl", "Crashwell", "770010003"],
    ["Dora", "Dropsout", "770010004"],
    ["Emil", "Brokenshire", "770010005"],
    ["Faye", "Absentee", "770010006"],
];

/// Each bot gives its author's name as its own, and writes it to stderr.
fn class_after_its_final() -> League {
    let league = League::new("deadline = 2001-01-01", RULES);
    league.lengthen_games();
    let rows = CLASS.map(|[given, surname, id]| format!("{given},{surname},{id},{id}@example.org"));
    league.write(
        "class.csv",
        &format!("First name,Last name,ID number,Email address\n{}", rows.join("\n")),
    );
    league.ok("enrol", &["class.csv"]);
    let ends = [&*bot(0), &bot(1), CRASH, &bot(2), "exit 1"];
    for ([given, surname, _], end) in CLASS.iter().zip(ends) {
        let script =
            format!("echo {surname} >&2; {}", end.replace("echo bot", &format!("echo {surname}")));
        league.add(&format!("{given} {surname}"), &script, &["--on-time"]);
    }
    league.play(16);
    let faults = "SELECT count(fault) FROM seats JOIN games ON id = game WHERE purpose = 'ranked'";
    assert_ne!(league.query(faults), "0");
    league.ok("withdraw", &["Dora Dropsout"]);
    league.ok("final", &["--jobs", "1"]);
    league
}

fn column(league: &League, query: &str) -> Vec<String> {
    let all = league.query(&format!(
        "WITH found(value) AS ({query}) SELECT group_concat(DISTINCT value) FROM found"
    ));
    all.split(',').map(str::to_owned).collect()
}

/// All that a file or an answer says, with replays and the data of a game's page unpacked.
fn readable(bytes: &[u8]) -> String {
    if let Ok(replay) = Replay::from_bytes(bytes) {
        return String::from_utf8(replay.to_bytes(Encoding::Json)).unwrap();
    }
    let text = String::from_utf8_lossy(bytes);
    let unpack = |block: &str| {
        let packed = block.split(['>', '<']).nth(1).unwrap();
        let json =
            miniz_oxide::inflate::decompress_to_vec_zlib(&BASE64_STANDARD.decode(packed).unwrap());
        String::from_utf8(json.unwrap()).unwrap()
    };
    let blocks: String = text.split(r#"<script type="text/plain""#).skip(1).map(unpack).collect();
    format!("{text}{blocks}")
}

fn links(page: &str) -> impl Iterator<Item = String> {
    let addresses =
        page.split(r#" href=""#).skip(1).filter_map(|rest| rest.split(['"', '#']).next());
    addresses
        .filter(|address| !address.starts_with("data:"))
        .map(|address| address.replace("&amp;", "&"))
}

#[track_caller]
fn assert_hides(place: &str, text: &str, secrets: &[String]) {
    for secret in secrets {
        assert!(!text.contains(secret), "{place} holds {secret}");
    }
}

#[test]
fn no_public_page_answer_or_exported_file_holds_anything_private() {
    let league = class_after_its_final();
    let [brook, teacher] = ["Brook Tayloring", "--teacher"].map(|who| token(&league, who));
    let server = Server::start(&league, &[]);
    let get = |address: &str, token: &str| {
        let (status, body) = server.get(&format!("/{address}"), token);
        (status, readable(&body))
    };

    let is_private = "purpose NOT IN ('ranked', 'requested')";
    let games = column(&league, "SELECT id FROM games");
    let private_games = column(&league, &format!("SELECT id FROM games WHERE {is_private}"));
    let brooks_games = column(
        &league,
        "SELECT game FROM seats JOIN entrants ON id = entrant WHERE name LIKE 'Brook%'",
    );
    let seeds = column(
        &league,
        &format!("SELECT seed FROM games WHERE {is_private} UNION SELECT seed FROM finals"),
    );
    let marks = ["4321.87", "1234.56", "5556.43"].map(str::to_owned);
    let people = |skipped: &str| {
        let others = CLASS.iter().filter(|[given, ..]| *given != skipped);
        others
            .flat_map(|[_, surname, id]| [surname.to_string(), id.to_string()])
            .collect::<Vec<_>>()
    };
    let idle_aliases = column(
        &league,
        "SELECT alias FROM entrants WHERE substr(name, 1, 4) IN ('Dora', 'Emil', 'Faye')",
    );
    let private_links = private_games.iter().map(|game| format!("game-{game}."));
    let secrets: Vec<_> =
        [people(""), seeds.clone(), marks.to_vec(), idle_aliases.clone(), private_links.collect()]
            .concat();

    // The teacher is shown these things, so a page that held them would be caught.
    let as_teacher = |link: String| get(&link.replace("private.html", "api/page"), &teacher).1;
    let class_page = as_teacher("private.html".to_owned());
    let students: Vec<_> = links(&class_page).collect();
    let explained =
        |link: &String| as_teacher(link.clone()) + &as_teacher(format!("{link}&explain=true"));
    let teachers_pages = class_page + &students.iter().map(explained).collect::<String>();
    for secret in people("").iter().chain(&marks).chain(&idle_aliases) {
        assert!(teachers_pages.contains(secret), "{secret}");
    }
    let is_private_game =
        |link: &String| private_games.iter().any(|id| link.starts_with(&format!("game-{id}.")));
    let passed = links(&teachers_pages).find(is_private_game).unwrap();
    let opened = get(&passed, "").1;
    assert!(seeds.iter().any(|seed| opened.contains(seed)));

    // Every page that a link leads to, and every game whether linked or not.
    let pass = passed.split_once('?').unwrap().1;
    let mut waiting = vec![String::new(), "site.js".to_owned()];
    for game in &games {
        let forged = format!("game-{game}.html?{pass}");
        waiting.extend([format!("game-{game}.html"), format!("game-{game}.hlt")]);
        waiting.extend((forged != passed && private_games.contains(game)).then_some(forged));
    }
    let mut seen = BTreeSet::new();
    while let Some(address) = waiting.pop() {
        if seen.insert(address.clone()) {
            let (status, text) = get(&address, "");
            assert!(status == 404 || !is_private_game(&address), "{address}");
            assert_hides(&address, &text, &secrets);
            waiting.extend(links(&text).filter(|_| !address.starts_with("game-")));
        }
    }
    assert_eq!(seen.iter().filter(|address| address.starts_with("entrant-")).count(), 4);

    // Every private page of Ada's, asked for by a stranger and by a classmate.
    let ada = league.query("SELECT 'student=' || id FROM entrants WHERE name LIKE 'Ada%'");
    let of_games = games.iter().flat_map(|game| {
        [format!("api/log/{game}?{ada}"), format!("api/page?game={game}&{ada}")]
            .map(|address| (Some(game), address))
    });
    let others = ["page?", "page?before=99999&", "page?explain=true&", "marks?"];
    let others = others.map(|start| (None, format!("api/{start}{ada}")));
    for (game, address) in of_games.chain(others) {
        let (status, text) = get(&address, "");
        assert_eq!(status, 401, "{address}");
        assert_hides(&address, &text, &secrets);
        let (status, text) = get(&address, &brook);
        assert!(status == 404 || game.is_none_or(|game| brooks_games.contains(game)), "{address}");
        // Only Ada has all the points.
        assert_hides(&address, &text, &[people("Brook"), vec![marks[2].clone() + " of"]].concat());
    }

    league.ok("export", &["-o", "public"]);
    let files: Vec<_> =
        fs::read_dir(league.0.path("public")).unwrap().map(Result::unwrap).collect();
    let names: Vec<_> = files.iter().map(|file| file.file_name().into_string().unwrap()).collect();
    assert_eq!(names.iter().filter(|name| name.starts_with("entrant-")).count(), 4);
    for (file, name) in files.iter().zip(&names) {
        let text = readable(&fs::read(file.path()).unwrap());
        assert_hides(name, &format!("{name} {text}"), &secrets);
        for link in links(&text).filter(|link| link != "?") {
            assert!(names.contains(&link), "{name} links to {link}");
        }
    }
}
