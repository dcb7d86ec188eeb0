//! Made-up public names.

const ADJECTIVES: &str = "Amber Arctic Azure Brisk Bronze Calm Cobalt Coral Crimson Dusky Foggy \
    Frosty Golden Hardy Indigo Ivory Lively Lunar Misty Nimble Northern Polar Quick Quiet Rapid \
    Rocky Salty Silver Solar Stormy Sunny Tidal";
const NOUNS: &str = "Albatross Barracuda Cormorant Crab Curlew Dolphin Dugong Flounder Grouper Gull \
    Halibut Heron Limpet Lobster Minnow Narwhal Nautilus Octopus Orca Osprey Otter Oyster Pelican \
    Penguin Petrel Plover Porpoise Puffin Squid Turtle Urchin Walrus";

/// An alias that is not taken. It is drawn at random, so it tells nothing about the student.
pub(crate) fn make_up(is_taken: impl Fn(&str) -> bool) -> String {
    let pick = |words: &'static str| fastrand::choice(words.split(' ').collect::<Vec<_>>());
    // A class that has used up most pairs gets longer aliases.
    let candidates = (0..).map(|attempt| {
        let adjectives = (0..=attempt / 20).filter_map(|_| pick(ADJECTIVES));
        adjectives.chain(pick(NOUNS)).collect::<Vec<_>>().join(" ")
    });
    candidates.into_iter().find(|alias| !is_taken(alias)).unwrap_or_default()
}
