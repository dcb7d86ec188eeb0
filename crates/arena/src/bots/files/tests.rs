use std::{
    fs,
    path::Path,
    sync::atomic::{AtomicU32, Ordering},
};

use tempfile::TempDir;

use super::{search::MOST_FILES, *};
use crate::Result;

const PROGRAM: &str = "\x7fELF\0compiled\0";

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    files.iter().for_each(|(name, text)| write(folder.path(), name, text));
    folder
}

fn write(folder: &Path, name: &str, text: &str) {
    let path = folder.join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

/// Python is not asked for its path, which takes long.
fn watch(command: &str, folder: &Path) -> FileWatch {
    let command = command.replace("python3", "interpreter");
    FileWatch::new(Origin { command, folder: folder.to_owned(), listed: Vec::new() })
}

/// The files that the command, run in `bot` below `root`, is made of.
fn parts(command: &str, root: &Path, bot: &str) -> Vec<String> {
    let root_name = format!("{}/", root.file_name().unwrap().display());
    let keys = watch(command, &root.join(bot)).fingerprints().into_keys();
    keys.filter_map(|key| Some(key.split_once(&root_name)?.1.to_owned())).collect()
}

/// A name that begins with `-` is no part of the bot.
#[track_caller]
fn check(command: &str, files: &[(&str, &str)]) {
    let all =
        Vec::from_iter(files.iter().map(|&(name, text)| (name.trim_start_matches('-'), text)));
    let root = folder(&all);
    let mut expected =
        Vec::from_iter(files.iter().map(|it| it.0).filter(|it| !it.starts_with('-')));
    expected.sort_unstable();
    let bot = if root.path().join("here").is_dir() { "here" } else { "" };
    assert_eq!(parts(command, root.path(), bot), expected);
    assert_eq!(watch(command, &root.path().join(bot)).doubt(), None);
}

#[test]
fn a_script_is_made_of_what_it_imports_and_opens() {
    let bot = r#"
        import helper, hlt.game
        from tactics import (
            mining,
        )
        plot = 1  # Ada's notes are for training
        weights = np.load(f"weights_{players}p.npy")
        settings = json.load(open("settings.json"))
        tables = os.path.join(HERE, 'tables')
        log = open("moves.txt", "a")"#;
    check(
        "python3 bot.py --book='my book.csv' 2> errors.txt",
        &[
            ("bot.py", bot),
            ("helper.py", "import deeper"),
            ("deeper.py", "open('limits.txt')"),
            ("limits.txt", "1"),
            ("hlt/__init__.py", "#"),
            ("hlt/game.py", "#"),
            ("tactics/mining.py", "#"),
            ("weights_2p.npy", "\0"),
            ("settings.json", r#"{"model": "models/best.onnx"}"#),
            ("models/best.onnx", "\0"),
            ("tables/any/thing", "1"),
            ("my book.csv", "1"),
            ("-.gitignore", "*.npy"),
            ("-models/worst.onnx", "\0"),
            ("-__pycache__/helper.cpython-312.pyc", "\0"),
            ("-plot.py", "#"),
            ("-bot_v2.py", "#"),
            ("-notes.txt", "1"),
            ("-results.csv", "1"),
            ("-moves.txt", "1"),
            ("-errors.txt", "1"),
            ("-tables/bot.log", "1"),
        ],
    );
}

#[test]
fn modules_are_found_wherever_the_interpreter_looks() {
    let package =
        [("bot/__main__.py", "from . import brain"), ("bot/brain.py", "#"), ("-other.py", "#")];
    check("python3 -m bot", &package);
    check("python3 -c \"import a.b; a.b.play()\"", &[("a/b.py", "#"), ("-a/d.py", "#")]);
    check(
        "python3 old/bot.py",
        &[("old/bot.py", "import util"), ("old/util.py", "#"), ("-bot.py", "#"), ("-util.py", "#")],
    );
    check(
        "PYTHONPATH=../lib python3 bot.py",
        &[("here/bot.py", "import util"), ("lib/util.py", "#"), ("-util.py", "#")],
    );
    let bot = "sys.path.append(str(Path(__file__).parent.parent / 'common'))\nimport util";
    check(
        "python3 bot.py",
        &[("here/bot.py", bot), ("common/util.py", "#"), ("-rival/util.py", "#")],
    );
    check("python3 bot.py", &[("bot.py", "shelve.open('book')"), ("book.db", "1")]);
    check("python3 bot.py", &[("bot.py", "for it in os.listdir(): pass"), ("any.dat", "1")]);
    check(
        "node 'bot (1).js'",
        &[
            ("bot (1).js", "const map = require('./hlt/map')"),
            ("hlt/map.js", "//"),
            ("-hlt/old.js", "//"),
        ],
    );
    check(
        "sh run.sh",
        &[("run.sh", "cd src # not old\nexec python3 a.py"), ("src/a.py", "#"), ("-old/a.py", "#")],
    );
    check(
        "cd ada && python3 bot.py",
        &[("ada/bot.py", "#"), ("-bot.py", "#"), ("-bob/bot.py", "#")],
    );
}

#[test]
fn compiled_code_may_read_any_data_near_it() {
    check(
        "./build/bot",
        &[
            ("build/bot", &format!("{PROGRAM}src/main.cpp\0cannot openscripts.luafailed\0")),
            ("build/libhlt.so", PROGRAM),
            ("weights.txt", "1"),
            ("data/deep/book.bin", "\0"),
            ("scripts.lua", "--"),
            ("-build/CMakeFiles/main.o", PROGRAM),
            ("-build/old_bot", PROGRAM),
            ("-src/main.cpp", "//"),
            ("-CMakeLists.txt", "#"),
            ("-README.md", "#"),
            ("-notes.txt", "1"),
            ("-plot.py", "#"),
            ("-.git/index", "\0"),
            ("-games.csv", "game,observation,seed"),
            ("-printed.txt", "Beginning run 1, seed 5"),
            ("-replays/a.hlt", "\0"),
        ],
    );
    check(
        "java MyBot",
        &[
            ("MyBot.class", "\0"),
            ("MyBot$1.class", "\0"),
            ("hlt/Ship.class", "\0"),
            ("-MyBot.java", "//"),
        ],
    );
    check("java -cp v1 MyBot", &[("v1/MyBot.class", "\0"), ("-MyBot.class", "\0")]);
}

#[test]
fn a_bot_whose_files_are_not_all_known_is_in_doubt() {
    let root = folder(&[("bot", PROGRAM), ("bot.py", "open('3.dat')"), ("3.dat", "1")]);
    (0..=MOST_FILES).for_each(|number| write(root.path(), &format!("much/{number}.dat"), "1"));
    let doubt = |command| watch(command, root.path()).doubt().unwrap_or_default();
    assert_eq!(doubt("python3 bot.py"), "");
    assert!(doubt("./bot").ends_with("holds too much to be checked"));
    assert_eq!(parts("./bot", root.path(), ""), ["3.dat", "bot"]);
    assert_eq!(doubt("python3 -m elsewhere"), "its code was not found");
}

/// Plays `games` times, and calls `game` with a count of the attempts. Gives that count.
fn play(watch: &FileWatch, games: u32, game: impl Fn(u32)) -> Result<u32> {
    let attempts = AtomicU32::new(0);
    let attempt = || {
        game(attempts.fetch_add(1, Ordering::Relaxed));
        Ok(())
    };
    (0..games).try_for_each(|_| play_watched(&[("ada", watch)], attempt))?;
    Ok(attempts.into_inner())
}

const WRITER: &str = "open('trace.txt'); open('book.txt'); open(f'{name}.csv'); import util";

#[test]
fn what_a_bot_writes_in_every_game_is_no_change() {
    let root = folder(&[
        ("bot.py", WRITER),
        ("trace.txt", "old"),
        ("book.txt", "1"),
        ("seat-7.csv", "old"),
    ]);
    let first = watch("python3 bot.py", root.path());
    let attempts = play(&first, 6, |attempt| {
        let random_name = format!("{}.csv", char::from(b'a' + attempt as u8));
        for name in ["trace.txt", &format!("seat-{attempt}.csv"), &random_name] {
            write(root.path(), name, &format!("game {attempt}"));
        }
    });
    assert!((7..=8).contains(&attempts.unwrap()));

    write(root.path(), "seat-7.csv", "from another command");
    let differences = || {
        watch("python3 bot.py", root.path()).differences(&first.fingerprints(), &first.outputs())
    };
    assert_eq!(differences(), [""; 0]);
    write(root.path(), "book.txt", "2");
    assert!(matches!(&differences()[..], [file] if file.ends_with("book.txt")));
}

#[test]
fn an_old_log_that_a_bot_only_empties_is_no_change() {
    let root = folder(&[("bot.py", WRITER), ("trace.txt", "old")]);
    let empty = |attempt| {
        let file = fs::File::create(root.path().join("trace.txt")).unwrap();
        file.set_modified(
            std::time::UNIX_EPOCH + std::time::Duration::from_secs(attempt as u64 * 10),
        )
        .unwrap();
    };
    assert_eq!(play(&watch("python3 bot.py", root.path()), 2, empty), Ok(3));
}

#[test]
fn a_change_by_anyone_else_ends_the_run() {
    for (name, text) in
        [("util.py", "2"), ("book.txt", "2"), ("book.txt", ""), ("trace.txt", "new")]
    {
        let root = folder(&[("bot.py", WRITER), ("util.py", "1"), ("book.txt", "1")]);
        let change = |attempt| {
            if attempt == 2 {
                write(root.path(), name, text)
            }
        };
        let message =
            play(&watch("python3 bot.py", root.path()), 3, change).unwrap_err().to_string();
        assert!(message.starts_with("`ada` has changed (") && message.contains(name), "{message}");
    }
}

#[test]
fn a_game_during_which_a_file_was_changed_and_restored_is_played_again() {
    let root = folder(&[("bot.py", WRITER), ("util.py", "1")]);
    let restore = |attempt| {
        if attempt == 1 {
            let file = fs::File::options().write(true).open(root.path().join("util.py")).unwrap();
            file.set_modified(std::time::UNIX_EPOCH).unwrap();
        }
    };
    assert_eq!(play(&watch("python3 bot.py", root.path()), 3, restore), Ok(4));
}

#[test]
fn weights_that_a_trainer_keeps_writing_are_no_log() {
    let root = folder(&[("bot.py", "np.load('net.npy')"), ("net.npy", "\0")]);
    let (bot, version) = (watch("python3 bot.py", root.path()), AtomicU32::new(1));
    let train = || {
        write(
            root.path(),
            "net.npy",
            &"\0".repeat(1 + version.fetch_add(1, Ordering::Relaxed) as usize),
        )
    };
    bot.fingerprints();
    std::thread::scope(|scope| {
        // A game lasts until the trainer has written, and a while longer.
        let run = scope.spawn(|| {
            play(&bot, 1, |_| {
                let seen = version.load(Ordering::Relaxed);
                while version.load(Ordering::Relaxed) < seen + 100 {
                    std::thread::sleep(std::time::Duration::from_millis(5));
                }
            })
        });
        while !run.is_finished() {
            train();
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        assert!(run.join().unwrap().unwrap_err().to_string().contains("net.npy"));
    });
}

#[test]
fn a_worker_needs_the_same_bot_and_not_the_same_logs() {
    let client =
        folder(&[("bot.py", WRITER), ("util.py", "1"), ("book.txt", "1"), ("trace.txt", "mine")]);
    let manifest = serde_json::to_value(watch("python3 bot.py", client.path()).manifest()).unwrap();
    let on_worker = |files: &[(&str, &str)]| {
        let worker = folder(&[&[("bot.py", WRITER), ("trace.txt", "theirs")], files].concat());
        let mut manifest = manifest.clone();
        manifest["id"] = fastrand::u64(..).into();
        manifest["origin"]["folder"] = worker.path().to_str().into();
        let watch = FileWatch::of_manifest(serde_json::from_value(manifest).unwrap());
        let outcome = play(&watch, 2, |attempt| {
            write(worker.path(), "trace.txt", &"x".repeat(1 + attempt as usize))
        });
        outcome.err().map(|error| error.to_string()).unwrap_or_default()
    };
    assert_eq!(on_worker(&[("util.py", "1"), ("book.txt", "1")]), "");
    assert!(on_worker(&[("util.py", "2"), ("book.txt", "1")]).ends_with("util.py)"));
    assert!(on_worker(&[("util.py", "1"), ("book.txt", "2")]).ends_with("book.txt)"));
    assert!(on_worker(&[("util.py", "1")]).starts_with("its copy of `ada` is not the one"));
}
