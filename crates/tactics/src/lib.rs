//! Parts that bots share.
