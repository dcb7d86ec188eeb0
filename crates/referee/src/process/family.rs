//! Starting bots, and making sure that nothing they start outlives the game.
//!
//! Each bot leads a process group, which is killed when the bot is dropped or this process gets
//! SIGINT or SIGTERM. If this process dies in any other way, a watchdog in the group kills it. On
//! Linux, processes that left their group are found by a mark in their environment.

use std::{
    io,
    os::unix::process::CommandExt,
    process::{Child, Command, Stdio},
    sync::{
        Mutex, MutexGuard, PoisonError,
        atomic::{AtomicU64, Ordering},
    },
};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use signal_hook::{consts, iterator::Signals, low_level::emulate_default_handler};

const MARK: &str = "SALTERN_GAME";
/// Waits for the end of its input, which comes when this process dies.
const WATCHDOG: &str = "trap '' HUP INT TERM; read line; kill -9 0";

static GROUPS: Mutex<Vec<Pid>> = Mutex::new(Vec::new());

fn groups() -> MutexGuard<'static, Vec<Pid>> {
    GROUPS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Makes SIGINT and SIGTERM kill every bot before they end this process. Call it once, from a
/// program's `main`.
pub fn stop_bots_on_signals() -> io::Result<()> {
    stop_bots_on_signals_then(|| ())
}

/// As [`stop_bots_on_signals`], with `last_words` called between the bots' end and this process's.
pub fn stop_bots_on_signals_then(last_words: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let mut signals = Signals::new([consts::SIGINT, consts::SIGTERM])?;
    let watch = move || {
        let Some(signal) = signals.forever().next() else { return };
        // The lock is never released, so no game can go on to record these deaths as faults.
        let groups = groups();
        for &group in groups.iter() {
            let _ = kill_process_group(group, Signal::KILL);
        }
        kill_strays(&format!("{MARK}={}-", std::process::id()));
        last_words();
        let _ = emulate_default_handler(signal);
    };
    std::thread::Builder::new().name("signals".to_owned()).spawn(watch).map(drop)
}

/// The processes of one game. Drop it after its bots.
pub(crate) struct Family {
    mark: String,
}

impl Family {
    pub fn new() -> Self {
        static GAMES: AtomicU64 = AtomicU64::new(0);
        Self { mark: format!("{}-{}.", std::process::id(), GAMES.fetch_add(1, Ordering::Relaxed)) }
    }

    pub(super) fn start(&self, command: &str) -> io::Result<Group> {
        let mut groups = groups();
        let mut bot = shell(command);
        bot.env(MARK, &self.mark).process_group(0).stdout(Stdio::piped()).stderr(Stdio::piped());
        let leader = bot.spawn()?;
        groups.push(Pid::from_child(&leader));
        let mut watchdog = shell(WATCHDOG);
        watchdog.process_group(leader.id() as i32).stdout(Stdio::null()).stderr(Stdio::null());
        // It cannot join a group that has died already, which needs no watching.
        Ok(Group { leader, watchdog: watchdog.spawn().ok() })
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        kill_strays(&format!("{MARK}={}", self.mark));
    }
}

fn shell(script: &str) -> Command {
    let mut shell = Command::new("/bin/sh");
    shell.arg0("sh").arg("-c").arg(script).stdin(Stdio::piped());
    shell
}

/// A bot's process group, which dies when this is dropped.
pub(super) struct Group {
    pub leader: Child,
    watchdog: Option<Child>,
}

impl Drop for Group {
    fn drop(&mut self) {
        let id = Pid::from_child(&self.leader);
        {
            let mut groups = groups();
            // The leader has not been waited for, so no other process can have its id.
            let _ = kill_process_group(id, Signal::KILL);
            groups.retain(|&group| group != id);
        }
        for child in self.watchdog.iter_mut().chain([&mut self.leader]) {
            let _ = child.kill();
            let _ = child.wait();
        }
    }
}

/// Kills every process with a variable that starts with `mark`. Without `/proc` it finds none.
fn kill_strays(mark: &str) {
    for entry in std::fs::read_dir("/proc").into_iter().flatten().flatten() {
        let Some(pid) =
            entry.file_name().to_str().and_then(|name| Pid::from_raw(name.parse().ok()?))
        else {
            continue;
        };
        let environment = std::fs::read(entry.path().join("environ")).unwrap_or_default();
        if environment
            .split(|&byte| byte == 0)
            .any(|variable| variable.starts_with(mark.as_bytes()))
        {
            let _ = kill_process(pid, Signal::KILL);
        }
    }
}
