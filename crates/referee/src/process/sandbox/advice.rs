//! The step that gives this machine a sandbox, when none can start.

use std::{fs, path::Path, process::Command};

/// The first bubblewrap that can limit a tmpfs and forbid further user namespaces.
const OLDEST: (u32, u32) = (0, 8);

pub(super) fn for_this_machine() -> String {
    let bwrap = super::toolchains::find("bwrap").and_then(|path| path.canonicalize().ok());
    let bwrap = bwrap.unwrap_or_else(|| "/usr/bin/bwrap".into());
    let version = Command::new(&bwrap).arg("--version").output().map(|output| output.stdout);
    let setting = |name: &str| fs::read_to_string(Path::new("/proc/sys").join(name)).ok();
    step(&bwrap, &String::from_utf8_lossy(&version.unwrap_or_default()), setting)
}

fn step(bwrap: &Path, version: &str, setting: impl Fn(&str) -> Option<String>) -> String {
    let is = |name: &str, value: &str| setting(name).is_some_and(|text| text.trim() == value);
    let number = version.trim().rsplit(' ').next().unwrap_or_default();
    let parts: Vec<u32> = number.split('.').map_while(|part| part.parse().ok()).collect();
    let allow = |setting: &str| {
        format!(
            "The system allows no user namespaces. Allow them with:\n  \
             echo {setting} | sudo tee /etc/sysctl.d/60-bwrap.conf && sudo sysctl --system"
        )
    };
    if matches!(parts[..], [major, minor, ..] if (major, minor) < OLDEST) {
        format!(
            "It needs bubblewrap 0.8 or later, and this is {number}. Install conda-forge's with \
             micromamba, mamba or conda:\n  \
             sudo \"$(which micromamba)\" create -y -p /opt/bubblewrap -c conda-forge bubblewrap\n  \
             sudo ln -s /opt/bubblewrap/bin/bwrap /usr/local/bin/"
        )
    } else if is("kernel/apparmor_restrict_unprivileged_userns", "1") {
        format!(
            "AppArmor keeps bubblewrap from making a user namespace. Allow that with:\n  \
             echo 'abi <abi/4.0>, profile bwrap \"{}\" flags=(unconfined) {{ userns, }}' \
             | sudo tee /etc/apparmor.d/bwrap\n  \
             sudo apparmor_parser -r /etc/apparmor.d/bwrap",
            bwrap.display()
        )
    } else if is("kernel/unprivileged_userns_clone", "0") {
        allow("kernel.unprivileged_userns_clone=1")
    } else if is("user/max_user_namespaces", "0") {
        allow("user.max_user_namespaces=15000")
    } else {
        "It needs Linux 5.14 or later, and new namespaces, which most containers do not allow"
            .to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_obstacle_has_its_step() {
        for (version, name, value, expected) in [
            ("0.6.1", "", "", "this is 0.6.1. Install conda-forge's"),
            ("0.9.0", "kernel/apparmor_restrict_unprivileged_userns", "1\n", "bwrap \"/b/bwrap\""),
            ("0.10.0", "kernel/unprivileged_userns_clone", "0\n", "userns_clone=1 | sudo tee"),
            ("0.10.0", "user/max_user_namespaces", "0\n", "max_user_namespaces=15000"),
            ("0.8.0", "kernel/apparmor_restrict_unprivileged_userns", "0\n", "containers"),
        ] {
            let setting = |asked: &str| (asked == name).then(|| value.to_owned());
            let step = step("/b/bwrap".as_ref(), &format!("bubblewrap {version}\n"), setting);
            assert!(step.contains(expected), "{step}");
        }
    }
}
