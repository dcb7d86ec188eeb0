//! The walls, tried by bounded commands against files and a listener that the tests set up.

use std::{fs, net::TcpListener, os::unix::fs::PermissionsExt, sync::Arc, time::Duration};

use super::*;
use crate::{Exit, run_command};

/// Fills 64 MiB, and never has more than 1 MiB of it resident.
const SHARED_MAPPING: &str = "/usr/bin/python3 -c '
import mmap, time
shared = mmap.mmap(-1, 64 << 20)
for _ in range(64):
    shared.write(bytes(1 << 20))
    shared.madvise(mmap.MADV_DONTNEED)
time.sleep(200)'";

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
        (SHARED_MAPPING, "32 MiB of memory"),
        ("for i in $(seq 16); do sleep 200 & done; wait", "12 processes and threads"),
        ("head -c 3M /dev/zero >a; head -c 3M /dev/zero >/tmp/b; sleep 200", "4 MiB of files"),
    ] {
        let (exit, output) = run(small.clone(), line);
        assert!(
            matches!(&exit, Exit::OverLimit(reason) if reason.ends_with(limit)),
            "{exit:?} {output}"
        );
    }
    let within = "head -c 3M /dev/zero >a; dd if=a bs=12M | sleep 0.2; echo done >/dev/stderr";
    assert_eq!(run(small, within).0, Exit::Succeeded);
}

#[test]
fn it_knows_its_user_and_localhost_and_stays_first_to_be_killed() {
    let line = "id -un; getent hosts localhost | head -c 10; echo; ls -d /etc/maven 2>/dev/null; \
                (echo 0 >/proc/self/oom_score_adj) 2>/dev/null; cat /proc/self/oom_score_adj";
    assert_eq!(run(Sandbox::default(), line).1, "bot\n127.0.0.1 \n1000\n");
}

#[test]
fn a_launchers_child_outlives_it_unless_the_launcher_fails() {
    assert_eq!(run(Sandbox::default(), "(sleep 0.3; echo child) &").1, "child\n");
    assert_eq!(run(Sandbox::default(), "sleep 600 & exit 1").0, Exit::Failed);
    let build = Sandbox { waits_for_children: false, ..Sandbox::default() };
    assert_eq!(run(build, "sleep 600 &").0, Exit::Succeeded);
}

#[test]
fn a_toolchain_is_shown_without_saltern() {
    let folder = tempfile::tempdir().unwrap();
    let packages = "versions/3/lib/python3.12/site-packages";
    let [own, other] = ["saltern", "numpy"].map(|name| format!("{packages}/{name}/__init__.py"));
    for file in ["bin/saltern", "bin/halite", "bin/tool", "versions/3/bin/saltern", &own, &other] {
        let path = folder.path().join("real").join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, format!("{file}\n")).unwrap();
        for path in path.ancestors().take_while(|path| path.starts_with(&folder)) {
            fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
        }
    }
    let tool = folder.path().join("link");
    std::os::unix::fs::symlink("real", &tool).unwrap();
    let line = format!("find {} ! -type d -exec cat {{}} + 2>/dev/null | sort", tool.display());
    let sandbox = Sandbox { tools: vec![tool], ..Sandbox::default() };
    assert!(sandbox.has("tool") && sandbox.has("sh") && !Sandbox::default().has("tool"));
    assert_eq!(run(sandbox, &line).1, format!("bin/tool\n{other}\n"));
}
