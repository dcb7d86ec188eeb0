//! What is done between `fork` and the start of bubblewrap, where nothing may allocate.

#![allow(unsafe_code, reason = "system calls")]

use std::{
    ffi::CString,
    io::{self, Write},
    os::{
        fd::AsRawFd,
        unix::{ffi::OsStrExt, process::CommandExt},
    },
    path::{Path, PathBuf},
    process::Command,
    ptr::null,
};

const NOBODY: u32 = 65534;

/// Calls that reach the user's keys, take memory that no process is charged for, or open rarely
/// needed parts of the kernel.
const DENIED: [libc::c_long; 11] = [
    libc::SYS_keyctl,
    libc::SYS_add_key,
    libc::SYS_request_key,
    libc::SYS_memfd_create,
    libc::SYS_shmget,
    libc::SYS_msgget,
    libc::SYS_semget,
    libc::SYS_io_uring_setup,
    libc::SYS_bpf,
    libc::SYS_perf_event_open,
    libc::SYS_userfaultfd,
];

/// The `AUDIT_ARCH_*` of linux/audit.h.
const ARCHITECTURE: Option<u32> = if cfg!(target_arch = "x86_64") {
    Some(0xC000_003E)
} else if cfg!(target_arch = "aarch64") {
    Some(0xC000_00B7)
} else {
    None
};

fn checked(status: libc::c_int) -> io::Result<()> {
    if status < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// Should the machine run out of memory, the kernel ends `command` and its children first.
pub(super) fn prefer_as_victim(command: &mut Command) {
    use rustix::fs::{Mode, OFlags, open};
    // SAFETY: the closure makes only system calls, on constant strings.
    unsafe {
        command.pre_exec(|| {
            let file = open(c"/proc/self/oom_score_adj", OFlags::WRONLY, Mode::empty())?;
            Ok(rustix::io::write(file, b"1000").map(drop)?)
        });
    }
}

/// Makes root's `command` run as nobody: root's id would own the system's files, and is exempt
/// from the limit on processes. Returns paths by which the command can still reach `sources`.
pub(super) fn leave_root<'a>(
    command: &mut Command,
    sources: impl Iterator<Item = &'a PathBuf>,
) -> io::Result<Vec<PathBuf>> {
    let is_root = rustix::process::geteuid().is_root();
    // They are mounted in a private copy of /sys, since no source lies there.
    let (mut reachable, mut mounts) = (Vec::new(), Vec::new());
    let text = |path: &Path| CString::new(path.as_os_str().as_bytes());
    for (index, source) in sources.enumerate() {
        let target = PathBuf::from(format!("/sys/{index}"));
        let named = |cause| io::Error::other(format!("{}: {cause}", source.display()));
        mounts.push((text(source)?, text(&target)?, source.metadata().map_err(named)?.is_dir()));
        reachable.push(if is_root { target } else { source.clone() });
    }
    if !is_root {
        return Ok(reachable);
    }
    // SAFETY: the closure makes only system calls, on strings that it owns and a zeroed `stat`.
    unsafe {
        command.pre_exec(move || {
            let (root, sys, tmpfs) = (c"/".as_ptr(), c"/sys".as_ptr(), c"tmpfs".as_ptr());
            checked(libc::unshare(libc::CLONE_NEWNS))?;
            checked(libc::mount(null(), root, null(), libc::MS_REC | libc::MS_PRIVATE, null()))?;
            checked(libc::mount(tmpfs, sys, tmpfs, 0, null()))?;
            for (source, target, is_folder) in &mounts {
                let (source, target) = (source.as_ptr(), target.as_ptr());
                checked(match is_folder {
                    true => libc::mkdir(target, 0o755),
                    false => libc::mknod(target, libc::S_IFREG, 0),
                })?;
                checked(libc::mount(source, target, null(), libc::MS_BIND | libc::MS_REC, null()))?;
            }
            // Only a pipe's owner can open it again, as /dev/stdin or /dev/stderr.
            for stream in 0..3 {
                let mut status: libc::stat = std::mem::zeroed();
                checked(libc::fstat(stream, &raw mut status))?;
                if status.st_mode & libc::S_IFMT == libc::S_IFIFO {
                    checked(libc::fchown(stream, NOBODY, NOBODY))?;
                }
            }
            checked(libc::setgroups(0, null()))?;
            checked(libc::setgid(NOBODY))?;
            checked(libc::setuid(NOBODY))
        });
    }
    Ok(reachable)
}

/// Gives bubblewrap a filter of system calls, and keeps every other open file from it.
pub(super) fn restrict(command: &mut Command) -> io::Result<()> {
    let (reader, mut writer) = io::pipe()?;
    writer.write_all(&filter()?)?;
    command.arg("--seccomp").arg(reader.as_raw_fd().to_string());
    // SAFETY: the closure makes only system calls, which take no pointers.
    unsafe {
        command.pre_exec(move || {
            let flags = libc::CLOSE_RANGE_CLOEXEC;
            checked(libc::syscall(libc::SYS_close_range, 3, u32::MAX, flags) as libc::c_int)?;
            checked(libc::fcntl(reader.as_raw_fd(), libc::F_SETFD, 0))
        });
    }
    Ok(())
}

/// A classic BPF program over `seccomp_data`. A denied call fails as if the kernel lacked it.
fn filter() -> io::Result<Vec<u8>> {
    const LOAD: u32 = libc::BPF_LD | libc::BPF_W | libc::BPF_ABS;
    const IF_EQUAL: u32 = libc::BPF_JMP | libc::BPF_JEQ;
    const IF_AT_LEAST: u32 = libc::BPF_JMP | libc::BPF_JGE;
    const X32_CALLS: u32 = 0x4000_0000;
    let architecture = ARCHITECTURE.ok_or(io::Error::other("it needs x86-64 or AArch64"))?;
    let deny = (libc::BPF_RET, 0, 0, libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32);
    let mut program = vec![(LOAD, 0, 0, 4), (IF_EQUAL, 1, 0, architecture), deny];
    program.extend([(LOAD, 0, 0, 0), (IF_AT_LEAST, 0, 1, X32_CALLS), deny]);
    program.extend(DENIED.iter().flat_map(|&call| [(IF_EQUAL, 0, 1, call as u32), deny]));
    program.push((libc::BPF_RET, 0, 0, libc::SECCOMP_RET_ALLOW));
    let bytes = |(code, if_true, if_false, value): (u32, u8, u8, u32)| {
        [&(code as u16).to_ne_bytes()[..], &[if_true, if_false], &value.to_ne_bytes()].concat()
    };
    Ok(program.into_iter().flat_map(bytes).collect())
}
