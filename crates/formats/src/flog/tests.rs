use super::*;

const ONE: &str = r#"{"t":3,"x":1,"y":2,"msg":"hi"}"#;

fn remark<'a>(message: &'a str, colour: &'a str) -> Remark<'a> {
    Remark { turn: 3, cell: Cell::new(1, 2), message, colour, topic: "" }
}

fn check(text: &str, expected: &[Remark<'_>]) -> Vec<String> {
    let flog = Flog::parse("log", text).unwrap_or_else(|error| panic!("{text}: {error}"));
    assert_eq!(flog.remarks().collect::<Vec<_>>(), expected, "{text}");
    flog.warnings
}

#[test]
fn brackets_and_commas_are_optional() {
    for form in ["[@,@]", "[@,@", "[\n@,\r\n@,\n", "[@,@,]", "[,@\n,@\n", "@\n@\n", " [@ @] "] {
        assert!(check(&form.replace('@', ONE), &[remark("hi", ""); 2]).is_empty());
    }
    check("[", &[]);
    check("[]", &[]);
}

#[test]
fn a_log_cut_anywhere_keeps_its_whole_entries() {
    for end in 1..ONE.len() {
        let warnings = check(&format!("[{ONE},{}", &ONE[..end]), &[remark("hi", "")]);
        assert_eq!(warnings, ["its last entry is cut short"]);
    }
}

#[test]
fn values_may_have_any_sensible_type() {
    check(r#"[{"t":"3","x":1.0,"y":2,"msg":0.5,"other":[]}]"#, &[remark("0.5", "")]);
    check(r#"[{"t":3,"x":1,"y":2,"colour":"red"}]"#, &[remark("", "red")]);
    check(r#"[{"t":3,"x":1,"y":2,"color":"red","colour":null}]"#, &[remark("", "red")]);
    check(r#"[{"t":3,"x":1,"y":2,"msg":"<b>a<br>b<br/>"}]"#, &[remark("<b>a\nb", "")]);
}

#[test]
fn entries_without_a_place_are_counted() {
    let text = format!(r#"[{ONE},{{}},null,{{"t":1,"x":-1,"y":0}},{{"t":1,"x":256,"y":0}}]"#);
    assert_eq!(check(&text, &[remark("hi", "")]), ["entries without a possible t, x and y: 4"]);
}

#[test]
fn a_refusal_gives_the_cause() {
    let error = |text: &str| Flog::parse("log", text).unwrap_err().to_string();
    assert_eq!(
        error(&format!("[\n{ONE},\n{{\"t\":1,\nx:2}}]")),
        "line 4 of the f-log is damaged: key must be a string"
    );
    assert!(error(" \n").contains("empty"));
    for text in ["INFO:root:started", "[1,2]", r#"{"GAME_CONSTANTS":{}}"#] {
        assert!(error(text).starts_with("not an f-log"), "{text}");
    }
}

#[test]
fn what_is_written_is_plain_json_and_reads_back() {
    let remarks = [Remark { topic: "path", ..remark("\"é\n", "#123") }, remark("b", "")];
    for count in 0..=2 {
        let mut flog = Flog::new("log");
        remarks[..count].iter().for_each(|&remark| flog.add(remark));
        let text = String::from_utf8(flog.to_bytes()).unwrap();
        assert_eq!(serde_json::from_str::<Vec<serde_json::Value>>(&text).unwrap().len(), count);
        check(&text, &remarks[..count]);
    }
}

#[test]
fn a_message_names_ships_by_the_word_and_a_number() {
    let named =
        ships_named("Ship 7 meets ship#12, SHIP=3 and ship: 40; flagship 5, ships 6, ship é, sé");
    assert_eq!(Vec::from_iter(named.map(|ship| ship.0)), [7, 12, 3, 40]);
}
