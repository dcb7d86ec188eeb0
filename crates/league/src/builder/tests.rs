//! Builds and check games of small bots, in real sandboxes.

use std::fs;

use tempfile::TempDir;

use super::*;

/// It answers every turn, and gives no order.
const SHELL_BOT: &str = "#!/bin/sh\necho bot; yes '' | head -99; cat >/dev/null\n";
const PYTHON_BOT: &str = "import sys\nprint('bot' + '\\n' * 99, flush=True)\nsys.stdin.read()\n";

struct Class {
    folder: TempDir,
    settings: BuildSettings,
    limits: BotLimits,
    languages: Vec<Language>,
    isolation: Isolation,
}

impl Class {
    fn new() -> Self {
        let (settings, limits) = Default::default();
        let folder = TempDir::new().unwrap();
        Self { folder, settings, limits, languages: Vec::new(), isolation: Isolation::Sandbox }
    }

    fn builder(&self) -> Builder<'_> {
        let Self { settings, limits, languages, isolation, .. } = self;
        let (store, hidden) = (self.folder.path().join("l/builds"), self.folder.path().join("l"));
        Builder { settings, limits, languages, isolation: *isolation, store, hidden }
    }

    fn build(&self, files: &[(&str, &str)]) -> Result<Build> {
        self.builder().build(&hand_in(files), None)
    }

    #[track_caller]
    fn assert_plays(&self, build: &Build) {
        let bot = build.outcome.as_ref().unwrap();
        let mut rules = JobSettings { turn_timeout_ms: None, ..JobSettings::default() };
        rules.constants = rules.constants.with_turn_limit(3);
        assert!(self.builder().is_built(bot));
        assert_eq!(self.builder().check(bot, 8, rules), Ok(None), "{build:?}");
    }

    #[track_caller]
    fn plays(&self, files: &[(&str, &str)]) -> Build {
        let build = self.build(files).unwrap();
        self.assert_plays(&build);
        build
    }
}

fn hand_in(files: &[(&str, &str)]) -> HandIn {
    HandIn(files.iter().map(|(path, text)| (path.to_string(), text.as_bytes().to_vec())).collect())
}

#[test]
fn a_bot_runs_in_its_own_folder_with_all_that_was_handed_in() {
    let source = format!("open('../data/map')\nopen('bot-0.log', 'w')\n{PYTHON_BOT}");
    let files = [("my work/data/map", ""), ("my work/src/mybot.py", &source)];
    for isolation in [Isolation::Sandbox, Isolation::None] {
        let build = Class { isolation, ..Class::new() }.plays(&files);
        assert_eq!((&*build.main_file, &*build.language), ("my work/src/mybot.py", "Python"));
        assert!(build.notes.is_empty());
    }
}

#[test]
fn a_second_bot_is_named_and_can_be_asked_for() {
    let (class, files) = (Class::new(), [("MyBot.py", "exit()"), ("final/MyBot.py", PYTHON_BOT)]);
    let notes = class.build(&files).unwrap().notes;
    assert_eq!(notes, ["it holds several bots: `MyBot.py` is used, and not `final/MyBot.py`"]);
    let build = class.builder().build(&hand_in(&files), Some("final/MyBot.py")).unwrap();
    class.assert_plays(&build);

    let mut zipped = hand_in(&files[..1]);
    zipped.0.insert("final.zip".to_owned(), hand_in(&files[1..]).to_zip().unwrap());
    assert!(class.builder().build(&zipped, None).unwrap().notes[0].ends_with("not `final.zip`"));
}

#[test]
fn a_lone_source_file_and_a_launcher_play() {
    let class = Class::new();
    assert_eq!(class.plays(&[("agent.py", PYTHON_BOT), ("report.pdf", "")]).main_file, "agent.py");
    let launcher = "import subprocess, sys\nsubprocess.Popen([sys.executable, 'player.py'])\n";
    let player = format!("import time\ntime.sleep(0.3)\n{PYTHON_BOT}");
    class.plays(&[("MyBot.py", launcher), ("player.py", &player)]);
}

#[test]
fn a_build_goes_on_after_install_fails_and_scripts_may_come_from_windows() {
    let script = "\u{feff}cp source MyBot\r\necho no luck\r\nexit 1\r\n";
    let files = [("Install.sh", script), ("source", &SHELL_BOT.replace('\n', "\r\n"))];
    for isolation in [Isolation::Sandbox, Isolation::None] {
        let class = Class { isolation, ..Class::new() };
        let build = class.plays(&files);
        assert!(build.notes[0].starts_with("install.sh failed") && build.log.contains("no luck"));
        let reason = class.build(&files[..1]).unwrap().outcome.unwrap_err();
        assert!(reason.starts_with("install.sh failed") && reason.ends_with("no luck"), "{reason}");
    }
}

#[test]
fn cpp_takes_c_files_and_leaves_an_old_copy_out() {
    let main = "#include <stdio.h>\nint turns();\nint main() { puts(\"bot\");\n\
        for (int i = 0; i < turns(); i++) puts(\"\");\nfflush(stdout); while (getchar() >= 0); }";
    let util = "int turns() { return 99; }";
    Class::new().plays(&[("MyBot.cpp", main), ("util.c", util), ("old/MyBot.cpp", main)]);
}

#[test]
fn java_finds_a_class_by_name_and_reads_a_windows_comment() {
    let main = b"// caf\xe9\npublic class MyBot { public static void main(String[] a) throws Exception {\n\
        Class.forName(\"Plan\"); System.out.println(\"bot\" + \"\\n\".repeat(99));\n\
        while (System.in.read() >= 0); } }";
    let (class, mut files) = (Class::new(), hand_in(&[("Plan.java", "\u{feff}class Plan {}")]));
    files.0.insert("MyBot.java".to_owned(), main.to_vec());
    let build = class.builder().build(&files, None).unwrap();
    class.assert_plays(&build);
    assert!(build.notes[0].ends_with("save it as UTF-8"));
}

#[test]
fn the_first_error_survives_a_flood_of_warnings() {
    let mut class = Class::new();
    let build = "echo 'a:1: error: first'; yes 'a:2: warning: later' | head -c 3000000; false";
    let language = format!("name = 'X'\nfile = 'MyBot.x'\nrun = 'true'\nbuild = \"{build}\"");
    class.languages.push(toml::from_str(&language).unwrap());
    let build = class.build(&[("src/MyBot.x", "")]).unwrap();
    assert!(build.log.contains("\na:1: error: first\n"));
    let reason = build.outcome.unwrap_err();
    assert!(reason.starts_with("the build of `src/MyBot.x` failed\n    a:1: error: first"));
}

#[test]
fn a_missing_tool_is_the_machines_error() {
    for isolation in [Isolation::Sandbox, Isolation::None] {
        let mut class = Class { isolation, ..Class::new() };
        let tools = class.folder.path().join("tools");
        let (tool, files) = (tools.join("run"), [("MyBot.x", "")]);
        let language = format!("name = 'X'\nfile = 'MyBot.x'\nrun = '{}'", tool.display());
        class.languages.push(toml::from_str(&language).unwrap());
        let error = class.build(&files).unwrap_err().to_string();
        assert!(error.starts_with(&format!("X needs `{}`", tool.display())), "{error}");

        hand_in(&[("run", SHELL_BOT)]).write_exact(&tools).unwrap();
        for path in [&tools, &tool] {
            crate::hand_in::set_mode(path, 0o755).unwrap();
        }
        saltern_referee::wait_for_starting_processes();
        class.settings.tools.push(tools);
        let bot = class.plays(&files).outcome.unwrap();
        fs::write(&tool, "#!/bin/sh\nexec /gone/run\n").unwrap();
        saltern_referee::wait_for_starting_processes();
        let error = class.builder().check(&bot, 8, JobSettings::default()).unwrap_err();
        assert!(error.to_string().contains("cannot start"), "{error}");
        fs::remove_file(&tool).unwrap();
        assert!(!class.builder().is_built(&bot));
        assert!(class.builder().check(&bot, 8, JobSettings::default()).is_err());
    }
}

#[test]
fn a_hand_in_at_the_limit_of_files_may_add_more_in_its_build() {
    let mut files = hand_in(&[("install.sh", "cp source MyBot"), ("source", SHELL_BOT)]);
    files.0.extend((2..crate::hand_in::MAX_FILES).map(|index| (index.to_string(), vec![1])));
    let class = Class::new();
    class.assert_plays(&class.builder().build(&files, None).unwrap());
}
