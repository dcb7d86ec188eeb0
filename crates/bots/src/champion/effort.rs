//! The effort: how many cells, trips and moves a turn considers.

parameters! {
    pub(super) struct Parameters {
        /// At 0 it considers fewer cells, trips and moves, and takes about half the time.
        effort: u32, 0..=1;
    }
}
