//! Ships as agents: what each one sees, and how scores for their moves become a player's commands.
//!
//! Training and play both go through [`FleetRules::commands`], and a trained [`Policy`] has its
//! rules in its weights file. So it plays as it was trained.

mod encoder;
mod outlook;
mod policy;
mod rules;
#[cfg(test)]
mod tests;

pub use encoder::{BYTES, Encoder, NAME, on_map};
pub use policy::{Decision, POLICY_BYTES, Policy, PolicyBot};
pub use rules::{FleetRules, Scores};
