//! The walls, tried by bounded commands against files and a listener that the tests set up.

use std::{net::TcpListener, sync::Arc, time::Duration};

use super::*;
use crate::{Exit, run_command};

fn run(sandbox: Sandbox, line: &str) -> (Exit, String) {
    let command = ShellCommand { wrapper: Some(Arc::new(sandbox)), ..ShellCommand::new(line) };
    run_command(&command, Duration::from_secs(300)).unwrap()
}

#[test]
fn it_has_no_rights_and_none_of_our_environment_or_processes() {
    // Cargo sets this variable for tests. The signal 0 only asks whether a process is within reach.
    let line = format!(
        "cat /proc/[0-9]*/environ | grep -c CARGO_MANIFEST_DIR; [ $(id -u) != 0 ] && echo user; \
         kill -0 {} 2>/dev/null || echo apart; unshare -U true 2>/dev/null || echo flat; \
         grep Seccomp: /proc/self/status",
        std::process::id()
    );
    assert!(std::env::var_os("CARGO_MANIFEST_DIR").is_some());
    assert_eq!(run(Sandbox::default(), &line).1, "0\nuser\napart\nflat\nSeccomp:\t2\n");
}

#[test]
fn only_a_sandbox_with_the_network_reaches_a_listener() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let line = format!("bash -c ': >/dev/tcp/127.0.0.1/{}'", listener.local_addr().unwrap().port());
    assert_eq!(run(Sandbox::default(), &line).0, Exit::Failed);
    assert!(listener.accept().is_err());
    assert_eq!(run(Sandbox { network: true, ..Sandbox::default() }, &line).0, Exit::Succeeded);
    assert!(listener.accept().is_ok());
}

#[test]
fn each_limit_is_named_when_it_is_passed() {
    let small = Sandbox { memory_mib: 32, processes: 12, disk_mib: 4, ..Sandbox::default() };
    // Each of these holds 12 MiB, so only their sum is over the limit.
    let memory = "for i in 1 2 3 4; do dd if=/dev/zero bs=12M count=1 | sleep 200 & done; wait";
    for (line, limit) in [
        (memory, "32 MiB of memory"),
        ("for i in $(seq 16); do sleep 200 & done; wait", "12 processes and threads"),
        ("head -c 3M /dev/zero >a; head -c 3M /dev/zero >/tmp/b; sleep 200", "4 MiB of files"),
    ] {
        let (exit, output) = run(small.clone(), line);
        assert!(matches!(&exit, Exit::OverLimit(it) if it.ends_with(limit)), "{exit:?} {output}");
    }
    let within = "head -c 3M /dev/zero >a; dd if=a bs=12M | sleep 0.2; echo done >/dev/stderr";
    assert_eq!(run(small, within).0, Exit::Succeeded);
}
