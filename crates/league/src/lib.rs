//! A Halite III class or contest: hand-ins, builds, standings, marks and the site.
