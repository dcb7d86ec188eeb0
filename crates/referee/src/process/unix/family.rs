//! Making sure that nothing a bot starts outlives the game.
//!
//! Each bot leads a process group. On Linux, a process that left its group is found by a mark in its
//! environment. If this process dies first, in any way, a watchdog kills both kinds.

use std::{
    io::{self, Write},
    os::unix::process::CommandExt,
    process::{Child, ChildStderr, ChildStdin, ChildStdout, Command, Stdio},
    sync::{Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant, SystemTime},
};

use rustix::process::{
    Pid, Signal, WaitId, WaitIdOptions, kill_process, kill_process_group, waitid,
};

use super::{process_table, shell};
use crate::process::clock::ProcessActivity;

/// Its value is `WATCHDOG-GAME-BOT.`, so that a prefix selects the processes of any of the three.
const MARK: &str = "SALTERN_GAME";
/// Each line of its input lists the groups. The input ends when this process dies. The search is
/// repeated for processes that fork meanwhile.
const WATCHDOG: &str = r#"
trap '' HUP INT TERM
while read -r line; do groups=$line; done
for group in $groups; do kill -9 "-$group"; done
for attempt in 1 2 3; do
    for file in $(printf '%s\n' /proc/[0-9]*/environ | xargs grep -lF "$1"); do
        pid=${file#/proc/}
        kill -9 "${pid%/environ}"
    done
done"#;
/// The least time between two searches for a bot's marked processes, which read every process.
const SEARCH_INTERVAL: Duration = Duration::from_secs(1);

/// One for all games, while any is being played.
static SHARED: Mutex<Option<Watchdog>> = Mutex::new(None);

fn watchdog() -> MutexGuard<'static, Option<Watchdog>> {
    SHARED.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Watchdog {
    process: Child,
    mark: String,
    groups: Vec<u32>,
    games_running: usize,
    games_started: u64,
}

impl Watchdog {
    fn start() -> io::Result<Self> {
        // A process id alone repeats in each container.
        let time = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        let mark = format!("{}.{time}-", std::process::id());
        let mut command = shell(WATCHDOG);
        command.arg("saltern-watchdog").arg(format!("{MARK}={mark}"));
        // It must outlive us even if our group is killed, or we are another engine's bot.
        command.process_group(0).env_remove(MARK).current_dir("/");
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        let process = command.spawn()?;
        Ok(Self { process, mark, groups: Vec::new(), games_running: 0, games_started: 0 })
    }

    fn change_groups(change: impl FnOnce(&mut Vec<u32>)) {
        if let Some(Self { process: Child { stdin: Some(input), .. }, groups, .. }) =
            &mut *watchdog()
        {
            change(groups);
            let list: Vec<String> = groups.iter().map(u32::to_string).collect();
            let _ = input.write_all((list.join(" ") + "\n").as_bytes());
        }
    }
}

/// The mark of one game's processes. Dropping it kills any that are left.
pub(super) struct GameMark {
    prefix: String,
    bots_started: usize,
}

impl GameMark {
    pub fn new() -> io::Result<Self> {
        let mut shared = watchdog();
        let running = shared.take().map_or_else(Watchdog::start, Ok)?;
        let watchdog = shared.insert(running);
        watchdog.games_running += 1;
        watchdog.games_started += 1;
        Ok(Self {
            prefix: format!("{}{}-", watchdog.mark, watchdog.games_started),
            bots_started: 0,
        })
    }
}

impl Drop for GameMark {
    fn drop(&mut self) {
        kill_all(process_table::with_variable(&format!("{MARK}={}", self.prefix)));
        let unneeded = watchdog().take_if(|watchdog| {
            watchdog.games_running -= 1;
            watchdog.games_running == 0
        });
        if let Some(Watchdog { mut process, .. }) = unneeded {
            let _ = process.kill();
            let _ = process.wait();
        }
    }
}

fn kill_all(processes: Vec<u32>) {
    for pid in processes.into_iter().filter_map(|pid| Pid::from_raw(pid as i32)) {
        let _ = kill_process(pid, Signal::KILL);
    }
}

/// A bot's command and all the processes that it starts, which die when this is dropped.
pub(super) struct Family {
    /// It is waited for only in [`Self::kill`], so until then no other process can have its id.
    leader: Child,
    mark: String,
    /// The processes that had the mark at the last search, whether or not their parents live.
    marked: Vec<u32>,
    searched: Option<Instant>,
    killed: bool,
}

impl Family {
    pub fn start(mut program: Command, game: &mut GameMark) -> io::Result<Self> {
        game.bots_started += 1;
        let mark = format!("{}{}.", game.prefix, game.bots_started);
        let starting = crate::process::STARTING.read();
        let leader = program.env(MARK, &mark).process_group(0).spawn()?;
        drop(starting);
        Watchdog::change_groups(|groups| groups.push(leader.id()));
        Ok(Self { leader, mark, marked: Vec::new(), searched: None, killed: false })
    }

    pub fn take_pipes(&mut self) -> Option<(ChildStdin, ChildStdout, ChildStderr)> {
        let Child { stdin, stdout, stderr, .. } = &mut self.leader;
        Some((stdin.take()?, stdout.take()?, stderr.take()?))
    }

    pub fn id(&self) -> u32 {
        self.leader.id()
    }

    /// Whether the leader succeeded, once it has exited.
    pub fn exit_success(&self) -> Option<bool> {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        let status = waitid(WaitId::Pid(Pid::from_child(&self.leader)), options).ok()??;
        Some(status.exit_status() == Some(0))
    }

    pub fn activity(&mut self) -> ProcessActivity {
        let activity = process_table::activity(&process_table::family(self.id(), &self.marked));
        // A family that seems to sleep may be waiting for a worker whose parent has gone.
        if activity.runnable == 0
            && self.searched.is_none_or(|searched| searched.elapsed() > SEARCH_INTERVAL)
        {
            self.marked = process_table::with_variable(&format!("{MARK}={}", self.mark));
            self.searched = Some(Instant::now());
        }
        activity
    }

    pub fn kill(&mut self) {
        if std::mem::replace(&mut self.killed, true) {
            return;
        }
        // These include any that left the group and cleared their environment too.
        let descendants = process_table::family(self.id(), &[]);
        let _ = kill_process_group(Pid::from_child(&self.leader), Signal::KILL);
        kill_all(descendants);
        Watchdog::change_groups(|groups| groups.retain(|&group| group != self.id()));
        let _ = self.leader.kill();
        let _ = self.leader.wait();
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        self.kill();
    }
}
