//! The official engine's wire and file formats, in types of their own.

pub mod files;
