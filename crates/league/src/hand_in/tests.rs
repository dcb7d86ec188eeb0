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
    hand_in.map_or_else(|refusal| refusal, |it| it.0.into_keys().collect::<Vec<_>>().join(" "))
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
    let directory = large.windows(4).position(|it| it == b"PK\x01\x02").unwrap();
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
fn scripts_get_unix_line_ends_and_data_stays_as_it_is() {
    let folder = tempfile::tempdir().unwrap();
    let files = [("install.sh", "\u{feff}a\r\n"), ("x/run", "#!/bin/sh\r\n"), ("data", "a\r\n")];
    HandIn(files.map(|(name, text)| (name.to_owned(), text.into())).into())
        .write(folder.path())
        .unwrap();
    let written = files.map(|(name, _)| fs::read_to_string(folder.path().join(name)).unwrap());
    assert_eq!(written, ["a\n", "#!/bin/sh\n", "a\r\n"]);
}

#[test]
fn a_course_sites_download_gives_each_author_one_hand_in() {
    let (folder, bot) = (tempfile::tempdir().unwrap(), zip(&[("MyBot.py", b"")]));
    let download = zip(&[
        ("all/Ada King_11_assignsubmission_file_/bot.zip", &bot),
        ("all/Ada King_12_assignsubmission_file/MyBot.c", b""),
        ("all/Bo_13_assignsubmission_file_my_bot.zip", &bot),
        ("all/cy_LATE_14_900_MyBot-1.js", b""),
        ("all/Halite_di_attempt_2030-01-01-10-00-00_bot.zip", &bot),
        ("all/Halite_di_attempt_2030-01-01-10-00-00.txt", b""),
        ("all/15-77 - Ed - Jan 5, 2030 1030 AM - bot.zip", &bot),
        ("all/flo.zip", b"no zip"),
        ("all/gus/MyBot.go", b""),
        ("all/hal.rar", b""),
        ("all/index.html", b""),
    ]);
    let path = folder.path().join("download.zip");
    fs::write(&path, download).unwrap();
    let found: Vec<_> =
        each(&path).unwrap().map(|(name, it)| format!("{name}: {}", paths(it))).collect();
    let expected = [
        "Ada King (11): MyBot.py",
        "Ada King (12): MyBot.c",
        "Bo: MyBot.py",
        "Ed: MyBot.py",
        "cy: MyBot.js",
        "di: MyBot.py",
        "flo: it is not a zip",
        "gus: MyBot.go",
        "hal: it is a .rar archive",
    ];
    assert_eq!(found.len(), expected.len(), "{found:?}");
    assert!(found.iter().zip(expected).all(|(it, start)| it.starts_with(start)), "{found:?}");
}
