//! `{name}` and `{name:int}` in a shell command, which stand for numbers.

/// Whether the command has the placeholder `name`, and if so whether it takes whole numbers.
pub fn takes_whole_numbers(command: &str, name: &str) -> Option<bool> {
    let [real, whole] = forms(name).map(|form| command.contains(&form));
    (real || whole).then_some(whole)
}

/// The command with `value` in place of the placeholder `name`.
pub fn fill(command: &str, name: &str, value: f64) -> String {
    forms(name).iter().fold(command.to_owned(), |text, form| text.replace(form, &value.to_string()))
}

/// The first word in braces that is not the shell's own `${word}`.
pub fn first(command: &str) -> Option<&str> {
    let starts = command.match_indices('{').filter(|(at, _)| !command[..*at].ends_with('$'));
    let insides = starts.filter_map(|(at, _)| Some(command[at + 1..].split_once('}')?.0));
    insides.map(|inside| inside.trim_end_matches(":int")).find(|name| is_name(name))
}

/// Whether `text` can name a placeholder.
pub fn is_name(text: &str) -> bool {
    !text.is_empty()
        && text.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-".contains(letter))
}

fn forms(name: &str) -> [String; 2] {
    [format!("{{{name}}}"), format!("{{{name}:int}}")]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_named_placeholder_is_filled() {
        let command = "${HOME}/bot {a,b} --greed={greed} --depth {depth:int} {greed}";
        assert_eq!(first(command), Some("greed"));
        let kinds = ["greed", "depth", "dep"].map(|name| takes_whole_numbers(command, name));
        assert_eq!(kinds, [Some(false), Some(true), None]);
        let filled = fill(&fill(command, "greed", 0.25), "depth", 3.0);
        assert_eq!(filled, "${HOME}/bot {a,b} --greed=0.25 --depth 3 0.25");
        assert_eq!(first(&filled), None);
    }
}
