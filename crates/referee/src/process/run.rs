//! Running a command that is no bot, such as a bot's build, under the same control.

use std::{
    io::{self, ErrorKind},
    time::{Duration, Instant},
};

use super::{CHUNK, Launcher, Pipes, ShellCommand, clock::TICK, is_interrupted, system};

/// How much of the output is kept, half from its start and half from its end.
const KEPT_OUTPUT: usize = 1 << 20;

/// How a command of [`run_command`] ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Exit {
    /// With status 0.
    Succeeded,
    /// With another status, or by a signal.
    Failed,
    /// It was killed at its time limit.
    TimedOut,
    /// It broke this limit of its wrapper's.
    OverLimit(String),
}

/// Runs `command` without input for at most `limit` by the wall clock, and then kills whatever it
/// started. It returns stdout and stderr together, without the middle if they pass 1 MiB. An
/// interrupt gives an error of that kind.
pub fn run_command(command: &ShellCommand, limit: Duration) -> io::Result<(Exit, String)> {
    let mut launcher = Launcher::default();
    // Only one pipe keeps the order in which the two were written.
    let merge = if cfg!(unix) { "exec 2>&1; " } else { "" };
    let command = ShellCommand { line: format!("{merge}{}", command.line), ..command.clone() };
    let (mut child, mut monitor) = launcher.start(&command)?;
    child.close_stdin();
    let (started, mut monitored, mut output) = (Instant::now(), Instant::now(), Vec::new());
    let mut open = Pipes { stdin: false, stdout: true, stderr: true };
    let mut read = |child: &mut system::Child, timeout| {
        let ready = system::wait(vec![(open, child)], timeout)?[0];
        open.stdout &= !ready.stdout || child.read_stdout(&mut output).ok() != Some(0);
        open.stderr &= !ready.stderr || child.read_stderr(&mut output).ok() != Some(0);
        if output.len() > 2 * KEPT_OUTPUT {
            cut_middle(&mut output);
        }
        io::Result::Ok(ready != Pipes::default())
    };
    let exit = loop {
        read(&mut child, TICK)?;
        let success = child.exit_success();
        if success.is_some() || monitored.elapsed() >= 2 * TICK {
            monitored = Instant::now();
            if let Some(reason) =
                monitor.as_mut().and_then(|monitor| monitor.broken_limit(child.id()))
            {
                break Some(Exit::OverLimit(reason));
            }
        }
        match success {
            _ if is_interrupted() => break None,
            Some(success) => break Some(if success { Exit::Succeeded } else { Exit::Failed }),
            None if started.elapsed() > limit => break Some(Exit::TimedOut),
            None => {}
        }
    };
    child.kill();
    for _ in 0..KEPT_OUTPUT / CHUNK {
        if !read(&mut child, Duration::ZERO)? {
            break;
        }
    }
    cut_middle(&mut output);
    Ok((exit.ok_or(ErrorKind::Interrupted)?, String::from_utf8_lossy(&output).into_owned()))
}

fn cut_middle(output: &mut Vec<u8>) {
    if output.len() > KEPT_OUTPUT {
        output.drain(KEPT_OUTPUT / 2..output.len() - KEPT_OUTPUT / 2);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_runs_in_its_folder_until_it_ends_or_its_time_does() {
        let (show, hang) = if cfg!(windows) {
            ("type", "for /L %i in (0,0,1) do @rem")
        } else {
            ("cat", "sleep 600")
        };
        let run = |line: &str, limit| {
            let folder = Some(std::path::Path::new("src").canonicalize().unwrap());
            run_command(&ShellCommand { folder, ..ShellCommand::new(line) }, limit).unwrap()
        };
        let (exit, output) = run(&format!("{show} lib.rs"), Duration::MAX);
        assert_eq!(
            (exit, output.lines().next()),
            (Exit::Succeeded, include_str!("../lib.rs").lines().next())
        );
        let (exit, output) = run("echo no>&2&& exit 3", Duration::MAX);
        assert_eq!((exit, output.trim()), (Exit::Failed, "no"));
        assert_eq!(run(hang, Duration::from_millis(50)).0, Exit::TimedOut);
    }
}
