//! Scripted bots for Windows, which has no `sh`: this test program, run with `--scripted-bot NAME`.
//!
//! It follows `NAME.json`, as the conformance data describes it, and copies its input to `NAME.in`.
//! With `"child": FILE` in a step it first starts a process that locks the file and sleeps.

use std::{
    fs::{self, File},
    io::{Write, stderr, stdin, stdout},
    process::{Command, exit},
    time::Duration,
};

use serde_json::Value;

/// The test harness writes to stdout, so a bot must take over before `main`.
#[used]
#[expect(unsafe_code, reason = "the C runtime calls the functions in this section")]
#[unsafe(link_section = ".CRT$XCU")]
static BEFORE_MAIN: extern "C" fn() = take_over;

extern "C" fn take_over() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.first().map(String::as_str) {
        Some("--scripted-bot") => drop(play(&arguments[1])),
        Some("--echo") => println!("{}", Value::from(&arguments[1..])),
        Some("--lock") => {
            let file = File::create(&arguments[1]).unwrap();
            file.lock().unwrap();
            fs::write(format!("{}.held", arguments[1]), "").unwrap();
            std::thread::sleep(Duration::from_secs(600));
        }
        _ => return,
    }
    exit(0);
}

/// The command that runs this program.
pub fn command() -> String {
    saltern_formats::shell::quote(std::env::current_exe().unwrap().to_str().unwrap())
}

fn play(name: &str) -> Option<()> {
    let script: Value = serde_json::from_slice(&fs::read(format!("{name}.json")).unwrap()).unwrap();
    let mut copy = File::create(format!("{name}.in")).unwrap();
    // Reads `count` lines, and gives the numbers in the last.
    let mut take = |count: usize| {
        let (mut text, mut last) = (String::new(), 0);
        for _ in 0..count {
            last = text.len();
            stdin().read_line(&mut text).ok().filter(|&length| length > 0)?;
        }
        copy.write_all(text.as_bytes()).unwrap();
        Some(text[last..].split_whitespace().flat_map(str::parse).collect::<Vec<usize>>())
    };
    let players = take(2)?[0];
    let height = take(players + 1)?[1];
    take(height)?;
    perform(&script["name"]);
    for turn in 0.. {
        take(1)?;
        for _ in 0..players {
            let player = take(1)?;
            take(player[1] + player[2])?;
        }
        let cells = take(1)?[0];
        take(cells)?;
        perform(script["turns"].get(turn).unwrap_or(&Value::from("")));
    }
    None
}

fn perform(step: &Value) {
    if let Some(file) = step["child"].as_str() {
        #[expect(clippy::zombie_processes, reason = "it is left behind on purpose")]
        Command::new(std::env::current_exe().unwrap()).args(["--lock", file]).spawn().unwrap();
        while !fs::exists(format!("{file}.held")).unwrap() {
            std::thread::sleep(Duration::from_millis(10));
        }
    }
    std::thread::sleep(Duration::from_millis(step["sleep_ms"].as_f64().unwrap_or(0.0) as u64));
    let repeats = step["stderr_repeat"].as_u64().unwrap_or(1) as usize;
    stderr().write_all(step["stderr"].as_str().unwrap_or("").repeat(repeats).as_bytes()).unwrap();
    let line = step.as_str().map(|line| format!("{line}\n"));
    stdout().write_all(line.as_deref().or(step["raw"].as_str()).unwrap_or("").as_bytes()).unwrap();
    stdout().flush().unwrap();
    if let Some(status) = step["exit"].as_i64() {
        exit(status as i32);
    }
}
