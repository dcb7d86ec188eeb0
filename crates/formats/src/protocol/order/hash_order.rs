//! A model of the iteration order of libstdc++'s hash table.
//!
//! The table is one list, in which each bucket's keys lie together. A new key goes just before its
//! bucket's keys, or to the very front if there are none.

use std::hint::select_unpredictable;

use saltern_game::{Cell, ShipId};

/// The bucket counts through which the table grows. The last holds the largest map.
const BUCKET_COUNTS: [usize; 13] =
    [13, 29, 59, 127, 257, 541, 1109, 2357, 5087, 10273, 20753, 42043, 85229];
/// The node that closes the circular list, and so also stands for "none".
const END: u32 = 0;

pub(super) trait Key: Copy + Eq + Default {
    /// The official engine's hash.
    fn hash(self) -> u64;
}

impl Key for ShipId {
    fn hash(self) -> u64 {
        self.0 as u64
    }
}

impl Key for Cell {
    fn hash(self) -> u64 {
        let (x, y) = (u64::from(self.x), u64::from(self.y));
        x ^ (y + 0x9e37_79b9 + (x << 6) + (x >> 2))
    }
}

#[derive(Clone, Copy, Default)]
struct Node<K, V> {
    key: K,
    value: V,
    /// That of [`END`] is one that no key has.
    bucket: u32,
    previous: u32,
    next: u32,
}

pub(super) struct HashOrder<K, V = ()> {
    nodes: Vec<Node<K, V>>,
    vacant: Vec<u32>,
    /// The first node of each bucket.
    buckets: Vec<u32>,
}

impl<K: Key, V: Copy + Default> HashOrder<K, V> {
    pub fn new() -> Self {
        let mut table = Self { nodes: Vec::new(), vacant: Vec::new(), buckets: Vec::new() };
        table.reset();
        table
    }

    pub fn len(&self) -> usize {
        self.nodes.len() - 1 - self.vacant.len()
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (K, V)> + '_ {
        let mut node = self.node(END);
        (0..self.len()).map(move |_| {
            node = self.node(node.next);
            (node.key, node.value)
        })
    }

    /// Does nothing if it has `key` already.
    pub fn insert(&mut self, key: K, value: V) {
        let mut bucket = self.bucket_of(key);
        if self.find(key, bucket).is_some() {
            return;
        }
        if self.len() == self.buckets.len() {
            self.grow();
            bucket = self.bucket_of(key);
        }
        self.place(key, value, bucket);
    }

    /// Changes the value of `key` if it is there, and not its place.
    pub fn set(&mut self, key: K, value: V) {
        if let Some(node) = self.find(key, self.bucket_of(key)) {
            self.nodes[node as usize].value = value;
        }
    }

    pub fn remove(&mut self, key: K) {
        let Some(node) = self.find(key, self.bucket_of(key)) else { return };
        let Node { bucket, previous, next, .. } = *self.node(node);
        let successor = if self.node(next).bucket == bucket { next } else { END };
        let first = &mut self.buckets[bucket as usize];
        *first = if *first == node { successor } else { *first };
        self.nodes[previous as usize].next = next;
        self.nodes[next as usize].previous = previous;
        self.vacant.push(node);
    }

    /// Empties the table, which keeps its buckets.
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.nodes.push(Node { bucket: u32::MAX, ..Node::default() });
        self.vacant.clear();
        self.buckets.fill(END);
    }

    /// Makes it a new table.
    pub fn reset(&mut self) {
        self.buckets.resize(BUCKET_COUNTS[0], END);
        self.clear();
    }

    fn node(&self, index: u32) -> &Node<K, V> {
        &self.nodes[index as usize]
    }

    fn bucket_of(&self, key: K) -> u32 {
        (key.hash() % self.buckets.len() as u64) as u32
    }

    fn find(&self, key: K, bucket: u32) -> Option<u32> {
        let mut index = self.buckets[bucket as usize];
        while self.node(index).bucket == bucket {
            if self.node(index).key == key {
                return Some(index);
            }
            index = self.node(index).next;
        }
        None
    }

    #[inline]
    fn place(&mut self, key: K, value: V, bucket: u32) {
        let first = self.buckets[bucket as usize];
        let next = select_unpredictable(first == END, self.node(END).next, first);
        let previous = self.node(next).previous;
        let node = self.vacant.pop().unwrap_or_else(|| {
            self.nodes.push(Node::default());
            self.nodes.len() as u32 - 1
        });
        self.nodes[node as usize] = Node { key, value, bucket, previous, next };
        self.nodes[previous as usize].next = node;
        self.nodes[next as usize].previous = node;
        self.buckets[bucket as usize] = node;
    }

    fn grow(&mut self) {
        let Some(count) = BUCKET_COUNTS.into_iter().find(|&count| count > self.buckets.len())
        else {
            return;
        };
        let entries: Vec<_> = self.iter().collect();
        self.buckets.resize(count, END);
        self.clear();
        entries.into_iter().for_each(|(key, value)| self.place(key, value, self.bucket_of(key)));
    }
}
