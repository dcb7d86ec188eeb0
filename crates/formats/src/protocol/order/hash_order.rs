//! A model of the iteration order of libstdc++'s hash table.
//!
//! The table is one list, in which each bucket's keys lie together. A new key goes just before its
//! bucket's keys, or to the very front if there are none.

use saltern_game::{Cell, ShipId};

/// The bucket counts through which the table grows. The last holds the largest map.
const BUCKET_COUNTS: [usize; 13] =
    [13, 29, 59, 127, 257, 541, 1109, 2357, 5087, 10273, 20753, 42043, 85229];
/// The node that closes the circular list, and so also stands for "none".
const END: usize = 0;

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
struct Node<K> {
    key: K,
    bucket: usize,
    previous: usize,
    next: usize,
}

pub(super) struct HashOrder<K> {
    nodes: Vec<Node<K>>,
    vacant: Vec<usize>,
    /// The first node of each bucket.
    buckets: Vec<usize>,
}

impl<K: Key> HashOrder<K> {
    pub fn new() -> Self {
        Self {
            nodes: vec![Node::default()],
            vacant: Vec::new(),
            buckets: vec![END; BUCKET_COUNTS[0]],
        }
    }

    pub fn len(&self) -> usize {
        self.nodes.len() - 1 - self.vacant.len()
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = K> + '_ {
        let mut node = END;
        (0..self.len()).map(move |_| {
            node = self.nodes[node].next;
            self.nodes[node].key
        })
    }

    pub fn insert(&mut self, key: K) {
        if self.find(key).is_some() {
            return;
        }
        if self.len() == self.buckets.len() {
            self.grow();
        }
        self.place(key);
    }

    pub fn remove(&mut self, key: K) {
        let Some(node) = self.find(key) else { return };
        let Node { bucket, previous, next, .. } = self.nodes[node];
        if self.buckets[bucket] == node {
            self.buckets[bucket] = if self.nodes[next].bucket == bucket { next } else { END };
        }
        self.nodes[previous].next = next;
        self.nodes[next].previous = previous;
        self.vacant.push(node);
    }

    /// Empties the table, which keeps its buckets.
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.nodes.push(Node::default());
        self.vacant.clear();
        self.buckets.fill(END);
    }

    fn bucket_of(&self, key: K) -> usize {
        (key.hash() % self.buckets.len() as u64) as usize
    }

    fn find(&self, key: K) -> Option<usize> {
        let bucket = self.bucket_of(key);
        std::iter::successors(Some(self.buckets[bucket]), |&node| Some(self.nodes[node].next))
            .take_while(|&node| node != END && self.nodes[node].bucket == bucket)
            .find(|&node| self.nodes[node].key == key)
    }

    fn place(&mut self, key: K) {
        let bucket = self.bucket_of(key);
        let next =
            if self.buckets[bucket] == END { self.nodes[END].next } else { self.buckets[bucket] };
        let previous = self.nodes[next].previous;
        let node = self.vacant.pop().unwrap_or_else(|| {
            self.nodes.push(Node::default());
            self.nodes.len() - 1
        });
        self.nodes[node] = Node { key, bucket, previous, next };
        self.nodes[previous].next = node;
        self.nodes[next].previous = node;
        self.buckets[bucket] = node;
    }

    fn grow(&mut self) {
        let Some(count) = BUCKET_COUNTS.into_iter().find(|&count| count > self.buckets.len())
        else {
            return;
        };
        let keys: Vec<K> = self.iter().collect();
        self.buckets.resize(count, END);
        self.clear();
        keys.into_iter().for_each(|key| self.place(key));
    }
}
