//! The parts of a program's output that are kept and shown.

/// How much of each step's output a build's log keeps.
pub(super) const KEPT_BYTES: usize = 32 << 10;
const SHOWN_LINES: usize = 12;
const SHOWN_COLUMNS: usize = 300;

/// The lines, without the JVM's notice of the sandbox's options.
fn lines(output: &str) -> impl Iterator<Item = &str> {
    output.lines().filter(|line| !line.contains("Picked up JAVA_TOOL_OPTIONS"))
}

/// At most the last `bytes` of the output.
pub(crate) fn end_of(output: &str, bytes: usize) -> String {
    let start = (output.len().saturating_sub(bytes)..).find(|&at| output.is_char_boundary(at));
    lines(&output[start.unwrap_or(0)..]).collect::<Vec<_>>().join("\n")
}

/// The start and the end of the output, since a compiler's first error matters most.
pub(super) fn both_ends(output: &str, bytes: usize) -> String {
    if output.len() <= bytes {
        return end_of(output, bytes);
    }
    let end = (bytes / 2..).find(|&at| output.is_char_boundary(at)).unwrap_or(0);
    format!("{}\n[…]\n{}", end_of(&output[..end], bytes), end_of(output, bytes / 2))
}

/// The lines from a compiler's first error on, or else the last lines. Each is indented.
pub(super) fn excerpt(output: &str) -> String {
    const MARKS: [&str; 6] = [
        "error:",
        "error[",
        ": error ",
        "cmake error",
        "undefined reference",
        "multiple definition",
    ];
    let is_error = |line: &&str| {
        let line = line.to_lowercase();
        MARKS.iter().any(|mark| line.contains(mark)) && !line.contains("warning:")
    };
    let lines: Vec<_> = lines(output).filter(|line| !line.trim().is_empty()).collect();
    let last = lines.len().saturating_sub(SHOWN_LINES);
    let first = lines[..last].iter().position(is_error).unwrap_or(last);
    let shown = lines[first..].iter().take(SHOWN_LINES);
    let indented =
        |line: &&str| "\n    ".chars().chain(line.chars().take(SHOWN_COLUMNS)).collect::<String>();
    shown.map(indented).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_error_is_shown_among_many_warnings() {
        let warnings = "error_log.c:1: warning: unused é\n".repeat(3000);
        let output = format!("{warnings}a.c:2: error: first\n{warnings}a.c:3: error: second\n");
        assert!(excerpt(&output).starts_with("\n    a.c:2: error: first\n"));
        let kept = both_ends(&format!("start\n{output}"), 1001);
        assert!(kept.starts_with("start\n") && kept.ends_with("second") && kept.len() < 1020);
    }
}
