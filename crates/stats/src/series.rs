//! A curve of any length in bounded memory.

const MOST_POINTS: usize = 256;

/// Evenly spaced samples of a sequence. When it is full, every other one goes.
#[derive(Clone, Debug)]
pub struct Series<T> {
    /// The samples, oldest first.
    pub points: Vec<T>,
    stride: u64,
    offered: u64,
}

impl<T> Default for Series<T> {
    fn default() -> Self {
        Self { points: Vec::new(), stride: 1, offered: 0 }
    }
}

impl<T> Series<T> {
    /// Takes the next point of the sequence. `point` is called only if it is kept.
    pub fn offer(&mut self, point: impl FnOnce() -> T) {
        self.offered += 1;
        if self.offered.is_multiple_of(self.stride) {
            self.points.push(point());
        }
        if self.points.len() == MOST_POINTS {
            self.points = self.points.drain(..).skip(1).step_by(2).collect();
            self.stride *= 2;
        }
    }
}
