//! Measuring what a sandbox uses. Control groups would do this, but an ordinary user may have none.

use std::{
    collections::HashMap,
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
    /// The largest size in KiB that each shared anonymous mapping has had, by its inode.
    shared: HashMap<u64, u64>,
}

impl UsageMonitor {
    pub fn new(sandbox: &Sandbox) -> Self {
        Self { sandbox: sandbox.clone(), root: None, shared: HashMap::new() }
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
        let mut children = processes.iter().rev().filter(|process| parent(process) == Some(bwrap));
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
        let output =
            self.sandbox.output.iter().flat_map(fs::metadata).map(|file| file.blocks() * 512);
        if output.fold((disk.f_blocks - disk.f_bfree) * disk.f_frsize, u64::max) > disk_mib << 20 {
            return Some(format!("it wrote more than the limit of {disk_mib} MiB of files"));
        }
        if disk.f_files - disk.f_ffree > MOST_FILES {
            return Some(format!("it made more than the limit of {MOST_FILES} files"));
        }
        let inside = processes(Path::new(&format!("/proc/self/fd/{}/proc", root.as_raw_fd())));
        let tasks: Vec<_> = inside.iter().map(|process| processes(&process.join("task"))).collect();
        if tasks.iter().map(Vec::len).sum::<usize>() as u64 > most_tasks {
            return Some(format!(
                "it ran more than the limit of {most_tasks} processes and threads"
            ));
        }
        // A process's first thread may have ended, and then shows no memory.
        let total = |kib: &dyn Fn(&PathBuf) -> Option<u64>| -> u64 {
            tasks.iter().filter_map(|threads| threads.iter().find_map(kib)).sum()
        };
        // The pages of a shared mapping stay when no process has them resident, so all of it counts.
        let mut shared = HashMap::new();
        let mappings = tasks.iter().filter_map(|threads| threads.iter().find_map(shared_mappings));
        for (inode, kib) in mappings.flatten() {
            let size = shared.entry(inode).or_insert(self.shared.get(&inode).copied().unwrap_or(0));
            *size = kib.max(*size);
        }
        let shared_kib = shared.values().fold(0, |sum: u64, kib| sum.saturating_add(*kib));
        self.shared = shared;
        let resident = |task: &PathBuf| sum(task, "status", &["RssAnon:", "VmSwap:"]);
        // This counts the pages that forks share only once, but is slow to read.
        let share = |task: &PathBuf| {
            sum(task, "smaps_rollup", &["Pss_Anon:", "SwapPss:"]).or(resident(task))
        };
        let is_over = |kib: u64| kib.saturating_add(shared_kib) > memory_mib << 10;
        (is_over(total(&resident)) && is_over(total(&share)))
            .then(|| format!("it used more than the limit of {memory_mib} MiB of memory"))
    }
}

/// The inode and extent in KiB of each shared anonymous mapping, unless the thread has ended.
#[expect(clippy::ptr_arg, reason = "it is given to `find_map`")]
fn shared_mappings(task: &PathBuf) -> Option<Vec<(u64, u64)>> {
    let maps = fs::read(task.join("maps")).ok().filter(|maps| !maps.is_empty())?;
    let mapping = |line: &str| {
        let [range, _, offset, _, inode, ..] = line.split(' ').collect::<Vec<_>>()[..] else {
            return None;
        };
        let (start, end) = range.split_once('-')?;
        let [start, end, offset] =
            [start, end, offset].map(|hex| u64::from_str_radix(hex, 16).ok());
        Some((inode.parse().ok()?, (end? - start?).saturating_add(offset?) >> 10))
    };
    let is_shared =
        |line: &&str| line.ends_with("/zero (deleted)") || line.contains("[anon_shmem:");
    Some(String::from_utf8_lossy(&maps).lines().filter(is_shared).filter_map(mapping).collect())
}

fn processes(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let numbered = entries.filter(|entry| entry.file_name().as_encoded_bytes()[0].is_ascii_digit());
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
