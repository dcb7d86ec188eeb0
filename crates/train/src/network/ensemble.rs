//! Several networks as one.

use saltern_models::network::{Dense, Mlp};

/// One network whose outputs are the mean of those of `members`, which share a shape.
pub fn mean(members: &[Mlp]) -> Mlp {
    let depth = members[0].layers().count() - 1;
    let layer = |index| {
        let layers = members.iter().filter_map(|member| member.layers().nth(index));
        side_by_side(&Vec::from_iter(layers), index == 0, index == depth)
    };
    Mlp::new((0..depth).map(layer).collect(), layer(depth))
}

/// Layers of one shape as one. First layers share their inputs, and last layers average their
/// outputs.
fn side_by_side(layers: &[&Dense], is_first: bool, is_last: bool) -> Dense {
    let (inputs, outputs) = (layers[0].inputs(), layers[0].outputs());
    let copies = |is_shared| if is_shared { 1 } else { layers.len() };
    let value = |output: usize, input: Option<usize>| {
        let takes_part = |index: &usize| {
            (is_last || output / outputs == *index)
                && (is_first || input.is_none_or(|input| input / inputs == *index))
        };
        let row = input.map_or(0, |input| 1 + input % inputs);
        let parts = (0..layers.len()).filter(takes_part);
        parts.map(|index| layers[index].at(output % outputs, row)).sum::<f32>()
            / copies(!is_last) as f32
    };
    let biases: Vec<_> = (0..outputs * copies(is_last)).map(|output| value(output, None)).collect();
    Dense::new(inputs * copies(is_first), &biases, |output, input| value(output, Some(input)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::network::{Adam, random};

    #[test]
    fn the_mean_of_networks_gives_the_mean_of_their_outputs() {
        let batch = [0.3, -1.0, 2.0, 0.5, 0.1, -0.7];
        for sizes in [&[3, 2][..], &[3, 20, 5, 2]] {
            let members = [1, 2, 3].map(|seed| {
                let mut adam = Adam::new(random(sizes, seed));
                adam.step(&batch, 0.1, |_| {});
                adam.network().clone()
            });
            for (index, output) in mean(&members).forward(&batch).into_iter().enumerate() {
                let sum: f32 = members.iter().map(|member| member.forward(&batch)[index]).sum();
                assert!((3.0 * output - sum).abs() < 1e-4, "{output} and {sum}");
            }
        }
    }
}
