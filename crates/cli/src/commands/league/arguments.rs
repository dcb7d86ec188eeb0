//! The arguments of `saltern league`.

use std::path::PathBuf;

use saltern_league::DEFAULT_PORT;

use crate::runs::ExecutorArguments;

#[derive(clap::Subcommand)]
pub(crate) enum Action {
    /// Make a league's folder, with its settings in league.toml
    New(Folder),
    /// Give each student of a class list a row
    Enrol {
        #[command(flatten)]
        folder: Folder,
        /// The list, as Moodle, Canvas, Blackboard or Brightspace exports it
        #[arg(value_name = "FILE.csv")]
        list: PathBuf,
    },
    /// Take in hand-ins, and build and check them
    Add(AddArguments),
    /// Play games, and pick up new versions as they come
    Run {
        #[command(flatten)]
        games: GameArguments,
        /// Stop after N ranked games, and those that marks need [default: at Ctrl-C]
        #[arg(long = "games", value_name = "N")]
        count: Option<u64>,
    },
    /// Print the standings, and why hand-ins fail
    Table {
        #[command(flatten)]
        folder: Folder,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Write the marks as a spreadsheet, or the public pages as a static site
    Export {
        #[command(flatten)]
        folder: Folder,
        /// FILE.csv for the marks, or a folder for the site
        #[arg(short, long, value_name = "PATH")]
        output: PathBuf,
        /// Write the file that this site's gradebook imports
        #[arg(long = "for", value_name = "SITE")]
        site: Option<CourseSite>,
    },
    /// Show how each point of a student's mark came about
    Explain(Student),
    /// Give back the files of a version
    Fetch {
        #[command(flatten)]
        student: Student,
        /// The number of the version [default: the latest]
        #[arg(id = "number", value_name = "VERSION")]
        version: Option<u32>,
        /// A new folder, or FILE.zip [default: a folder named after the student and the version]
        #[arg(short, long, value_name = "PATH")]
        output: Option<PathBuf>,
    },
    /// Write the whole league into one file, even while it plays
    Backup {
        #[command(flatten)]
        folder: Folder,
        /// The backup, which is a zip
        #[arg(short, long, value_name = "FILE")]
        output: PathBuf,
    },
    /// Make a league in a new folder from a backup
    Restore {
        #[command(flatten)]
        folder: Folder,
        /// The backup
        #[arg(value_name = "FILE")]
        backup: PathBuf,
    },
    /// Serve the site, and play the games behind it
    Serve {
        #[command(flatten)]
        games: GameArguments,
        /// The port, or 0 for a free one
        #[arg(long, value_name = "N", default_value_t = DEFAULT_PORT)]
        port: u16,
        /// The address to listen on. The site has no TLS of its own: see docs/league-site.md
        #[arg(long, value_name = "H", default_value = "127.0.0.1")]
        host: String,
    },
    /// Print private links. A new link ends the one before it
    Invite(InviteArguments),
    /// Play a round robin of the marked versions, or the games that it lacks
    Final {
        #[command(flatten)]
        games: GameArguments,
        /// Begin anew with this seed, as to repeat a final [default: a secret random one]
        #[arg(long, value_name = "S")]
        seed: Option<u64>,
    },
    /// Take an entrant out of games, ranks and marks
    Withdraw {
        #[command(flatten)]
        student: Student,
        /// Put them back in
        #[arg(long)]
        undo: bool,
    },
    /// Set the alias by which public pages show an entrant
    Rename {
        #[command(flatten)]
        student: Student,
        /// The new alias
        alias: String,
    },
    /// Give a student a later deadline
    Extend {
        #[command(flatten)]
        student: Student,
        /// A date or a time, written as the deadline in league.toml is
        #[arg(required_unless_present = "undo")]
        until: Option<String>,
        /// Take the extension away
        #[arg(long, conflicts_with = "until")]
        undo: bool,
    },
    /// Make one row of two that are the same student
    Merge {
        #[command(flatten)]
        student: Student,
        /// The row that stays, and gets the other's ids, hand-ins and games
        into: String,
    },
    /// Say which of several bots in a hand-in is meant
    Pick {
        #[command(flatten)]
        student: Student,
        /// The bot's main file in the hand-in, such as final/MyBot.py
        file: String,
        /// The number of the version [default: the latest]
        #[arg(id = "number", long = "version", value_name = "N")]
        version: Option<u32>,
        /// Build and check it with your own rights
        #[arg(long)]
        no_sandbox: bool,
    },
    /// Put a student back to an earlier version
    Revert {
        #[command(flatten)]
        student: Student,
        /// The number of the version
        #[arg(id = "number", value_name = "VERSION")]
        version: u32,
        /// Let it count for marks and the final, though the deadline has passed
        #[arg(long)]
        on_time: bool,
    },
}

#[derive(clap::Args)]
pub(crate) struct Folder {
    /// The league's folder
    #[arg(value_name = "DIR")]
    pub path: PathBuf,
}

#[derive(clap::Args)]
pub(crate) struct AddArguments {
    #[command(flatten)]
    pub folder: Folder,
    /// Folders, zips or source files, or built-in bots as yardsticks
    #[arg(value_name = "PATH", required = true)]
    pub paths: Vec<PathBuf>,
    /// The student's id or name [default: the file's name]. A known one gets a new version
    #[arg(long, value_name = "N", conflicts_with = "each")]
    pub name: Option<String>,
    /// Take everything in each PATH: a folder of hand-ins, or a course site's bulk download
    #[arg(long)]
    pub each: bool,
    /// Let them count for marks, though the deadline has passed. A course site's own times and
    /// marks of lateness still hold
    #[arg(long)]
    pub on_time: bool,
    /// Build and check them with your own rights
    #[arg(long)]
    pub no_sandbox: bool,
}

#[derive(clap::Args)]
pub(crate) struct GameArguments {
    #[command(flatten)]
    pub folder: Folder,
    #[command(flatten)]
    pub executor: ExecutorArguments,
    /// Build and run hand-ins with your own rights, and take no uploads
    #[arg(long)]
    pub no_sandbox: bool,
}

#[derive(clap::Args)]
pub(crate) struct InviteArguments {
    #[command(flatten)]
    pub folder: Folder,
    /// Students' ids or names. New ones are added
    #[arg(value_name = "NAME", required_unless_present_any = ["all", "teacher"])]
    pub names: Vec<String>,
    /// Also every student who has never had a link
    #[arg(long, conflicts_with = "revoke")]
    pub all: bool,
    /// Also the teacher
    #[arg(long)]
    pub teacher: bool,
    /// End their links, and make no new ones
    #[arg(long)]
    pub revoke: bool,
}

#[derive(clap::Args)]
pub(crate) struct Student {
    #[command(flatten)]
    pub folder: Folder,
    /// The student's id, real name or alias
    pub name: String,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum CourseSite {
    Canvas,
    Moodle,
}
