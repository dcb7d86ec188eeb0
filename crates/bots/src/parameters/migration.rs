//! Stored parameters that today's bots name otherwise, or no longer have. Parameter files, runs
//! and tunings all store them.

/// The champion's parameters, by their old and new names.
const RENAMED: &[(&str, &str)] = &[
    ("dregs", "unmined_halite"),
    ("pace", "mining_rate"),
    ("small_map_zeal", "size_exponent"),
    ("persistence", "trust_decay"),
    ("onset", "inspiration_onset"),
    ("ramp", "inspiration_ramp"),
    ("pivot", "concession_offset"),
    ("pivot_fade", "concession_fade"),
    ("denial", "contested_bonus"),
    ("inertia", "own_cell_weight"),
    ("trip_pickiness", "trip_leave_ratio"),
    ("haste", "outward_wait_turns"),
    ("detour", "detour_turns"),
    ("gleaning", "rich_path_weight"),
    ("traffic", "traffic_turns"),
    ("homeward_haste", "homeward_turn_weight"),
    ("impatience", "homeward_delay_weight"),
    ("laden_weakness", "full_ship_discount"),
    ("even_strength", "base_strength"),
    ("own_strength", "attacker_strength"),
    ("foe_strength", "enemy_strength_weight"),
    ("spite", "enemy_loss_weight"),
    ("paranoia", "extra_collision_chance"),
    ("encirclement", "hunting_beside"),
    ("wariness", "cell_danger_weight"),
    ("homeward_fear", "homeward_danger_weight"),
    ("site_size_zeal", "site_size_exponent"),
    ("site_trek", "site_distance_discount"),
    ("site_shyness", "site_enemy_weight"),
    ("site_berth", "site_enemy_distance"),
    ("recall_haste", "recall_turn_weight"),
];

/// For each bot, the parameters and keys for parts that it no longer has.
const REMOVED: [(&str, &[&str]); 2] = [
    (
        "champion",
        &[
            "adaptation",
            "raider_cargo",
            "rank_focus",
            "spawn_by_depletion",
            "outward_fear",
            "outward_danger_weight",
            "site_interest",
            "site_price_exponent",
            "site_loyalty",
            "site_keep_bonus",
        ],
    ),
    ("unet", &["greedy", "greedy_radius", "greedy_stay", "greedy_patience", "greedy_inspiration"]),
];

/// Today's form of `key`, or nothing if it sets a part that is gone.
pub(crate) fn current_key(bot: &str, key: &str) -> Option<String> {
    let name = key.strip_prefix("late_").unwrap_or(key).split('.').next().unwrap_or_default();
    let mut removed = REMOVED.iter().filter(|(owner, _)| *owner == bot).flat_map(|(_, keys)| *keys);
    if removed.any(|&removed| removed == name) {
        return None;
    }
    let renamed = RENAMED.iter().find(|(old, _)| bot == "champion" && *old == name);
    Some(renamed.map_or(key.to_owned(), |(old, new)| key.replacen(old, new, 1)))
}

/// The champion's efforts 2 to 4 added rollouts, which are gone. They now play as effort 1.
pub(crate) fn current_value(bot: &str, key: &str, value: f64) -> f64 {
    let had_rollouts = (bot, key) == ("champion", "effort") && [2.0, 3.0, 4.0].contains(&value);
    if had_rollouts { 1.0 } else { value }
}
