//! Serving a list to the browser on this machine, so that a game is packed only when it is opened.
//!
//! There are two pages and no files, so this is all the HTTP that is needed.

use std::{
    hash::{BuildHasher, RandomState},
    io::{self, BufRead, BufReader, Read, Write},
    net::{Ipv4Addr, TcpListener, TcpStream},
    time::Duration,
};

use saltern_viewer::Library;

use super::{Shelf, browser};
use crate::failure::{Failure, Outcome};

const LONGEST_REQUEST: u64 = 64 << 10;
const PATIENCE: Duration = Duration::from_secs(30);

struct Site<'a> {
    title: &'a str,
    shelf: &'a dyn Shelf,
    /// Hard to guess, which keeps out other users of the machine and other sites in the browser.
    root: String,
}

/// Serves until the process is interrupted.
pub(super) fn serve(title: &str, shelf: &dyn Shelf, port: u16) -> Outcome {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .map_err(|cause| Failure::run(format!("cannot listen on port {port}: {cause}")))?;
    // The standard library keys this hash with random bytes from the system.
    let site = &Site { title, shelf, root: format!("/{:016x}/", RandomState::new().hash_one(())) };
    let address = format!("http://{}{}", listener.local_addr()?, site.root);
    say!("{address}");
    note!("Reload the list to see new games. Ctrl-C stops.");
    browser::open(address.as_ref());
    std::thread::scope(|scope| {
        // Browsers open spare connections and leave them idle, so each gets a thread.
        for stream in listener.incoming().flatten() {
            let _ = std::thread::Builder::new().spawn_scoped(scope, move || site.answer(&stream));
        }
    });
    Ok(())
}

impl Site<'_> {
    fn answer(&self, mut stream: &TcpStream) -> io::Result<()> {
        stream.set_read_timeout(Some(PATIENCE))?;
        stream.set_write_timeout(Some(PATIENCE))?;
        let lines = BufReader::new(stream.take(LONGEST_REQUEST)).lines();
        let head = lines.take_while(|line| !line.as_ref().is_ok_and(String::is_empty));
        let head = head.collect::<io::Result<Vec<_>>>()?;
        let (status, kind, body) = match head.first().and_then(|line| self.page(line)) {
            Some(Ok(page)) => ("200 OK", "html", page),
            Some(Err(error)) => ("404 Not Found", "plain", format!("{error:#}")),
            None => ("404 Not Found", "plain", "Use the address that saltern printed.".to_owned()),
        };
        let response = format!(
            "HTTP/1.1 {status}\r\nContent-Type: text/{kind}; charset=utf-8\r\nContent-Length: {}\r\n\
             X-Content-Type-Options: nosniff\r\nCache-Control: no-cache\r\nConnection: close\r\n\r\n{body}",
            body.len()
        );
        stream.write_all(response.as_bytes())
    }

    fn page(&self, request: &str) -> Option<anyhow::Result<String>> {
        let query = request.strip_prefix("GET ")?.split(' ').next()?.strip_prefix(&self.root)?;
        if query.is_empty() {
            return Some(
                self.shelf.list().map(|games| Library::new(self.title, &games).to_html(&[])),
            );
        }
        let number = query.strip_prefix("?game=")?.parse().ok()?;
        Some(self.shelf.fetch(number).and_then(|found| Ok(found.exhibit()?.to_html())))
    }
}
