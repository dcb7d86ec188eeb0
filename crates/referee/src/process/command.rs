//! A bot's command line, and the shell that reads it: `sh -c`, or `cmd.exe /C` on Windows.

use std::{any::Any, fmt, io, path::PathBuf, process::Command, sync::Arc};

/// A shell command that speaks the official protocol. It displays as its line.
#[derive(Clone, Debug)]
pub struct ShellCommand {
    /// What the shell is given.
    pub line: String,
    /// Where it runs, if not in the current folder.
    pub folder: Option<PathBuf>,
    /// What it runs inside.
    pub wrapper: Option<Arc<dyn Wrapper>>,
}

impl ShellCommand {
    /// A command that runs in the current folder, with no wrapper.
    pub fn new(line: impl Into<String>) -> Self {
        Self { line: line.into(), folder: None, wrapper: None }
    }
}

impl fmt::Display for ShellCommand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.line)
    }
}

/// Runs bots inside another program, such as a sandbox. Only Unix has wrappers.
pub trait Wrapper: Any + fmt::Debug + Send + Sync {
    /// The program that runs `command`'s line in its folder for one game, and its monitor. The
    /// referee gives the program its pipes and its process group.
    fn wrap(&self, command: &ShellCommand) -> io::Result<(Command, Box<dyn Monitor>)>;
}

/// Watches one wrapped bot during one game. It is dropped after the bot's processes are killed.
pub trait Monitor {
    /// The limit that the bot has broken, in words for its author. This is asked every 50 ms or so,
    /// and when the bot fails. `pid` is that of the wrapper's program, which may have exited.
    fn broken_limit(&mut self, pid: u32) -> Option<String>;
}

/// `word` as the shell must be given it, so that a program receives it unchanged as one argument.
pub fn quote(word: &str) -> String {
    if cfg!(windows) {
        return quote_for_cmd(word);
    }
    let quoted = shlex::Quoter::new().allow_nul(true).quote(word);
    quoted.expect("only a NUL can be refused").into_owned()
}

/// The arguments in a command line, or `None` if it ends inside quotes.
pub fn split_words(line: &str) -> Option<Vec<String>> {
    if cfg!(windows) { split_for_cmd(line) } else { shlex::split(line) }
}

/// Two readers must be served: `cmd.exe`, and then the program's C runtime.
fn quote_for_cmd(word: &str) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || r"_-.\:@+".contains(letter);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.to_owned();
    }
    // The runtime halves the backslashes before a quote.
    let double_backslashes = |text: &mut String| {
        let count = text.len() - text.trim_end_matches('\\').len();
        text.push_str(&"\\".repeat(count));
    };
    let mut text = String::from('"');
    for letter in word.chars() {
        if matches!(letter, '"' | '%') {
            double_backslashes(&mut text);
        }
        match letter {
            '"' => text.push_str("\"\""),
            // Variables expand inside quotes too, and a caret escapes only outside them.
            '%' => text.push_str("\"^%\""),
            _ => text.push(letter),
        }
    }
    double_backslashes(&mut text);
    text + "\""
}

fn split_for_cmd(line: &str) -> Option<Vec<String>> {
    let (mut words, mut word, mut quoted) = (Vec::new(), None::<String>, false);
    let mut letters = line.chars().peekable();
    let mut backslashes = 0_usize;
    while let Some(letter) = letters.next() {
        match letter {
            ' ' | '\t' if !quoted => words.extend(word.take()),
            '^' if !quoted => word.get_or_insert_default().extend(letters.next()),
            '"' => {
                let word = word.get_or_insert_default();
                word.truncate(word.len() - backslashes.div_ceil(2));
                if backslashes % 2 == 1 || (quoted && letters.next_if_eq(&'"').is_some()) {
                    word.push('"');
                } else {
                    quoted = !quoted;
                }
            }
            _ => word.get_or_insert_default().push(letter),
        }
        backslashes = if letter == '\\' { backslashes + 1 } else { 0 };
    }
    words.extend(word);
    (!quoted).then_some(words)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_for_cmd_are_quoted_and_split_again() {
        for (word, quoted) in [
            (r"target\debug\my_bot", r"target\debug\my_bot"),
            (r"C:\My Bots\", r#""C:\My Bots\\""#),
            ("a&b (1).py", r#""a&b (1).py""#),
            (r"x\%PATH%", r#""x\\"^%"PATH"^%"""#),
            (r#"say "hi""#, r#""say ""hi""""#),
            ("", r#""""#),
        ] {
            assert_eq!(quote_for_cmd(word), quoted);
            assert_eq!(split_for_cmd(&format!("bot {quoted}  x")).unwrap(), ["bot", word, "x"]);
        }
        assert_eq!(split_for_cmd(r#"python "my bot.py"#), None);
    }
}
