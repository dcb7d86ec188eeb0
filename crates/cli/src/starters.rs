//! The starter bots that `saltern new` writes. They all play the same game.

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Language {
    /// Needs Python 3.9 or later
    Python,
    /// Needs CMake, and GCC, Clang or MSVC
    #[value(alias = "c++")]
    Cpp,
    /// Needs a JDK, 17 or later
    Java,
    /// Needs Node.js 18 or later
    #[value(alias = "js")]
    Javascript,
    /// Needs Cargo
    Rust,
}

#[derive(Clone, Copy)]
pub(crate) enum Shell {
    Unix,
    Windows,
}

impl Shell {
    pub const NATIVE: Self = if cfg!(windows) { Self::Windows } else { Self::Unix };
}

pub(crate) struct Starter {
    /// Each file's path and text. The one to edit comes first.
    pub files: &'static [(&'static str, &'static str)],
    build: &'static [&'static str],
    /// The bot's command, by [`Shell`].
    run: [&'static str; 2],
    /// A line that writes to the f-log.
    log: &'static str,
}

macro_rules! source {
    ($language:literal, $name:literal) => {
        ($name, include_str!(concat!("../starters/", $language, "/", $name)))
    };
}

impl Language {
    pub fn starter(self) -> Starter {
        match self {
            Self::Python => Starter {
                files: &[source!("python", "bot.py"), source!("python", "halite.py")],
                build: &[],
                run: ["python3 bot.py", "python bot.py"],
                log: r#"game.log(ship.cell, f"cargo {ship.cargo}")"#,
            },
            Self::Cpp => Starter {
                files: &[
                    source!("cpp", "MyBot.cpp"),
                    source!("cpp", "halite.hpp"),
                    source!("cpp", "CMakeLists.txt"),
                ],
                build: &["cmake -B build", "cmake --build build --config Release"],
                run: ["build/MyBot", r"build\MyBot.exe"],
                log: r#"game.log(ship.cell, "cargo " + std::to_string(ship.cargo));"#,
            },
            Self::Java => Starter {
                files: &[source!("java", "MyBot.java"), source!("java", "Game.java")],
                build: &["javac MyBot.java Game.java"],
                run: ["java MyBot"; 2],
                log: r#"game.log(ship.cell(), "cargo " + ship.cargo());"#,
            },
            Self::Javascript => Starter {
                files: &[source!("javascript", "MyBot.js"), source!("javascript", "halite.js")],
                build: &[],
                run: ["node MyBot.js"; 2],
                log: "game.log(ship.cell, `cargo ${ship.cargo}`);",
            },
            Self::Rust => Starter {
                files: &[
                    ("src/main.rs", include_str!("../starters/rust/main.rs")),
                    ("src/halite.rs", include_str!("../starters/rust/halite.rs")),
                    // Under its own name, Cargo would leave its folder out of a source package.
                    ("Cargo.toml", include_str!("../starters/rust/manifest.toml")),
                ],
                build: &["cargo build --release"],
                run: ["target/release/bot", r"target\release\bot.exe"],
                log: r#"game.log(ship.cell, &format!("cargo {}", ship.cargo));"#,
            },
        }
    }
}

impl Starter {
    /// The commands that build it and play its first game. Double quotes suit every shell.
    pub fn commands(&self, shell: Shell) -> Vec<String> {
        let play = format!("saltern play \"{}\" random", self.run[shell as usize]);
        self.build.iter().map(|&line| line.to_owned()).chain([play]).collect()
    }

    pub fn readme(&self) -> String {
        include_str!("../starters/README.md.in")
            .replace("{strategy}", self.files[0].0)
            .replace("{unix}", &self.commands(Shell::Unix).join("\n"))
            .replace("{windows}", &self.commands(Shell::Windows).join("\n"))
            .replace("{log}", self.log)
    }
}
