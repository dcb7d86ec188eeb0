//! The HTTP server under the list of games and the league's site.
//!
//! A connection carries one request. So each is in one [`Stage`], and a full server can tell the
//! connections that only hold a place from those that it is working for.

use std::{
    cell::Cell,
    io,
    net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener},
    rc::Rc,
    time::{Duration, Instant},
};

use axum::{
    Router,
    http::{Request, StatusCode, Uri, header, uri::Authority},
    response::IntoResponse,
};
use hyper::{
    server::conn::http1,
    service::{Service, service_fn},
};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio::{
    net::TcpStream,
    task::{JoinHandle, LocalSet, spawn_local},
    time::{sleep, timeout},
};

/// Well below the usual limit of 1,024 open files, which the league's games need too.
const MAX_CONNECTIONS: usize = 200;
/// The time for a request's headers to arrive.
const HEADER_TIME: Duration = Duration::from_secs(10);
/// The same, while the server is full.
const HEADER_TIME_WHEN_FULL: Duration = Duration::from_millis(500);
/// The time for a whole request and its answer, which allows for a slow upload.
const CONNECTION_TIME: Duration = Duration::from_secs(600);
/// The time to fetch an answer while the server is full.
const SENDING_TIME_WHEN_FULL: Duration = Duration::from_secs(10);
const RETRY_DELAY: Duration = Duration::from_millis(10);
/// Answers are worked out on these threads.
const WORKERS: usize = 16;

/// A socket that listens, and does not yet answer.
pub struct HttpServer {
    listener: TcpListener,
    bound: SocketAddr,
}

#[derive(Clone, Copy)]
enum Stage {
    /// No request has arrived since this moment.
    Waiting(Instant),
    Working,
    /// The answer has been ready since this moment.
    Sending(Instant),
}

struct Connection {
    stage: Rc<Cell<Stage>>,
    task: JoinHandle<()>,
}

/// Says whether a request's `Host` may be answered.
type HostCheck = Rc<dyn Fn(&[u8]) -> bool>;

impl HttpServer {
    /// Listens on `port`, or on a free port if it is 0.
    pub fn bind(host: &str, port: u16) -> io::Result<Self> {
        let listener = TcpListener::bind((host, port))?;
        listener.set_nonblocking(true)?;
        Ok(Self { bound: listener.local_addr()?, listener })
    }

    /// Where a browser reaches it. A server on all interfaces gives this machine's first IPv4
    /// address on a network, since 0.0.0.0 leads nowhere from another machine.
    pub fn address(&self) -> SocketAddr {
        if !self.bound.ip().is_unspecified() {
            return self.bound;
        }
        let interfaces = if_addrs::get_if_addrs().unwrap_or_default();
        let usable = interfaces.iter().filter(|interface| {
            interface.is_oper_up() && !interface.is_loopback() && !interface.is_link_local()
        });
        let ip = usable.map(if_addrs::Interface::ip).find(IpAddr::is_ipv4);
        SocketAddr::new(ip.unwrap_or(Ipv4Addr::LOCALHOST.into()), self.bound.port())
    }

    /// Answers with `router` until the process ends.
    ///
    /// On a loopback address it refuses a request for any other host, which is how a site in the
    /// user's browser would reach it (DNS rebinding). `proxy` may give the URL of a proxy in front,
    /// whose host is accepted too.
    pub fn run(
        self,
        router: Router,
        proxy: impl Fn() -> Option<String> + 'static,
    ) -> io::Result<()> {
        let is_public = !self.bound.ip().is_loopback();
        let accepts: HostCheck = Rc::new(move |host| is_public || is_own_host(host, &proxy));
        let mut runtime = tokio::runtime::Builder::new_current_thread();
        let runtime = runtime.enable_all().max_blocking_threads(WORKERS).build()?;
        LocalSet::new().block_on(&runtime, async {
            let listener = tokio::net::TcpListener::from_std(self.listener)?;
            let mut open = Vec::new();
            loop {
                make_room(&mut open).await;
                match listener.accept().await {
                    Ok((stream, _)) => open.push(Connection::start(stream, &router, &accepts)),
                    // The client has left already, or this process is out of files for now.
                    Err(_) => sleep(RETRY_DELAY).await,
                }
            }
        })
    }
}

/// Waits until fewer than the most connections are open, closing the oldest that hold a place idly.
async fn make_room(open: &mut Vec<Connection>) {
    loop {
        open.retain(|connection| !connection.task.is_finished());
        if open.len() < MAX_CONNECTIONS {
            return;
        }
        match open.iter().position(Connection::is_idle) {
            Some(oldest) => {
                let task = open.remove(oldest).task;
                task.abort();
                let _ = task.await;
            }
            None => sleep(RETRY_DELAY).await,
        }
    }
}

impl Connection {
    fn start(stream: TcpStream, router: &Router, accepts: &HostCheck) -> Self {
        let stage = Rc::new(Cell::new(Stage::Waiting(Instant::now())));
        let router = TowerToHyperService::new(router.clone());
        let (progress, accepts) = (stage.clone(), accepts.clone());
        let service = service_fn(move |request: Request<_>| {
            progress.set(Stage::Working);
            // Browsers always name a host.
            let host = request.headers().get(header::HOST);
            let is_accepted = host.is_none_or(|host| accepts(host.as_bytes()));
            let (answer, progress) = (is_accepted.then(|| router.call(request)), progress.clone());
            async move {
                let refusal = "This server does not answer to that host name.";
                let response = match answer {
                    Some(answer) => answer.await,
                    None => Ok((StatusCode::FORBIDDEN, refusal).into_response()),
                };
                progress.set(Stage::Sending(Instant::now()));
                response
            }
        });
        let serving = http1::Builder::new()
            .keep_alive(false)
            .timer(TokioTimer::new())
            .header_read_timeout(HEADER_TIME)
            .serve_connection(TokioIo::new(stream), service);
        // A connection that breaks or times out concerns only its client.
        Self { stage, task: spawn_local(async { drop(timeout(CONNECTION_TIME, serving).await) }) }
    }

    fn is_idle(&self) -> bool {
        match self.stage.get() {
            Stage::Waiting(since) => since.elapsed() > HEADER_TIME_WHEN_FULL,
            Stage::Working => false,
            Stage::Sending(since) => since.elapsed() > SENDING_TIME_WHEN_FULL,
        }
    }
}

/// Any port will do, since a tunnel may change it.
fn is_own_host(header: &[u8], proxy: impl Fn() -> Option<String>) -> bool {
    let Ok(authority) = Authority::try_from(header) else { return false };
    let host = authority.host();
    let is_named = |name: &str| name.eq_ignore_ascii_case(host);
    is_named("localhost")
        || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
        || proxy().and_then(|url| url.parse::<Uri>().ok()?.host().map(is_named)) == Some(true)
}

#[cfg(test)]
mod tests {
    use std::{
        io::{Read, Write},
        net::TcpStream,
        thread,
    };

    use super::*;

    const PATIENCE: Duration = Duration::from_secs(120);

    fn start() -> SocketAddr {
        let server = HttpServer::bind("127.0.0.1", 0).unwrap();
        let (address, router) = (server.address(), Router::new().fallback("a page"));
        thread::spawn(|| server.run(router, || Some("https://halite.example.org/2030".into())));
        address
    }

    fn connect(address: SocketAddr) -> TcpStream {
        let stream = TcpStream::connect(address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream
    }

    fn get(address: SocketAddr, host: &str) -> String {
        let (mut stream, mut answer) = (connect(address), String::new());
        stream.write_all(format!("GET / HTTP/1.1\r\nHost: {host}\r\n\r\n").as_bytes()).unwrap();
        stream.read_to_string(&mut answer).unwrap();
        answer
    }

    #[test]
    fn on_loopback_only_its_own_names_and_its_proxys_are_answered() {
        let address = start();
        for host in ["127.0.0.1:8000", "LocalHost:9", "[::1]:80", "halite.example.org"] {
            assert!(get(address, host).ends_with("a page"), "{host}");
        }
        for host in ["example.org", "localhost.example.org", "127.0.0.1.example.org:80", "a b"] {
            assert!(get(address, host).starts_with("HTTP/1.1 403"), "{host}");
        }
    }

    #[test]
    fn silent_connections_make_way_and_time_out() {
        let address = start();
        let mut silent: Vec<_> = (0..MAX_CONNECTIONS + 20).map(|_| connect(address)).collect();
        assert!(get(address, "localhost").ends_with("a page"));
        // The oldest was closed to make room, and the newest is closed when its time is up.
        silent[0].set_nonblocking(true).unwrap();
        assert_eq!(silent[0].read(&mut [0]).unwrap(), 0);
        silent.pop().unwrap().read_to_end(&mut Vec::new()).unwrap();
    }

    #[test]
    fn a_server_on_all_interfaces_gives_an_address_of_this_machine() {
        let address = HttpServer::bind("0.0.0.0", 0).unwrap().address();
        assert!(!address.ip().is_unspecified());
        TcpListener::bind((address.ip(), 0)).unwrap();
    }
}
