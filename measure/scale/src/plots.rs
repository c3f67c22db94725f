//! The report as SVG plots.

use std::error::Error;
use std::io;

use plotters::coord::Shift;
use plotters::prelude::*;
use plywood_search::Timeline;

use crate::{Row, Summary, Variant};

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), Box<dyn Error + Send + Sync>>;
type Points = Vec<(f64, f64)>;

const FONT: &str = "sans-serif";
const WIDTH: u32 = 720;
const HEIGHT: u32 = 440;
/// Okabe and Ito's, which the colour-blind can tell apart.
const COLOURS: [RGBColor; 6] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
];
const GREY: RGBColor = RGBColor(130, 130, 130);
/// With more processors than this, the axes are logarithmic.
const MOST_ON_A_LINEAR_AXIS: usize = 16;
/// With more processors than this, a lane of a timeline is the mean of several.
const MOST_LANES: usize = 64;
const SHADES: usize = 4;

#[derive(Clone, Copy)]
enum Axis {
    Linear,
    Doubling,
    Percent,
}

impl Axis {
    fn place(self, value: f64) -> f64 {
        if matches!(self, Self::Doubling) { value.max(1.0 / 64.0).log2() } else { value }
    }

    fn label(self, place: f64) -> String {
        match self {
            Self::Percent => format!("{:.0}%", 100.0 * place),
            Self::Linear => format!("{}", (place * 100.0).round() / 100.0),
            Self::Doubling if place.fract() == 0.0 => format!("{}", place.exp2()),
            Self::Doubling => String::new(),
        }
    }
}

fn render(height: u32, draw: impl FnOnce(&Area<'_>) -> Drawn) -> io::Result<String> {
    let mut svg = String::new();
    let area = SVGBackend::with_string(&mut svg, (WIDTH, height)).into_drawing_area();
    area.fill(&WHITE).map_err(io::Error::other)?;
    draw(&area).map_err(io::Error::other)?;
    area.present().map_err(io::Error::other)?;
    drop(area);
    Ok(svg)
}

/// A chart with the caption and the margins that every plot has.
fn chart<'a, 'b>(area: &'a Area<'b>, title: &str) -> ChartBuilder<'a, 'static, SVGBackend<'b>> {
    let mut builder = ChartBuilder::on(area);
    builder.caption(title, (FONT, 20)).margin(14).x_label_area_size(42).y_label_area_size(60);
    builder
}

/// Lines over the number of processors.
fn lines(
    area: &Area<'_>,
    title: &str,
    (x, y): (Axis, Axis),
    quantity: &str,
    series: Vec<(String, RGBColor, Points)>,
) -> Drawn {
    let placed = |points: &Points| points.iter().map(|point| (x.place(point.0), y.place(point.1))).collect::<Points>();
    let all: Points = series.iter().flat_map(|series| placed(&series.2)).collect();
    let range = |part: fn(&(f64, f64)) -> f64| {
        let (least, most) =
            all.iter().map(part).fold((0.0, 0.05), |(least, most), place| (place.min(least), place.max(most)));
        1.04 * least..1.04 * most
    };
    let mut chart = chart(area, title).build_cartesian_2d(range(|point| point.0), range(|point| point.1))?;
    chart
        .configure_mesh()
        .max_light_lines(0)
        .label_style((FONT, 15))
        .x_desc("processors")
        .y_desc(quantity)
        .x_labels(12)
        .y_labels(12)
        .x_label_formatter(&|place| if place.fract() == 0.0 { x.label(*place) } else { String::new() })
        .y_label_formatter(&|place| y.label(*place))
        .draw()?;
    for (name, colour, points) in series {
        let point_size = if colour == GREY { 0 } else { 3 };
        let line = LineSeries::new(placed(&points), colour.filled().stroke_width(2)).point_size(point_size);
        let legend = move |(x, y)| PathElement::new([(x, y), (x + 20, y)], colour.stroke_width(2));
        chart.draw_series(line)?.label(name).legend(legend);
    }
    let mut legend = chart.configure_series_labels();
    legend.position(SeriesLabelPosition::UpperLeft).background_style(WHITE.mix(0.8)).label_font((FONT, 15));
    Ok(legend.draw()?)
}

impl Summary<'_> {
    pub(crate) fn speedup_plot(&self) -> io::Result<String> {
        let most = self.most_processors() as f64;
        let mut series = vec![("ideal".to_owned(), GREY, vec![(1.0, 1.0), (most, most)])];
        for (variant, &colour) in self.variants().into_iter().zip(COLOURS.iter().cycle()) {
            let label = self.setup.label(variant);
            let name = if label.is_empty() { variant.algorithm.to_owned() } else { label };
            series.push((name, colour, self.points(variant, |row| row.speedup)));
        }
        render(HEIGHT, |area| lines(area, &self.setup.title("Speedup"), (self.axis(), self.axis()), "speedup", series))
    }

    pub(crate) fn overhead_plot(&self) -> io::Result<String> {
        type Overhead = (&'static str, fn(&Row) -> f64);
        let overheads: [Overhead; 4] = [
            ("search (extra evaluations)", |row| row.search_overhead),
            ("synchronisation (share of time)", |row| row.synchronisation),
            ("communication (share of time)", |row| row.communication),
            ("load imbalance (share of time)", |row| row.imbalance),
        ];
        let variants = self.variants();
        render(HEIGHT * variants.len() as u32, |area| {
            for (panel, &variant) in area.split_evenly((variants.len(), 1)).iter().zip(&variants) {
                let each = overheads.iter().zip(COLOURS);
                let series =
                    each.map(|(&(name, figure), colour)| (name.to_owned(), colour, self.points(variant, figure)));
                let title = format!("{} {}", self.setup.title("Overhead"), self.setup.label(variant));
                lines(panel, title.trim_end(), (self.axis(), Axis::Percent), "overhead", series.collect())?;
            }
            Ok(())
        })
    }

    /// When each processor had a job, during the first position.
    pub(crate) fn timeline_plot(&self, row: &Row) -> io::Result<String> {
        let (elapsed, timelines) = &row.timelines;
        let (milliseconds, per_lane) =
            ((1e3 * elapsed.as_secs_f64()).max(1e-3), timelines.len().div_ceil(MOST_LANES).max(1));
        let slice_length = milliseconds / f64::from(Timeline::SLICES);
        let mut bars = Vec::new();
        for (lane, group) in timelines.chunks(per_lane).enumerate() {
            let shade = |slice| {
                let total: usize =
                    group.iter().filter_map(|timeline| timeline.0.get(slice)).map(|&busy| usize::from(busy)).sum();
                (slice, (total * SHADES / group.len() + 50) / 100)
            };
            let shades: Vec<_> = (0..Timeline::SLICES as usize).map(shade).collect();
            let middle = (lane * per_lane) as f64 + (per_lane + 1) as f64 / 2.0;
            for run in shades.chunk_by(|one, next| one.1 == next.1).filter(|run| run[0].1 > 0) {
                let corner = |slice: usize, side: f64| (slice as f64 * slice_length, middle + side * per_lane as f64);
                let colour = COLOURS[0].mix(run[0].1 as f64 / SHADES as f64).filled();
                bars.push(Rectangle::new([corner(run[0].0, -0.42), corner(run[0].0 + run.len(), 0.42)], colour));
            }
        }
        render(HEIGHT, |area| {
            let title = format!("{} {}", self.setup.title("Time with a job"), self.setup.label(row.variant));
            let mut chart = chart(area, title.trim_end())
                .build_cartesian_2d(0.0..milliseconds, 0.5..row.processors as f64 + 0.5)?;
            chart
                .configure_mesh()
                .disable_mesh()
                .label_style((FONT, 15))
                .x_desc("milliseconds into the first position (darker is busier)")
                .y_desc("processor")
                .x_label_formatter(&|place| Axis::Linear.label(*place))
                .y_label_formatter(&|place| if place.fract() == 0.0 { place.to_string() } else { String::new() })
                .draw()?;
            chart.draw_series(bars)?;
            Ok(())
        })
    }

    fn variants(&self) -> Vec<Variant> {
        let mut variants: Vec<_> = self.rows.iter().map(|row| row.variant).collect();
        variants.dedup();
        variants
    }

    fn points(&self, variant: Variant, figure: fn(&Row) -> f64) -> Points {
        let mut rows: Vec<_> = self.rows.iter().filter(|row| row.variant == variant).collect();
        rows.sort_by_key(|row| row.processors);
        rows.into_iter().map(|row| (row.processors as f64, figure(row))).collect()
    }

    fn most_processors(&self) -> usize {
        self.rows.iter().map(|row| row.processors).max().unwrap_or(1)
    }

    fn axis(&self) -> Axis {
        if self.most_processors() > MOST_ON_A_LINEAR_AXIS { Axis::Doubling } else { Axis::Linear }
    }
}

#[cfg(test)]
mod tests {
    use crate::row::tests::experiment;

    #[test]
    fn every_plot_says_that_it_is_simulated_and_keeps_a_name_as_text() {
        let experiment = experiment("<script>&");
        let summary = experiment.summary().unwrap();
        for plot in [summary.speedup_plot(), summary.overhead_plot(), summary.timeline_plot(&summary.rows[0])] {
            assert!(plot.unwrap().contains("(simulated): &lt;script&gt;&amp;"));
        }
    }
}
