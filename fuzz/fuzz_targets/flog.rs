//! An f-log that opens is written back with all its remarks.
#![no_main]

use std::fs;

use saltern_viewer::Flog;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = tempfile::NamedTempFile::new().expect("a scratch file");
    let read = |bytes: &[u8]| {
        fs::write(&file, bytes).expect("a scratch file");
        Flog::read(file.path())
    };
    if let Ok(flog) = read(bytes) {
        let again = read(&flog.to_bytes()).expect("it was written by us");
        assert_eq!(again.remarks().count(), flog.remarks().count());
    }
});
