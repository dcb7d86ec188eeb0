//! A scratch folder in which to run the programs, and scripted bots.

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use serde_json::Value;
use tempfile::TempDir;

pub const HALITE: &str = env!("CARGO_BIN_EXE_halite");
pub const SALTERN: &str = env!("CARGO_BIN_EXE_saltern");

pub struct Folder(TempDir);

pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|_| panic!("no JSON in {:?}: {}", self.stdout, self.stderr))
    }

    #[track_caller]
    pub fn fails(&self, status: i32, message: &str) {
        // Windows has other words for it, in the user's language.
        let missing = std::io::Error::from_raw_os_error(2).to_string();
        let stderr = self.stderr.replace(&missing, "No such file or directory (os error 2)");
        assert!(stderr.contains(message), "expected {message:?} in: {}", self.stderr);
        assert_eq!(self.status, status, "{}", self.stderr);
    }
}

impl Drop for Folder {
    /// A failed test shows the engine's logs, which say why a bot was terminated.
    fn drop(&mut self) {
        if std::thread::panicking() {
            for name in self.game_files().iter().filter(|name| name.contains("errorlog-")).take(4) {
                eprintln!(
                    "{name}: {:.2000}",
                    fs::read_to_string(self.path(name)).unwrap_or_default()
                );
            }
        }
    }
}

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// The replays and logs below the folder, by name.
    pub fn game_files(&self) -> Vec<String> {
        let entries = walkdir::WalkDir::new(self.0.path())
            .into_iter()
            .map(|entry| entry.unwrap().into_path());
        let ours = entries.filter(|path| {
            path.extension().is_some_and(|it| it == "hlt" || it == "log" || it == "tmp")
        });
        let mut names: Vec<_> = ours
            .map(|path| {
                path.strip_prefix(&self.0).unwrap().display().to_string().replace('\\', "/")
            })
            .collect();
        names.sort();
        names
    }

    pub fn command(&self, program: &str, arguments: &[impl AsRef<str>]) -> Command {
        #[cfg(unix)]
        let_children_hear_ctrl_c();
        let mut command = Command::new(program);
        command.args(arguments.iter().map(AsRef::as_ref)).current_dir(&self.0).stdin(Stdio::null());
        command
    }

    pub fn run(&self, program: &str, arguments: &[impl AsRef<str>]) -> Run {
        let output = self.command(program, arguments).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run {
            status: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    /// Writes `./bot0`, `./bot1`, … for scripts as the conformance data describes them, and returns
    /// their commands. Each copies its input to `botK.in`.
    #[cfg(unix)]
    pub fn bots(&self, scripts: &[Value]) -> Vec<String> {
        use std::os::unix::fs::PermissionsExt;

        let write = |(seat, script): (usize, &Value)| {
            let turns = script["turns"]
                .as_array()
                .unwrap()
                .iter()
                .map(|turn| format!("frame; {}\n", step(turn)));
            let text = format!(
                "{LISTENER}{}\n{}while frame; do echo; done\n",
                step(&script["name"]),
                turns.collect::<String>()
            );
            self.write(&format!("bot{seat}.sh"), text);
            // A copy made by another process cannot be "busy" in one of this test's forks.
            assert_eq!(self.run("cp", &[format!("bot{seat}.sh"), format!("bot{seat}")]).status, 0);
            fs::set_permissions(
                self.path(&format!("bot{seat}")),
                fs::Permissions::from_mode(0o755),
            )
            .unwrap();
            format!("./bot{seat}")
        };
        scripts.iter().enumerate().map(write).collect()
    }

    /// The same as batch files, whose commands are `bot0`, `bot1`, …
    #[cfg(windows)]
    pub fn bots(&self, scripts: &[Value]) -> Vec<String> {
        let write = |(seat, script): (usize, &Value)| {
            let (name, program) = (format!("bot{seat}"), crate::windows_bot::command());
            self.write(&format!("{name}.json"), script.to_string());
            self.write(&format!("{name}.bat"), format!("@{program} --scripted-bot {name}\r\n"));
            name
        };
        scripts.iter().enumerate().map(write).collect()
    }
}

#[cfg(unix)]
const LISTENER: &str = r#"#!/bin/sh
exec 3>"$0.in"
take() { n=$1; while [ $n -gt 0 ]; do IFS= read -r line || exit; printf '%s\n' "$line" >&3; n=$((n - 1)); done; }
frame() {
    take 1; p=$players
    while [ $p -gt 0 ]; do take 1; set -- $line; take $(($2 + $3)); p=$((p - 1)); done
    take 1; take $line
}
take 2; players=${line% *}; take $((players + 1)); take ${line#* }
"#;

#[cfg(unix)]
fn step(step: &Value) -> String {
    let print = |text: &str| format!("printf %s '{}'", text.replace('\'', r"'\''"));
    if let Some(line) = step.as_str() {
        return print(&format!("{line}\n"));
    }
    let repeats = step["stderr_repeat"].as_u64().unwrap_or(1) as usize;
    let parts = [
        Some(":".to_owned()),
        step["sleep_ms"].as_f64().map(|time| format!("sleep {}", time / 1000.0)),
        step["stderr"].as_str().map(|text| print(&text.repeat(repeats)) + " >&2"),
        step["raw"].as_str().map(print),
        step["exit"].as_i64().map(|status| format!("exit {status}")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join("; ")
}

/// A script's background job ignores SIGINT, and its children would inherit that. A handler is not
/// inherited, so with one here they start with the default.
#[cfg(unix)]
fn let_children_hear_ctrl_c() {
    static ONCE: std::sync::Once = std::sync::Once::new();
    ONCE.call_once(|| {
        let always = std::sync::Arc::new(true.into());
        signal_hook::flag::register_conditional_default(signal_hook::consts::SIGINT, always)
            .unwrap();
    });
}

/// Waits for a child that has been told to end. Its output must fit into the pipes.
#[cfg(unix)]
pub fn ended(mut child: std::process::Child) -> std::process::Output {
    let began = Instant::now();
    while child.try_wait().unwrap().is_none() {
        if began.elapsed() > Duration::from_secs(60) {
            child.kill().unwrap();
            panic!("it did not end: {:?}", child.wait());
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    child.wait_with_output().unwrap()
}

pub fn conformance(part: &str) -> PathBuf {
    let own = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../testdata/conformance");
    std::env::var_os("SALTERN_CONFORMANCE").map_or_else(own, PathBuf::from).join(part)
}

/// A replay's JSON, read without any of our code.
pub fn replay_json(path: &Path) -> Value {
    let bytes = fs::read(path).unwrap();
    serde_json::from_slice(&zstd::decode_all(&bytes[..]).unwrap_or(bytes)).unwrap()
}

pub fn wait_until(what: &str, done: impl Fn() -> bool) {
    let began = Instant::now();
    while !done() {
        assert!(began.elapsed() < Duration::from_secs(60), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

pub fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(str::to_owned).collect()
}
