//! Searches over a Halite III bot's parameters, and the single-ship study.
