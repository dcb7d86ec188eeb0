//! Line and scatter plots as SVG.

use std::{error::Error, ops::Range};

use maud::{Markup, PreEscaped, Render, html};
use plotters::prelude::*;

/// Okabe and Ito's colours, which colour-blind readers can tell apart, and a grey. The blue and the
/// yellow are adjusted to show on both a light and a dark page.
const COLOURS: [u32; 8] =
    [0x2088dd, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x6cc4e8, 0xb8a800, 0x888888];
const GREY: RGBColor = RGBColor(0x88, 0x88, 0x88);
const SIZE: (u32, u32) = (400, 260);

/// A figure with its title, legend and key. It shows nothing unless a curve has two points.
#[derive(Clone, Debug, Default)]
pub struct Plot {
    /// The caption above the figure.
    pub title: String,
    /// The text below the figure, which says what the lines and bands mean.
    pub key: String,
    /// The labels of the horizontal and the vertical axis.
    pub axes: [String; 2],
    /// Later curves are drawn over earlier ones.
    pub curves: Vec<Curve>,
    /// The heights of dashed lines.
    pub marks: Vec<f64>,
    /// Heights that the vertical axis must reach, so that several plots can share a scale.
    pub span: Vec<f64>,
}

/// Points in one colour.
#[derive(Clone, Debug, Default)]
pub struct Curve {
    /// The name in the legend. A curve with an empty name is not listed there.
    pub name: String,
    /// From 0 to [`Plot::MOST_CURVES`], after which the colours repeat.
    pub colour: usize,
    /// How the points are drawn.
    pub stroke: Stroke,
    /// The points, as x and y.
    pub points: Vec<(f64, f64)>,
}

/// How a [`Curve`] is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stroke {
    /// A line through the points.
    #[default]
    Line,
    /// A dot at each.
    Dots,
    /// The area that they enclose, shaded.
    Area,
}

impl Curve {
    /// A curve without a name, in the first colour.
    pub fn new(stroke: Stroke, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self { stroke, points: points.into_iter().collect(), ..Self::default() }
    }

    /// The area between a low and a high value at each x.
    pub fn band(intervals: impl IntoIterator<Item = (f64, (f64, f64))>) -> Self {
        let ends = intervals.into_iter().map(|(x, (low, high))| ((x, low), (x, high)));
        let (lows, highs): (Vec<_>, Vec<_>) = ends.unzip();
        Self::new(Stroke::Area, lows.into_iter().chain(highs.into_iter().rev()))
    }

    /// The same curve with a name for the legend, and a colour.
    #[must_use]
    pub fn named(self, name: &str, colour: usize) -> Self {
        Self { name: name.to_owned(), colour, ..self }
    }

    fn rgb(&self) -> u32 {
        COLOURS[self.colour % COLOURS.len()]
    }
}

impl Plot {
    /// How many colours there are.
    pub const MOST_CURVES: usize = COLOURS.len();

    /// A plot without marks.
    pub fn new(title: impl Into<String>, axes: [&str; 2], curves: Vec<Curve>, key: &str) -> Self {
        let (title, axes, key) = (title.into(), axes.map(str::to_owned), key.to_owned());
        Self { title, key, axes, curves, ..Self::default() }
    }

    fn is_empty(&self) -> bool {
        self.curves.iter().all(|curve| curve.points.len() < 2)
    }

    fn draw(&self, svg: &mut String) -> Result<(), Box<dyn Error>> {
        let points = || self.curves.iter().flat_map(|curve| &curve.points);
        let heights = points().map(|point| &point.1).chain(&self.marks).chain(&self.span);
        let (x, y) = (range(points().map(|point| &point.0), 0.01), range(heights, 0.05));
        let area = SVGBackend::with_string(svg, SIZE).into_drawing_area();
        let mut chart = ChartBuilder::on(&area)
            .margin_top(8)
            .margin_right(20)
            .x_label_area_size(40)
            .y_label_area_size(66)
            .build_cartesian_2d(x.clone(), y)?;
        // Rounded, since ticks are sums of floats. Adding 0 turns -0 into 0.
        let label = |value: &f64| ((value * 1e9).round() / 1e9 + 0.0).to_string();
        chart
            .configure_mesh()
            .disable_x_mesh()
            .max_light_lines(0)
            .bold_line_style(GREY.mix(0.25))
            .axis_style(GREY)
            .label_style(("sans-serif", 16))
            .x_labels(7)
            .y_labels(7)
            .x_label_formatter(&label)
            .y_label_formatter(&label)
            .x_desc(&self.axes[0])
            .y_desc(&self.axes[1])
            .draw()?;
        for curve in &self.curves {
            let [_, red, green, blue] = curve.rgb().to_be_bytes();
            let (colour, points) = (RGBColor(red, green, blue), curve.points.clone());
            let dot = |&point| Circle::new(point, 2, colour.mix(0.45).filled());
            match curve.stroke {
                Stroke::Line => chart.draw_series(LineSeries::new(points, colour.stroke_width(2))),
                Stroke::Dots => chart.draw_series(curve.points.iter().map(dot)),
                Stroke::Area => chart.draw_series([Polygon::new(points, colour.mix(0.25))]),
            }?;
        }
        for &mark in &self.marks {
            let ends = [(x.start, mark), (x.end, mark)];
            chart.draw_series(DashedLineSeries::new(ends, 6, 5, GREY.stroke_width(2)))?;
        }
        Ok(area.present()?)
    }
}

/// From the least to the greatest of `values`, and further on both sides by the share `padding`.
fn range<'a>(values: impl Iterator<Item = &'a f64>, padding: f64) -> Range<f64> {
    let (low, high) =
        values.fold((f64::MAX, f64::MIN), |(low, high), &value| (low.min(value), high.max(value)));
    let is_flat = high - low <= 1e-9 * high.abs();
    let room = if is_flat { high.abs().max(1.0) / 2.0 } else { (high - low) * padding };
    low - room..high + room
}

impl Render for Plot {
    fn render(&self) -> Markup {
        let mut svg = String::new();
        html! {
            @if !self.is_empty() && self.draw(&mut svg).is_ok() {
                figure.chart {
                    figcaption { (self.title) }
                    div role="img" aria-label=(self.title) { (PreEscaped(&svg)) }
                    p.key {
                        @for curve in self.curves.iter().filter(|curve| !curve.name.is_empty()) {
                            span {
                                // An attribute, since a page's policy may forbid inline styles.
                                svg viewBox="0 0 1 1" aria-hidden="true" {
                                    rect width="1" height="1" rx="0.2" fill=(format!("#{:06x}", curve.rgb())) {}
                                }
                                " " bdi { (curve.name) }
                            }
                            " "
                        }
                        (self.key)
                    }
                }
            }
        }
    }
}

/// A grid of plots under a heading, or nothing if none has anything to show.
pub fn plots(heading: &str, plots: impl IntoIterator<Item = Plot>) -> Markup {
    let plots: Vec<_> = plots.into_iter().filter(|plot| !plot.is_empty()).collect();
    html! {
        @if !plots.is_empty() {
            h2 { (heading) }
            div.plots { @for plot in &plots { (plot) } }
        }
    }
}
