//! A web server for three files, on loopback alone. Elsewhere a page needs https for WebTransport.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::Path;
use std::time::Duration;
use std::{fs, thread};

const FILES: [(&str, &str, &str); 3] = [
    ("/", "index.html", "text/html; charset=utf-8"),
    ("/game.js", "game.js", "text/javascript"),
    ("/game_bg.wasm", "game_bg.wasm", "application/wasm"),
];
/// Browsers open connections that they may never use, and each of those holds a thread.
const THREADS: usize = 8;
const PATIENCE: Duration = Duration::from_secs(5);
const MAX_REQUEST_BYTES: u64 = 64 << 10;

pub(crate) fn start(folder: &Path, port: u16) -> io::Result<String> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
    for _ in 0..THREADS {
        let listener = listener.try_clone()?;
        let folder = folder.to_owned();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                _ = answer(&stream, &folder);
            }
        });
    }
    Ok(format!("http://{}", listener.local_addr()?))
}

fn answer(mut stream: &TcpStream, folder: &Path) -> io::Result<()> {
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.set_write_timeout(Some(PATIENCE))?;
    let lines = BufReader::new(stream.take(MAX_REQUEST_BYTES)).lines();
    let head = lines.take_while(|line| !line.as_ref().is_ok_and(String::is_empty));
    let head: Vec<_> = head.collect::<io::Result<_>>()?;
    let path = head.first().and_then(|line| line.strip_prefix("GET ")?.split([' ', '?']).next());

    let (status, kind, body) = match FILES.iter().find(|(known, ..)| Some(*known) == path) {
        Some((_, name, kind)) => ("200 OK", *kind, fs::read(folder.join(name))?),
        None => ("404 Not Found", "text/plain", b"not found".into()),
    };
    let head = format!(
        "HTTP/1.1 {status}\r\nContent-Type: {kind}\r\nContent-Length: {}\r\n\
         Cache-Control: no-store\r\nConnection: close\r\n\r\n",
        body.len()
    );
    stream.write_all(head.as_bytes())?;
    stream.write_all(&body)
}
