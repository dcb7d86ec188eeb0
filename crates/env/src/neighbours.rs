//! Judging a ship's move by the ships around it too.

/// For each of one board's `ships`, given as seat, x and y: the sum of the `gains` of the others
/// within `radius`, with those of other seats multiplied by `enemy_weight`.
pub fn nearby_gains(
    ships: impl Iterator<Item = [i32; 3]>,
    gains: &[f32],
    side: i32,
    radius: i32,
    enemy_weight: f32,
) -> Vec<f32> {
    // Lists of their own let the inner loop use vector instructions.
    let (seats, xs, ys): (Vec<_>, Vec<_>, Vec<_>) =
        ships.map(|[seat, x, y]| (seat, x, y)).collect();
    let mut sums: Vec<_> = gains.iter().map(|gain| -gain).collect();
    let apart = |a: i32, b: i32| (a - b).abs().min(side - (a - b).abs());
    for (((&seat, &x), &y), &gain) in seats.iter().zip(&xs).zip(&ys).zip(gains) {
        for (((sum, &other), &other_x), &other_y) in sums.iter_mut().zip(&seats).zip(&xs).zip(&ys) {
            let gain = if other == seat { gain } else { enemy_weight * gain };
            *sum += if apart(x, other_x) + apart(y, other_y) <= radius { gain } else { 0.0 };
        }
    }
    sums
}

#[cfg(test)]
mod tests {
    #[test]
    fn friends_add_and_enemies_subtract_around_the_edge() {
        let ships = [[0, 0, 0], [0, 31, 1], [1, 2, 0], [0, 16, 0]].into_iter();
        let sums = super::nearby_gains(ships, &[1.0, 10.0, 100.0, 1000.0], 32, 3, -0.5);
        assert_eq!(sums, [10.0 - 50.0, 1.0, -0.5, 0.0]);
    }
}
