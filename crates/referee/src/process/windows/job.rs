//! A job object around one bot. Windows kills every process in it when its handle closes, which it
//! also does when this process dies.
//!
//! The process is created in its job by one call. `std::process` and `process-wrap` can only add it
//! afterwards, and leave it behind if this process is killed in between.

use std::{
    ffi::OsStr,
    io,
    os::windows::{
        ffi::OsStrExt,
        io::{AsRawHandle, FromRawHandle, OwnedHandle, RawHandle},
    },
    path::{Path, PathBuf},
    ptr::{null, null_mut},
    sync::{Mutex, PoisonError},
    time::{Duration, Instant},
};

use windows_sys::{
    Wdk::System::SystemInformation::{NtQuerySystemInformation, SystemProcessInformation},
    Win32::{
        Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation, WAIT_OBJECT_0},
        System::{JobObjects::*, Pipes::CreatePipe, Threading::*, WindowsProgramming::*},
    },
};

use crate::process::{
    CHUNK,
    clock::{ProcessActivity, TICK},
};

/// The most processes of one bot whose threads are counted.
const MAX_PROCESSES: usize = 1024;

/// The error of the last call, if its `result` says that it failed.
pub(super) fn check(result: i32) -> io::Result<()> {
    if result == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// The two ends of a pipe that holds as much as one on Linux: first the one to read.
pub(super) fn pipe() -> io::Result<(OwnedHandle, OwnedHandle)> {
    let (mut read, mut write) = (null_mut(), null_mut());
    // SAFETY: on success both are open handles that nothing else owns.
    unsafe {
        check(CreatePipe(&mut read, &mut write, null(), CHUNK as u32))?;
        Ok((OwnedHandle::from_raw_handle(read), OwnedHandle::from_raw_handle(write)))
    }
}

pub(super) struct Job {
    job: OwnedHandle,
    leader: OwnedHandle,
    id: u32,
}

impl Job {
    /// Starts `cmd.exe` with `arguments`, and `stdio` as its only inherited handles.
    pub fn start(
        arguments: &str,
        folder: Option<&Path>,
        stdio: [OwnedHandle; 3],
    ) -> io::Result<Self> {
        let root = std::env::var_os("SystemRoot").unwrap_or_else(|| r"C:\Windows".into());
        let shell = wide(Path::new(&root).join(r"System32\cmd.exe"));
        let mut line = wide(format!("cmd.exe {arguments}"));
        let folder = folder.map(plain_path).transpose()?.map(wide);
        let job = new_job()?;
        let (jobs, handles) =
            ([job.as_raw_handle()], stdio.each_ref().map(|pipe| pipe.as_raw_handle()));
        let mut startup = STARTUPINFOEXW::default();
        let info = &mut startup.StartupInfo;
        (info.cb, info.dwFlags) = (size_of::<STARTUPINFOEXW>() as u32, STARTF_USESTDHANDLES);
        [info.hStdInput, info.hStdOutput, info.hStdError] = handles;
        // With a hidden console of its own, a bot does not get our Ctrl-C.
        let flags = EXTENDED_STARTUPINFO_PRESENT | CREATE_NO_WINDOW;
        let mut started = PROCESS_INFORMATION::default();
        // SAFETY: the handles are open, the strings end in NUL, and the list's memory has the size
        // that Windows asked for. All of them outlive the list's last use. On success `started`
        // holds two handles that nothing else owns.
        unsafe {
            for handle in handles {
                check(SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT))?;
            }
            let mut size = 0;
            InitializeProcThreadAttributeList(null_mut(), 2, 0, &mut size);
            let mut memory = vec![0_usize; size.div_ceil(size_of::<usize>())];
            let list = memory.as_mut_ptr().cast();
            check(InitializeProcThreadAttributeList(list, 2, 0, &mut size))?;
            startup.lpAttributeList = list;
            let set = |name: u32, value: &[RawHandle]| {
                let (name, size, value) =
                    (name as usize, size_of_val(value), value.as_ptr().cast());
                check(UpdateProcThreadAttribute(list, 0, name, value, size, null_mut(), null()))
            };
            let result = set(PROC_THREAD_ATTRIBUTE_HANDLE_LIST, &handles)
                .and_then(|()| set(PROC_THREAD_ATTRIBUTE_JOB_LIST, &jobs))
                .and_then(|()| {
                    check(CreateProcessW(
                        shell.as_ptr(),
                        line.as_mut_ptr(),
                        null(),
                        null(),
                        1,
                        flags,
                        null(),
                        folder.as_ref().map_or(null(), Vec::as_ptr),
                        (&raw const startup).cast(),
                        &mut started,
                    ))
                });
            DeleteProcThreadAttributeList(list);
            result?;
            drop(OwnedHandle::from_raw_handle(started.hThread));
            let leader = OwnedHandle::from_raw_handle(started.hProcess);
            Ok(Self { job, leader, id: started.dwProcessId })
        }
    }

    pub fn id(&self) -> u32 {
        self.id
    }

    /// Whether `cmd.exe`, which ends with its command, succeeded, once it has exited.
    pub fn exit_success(&self) -> Option<bool> {
        let (leader, mut status) = (self.leader.as_raw_handle(), 0);
        // SAFETY: the handle is open.
        let exited = unsafe {
            WaitForSingleObject(leader, 0) == WAIT_OBJECT_0
                && GetExitCodeProcess(leader, &mut status) != 0
        };
        exited.then_some(status == 0)
    }

    pub fn activity(&self) -> ProcessActivity {
        let mut totals = JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default();
        self.query(JobObjectBasicAccountingInformation, &mut totals);
        let mut members = ProcessList { assigned: 0, listed: 0, ids: [0; MAX_PROCESSES] };
        self.query(JobObjectBasicProcessIdList, &mut members);
        ProcessActivity {
            cpu: Duration::from_nanos((totals.TotalUserTime + totals.TotalKernelTime) as u64 * 100),
            runnable: runnable_threads(&members.ids[..MAX_PROCESSES.min(members.listed as usize)]),
        }
    }

    /// Fills in `answer`, a struct of integers, or leaves it as it is.
    fn query<T>(&self, class: JOBOBJECTINFOCLASS, answer: &mut T) {
        let (job, answer) = (self.job.as_raw_handle(), std::ptr::from_mut(answer).cast());
        // SAFETY: the handle is open, and the call writes at most the given size.
        unsafe { QueryInformationJobObject(job, class, answer, size_of::<T>() as u32, null_mut()) };
    }

    pub fn kill(&self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.job.as_raw_handle(), 1) };
    }
}

/// `JOBOBJECT_BASIC_PROCESS_ID_LIST`, with room for the list.
#[repr(C)]
struct ProcessList {
    assigned: u32,
    listed: u32,
    ids: [usize; MAX_PROCESSES],
}

fn new_job() -> io::Result<OwnedHandle> {
    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    // Without the second, a bot that crashes waits for a dialog to be closed, and so times out.
    limits.BasicLimitInformation.LimitFlags =
        JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
    let (class, size) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
    // SAFETY: a handle that is not null is open and has no other owner. `limits` has `size` bytes.
    unsafe {
        let handle = CreateJobObjectW(null(), null());
        check(i32::from(!handle.is_null()))?;
        let job = OwnedHandle::from_raw_handle(handle);
        check(SetInformationJobObject(handle, class, (&raw const limits).cast(), size))?;
        Ok(job)
    }
}

/// An absolute path without the `\\?\` of `canonicalize`, with which `cmd.exe` would run in
/// `C:\Windows` instead.
fn plain_path(folder: &Path) -> io::Result<PathBuf> {
    let plain = folder.to_str().and_then(|text| text.strip_prefix(r"\\?\"));
    let on_a_drive = plain.filter(|text| text.get(1..2) == Some(":"));
    let folder = std::path::absolute(on_a_drive.map_or(folder, Path::new))?;
    if folder.as_os_str().as_encoded_bytes().starts_with(br"\\") {
        return Err(io::Error::other(
            "cmd.exe cannot run in a network folder without a drive letter",
        ));
    }
    Ok(folder)
}

fn wide(text: impl AsRef<OsStr>) -> Vec<u16> {
    text.as_ref().encode_wide().chain([0]).collect()
}

/// How many threads of `processes` are on a core or waiting for one. Windows lists only all the
/// machine's threads at once, so the bots of all games share one list for a tick.
fn runnable_threads(processes: &[usize]) -> u32 {
    static LATEST: Mutex<Option<(Instant, Vec<usize>)>> = Mutex::new(None);
    let mut latest = LATEST.lock().unwrap_or_else(PoisonError::into_inner);
    latest.take_if(|(time, _)| time.elapsed() >= TICK);
    let (_, owners) = latest.get_or_insert_with(|| (Instant::now(), owners_of_runnable_threads()));
    owners.iter().filter(|owner| processes.contains(owner)).count() as u32
}

fn owners_of_runnable_threads() -> Vec<usize> {
    /// Ready, Running, Standby and DeferredReady of the kernel's `KTHREAD_STATE`.
    const RUNNABLE: [u32; 4] = [1, 2, 3, 7];
    let (mut memory, mut size) = (Vec::<u64>::new(), 0);
    // SAFETY: the call writes at most the memory's size, and otherwise says how much it needs.
    while unsafe {
        let (buffer, room) = (memory.as_mut_ptr().cast(), size_of_val(&memory[..]) as u32);
        NtQuerySystemInformation(SystemProcessInformation, buffer, room, &mut size) < 0
    } {
        if size as usize <= size_of_val(&memory[..]) {
            return Vec::new();
        }
        // Twice as much, since threads start meanwhile.
        memory.resize(2 * size as usize / size_of::<u64>(), 0);
    }
    let mut owners = Vec::new();
    let mut entry = memory.as_ptr().cast::<SYSTEM_PROCESS_INFORMATION>();
    loop {
        // SAFETY: the call succeeded, so the memory holds a chain of entries, each followed by its
        // threads. Wine does not align them.
        unsafe {
            let process = entry.read_unaligned();
            let first = entry.add(1).cast::<SYSTEM_THREAD_INFORMATION>();
            let threads = (0..process.NumberOfThreads as usize)
                .map(|index| first.add(index).read_unaligned());
            let runnable = threads.filter(|thread| RUNNABLE.contains(&thread.ThreadState));
            owners.extend(runnable.map(|_| process.UniqueProcessId as usize));
            if process.NextEntryOffset == 0 {
                return owners;
            }
            entry = entry.byte_add(process.NextEntryOffset as usize);
        }
    }
}
