//! Keeps the end of what a worker prints, however much that is.

use std::collections::VecDeque;
use std::io::{self, PipeReader, Read};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex};
use std::time::Duration;

const KEPT_BYTES: usize = 16 << 10;
/// How long the end of the pipe is waited for. A driver's own child may never close it.
const LAST_WORDS: Duration = Duration::from_millis(50);

/// A worker's standard output and standard error, read on a thread of their own.
pub struct Log {
    tail: Arc<Mutex<VecDeque<u8>>>,
    pipe_closed: Receiver<()>,
}

impl Log {
    pub fn collect(mut pipe: PipeReader) -> io::Result<Log> {
        let (tell_closed, pipe_closed) = mpsc::channel();
        let tail = Arc::new(Mutex::new(VecDeque::new()));
        let shared_tail = Arc::clone(&tail);
        std::thread::Builder::new().spawn(move || {
            let mut chunk = [0; 8192];
            while let Ok(length @ 1..) = pipe.read(&mut chunk) {
                let mut tail = shared_tail.lock().expect("no thread panics");
                tail.extend(&chunk[..length]);
                let excess = tail.len().saturating_sub(KEPT_BYTES);
                tail.drain(..excess);
            }
            let _ = tell_closed.send(());
        })?;
        Ok(Log { tail, pipe_closed })
    }

    /// The lines that are not blank.
    pub fn into_lines(self) -> Vec<String> {
        let _ = self.pipe_closed.recv_timeout(LAST_WORDS);
        let mut tail = self.tail.lock().expect("no thread panics");
        let text = String::from_utf8_lossy(tail.make_contiguous());
        text.lines()
            .filter(|line| !line.trim().is_empty())
            .map(String::from)
            .collect()
    }
}
