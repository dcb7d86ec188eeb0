//! What a league's builds and sandboxes do that only the real command shows.

use std::{fs, os::unix::fs::PermissionsExt};

use serde_json::Value;

use crate::support::{Folder, SALTERN};

const BOT: &str = "#!/bin/sh\necho bot; yes '' | head -99; cat >/dev/null\n";

fn league() -> Folder {
    let folder = Folder::new();
    fs::create_dir(folder.path("ada")).unwrap();
    assert_eq!(folder.run(SALTERN, &["league", "new", "l"]).status, 0);
    folder.write(
        "l/league.toml",
        "version = 1\n[games]\nplayers = [2]\nsizes = [8]\n[[house]]\nbot = 'idle'",
    );
    folder
}

fn entrant(folder: &Folder) -> Value {
    folder.run(SALTERN, &["league", "table", "l", "--json"]).json()["entrants"][0].take()
}

#[test]
fn a_hand_in_cannot_call_saltern_though_it_is_installed_beside_cargo() {
    let folder = league();
    let bin = folder.path("home/.cargo/bin");
    fs::create_dir_all(&bin).unwrap();
    for name in ["cargo", "saltern"] {
        fs::write(bin.join(name), BOT).unwrap();
        fs::set_permissions(bin.join(name), PermissionsExt::from_mode(0o755)).unwrap();
    }
    let status_of = |program: &str| {
        folder.write("ada/MyBot", format!("#!/bin/sh\nexec {program}\n"));
        let path = format!("{}:{}", bin.display(), std::env::var("PATH").unwrap());
        let mut add = folder.command(SALTERN, &["league", "add", "l", "ada"]);
        add.env("HOME", folder.path("home")).env("PATH", path).output().unwrap();
        entrant(&folder)["status"].take()
    };
    assert_eq!(status_of("saltern"), "check_failed");
    assert_eq!(status_of("cargo"), "playing");
}

#[test]
fn a_full_disk_is_not_the_students_failure() {
    let folder = league();
    folder.write("ada/install.sh", "head -c 3000000 /dev/urandom >data");
    folder.write("ada/MyBot", BOT);
    // The league's builds get a disk of 1 MiB, in a namespace that ends with this command.
    let script = "mkdir -p l/builds && mount -t tmpfs -o size=1m small l/builds \
                  && exec \"$0\" league add l ada";
    let is_root = rustix::process::geteuid().is_root();
    let mut words = vec!["--mount", "sh", "-c", script, SALTERN];
    if !is_root {
        words.splice(..0, ["--map-current-user", "--keep-caps"]);
    }
    let run = folder.run("unshare", &words);
    assert!((run.stdout + &run.stderr).contains("No space left on device"), "{}", run.stderr);
    assert_eq!(entrant(&folder)["status"], "waiting");
    assert_eq!(folder.run(SALTERN, &["league", "run", "l", "--games", "0"]).status, 0);
    assert_eq!(entrant(&folder)["status"], "playing");
}
