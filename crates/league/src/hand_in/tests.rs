use zip::CompressionMethod;

use super::*;

/// A file whose text starts with `->` becomes a link.
fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for &(name, bytes) in files {
        if let Some(target) = bytes.strip_prefix(b"->") {
            zip.add_symlink(name, str::from_utf8(target).unwrap(), options).unwrap();
        } else {
            zip.start_file(name, options).unwrap();
            zip.write_all(bytes).unwrap();
        }
    }
    zip.finish().unwrap().into_inner()
}

fn paths(hand_in: Result<HandIn, Refusal>) -> String {
    hand_in
        .map_or_else(|refusal| refusal, |files| files.0.into_keys().collect::<Vec<_>>().join(" "))
}

fn read(files: &[(&str, &[u8])]) -> String {
    paths(HandIn::from_file("bot.zip", zip(files)))
}

#[test]
fn a_zip_is_read_as_people_make_it() {
    let files: [(&str, &[u8]); 7] = [
        ("my bot\\MyBot.py", b""),
        ("my bot\\hlt\\", b""),
        ("./my bot/re\u{301}sume\u{301}.py", b""),
        ("my bot/halite.exe", b""),
        ("my bot/bot-0.log", b""),
        ("my bot/.git/HEAD", b""),
        ("__MACOSX/my bot/._MyBot.py", b""),
    ];
    assert_eq!(read(&files), "my bot/MyBot.py my bot/résumé.py");
    assert_eq!(read(&[("report.pdf", b""), ("bot.zip", &zip(&[("MyBot.c", b"")]))]), "MyBot.c");
    assert_eq!(paths(HandIn::from_file("Ada.PY", Vec::new())), "MyBot.py");
}

#[test]
fn paths_and_links_that_leave_are_refused_by_name() {
    for path in ["../a", "a/../../b", "..\\a", "/a", "C:\\a", "__MACOSX/../../a"] {
        assert_eq!(read(&[(path, b"")]), format!("the path `{path}` leaves its folder"));
    }
    for target in ["->../../a", "->/a"] {
        assert_eq!(read(&[("a/link", target.as_bytes())]), "the link `a/link` leaves its folder");
    }
    let inside: [(&str, &[u8]); 4] =
        [("a/x", b""), ("b", b"->a"), ("a/y", b"->x"), ("loop", b"->loop")];
    assert_eq!(read(&inside), "a/x a/y b/x");
}

#[test]
fn limits_hold_before_anything_is_unpacked() {
    let names: Vec<_> = (0..=MAX_FILES).map(|index| index.to_string()).collect();
    let files: Vec<_> = names.iter().map(|name| (name.as_str(), &b""[..])).collect();
    assert!(read(&files).contains("limit of 10,000 files"));
    assert!(paths(HandIn::from_file("a.zip", vec![0; 21 << 20])).contains("limit of 20 MiB"));

    // The size that the central directory declares.
    let mut large = zip(&[("a", b"")]);
    let directory = large.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    large[directory + 24..][..4].copy_from_slice(&(101_u32 << 20).to_le_bytes());
    assert!(paths(HandIn::unzip(large)).contains("limit of 100 MiB"));

    let big = vec![0; 1 << 20];
    let links = names[..100].iter().map(|name| (name.as_str(), &b"->big"[..]));
    assert!(
        read(&links.chain([("big", &big[..])]).collect::<Vec<_>>()).contains("limit of 100 MiB")
    );
}

#[test]
fn a_damaged_zip_never_panics() {
    let whole = HandIn([("a/MyBot.py".to_owned(), vec![b'x'; 200])].into()).to_zip().unwrap();
    assert!(paths(HandIn::unzip(whole[..whole.len() - 30].to_vec())).contains("damaged"));
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let mut bytes = whole.clone();
        (0..3).for_each(|_| bytes[rng.usize(..whole.len())] = rng.u8(..));
        let files = HandIn::unzip(bytes).unwrap_or_default().0;
        assert!(files.keys().all(|path| resolve("", path).as_ref() == Some(path)));
    }
}

#[test]
fn the_zip_that_holds_the_bot_is_opened_whatever_lies_beside_it() {
    let (bot, data) = (zip(&[("MyBot.c", b"")]), zip(&[("maps.json", b"")]));
    assert_eq!(read(&[("bot.zip", &bot), ("plot.webp", b""), ("maps.zip", &data)]), "MyBot.c");
    assert_eq!(read(&[("MyBot.py", b""), ("old.zip", &bot)]), "MyBot.py old.zip");
    assert_eq!(read(&[("main.lua", b""), ("maps.zip", &data)]), "main.lua maps.zip");
    assert!(
        read(&[("a.zip", &bot), ("b.zip", &bot)]).contains("several zips, `a.zip` and `b.zip`")
    );
}

#[test]
fn a_virtual_environment_is_left_out_under_any_name() {
    let files: [(&str, &[u8]); 3] =
        [("MyBot.py", b""), ("py/pyvenv.cfg", b""), ("py/bin/python", b"->/usr/bin/python3")];
    assert_eq!(read(&files), "MyBot.py");
}

/// A line for each student, `site id name: attempt; attempt`, and one for what is nobody's.
fn describe(path: &Path) -> Vec<String> {
    let download = Download::open(path).unwrap();
    let attempt = |attempt: &SiteAttempt| {
        let time = attempt.time.map(|time| format!("{} ", time.instant(&jiff::tz::TimeZone::UTC)));
        let late = if attempt.late { "late " } else { "" };
        format!("{}{late}{}", time.unwrap_or_default(), paths(download.files(attempt)))
    };
    let line = |student: &Submission| {
        let attempts: Vec<_> = student.attempts.iter().map(attempt).collect();
        let (site, id) = (student.site.key(), student.id.as_deref().unwrap_or("-"));
        let mark = if student.notes.is_empty() { "" } else { " (noted)" };
        format!("{site} {id} {}: {}{mark}", student.name, attempts.join("; "))
    };
    download.submissions.iter().map(line).chain(download.unclaimed.clone()).collect()
}

/// Checks the download as a zip, and unpacked. Each expected line may leave out its end.
#[track_caller]
fn check_download(files: &[(&str, &[u8])], expected: &[&str]) {
    let folder = tempfile::tempdir().unwrap();
    let (packed, unpacked) = (folder.path().join("all.zip"), folder.path().join("all"));
    fs::write(&packed, zip(files)).unwrap();
    ZipArchive::new(Cursor::new(zip(files))).unwrap().extract(&unpacked).unwrap();
    for lines in [describe(&packed), describe(&unpacked)] {
        let matches = |(line, expected): (&String, &&str)| match expected.strip_suffix('…') {
            Some(start) => line.starts_with(start),
            None => line == expected,
        };
        assert!(
            lines.len() == expected.len() && lines.iter().zip(expected).all(matches),
            "{lines:#?}"
        );
    }
}

fn bot(extension: &str) -> Vec<u8> {
    zip(&[(&format!("MyBot.{extension}"), b"")])
}

#[test]
fn moodle_tells_namesakes_apart_and_loses_nobody() {
    let files: [(&str, &[u8]); 7] = [
        ("all/Ada King_11_assignsubmission_file_/bot.zip", &bot("py")),
        ("all/Ada King_11_assignsubmission_onlinetext_/onlinetext.html", b""),
        ("all/Ada King_12_assignsubmission_file/agent.c", b""),
        ("all/Bo_13_assignsubmission_file_my_bot.zip", &bot("js")),
        ("all/Cy_14_assignsubmission_onlinetext_onlinetext.html", b""),
        ("all/Di_15_assignsubmission_file_/", b""),
        ("all/index.html", b""),
    ];
    let expected = [
        "moodle 11 Ada King: MyBot.py",
        "moodle 12 Ada King: agent.c",
        "moodle 13 Bo: MyBot.js",
        "moodle 14 Cy: onlinetext.html",
        "moodle 15 Di: there is no bot: it is empty…",
        "index.html",
    ];
    check_download(&files, &expected);
}

#[test]
fn canvas_gives_lateness_and_the_files_own_names() {
    let files: [(&str, &[u8]); 8] = [
        ("LATE_anon_Xy12z_905_bot.zip", &bot("c")),
        ("anon_Ab3Cd_904_bot.zip", &bot("c")),
        ("cy_LATE_14_900_MyBot-1.js", b""),
        ("de_la_15_901_MyBot-2.py", b""),
        ("de_la_15_902_my_helper-1.py", b""),
        ("de_la_15_903_map-1.txt", b""),
        ("de_la_15_904_map-2.txt", b""),
        ("ed_16_link.html", b""),
    ];
    let expected = [
        "canvas anon_Ab3Cd anon_Ab3Cd: MyBot.c",
        "canvas anon_Xy12z anon_Xy12z: late MyBot.c",
        "canvas 14 cy: late MyBot.js",
        "canvas 15 de_la: MyBot.py map-1.txt map-2.txt my_helper.py (noted)",
        "canvas 16 ed: link.html",
    ];
    check_download(&files, &expected);
}

#[test]
fn blackboard_gives_each_attempt_and_the_user_in_the_receipt() {
    let files: [(&str, &[u8]); 5] = [
        ("Lab_2_a_king_attempt_2030-01-02-09-00-00_bot.zip", &bot("js")),
        ("Lab_2_a_king_attempt_2030-01-01-10-00-00_draft.zip", &bot("py")),
        ("Lab_2_a_king_attempt_2030-01-01-10-00-00.txt", b"Name: Ada King (a_king)\r\n"),
        ("Lab_2_bo_attempt_2030-01-03-10-00-00.txt", b"Name: Bo (Jr) (bo)\n"),
        ("Lab_2_c_y_attempt_2030-01-04-10-00-00_MyBot.c", b""),
    ];
    let expected = [
        "blackboard a_king Ada King: 2030-01-01T10:00:00Z MyBot.py; 2030-01-02T09:00:00Z MyBot.js",
        "blackboard bo Bo (Jr): 2030-01-03T10:00:00Z there is no bot…",
        "blackboard c_y c_y: 2030-01-04T10:00:00Z MyBot.c (noted)",
    ];
    check_download(&files, &expected);
}

#[test]
fn brightspace_attempts_are_in_order_or_none_is_taken() {
    let files: [(&str, &[u8]); 6] = [
        ("15-77 - Ed - Oct 10, 2030 1205 AM - bot.zip", &bot("js")),
        ("15-77 - Ed - Oct 9, 2030 1130 PM - bot.zip", &bot("py")),
        ("16-77 - Flo - Ng - 9 October 2030 1505/a - b.py", b""),
        ("17-77 - Gus - 9 juil. 2030 15 h 05 - bot.zip", &bot("py")),
        ("17-77 - Gus - 10 juil. 2030 15 h 05 - bot.zip", &bot("py")),
        ("18-77 - Hal - 10 juil. 2030 15 h 05 - bot.zip", &bot("py")),
    ];
    let expected = [
        "brightspace 15 Ed: 2030-10-09T23:30:00Z MyBot.py; 2030-10-10T00:05:00Z MyBot.js",
        "brightspace 16 Flo - Ng: 2030-10-09T15:05:00Z a - b.py",
        "brightspace 17 Gus: the times of its attempts cannot be read…",
        "brightspace 18 Hal: MyBot.py",
    ];
    check_download(&files, &expected);
}

#[test]
fn gradescope_folders_belong_to_those_in_its_metadata() {
    let metadata = "---
submission_111:
  :submitters:
  - :name: Ada King
    :sid: '007'
  :created_at: 2030-01-05 12:00:00.000000000 -08:00
submission_222:
  :submitters:
  - :name: Bo
    :sid:
    :email: bo@example.org
  - :name: Cy
    :sid: 9
  :created_at: 2030-01-06 12:00:00.000000000 Z
";
    let files: [(&str, &[u8]); 4] = [
        ("assignment_5_export/submission_metadata.yml", metadata.as_bytes()),
        ("assignment_5_export/submission_111/MyBot.py", b""),
        ("assignment_5_export/submission_222/MyBot.js", b""),
        ("assignment_5_export/submission_333/MyBot.c", b""),
    ];
    let expected = [
        "gradescope 007 Ada King: 2030-01-05T20:00:00Z MyBot.py",
        "gradescope bo@example.org Bo: 2030-01-06T12:00:00Z MyBot.js (noted)",
        "gradescope 9 Cy: 2030-01-06T12:00:00Z MyBot.js (noted)",
        "folder - submission_333: MyBot.c (noted)",
    ];
    check_download(&files, &expected);
}

#[test]
fn every_entry_of_a_plain_folder_is_accounted_for() {
    let files: [(&str, &[u8]); 8] = [
        ("ada_2030_11_5.zip", &bot("py")),
        ("bo_2030_11_6.zip", &bot("py")),
        ("cy.pdf", b""),
        ("di/halite.exe", b""),
        ("ed/", b""),
        ("flo.zip", b"no zip"),
        ("flo/MyBot.go", b""),
        ("hal.rar", b""),
    ];
    let expected = [
        "folder - ada_2030_11_5: MyBot.py",
        "folder - bo_2030_11_6: MyBot.py",
        "folder - di: there is no bot…",
        "folder - ed: there is no bot…",
        "folder - flo (flo): MyBot.go (noted)",
        "folder - flo (flo.zip): it is not a zip…",
        "folder - hal: it is a .rar archive…",
        "cy.pdf",
    ];
    check_download(&files, &expected);
}
