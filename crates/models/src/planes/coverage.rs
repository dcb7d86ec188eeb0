//! Which cells lie within range of several ships.

use saltern_game::{Cell, MAX_SIDE, Torus};

/// Fills `plane` with 1 where at least `needed` of `centres` are within `radius`, and else with 0.
/// As in the rules, a centre counts again wherever its range wraps around onto itself.
pub(crate) fn paint(
    torus: Torus,
    centres: impl Iterator<Item = Cell>,
    radius: u32,
    needed: u32,
    plane: &mut [f32],
) {
    let span = 2 * radius as usize + 1;
    if needed == 2 && (span..=64).contains(&torus.width()) && span <= torus.height() {
        paint_pairs(torus, centres, radius as usize, plane);
    } else {
        paint_by_counting(torus, centres, radius as i32, needed, plane);
    }
}

fn paint_by_counting(
    torus: Torus,
    centres: impl Iterator<Item = Cell>,
    radius: i32,
    needed: u32,
    plane: &mut [f32],
) {
    plane.fill(0.0);
    for centre in centres {
        for dy in -radius..=radius {
            let reach = radius - dy.abs();
            (-reach..=reach).for_each(|dx| plane[torus.index(torus.shift(centre, dx, dy))] += 1.0);
        }
    }
    plane.iter_mut().for_each(|count| *count = f32::from(*count >= needed as f32));
}

/// The contest's case, with a bit for each cell. Counting took a third of an encoder's time.
fn paint_pairs(
    torus: Torus,
    centres: impl Iterator<Item = Cell>,
    radius: usize,
    plane: &mut [f32],
) {
    let (width, height) = (torus.width(), torus.height());
    let wrapped = |at: usize, length: usize| if at >= length { at - length } else { at };
    let (mut once, mut twice) = ([0u64; MAX_SIDE], [0u64; MAX_SIDE]);
    for centre in centres {
        let (x, y) = (usize::from(centre.x), usize::from(centre.y));
        let mut run = 0;
        for reach in 0..radius + 1 {
            run |= 1 << wrapped(x + reach, width) | 1 << wrapped(x + width - reach, width);
            let mut cover = |row: usize| {
                twice[row] |= once[row] & run;
                once[row] |= run;
            };
            cover(wrapped(y + radius - reach, height));
            if reach < radius {
                cover(wrapped(y + height + reach - radius, height));
            }
        }
    }
    for (row, mut bits) in plane.chunks_exact_mut(width).zip(twice) {
        let (fours, rest) = row.as_chunks_mut();
        for four in fours {
            *four = NIBBLES[bits as usize & 15];
            bits >>= 4;
        }
        rest.iter_mut().zip(NIBBLES[bits as usize & 15]).for_each(|(cell, bit)| *cell = bit);
    }
}

/// The four bits of each number below 16, the lowest first.
const NIBBLES: [[f32; 4]; 16] = {
    let (mut nibbles, mut index) = ([[0.0; 4]; 16], 0);
    while index < 64 {
        nibbles[index / 4][index % 4] = ((index / 4) >> (index % 4) & 1) as f32;
        index += 1;
    }
    nibbles
};

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bits_give_what_counting_does() {
        let mut rng = fastrand::Rng::with_seed(3);
        for width in 1..=66 {
            let torus = Torus::new(width, rng.usize(1..=66)).unwrap();
            let centres: Vec<_> = (0..30).map(|_| torus.cell(rng.usize(..torus.area()))).collect();
            for radius in [0, 1, 4, 9] {
                let [mut fast, mut counted] = [1, 2].map(|_| vec![f32::NAN; torus.area()]);
                paint(torus, centres.iter().copied(), radius, 2, &mut fast);
                paint_by_counting(torus, centres.iter().copied(), radius as i32, 2, &mut counted);
                assert_eq!(fast, counted, "{torus:?}, radius {radius}");
            }
        }
    }
}
