//! The server times as dots on a logarithmic axis, in SVG. It has no background, and its colours
//! are of middle brightness, so that it reads on light pages and on dark ones.

use netcore_harness::Workload;

use super::results::{PEERS, Results};
use crate::report::time;

const INK: &str = "#788089";
/// netcore's, and then each peer's.
const COLOURS: [&str; 4] = ["#e8590c", "#3b82d9", "#2a9d6f", "#9b6ad6"];
const WIDTH: f64 = 760.0;
/// Where the axis begins and ends.
const LEFT: f64 = 210.0;
const RIGHT: f64 = 700.0;
const TOP: f64 = 56.0;
const LINE: f64 = 17.0;
/// A line for each library, and a gap.
const GROUP: f64 = LINE * 5.0;

fn text(x: f64, y: f64, style: &str, content: &str) -> String {
    format!("<text x='{x:.1}' y='{y:.1}' {style}>{content}</text>\n")
}

fn line(x1: f64, y1: f64, x2: f64, y2: f64, style: &str) -> String {
    format!("<path d='M{x1:.1} {y1:.1}L{x2:.1} {y2:.1}' {style}/>\n")
}

pub(super) fn draw(all: &[Results]) -> String {
    let groups: Vec<(Workload, Vec<Option<f64>>)> = all
        .iter()
        .map(|each| (each.workload, each.figures(|row| row.server_median_ms).collect()))
        .filter(|(workload, _)| *workload != Workload::SwarmQuantised)
        .collect();
    // Powers of ten of a millisecond. The clock cannot tell less than a tenth of a microsecond.
    let power = |milliseconds: f64| milliseconds.max(1e-4).log10();
    let powers = || groups.iter().flat_map(|(_, times)| times).flatten().map(|&time| power(time));
    let lowest = powers().fold(f64::MAX, f64::min).floor();
    let highest = powers().fold(f64::MIN, f64::max).floor() + 1.0;
    let x_of = |power: f64| LEFT + (RIGHT - LEFT) * (power - lowest) / (highest - lowest);
    let bottom = TOP + GROUP * groups.len() as f64 - LINE;

    let title = "Server CPU time for one tick, or one whole join (median; less is better)";
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {WIDTH} {0}' width='{WIDTH}' \
         height='{0}' font-family='sans-serif' font-size='12' fill='{INK}'>\n\
         <title>{title}</title>\n",
        bottom + 16.0
    );
    svg += &text(8.0, 18.0, "font-size='14' font-weight='bold'", title);
    for decade in lowest as i32..=highest as i32 {
        let x = x_of(decade.into());
        let label = time(10_f64.powi(decade)).replace(".00 ", " ").replace(".0 ", " ");
        svg += &text(x, TOP - 12.0, "text-anchor='middle'", &label);
        svg += &line(x, TOP - 6.0, x, bottom + 6.0, &format!("stroke='{INK}' opacity='0.25'"));
    }
    for (group, (workload, times)) in groups.iter().enumerate() {
        let top = TOP + GROUP * group as f64 + LINE / 2.0;
        svg += &text(8.0, top + 4.0, "font-size='13' font-weight='bold'", workload.name());
        for (index, name) in ["netcore"].into_iter().chain(PEERS).enumerate() {
            let y = top + LINE * index as f64;
            let colour = COLOURS[index];
            let weight = if index == 0 { "bold" } else { "normal" };
            let style = format!("fill='{colour}' font-weight='{weight}'");
            svg += &text(LEFT - 10.0, y + 4.0, &format!("{style} text-anchor='end'"), name);
            let Some(milliseconds) = times[index] else {
                svg += &text(LEFT + 4.0, y + 4.0, &style, "failed");
                continue;
            };
            let x = x_of(power(milliseconds));
            svg += &line(LEFT, y, x, y, &format!("stroke='{colour}' opacity='0.5'"));
            svg += &format!("<circle cx='{x:.1}' cy='{y:.1}' r='4.5' fill='{colour}'/>\n");
            svg += &text(x + 9.0, y + 4.0, &style, &time(milliseconds));
        }
    }
    svg + "</svg>\n"
}
