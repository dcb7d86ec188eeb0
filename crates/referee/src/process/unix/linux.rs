//! Linux's table of processes, in `/proc`. A process that exits while it is read is left out.

use std::{fs, time::Duration};

use crate::process::clock::ProcessActivity;

/// The unit of times in `/proc`, which the kernel fixes whatever its own timer's rate.
const CLOCK_TICK: Duration = Duration::from_millis(10);

/// The processes with an environment variable whose `NAME=VALUE` starts with `prefix`.
pub(super) fn with_variable(prefix: &str) -> Vec<u32> {
    let has_variable = |pid: &u32| {
        let environment = fs::read(format!("/proc/{pid}/environ")).unwrap_or_default();
        environment.split(|&byte| byte == 0).any(|variable| variable.starts_with(prefix.as_bytes()))
    };
    ids_in("/proc").filter(has_variable).collect()
}

/// `leader`, the `others`, and all their descendants.
pub(super) fn family(leader: u32, others: &[u32]) -> Vec<u32> {
    let (mut family, mut unvisited) = (Vec::new(), [&[leader], others].concat());
    while let Some(pid) = unvisited.pop() {
        if family.contains(&pid) {
            continue;
        }
        family.push(pid);
        for thread in ids_in(&format!("/proc/{pid}/task")) {
            let children = read(&format!("/proc/{pid}/task/{thread}/children"));
            unvisited.extend(children.split(' ').filter_map(|child| child.parse::<u32>().ok()));
        }
    }
    family
}

pub(super) fn activity(processes: &[u32]) -> ProcessActivity {
    let mut activity = ProcessActivity::default();
    for pid in processes {
        // Fields 14 to 17 of proc_pid_stat(5): the time of all its threads and finished children.
        let stat = read(&format!("/proc/{pid}/stat"));
        let ticks = fields(&stat).skip(11).take(4).filter_map(|field| field.parse::<u32>().ok());
        activity.cpu += ticks.map(|ticks| CLOCK_TICK * ticks).sum();
        for thread in ids_in(&format!("/proc/{pid}/task")) {
            let stat = read(&format!("/proc/{pid}/task/{thread}/stat"));
            activity.runnable += u32::from(fields(&stat).next() == Some("R"));
        }
    }
    activity
}

/// The fields from the third, the state, on. The second is a name, which may hold anything.
fn fields(stat: &str) -> impl Iterator<Item = &str> {
    stat.rsplit(')').next().unwrap_or_default().split_whitespace()
}

fn read(path: &str) -> String {
    String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned()
}

fn ids_in(folder: &str) -> impl Iterator<Item = u32> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok())
}
