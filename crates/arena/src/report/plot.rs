//! Line and scatter plots as SVG.

use std::fmt::Write;

use super::html::escape;

/// Okabe and Ito's colours, which colour-blind readers can tell apart, and a grey.
const COLOURS: [&str; 8] =
    ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#b8a800", "#888888"];
/// The edges of the plotted area, in a picture of 440 by 250.
const LEFT: f64 = 56.0;
const RIGHT: f64 = 420.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = 210.0;

#[derive(Default)]
pub struct Plot {
    pub title: String,
    pub x_label: &'static str,
    pub curves: Vec<Curve>,
    /// The heights of dashed lines.
    pub marks: Vec<f64>,
}

#[derive(Default)]
pub struct Curve {
    /// For the legend, unless it is empty.
    pub name: String,
    pub points: Vec<(f64, f64)>,
    /// The outline of a shaded area.
    pub shade: Vec<(f64, f64)>,
    /// Whether the points stand alone, with no line between them.
    pub scattered: bool,
}

impl Curve {
    pub fn through(name: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self { name: name.to_owned(), points: points.into_iter().collect(), ..Self::default() }
    }

    pub fn dots(name: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self { scattered: true, ..Self::through(name, points) }
    }
}

impl Plot {
    pub const MOST_CURVES: usize = COLOURS.len();

    /// `None` if there is no line to draw.
    pub fn to_html(&self) -> Option<String> {
        self.curves.iter().find(|curve| curve.points.len() > 1)?;
        let points = || self.curves.iter().flat_map(|it| it.points.iter().chain(&it.shade));
        let x = Axis::new(points().map(|point| point.0), LEFT, RIGHT);
        let y = Axis::new(points().map(|point| point.1).chain(self.marks.clone()), BOTTOM, TOP);
        let title = escape(&self.title);
        let mut svg = format!(
            r#"<figure><figcaption>{title}</figcaption><svg viewBox="0 0 440 250" role="img" aria-label="{title}">"#
        );
        let across = |class: &str, at: f64| {
            format!(r#"<line class="{class}" x1="{LEFT}" x2="{RIGHT}" y1="{at:.1}" y2="{at:.1}"/>"#)
        };
        let text = |x: f64, y: f64, anchor: &str, text: &str| {
            format!(r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}">{text}</text>"#)
        };
        for (at, label) in y.ticks() {
            svg += &(across("grid", at) + &text(LEFT - 6.0, at + 4.0, "end", &label));
        }
        svg.extend(x.ticks().map(|(at, label)| text(at, BOTTOM + 16.0, "middle", &label)));
        svg += &text((LEFT + RIGHT) / 2.0, BOTTOM + 34.0, "middle", self.x_label);
        svg.extend(self.marks.iter().map(|&mark| across("mark", y.place(mark))));

        let path = |points: &[(f64, f64)]| -> String {
            points.iter().map(|it| format!("{:.1},{:.1} ", x.place(it.0), y.place(it.1))).collect()
        };
        let mut legend = String::new();
        for (curve, colour) in self.curves.iter().zip(COLOURS) {
            let (shade, line) = (path(&curve.shade), path(&curve.points));
            let _ = write!(svg, r#"<polygon fill="{colour}" points="{shade}"/>"#);
            let _ = if curve.scattered {
                let dots: String = line.split_whitespace().map(|at| format!("M{at}h0")).collect();
                write!(svg, r#"<path class="dots" stroke="{colour}" d="{dots}"/>"#)
            } else {
                write!(svg, r#"<polyline stroke="{colour}" points="{line}"/>"#)
            };
            if !curve.name.is_empty() {
                let name = escape(&curve.name);
                let _ = write!(legend, r#"<span><b style="color:{colour}">■</b> {name}</span> "#);
            }
        }
        Some(format!("{svg}</svg>{legend}</figure>\n"))
    }
}

/// Runs over whole steps of 1, 2 or 5 times a power of ten.
struct Axis {
    step: f64,
    first: f64,
    steps: f64,
    from: f64,
    to: f64,
}

impl Axis {
    fn new(values: impl Iterator<Item = f64>, from: f64, to: f64) -> Self {
        let (low, high) = values.fold((f64::MAX, f64::MIN), |(a, b), it| (a.min(it), b.max(it)));
        let span = if high - low > 1e-9 * high.abs() { high - low } else { high.abs().max(1.0) };
        let power = 10f64.powf((span / 6.0).log10().floor());
        let mut steps = [1.0, 2.0, 5.0].into_iter().map(|it| it * power);
        let step = steps.find(|step| span / step <= 6.0).unwrap_or(10.0 * power);
        let first = (low / step).floor();
        Self { step, first, steps: ((high / step).ceil() - first).max(1.0), from, to }
    }

    fn place(&self, value: f64) -> f64 {
        self.from + (self.to - self.from) * (value / self.step - self.first) / self.steps
    }

    fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        let decimals = (-self.step.log10()).ceil().max(0.0) as usize;
        let values = (0..=self.steps as u32).map(|tick| (self.first + f64::from(tick)) * self.step);
        values.map(move |value| (self.place(value), format!("{value:.decimals$}")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn axes_have_round_ticks_around_the_values() {
        for (values, expected) in [
            ([3.0, 97.0], "0 20 40 60 80 100"),
            ([-0.12, 0.07], "-0.15 -0.10 -0.05 0.00 0.05 0.10"),
            ([0.0, 0.0], "0.0 0.2"),
            ([5000.0, 5000.0], "5000 6000"),
        ] {
            let axis = Axis::new(values.into_iter(), 0.0, 1.0);
            assert_eq!(axis.ticks().map(|tick| tick.1).collect::<Vec<_>>().join(" "), expected);
        }
    }
}
