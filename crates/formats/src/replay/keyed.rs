//! JSON objects whose keys are numbers.

use std::{fmt, marker::PhantomData};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// Values by seat or by ship id, in ascending order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Keyed<T>(pub(super) Vec<(i64, T)>);

impl<T> Keyed<T> {
    pub(super) fn new(mut entries: Vec<(i64, T)>) -> Self {
        entries.sort_unstable_by_key(|entry| entry.0);
        Self(entries)
    }

    /// The value for `key`.
    pub fn get(&self, key: impl Into<i64>) -> Option<&T> {
        let key = key.into();
        self.0.binary_search_by_key(&key, |entry| entry.0).ok().map(|index| &self.0[index].1)
    }

    /// The keys and their values.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (i64, &T)> {
        self.0.iter().map(|(key, value)| (*key, value))
    }
}

impl<T> Default for Keyed<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> FromIterator<(i64, T)> for Keyed<T> {
    fn from_iter<I: IntoIterator<Item = (i64, T)>>(entries: I) -> Self {
        Self::new(entries.into_iter().collect())
    }
}

/// The official engine writes keys in byte order: "10" before "2".
impl<T: Serialize> Serialize for Keyed<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut entries: Vec<_> = self.iter().collect();
        entries.sort_by_cached_key(|&(key, _)| {
            let digits = key.checked_ilog10().unwrap_or(0);
            (i128::from(key) * 10i128.pow(18 - digits), digits)
        });
        serializer.collect_map(entries)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Keyed<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Entries<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> de::Visitor<'de> for Entries<T> {
            type Value = Keyed<T>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("an object with numbers as keys")
            }

            fn visit_map<A: de::MapAccess<'de>>(self, mut map: A) -> Result<Keyed<T>, A::Error> {
                std::iter::from_fn(|| map.next_entry().transpose()).collect()
            }
        }

        deserializer.deserialize_map(Entries(PhantomData))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_written_in_byte_order_and_read_in_numeric_order() {
        let keyed: Keyed<u8> = [2, 100, 0, 10, 1, 19].into_iter().map(|key| (key, 0)).collect();
        let json = serde_json::to_string(&keyed).unwrap();
        assert_eq!(json, r#"{"0":0,"1":0,"10":0,"100":0,"19":0,"2":0}"#);
        assert_eq!(serde_json::from_str::<Keyed<u8>>(&json).unwrap(), keyed);
    }
}
