//! Restores the letter case of header names, which hyper lowers and offers no way to set.

use std::io;
use std::pin::Pin;
use std::sync::{Arc, Mutex, PoisonError};
use std::task::{Context, Poll, ready};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};

/// The header names of the next request on a connection, as they should be spelt.
#[derive(Clone, Default)]
pub struct Spelling(Arc<Mutex<Vec<String>>>);

impl Spelling {
    pub fn set(&self, names: impl Iterator<Item = String>) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = names.collect();
    }
}

/// A stream that respells the head of each request written to it.
pub struct Respelt<S> {
    pub stream: S,
    pub spelling: Spelling,
}

impl<S: AsyncWrite + Unpin> AsyncWrite for Respelt<S> {
    fn poll_write(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        let Self { stream, spelling } = self.get_mut();
        let mut names = spelling.0.lock().unwrap_or_else(PoisonError::into_inner);
        if names.is_empty() {
            return Pin::new(stream).poll_write(cx, bytes);
        }
        let written = ready!(Pin::new(stream).poll_write(cx, &respell(bytes, &names)));
        names.clear();
        Poll::Ready(written)
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(cx)
    }
}

impl<S: AsyncRead + Unpin> AsyncRead for Respelt<S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        into: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(cx, into)
    }
}

fn respell(request: &[u8], names: &[String]) -> Vec<u8> {
    let mut request = request.to_vec();
    let lines = request.split_inclusive_mut(|byte| *byte == b'\n');
    for line in lines.take_while(|line| *line != b"\r\n") {
        let length = memchr::memchr(b':', line).unwrap_or(0);
        if let Some(name) =
            names.iter().find(|name| name.as_bytes().eq_ignore_ascii_case(&line[..length]))
        {
            line[..length].copy_from_slice(name.as_bytes());
        }
    }
    request
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_names_in_the_head_change() {
        let request = b"POST / HTTP/1.1\r\nmcp-name: mcp-name\r\n\r\nmcp-name: body";
        let respelt = super::respell(request, &["MCP-Name".to_owned()]);
        assert_eq!(respelt, b"POST / HTTP/1.1\r\nMCP-Name: mcp-name\r\n\r\nmcp-name: body");
    }
}
