//! Puts a report into `docs/reference/performance.md`, between the comments that bear its measure's name.

use std::fs;
use std::path::Path;

use super::Report;
use crate::Result;

pub(crate) fn update(measure: &str, report: &Report) -> Result<()> {
    let page = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/reference/performance.md");
    let text = fs::read_to_string(&page)?;
    let open = format!("<!-- {measure} -->");
    let close = format!("<!-- /{measure} -->");
    let (Some((before, _)), Some((_, after))) = (text.split_once(&open), text.split_once(&close))
    else {
        return Err(format!("{} lacks `{open}` or `{close}`", page.display()).into());
    };
    fs::write(&page, format!("{before}{open}\n\n{report}\n{close}{after}"))?;
    if let Some(chart) = &report.chart {
        fs::write(page.with_extension("svg"), chart)?;
    }
    Ok(())
}
