//! The text of a player's log file, in the official layout.

use std::fmt::Display;

use saltern_game::Command;

use super::blame::Blame;

/// Commands shown on each side of one that is pointed at.
const CONTEXT: usize = 2;
/// The most related commands that are shown.
const MOST_RELATED: usize = 5;

/// A part of the log, which is written only if it has a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Section {
    Start,
    Turn(u32),
    End,
}

#[derive(Default)]
pub(super) struct PlayerLog {
    pub text: String,
    section: Option<Section>,
}

impl PlayerLog {
    pub fn line(&mut self, section: Section, line: impl Display) {
        if self.section.replace(section) != Some(section) {
            let title = match section {
                Section::Start => "Initialization Phase".to_owned(),
                Section::Turn(turn) => format!("Turn {turn}"),
                Section::End => "Game End".to_owned(),
            };
            self.text += &format!("\n{title}\n{}\n", "=".repeat(64));
        }
        self.text += &format!("{line}\n");
    }

    /// Writes `message`, and shows the commands that it is about.
    pub fn report(
        &mut self,
        section: Section,
        message: impl Display,
        commands: &[Command],
        blame: Option<Blame>,
    ) {
        self.line(section, message);
        let Some(Blame { culprit, related, heading }) = blame else { return };
        self.text += &format!("At command {} of {}:\n", culprit + 1, commands.len());
        self.point_at(culprit, commands);
        if !related.is_empty() {
            self.line(section, heading);
        }
        related.iter().take(MOST_RELATED).for_each(|&index| self.point_at(index, commands));
        if related.len() > MOST_RELATED {
            self.text +=
                &format!("(suppressing {} other commands)\n\n", related.len() - MOST_RELATED);
        }
    }

    fn point_at(&mut self, target: usize, commands: &[Command]) {
        let first = target.saturating_sub(CONTEXT);
        for (index, command) in (first..=target + CONTEXT).zip(&commands[first..]) {
            self.text += &format!(
                "{} {}   {command}\n",
                if index == target { ">>>" } else { "   " },
                index + 1
            );
        }
        self.text.push('\n');
    }
}
