//! Memory for feature maps, which is kept from turn to turn. The allocator would give it back to
//! the system after each, and faulting it in again took a third of a game's time.

use std::{
    cell::RefCell,
    ops::{Deref, DerefMut},
};

thread_local! {
    static SPARE: RefCell<Vec<Vec<f32>>> = const { RefCell::new(Vec::new()) };
}

/// A vector whose memory the thread's next one reuses.
#[derive(Debug)]
pub(super) struct Buffer(Vec<f32>);

impl Buffer {
    pub fn empty() -> Self {
        Self(SPARE.with_borrow_mut(Vec::pop).unwrap_or_default())
    }

    pub fn zeros(length: usize) -> Self {
        let mut buffer = Self::empty();
        buffer.resize(length, 0.0);
        buffer
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        self.0.clear();
        SPARE.with_borrow_mut(|spare| spare.push(std::mem::take(&mut self.0)));
    }
}

impl Deref for Buffer {
    type Target = Vec<f32>;

    fn deref(&self) -> &Vec<f32> {
        &self.0
    }
}

impl DerefMut for Buffer {
    fn deref_mut(&mut self) -> &mut Vec<f32> {
        &mut self.0
    }
}
