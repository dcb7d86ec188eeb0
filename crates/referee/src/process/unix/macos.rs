//! macOS's table of processes, through libproc.

#![expect(unsafe_code, reason = "system calls")]

use std::time::Duration;

use crate::process::clock::ProcessActivity;

const MAX_GROUP: usize = 1024;

/// macOS has no cheap way to read other processes' environments, so this finds none.
pub(super) fn with_variable(_prefix: &str) -> Vec<u32> {
    Vec::new()
}

/// The process group of `leader`, and the `others`.
pub(super) fn family(leader: u32, others: &[u32]) -> Vec<u32> {
    let mut group = [0_u32; MAX_GROUP];
    let size = size_of_val(&group) as i32;
    // SAFETY: the call writes at most `size` bytes.
    unsafe { libc::proc_listpgrppids(leader as i32, group.as_mut_ptr().cast(), size) };
    group.iter().chain(others).copied().filter(|&pid| pid != 0).collect()
}

#[expect(deprecated, reason = "libc would have a crate added for this one function")]
pub(super) fn activity(processes: &[u32]) -> ProcessActivity {
    // Times are in ticks, which are nanoseconds only on Intel.
    let mut tick = libc::mach_timebase_info { numer: 1, denom: 1 };
    // SAFETY: the call fills in `tick`.
    unsafe { libc::mach_timebase_info(&mut tick) };
    let mut activity = ProcessActivity::default();
    for &pid in processes {
        // SAFETY: zeroes are a valid `proc_taskinfo`, and the call writes at most its size. It
        // leaves the zeroes if the process has gone.
        let task = unsafe {
            let mut task: libc::proc_taskinfo = std::mem::zeroed();
            let size = size_of_val(&task) as i32;
            libc::proc_pidinfo(pid as i32, libc::PROC_PIDTASKINFO, 0, (&raw mut task).cast(), size);
            task
        };
        let ticks = task.pti_total_user + task.pti_total_system;
        activity.cpu += Duration::from_nanos(ticks) * tick.numer / tick.denom;
        activity.runnable += task.pti_numrunning as u32;
    }
    activity
}
