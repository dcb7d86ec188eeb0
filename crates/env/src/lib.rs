//! Halite III for learners: episodes, observations, rewards, masks and batches.
