//! What happened in a game of Halite III: the ledger, the evaluation and the review.
