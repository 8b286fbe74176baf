//! Line charts as SVG. Their text stays text, so drawing them needs no font.

use std::error::Error;
use std::io;
use std::ops::Range;

use plotters::coord::Shift;
use plotters::prelude::*;

use crate::format::{compact, micros};

const WIDTH: u32 = 920;
const HEADING_HEIGHT: u32 = 34;
const LABEL_WIDTH: u32 = 66;
const LEGEND_STEP: i32 = 130;

const INK: RGBColor = RGBColor(0x1f, 0x29, 0x33);
pub const GREY: RGBColor = RGBColor(0x5c, 0x69, 0x77);
const GRID: RGBColor = RGBColor(0xe8, 0xec, 0xf0);
pub const AZURE: RGBColor = RGBColor(0x1c, 0x6f, 0xd1);
pub const AMBER: RGBColor = RGBColor(0xe0, 0x82, 0x14);
pub const TEAL: RGBColor = RGBColor(0x1b, 0x9e, 0x77);
const VIOLET: RGBColor = RGBColor(0x80, 0x5a, 0xd5);

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), Box<dyn Error + Send + Sync>>;

/// What the vertical axis shows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scale {
    /// Counts, from zero.
    Count,
    /// Microseconds, in powers of ten.
    Latency,
}

pub struct Line {
    pub name: &'static str,
    pub color: RGBColor,
    pub points: Vec<(f64, f64)>,
}

/// One chart of an image.
pub struct Panel {
    pub title: &'static str,
    pub height: u32,
    pub x: Range<f64>,
    pub x_ticks: usize,
    pub x_label: fn(&f64) -> String,
    pub scale: Scale,
    pub lines: Vec<Line>,
    pub dots: bool,
    /// Vertical lines, by ascending position, with their labels.
    pub marks: Vec<(f64, String)>,
}

/// An image of `panels`, one above the other.
pub fn svg(panels: &[Panel]) -> io::Result<String> {
    let mut image = String::new();
    let size = (WIDTH, panels.iter().map(|panel| panel.height).sum());
    stack(panels, &SVGBackend::with_string(&mut image, size).into_drawing_area())
        .map_err(io::Error::other)?;
    Ok(image)
}

fn stack(panels: &[Panel], whole: &Area<'_>) -> Drawn {
    whole.fill(&WHITE)?;
    let mut rest = whole.clone();
    for panel in panels {
        let (area, below) = rest.split_vertically(panel.height);
        let (heading, body) = area.split_vertically(HEADING_HEIGHT);
        panel.draw_heading(&heading)?;
        panel.draw_body(&body)?;
        rest = below;
    }
    Ok(whole.present()?)
}

fn font(size: u32, color: &RGBColor) -> TextStyle<'static> {
    ("sans-serif", size).into_font().color(color)
}

impl Scale {
    fn position(self, value: f64) -> f64 {
        if self == Scale::Latency { value.max(1.0).log10() } else { value }
    }

    fn label(self, position: f64) -> String {
        if self == Scale::Latency { micros(10f64.powf(position)) } else { compact(position) }
    }

    /// The extent of an axis that holds `values`, and how many ticks it should have.
    fn axis(self, values: impl Iterator<Item = f64> + Clone) -> (Range<f64>, usize) {
        let positions = values.map(|value| self.position(value));
        let highest = positions.clone().fold(1.0, f64::max);
        match self {
            Scale::Count => (0.0..highest * 1.2, 6),
            Scale::Latency => {
                let (low, high) =
                    (positions.fold(highest, f64::min).floor(), highest.floor() + 1.0);
                (low..high, (high - low) as usize + 1)
            }
        }
    }
}

impl Panel {
    fn draw_heading(&self, area: &Area<'_>) -> Drawn {
        area.draw_text(self.title, &font(19, &INK), (8, 12))?;
        let marks = (!self.marks.is_empty()).then_some(("table grew", VIOLET));
        let legend = self.lines.iter().map(|line| (line.name, line.color)).chain(marks);
        for ((name, color), place) in legend.rev().zip(1..) {
            let x = WIDTH as i32 - place * LEGEND_STEP;
            area.draw(&PathElement::new([(x, 20), (x + 16, 20)], color.stroke_width(3)))?;
            area.draw_text(name, &font(16, &GREY), (x + 22, 14))?;
        }
        Ok(())
    }

    fn draw_body(&self, area: &Area<'_>) -> Drawn {
        let values = self.lines.iter().flat_map(|line| &line.points).map(|&(_, value)| value);
        let (y, y_ticks) = self.scale.axis(values);
        let mut chart = ChartBuilder::on(area)
            .margin_top(8)
            .margin_right(36)
            .x_label_area_size(30)
            .y_label_area_size(LABEL_WIDTH)
            .build_cartesian_2d(self.x.clone(), y.clone())?;
        chart
            .configure_mesh()
            .x_labels(self.x_ticks)
            .y_labels(y_ticks)
            .x_label_formatter(&self.x_label)
            .y_label_formatter(&|&position| self.scale.label(position))
            .label_style(font(15, &GREY))
            .max_light_lines(0)
            .bold_line_style(GRID)
            .axis_style(GRID)
            .draw()?;

        // From the right, a mark keeps its label only if that has room before the next one.
        let room = (self.x.end - self.x.start) / 22.0;
        let mut next = f64::INFINITY;
        for (x, label) in self.marks.iter().rev() {
            let ends = [(*x, y.start), (*x, y.end)];
            chart.draw_series(DashedLineSeries::new(ends, 4, 4, VIOLET.mix(0.7).into()))?;
            if std::mem::replace(&mut next, *x) - x > room {
                let text = Text::new(label.clone(), (4, 3), font(15, &VIOLET));
                chart.draw_series([EmptyElement::at((*x, y.end)) + text])?;
            }
        }
        for Line { color, points, .. } in &self.lines {
            let points = points.iter().map(|&(x, value)| (x, self.scale.position(value)));
            chart.draw_series(LineSeries::new(points.clone(), color.stroke_width(2)))?;
            if self.dots && *color != GREY {
                chart.draw_series(points.map(|point| Circle::new(point, 3, color.filled())))?;
            }
        }
        Ok(())
    }
}
