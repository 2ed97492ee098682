use std::io::Read;
use std::net::{TcpListener, TcpStream};
use std::time::Duration;

use super::*;
use crate::support::{verdicts, with_verdict};

/// `record` in front of a socket, with the test at both ends.
pub struct Ends {
    pub record: Running,
    listener: TcpListener,
    address: String,
}

impl Ends {
    pub fn new(sandbox: &Sandbox, query: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/mcp{query}", listener.local_addr().unwrap());
        let (record, url) = proxy(sandbox, &url);
        Self { record, listener, address: url.split('/').nth(2).unwrap().to_owned() }
    }

    /// Sends a request on a new connection. Returns the host's end and the server's.
    pub fn send(&self, line: &str, headers: &str, body: &[u8]) -> [TcpStream; 2] {
        let mut host = TcpStream::connect(&self.address).unwrap();
        host.write_all(head(line, &self.address, headers, body).as_bytes()).unwrap();
        let (server, _) = self.listener.accept().unwrap();
        let (mut writer, body) = (host.try_clone().unwrap(), body.to_vec());
        thread::spawn(move || writer.write_all(&body));
        [host, server].map(|end| {
            end.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
            end
        })
    }

    /// One exchange. Returns the head of the request as the server got it.
    pub fn exchange(&self, line: &str, headers: &str, body: &[u8], response: &[u8]) -> String {
        let [mut host, mut server] = self.send(line, headers, body);
        let got = read_head(&mut server);
        assert_eq!(read(&mut server, body.len()), body);
        let sent = response.to_vec();
        thread::spawn(move || server.write_all(&sent));
        assert_eq!(read(&mut host, response.len()), response);
        got
    }

    fn server(&self) -> String {
        self.listener.local_addr().unwrap().to_string()
    }
}

fn head(line: &str, host: &str, headers: &str, body: &[u8]) -> String {
    format!("{line} HTTP/1.1\r\nHost: {host}\r\n{headers}Content-Length: {}\r\n\r\n", body.len())
}

pub fn response(headers: &str, body: &[u8]) -> Vec<u8> {
    let head = format!("HTTP/1.1 200 Fine\r\n{headers}content-LENGTH: {}\r\n\r\n", body.len());
    [head.as_bytes(), body].concat()
}

fn read(from: &mut TcpStream, count: usize) -> Vec<u8> {
    let mut bytes = vec![0; count];
    from.read_exact(&mut bytes).unwrap();
    bytes
}

fn read_until(from: &mut TcpStream, end: &str) -> String {
    let mut text = Vec::new();
    while !text.ends_with(end.as_bytes()) {
        text.extend(read(from, 1));
    }
    String::from_utf8(text).unwrap()
}

fn read_head(from: &mut TcpStream) -> String {
    read_until(from, "\r\n\r\n")
}

const STREAM: &str =
    "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n";

fn open_stream(ends: &Ends) -> [TcpStream; 2] {
    let [mut host, mut server] = ends.send("POST /mcp", "", b"{}");
    read_until(&mut server, "{}");
    server.write_all(STREAM.as_bytes()).unwrap();
    assert_eq!(read_head(&mut host), STREAM);
    [host, server]
}

/// Sends one chunk, and asserts that the host gets it before any more is sent.
fn pass_chunk([host, server]: &mut [TcpStream; 2], bytes: &[u8]) {
    let chunk = [format!("{:x}\r\n", bytes.len()).as_bytes(), bytes, b"\r\n"].concat();
    server.write_all(&chunk).unwrap();
    let mut got = Vec::<u8>::new();
    while got.len() < bytes.len() {
        let size = usize::from_str_radix(read_until(host, "\r\n").trim(), 16).unwrap();
        got.extend(&read(host, size + 2)[..size]);
    }
    assert_eq!(got, bytes);
}

proptest! {
    #![proptest_config(few_cases())]

    #[test]
    fn what_leaves_is_what_entered_but_for_the_host_header(
        headers in "(X-[a-cA-C]{3}-1: [!-~é]{1,20}\r\n)?(x-[a-cA-C]{3}-2: [!-~]{1,20}\r\n)?",
        sent in pieces(),
        answered in pieces(),
    ) {
        let sandbox = Sandbox::new();
        let (ends, body) = (Ends::new(&sandbox, ""), sent.concat());
        let got = ends.exchange("POST /mcp", &headers, &body, &response(&headers, &answered.concat()));
        prop_assert_eq!(got, head("POST /mcp", &ends.server(), &headers, &body));
        let mut stream = open_stream(&ends);
        for part in answered.iter().flat_map(|piece| piece.chunks(32 << 10)) {
            pass_chunk(&mut stream, part);
        }
        ends.record.stop();
        prop_assert_eq!(&messages(&sandbox, "client")[0], &body);
        let saved = messages(&sandbox, "server").into_iter().next().unwrap_or_default();
        prop_assert_eq!(saved, answered.concat());
    }
}

#[test]
fn a_stream_that_the_host_drops_is_closed_towards_the_server() {
    let sandbox = Sandbox::new();
    let ends = Ends::new(&sandbox, "");
    let mut stream = open_stream(&ends);
    pass_chunk(&mut stream, b"id: 7\nda");
    pass_chunk(&mut stream, b"ta: {}\n\n");
    let [host, mut server] = stream;
    drop(host);
    assert_eq!(server.read(&mut [0]).unwrap(), 0);
    ends.record.stop();
    assert_eq!(
        events(&sandbox).join(", "),
        "client open, client message, server response, server message, client abandon, client close"
    );
    assert_eq!(entries(&sandbox)[3]["sse"]["id"], "7");
}

#[test]
fn a_stream_that_breaks_reaches_the_host_up_to_the_break() {
    let sandbox = Sandbox::new();
    let ends = Ends::new(&sandbox, "");
    let [mut host, mut server] = open_stream(&ends);
    server.write_all(b"5\r\ndata:\r\n").unwrap();
    drop(server);
    let mut rest = String::new();
    host.read_to_string(&mut rest).unwrap();
    assert_eq!(rest, "5\r\ndata:\r\n");
    ends.record.stop();
    assert!(entries(&sandbox).iter().any(|it| it["event"] == "end" && it["problem"].is_string()));
}

#[test]
fn a_request_comes_first_even_if_its_response_did() {
    let sandbox = Sandbox::new();
    let ends = Ends::new(&sandbox, "");
    let mut host = TcpStream::connect(&ends.address).unwrap();
    host.write_all(head("POST /mcp", "other.test", "", b"{}").as_bytes()).unwrap();
    let (mut server, _) = ends.listener.accept().unwrap();
    assert!(read_head(&mut server).contains("Host: other.test\r\n"));
    server.write_all(STREAM.as_bytes()).unwrap();
    read_head(&mut host);
    host.write_all(b"{}").unwrap();
    assert_eq!(read(&mut server, 2), b"{}");
    ends.record.stop();
    assert_eq!(events(&sandbox)[1..3], ["client message", "server response"]);
    assert_eq!(messages(&sandbox, "client"), [b"{}"]);
}

#[test]
fn a_correct_server_of_both_eras_is_blamed_for_nothing() {
    let sandbox = Sandbox::new();
    let (_server, url) = serve(&sandbox, &["reference", "--http=0"]);
    let (record, url) = proxy(&sandbox, &url);
    sandbox.run(["probe", "--url", &url]).exits(0).says("dual");
    record.stop();
    let (_, report) = sandbox.report(["judge", TRACE]);
    assert_eq!(report["server"]["era"], "dual");
    assert!(verdicts(&report, "robustness.survives").iter().all(|it| *it == "pass"));
    let servers: Vec<_> =
        with_verdict(&report, "fail").into_iter().filter(|id| !id.starts_with("client.")).collect();
    assert_eq!(servers, [""; 0]);
}
