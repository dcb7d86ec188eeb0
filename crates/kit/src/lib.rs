//! What a Halite III bot in Rust needs: the rules, shared tactics and the protocol.
