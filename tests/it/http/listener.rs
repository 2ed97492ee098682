//! A web server on loopback, small enough to be wrong in any way.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

#[derive(Clone)]
pub struct Request {
    /// As it was on the wire.
    pub head: String,
    pub json: Value,
}

pub struct Listener {
    pub address: SocketAddr,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Listener {
    pub fn start(respond: impl Fn(&Request) -> String + Send + Sync + 'static) -> Self {
        Self::wrapped(|socket| socket, respond)
    }

    /// Serves one request on each connection, which `wrap` may put TLS around.
    pub fn wrapped<S: Read + Write + Send + 'static>(
        wrap: impl Fn(TcpStream) -> S + Send + 'static,
        respond: impl Fn(&Request) -> String + Send + Sync + 'static,
    ) -> Self {
        let socket = TcpListener::bind("127.0.0.1:0").unwrap();
        let listener = Self { address: socket.local_addr().unwrap(), requests: Arc::default() };
        let (requests, respond) = (listener.requests.clone(), Arc::new(respond));
        std::thread::spawn(move || {
            for mut stream in socket.incoming().flatten().map(wrap) {
                let (requests, respond) = (requests.clone(), respond.clone());
                std::thread::spawn(move || {
                    let request = read(&mut stream)?;
                    requests.lock().unwrap().push(request.clone());
                    stream.write_all(respond(&request).as_bytes())?;
                    stream.flush()
                });
            }
        });
        listener
    }

    pub fn url(&self) -> String {
        format!("http://{}/mcp", self.address)
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

fn read(stream: impl Read) -> io::Result<Request> {
    let (mut reader, mut head) = (BufReader::new(stream), String::new());
    while reader.read_line(&mut head)? > 2 {}
    let lower = head.to_lowercase();
    let length = lower.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body)?;
    Ok(Request { head, json: serde_json::from_slice(&body).unwrap_or_default() })
}

/// `head` is a status, and any header lines after it.
pub fn response(head: &str, body: &str) -> String {
    let length = body.len();
    format!("HTTP/1.1 {head}\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n{body}")
}

/// A modern server that offers nothing but discovery.
pub fn discovery_only(request: &Request) -> String {
    if request.json["method"] != "server/discover" {
        return response("400 Bad Request", "");
    }
    let result = json!({
        "resultType": "complete",
        "supportedVersions": ["2026-07-28"],
        "capabilities": {},
        "ttlMs": 0,
        "cacheScope": "private",
    });
    let answer = json!({"jsonrpc": "2.0", "id": request.json["id"], "result": result});
    response("200 OK\r\nContent-Type: application/json", &answer.to_string())
}

/// The URL of a front for `server` that takes one connection at a time, until either side ends it.
pub fn one_at_a_time(server: String) -> String {
    let socket = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/mcp", socket.local_addr().unwrap());
    let pass_on = |mut from: &TcpStream, mut to: &TcpStream| {
        to.set_nodelay(true).and_then(|()| io::copy(&mut from, &mut to)).ok();
        to.shutdown(Shutdown::Both).ok();
    };
    std::thread::spawn(move || {
        for client in socket.incoming().flatten() {
            let Ok(server) = TcpStream::connect(&server) else { return };
            std::thread::scope(|scope| {
                scope.spawn(|| pass_on(&client, &server));
                pass_on(&server, &client);
            });
        }
    });
    url
}
