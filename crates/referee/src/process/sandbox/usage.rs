//! Measuring what a sandbox uses. Control groups would do this, but an ordinary user may have none.

use std::{
    fs::{self, File},
    os::{fd::AsRawFd, unix::fs::MetadataExt},
    path::{Path, PathBuf},
};

use rustix::fs::fstatvfs;

use super::Sandbox;
use crate::process::Monitor;

/// Empty files take none of a tmpfs's size, but each takes memory.
const MOST_FILES: u64 = 100_000;

/// A little over the limit, so that filling it shows as passing the limit.
pub(super) fn tmpfs_bytes(sandbox: &Sandbox) -> u64 {
    (sandbox.disk_mib + 1) << 20
}

pub(super) struct UsageMonitor {
    sandbox: Sandbox,
    /// The sandbox's file system, once it has been set up. It stays readable after the bot's end.
    root: Option<File>,
}

impl UsageMonitor {
    pub fn new(sandbox: &Sandbox) -> Self {
        Self { sandbox: sandbox.clone(), root: None }
    }

    /// The root folder of the child of `bwrap`, which is the sandbox's first process.
    fn find_root(&self, bwrap: u32) -> Option<File> {
        let parent = |process: &Path| {
            let stat = fs::read(process.join("stat")).ok()?;
            let stat = String::from_utf8_lossy(&stat);
            stat.rsplit_once(") ")?.1.split(' ').nth(1)?.parse().ok()
        };
        // The newest processes usually come last.
        let processes = processes(Path::new("/proc"));
        let mut children = processes.iter().rev().filter(|it| parent(it) == Some(bwrap));
        children.find_map(|child| {
            let root = File::open(child.join("root")).ok()?;
            let size = fstatvfs(&root).ok()?;
            (size.f_blocks * size.f_frsize == tmpfs_bytes(&self.sandbox)).then_some(root)
        })
    }
}

impl Monitor for UsageMonitor {
    fn broken_limit(&mut self, pid: u32) -> Option<String> {
        if self.root.is_none() {
            self.root = self.find_root(pid);
        }
        let root = self.root.as_ref()?;
        let Sandbox { memory_mib, processes: most_tasks, disk_mib, .. } = self.sandbox;
        let disk = fstatvfs(root).ok()?;
        let output = self.sandbox.output.iter().flat_map(fs::metadata).map(|it| it.blocks() * 512);
        if output.fold((disk.f_blocks - disk.f_bfree) * disk.f_frsize, u64::max) > disk_mib << 20 {
            return Some(format!("it wrote more than the limit of {disk_mib} MiB of files"));
        }
        if disk.f_files - disk.f_ffree > MOST_FILES {
            return Some(format!("it made more than the limit of {MOST_FILES} files"));
        }
        let inside = processes(Path::new(&format!("/proc/self/fd/{}/proc", root.as_raw_fd())));
        let tasks: Vec<_> = inside.iter().map(|it| processes(&it.join("task"))).collect();
        if tasks.iter().map(Vec::len).sum::<usize>() as u64 > most_tasks {
            return Some(format!(
                "it ran more than the limit of {most_tasks} processes and threads"
            ));
        }
        // A process's first thread may have ended, and then shows no memory.
        let is_over = |kib: &dyn Fn(&PathBuf) -> Option<u64>| {
            tasks.iter().filter_map(|it| it.iter().find_map(kib)).sum::<u64>() > memory_mib << 10
        };
        let resident = |task: &PathBuf| sum(task, "status", &["RssAnon:", "RssShmem:", "VmSwap:"]);
        // This counts the pages that forks share only once, but is slow to read.
        let share = |task: &PathBuf| {
            sum(task, "smaps_rollup", &["Pss_Anon:", "Pss_Shmem:", "SwapPss:"]).or(resident(task))
        };
        (is_over(&resident) && is_over(&share))
            .then(|| format!("it used more than the limit of {memory_mib} MiB of memory"))
    }
}

fn processes(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let numbered = entries.filter(|it| it.file_name().as_encoded_bytes()[0].is_ascii_digit());
    numbered.map(|entry| entry.path()).collect()
}

fn sum(task: &Path, file: &str, fields: &[&str]) -> Option<u64> {
    // A process chooses its own name, which need not be UTF-8.
    let bytes = fs::read(task.join(file)).ok()?;
    let text = String::from_utf8_lossy(&bytes);
    let value = |field: &&str| {
        let line = text.lines().find_map(|line| line.strip_prefix(field))?;
        line.split_whitespace().next()?.parse::<u64>().ok()
    };
    fields.iter().map(value).sum()
}
