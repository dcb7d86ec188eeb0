//! Non-blocking pipes. Windows cannot wait for several at once, so each gets a thread that blocks on
//! it and wakes the game's thread. These threads end when the bot's end of the pipe closes.

use std::{
    collections::VecDeque,
    fs::File,
    io::{self, ErrorKind, Read, Write},
    sync::mpsc::{self, Receiver, Sender, TryRecvError},
    thread,
    time::{Duration, Instant},
};

use crate::process::CHUNK;

pub(super) struct Reader {
    /// It holds one chunk, so a bot that floods its pipe is held up as it is on Unix.
    chunks: Receiver<Vec<u8>>,
    received: VecDeque<Vec<u8>>,
    ended: bool,
}

impl Reader {
    pub fn start(mut pipe: File) -> io::Result<Self> {
        let ((sender, chunks), game) = (mpsc::sync_channel(1), thread::current());
        thread::Builder::new().spawn(move || {
            let mut chunk = vec![0; CHUNK];
            while let Ok(count @ 1..) = pipe.read(&mut chunk)
                && sender.send(chunk[..count].to_vec()).is_ok()
            {
                game.unpark();
            }
            drop(sender);
            game.unpark();
        })?;
        Ok(Self { chunks, received: VecDeque::new(), ended: false })
    }

    pub fn is_ready(&mut self) -> bool {
        if self.received.is_empty() {
            match self.chunks.try_recv() {
                Ok(chunk) => self.received.push_back(chunk),
                Err(error) => self.ended = error == TryRecvError::Disconnected,
            }
        }
        self.ended || !self.received.is_empty()
    }

    pub fn read(&mut self, output: &mut Vec<u8>) -> io::Result<usize> {
        if !self.is_ready() {
            return Err(ErrorKind::WouldBlock.into());
        }
        Ok(self
            .received
            .drain(..)
            .inspect(|chunk| output.extend(chunk))
            .map(|chunk| chunk.len())
            .sum())
    }

    /// Fetches what a bot that has been killed left in the pipe, for the next [`Self::read`].
    pub fn read_to_end(&mut self) {
        // A process outside the job may have been handed the pipe.
        let deadline = Instant::now() + Duration::from_secs(2);
        while let Some(left) = deadline.checked_duration_since(Instant::now())
            && let Ok(chunk) = self.chunks.recv_timeout(left)
        {
            self.received.push_back(chunk);
        }
    }
}

pub(super) struct Writer {
    messages: Sender<Vec<u8>>,
    results: Receiver<io::Result<usize>>,
    writing: bool,
    result: Option<io::Result<usize>>,
}

impl Writer {
    pub fn start(mut pipe: File) -> io::Result<Self> {
        let (messages, unwritten) = mpsc::channel::<Vec<u8>>();
        let ((sender, results), game) = (mpsc::channel(), thread::current());
        thread::Builder::new().spawn(move || {
            for message in unwritten {
                let _ = sender.send(pipe.write_all(&message).map(|()| message.len()));
                game.unpark();
            }
        })?;
        Ok(Self { messages, results, writing: false, result: None })
    }

    pub fn close(&mut self) {
        self.messages = mpsc::channel().0;
    }

    pub fn is_ready(&mut self) -> bool {
        self.result = self.result.take().or_else(|| self.results.try_recv().ok());
        self.result.is_some()
    }

    /// Gives `WouldBlock` until all of `bytes` are written. The caller must offer the same again.
    pub fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if !self.writing {
            self.messages.send(bytes.to_vec()).map_err(|_| ErrorKind::BrokenPipe)?;
        }
        self.writing = !self.is_ready();
        self.result.take().unwrap_or_else(|| Err(ErrorKind::WouldBlock.into()))
    }
}
