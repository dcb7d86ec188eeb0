//! Words in a command line, as `sh -c` reads them, or `cmd.exe /C` on Windows.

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
