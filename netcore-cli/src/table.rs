//! Columns that line up in a terminal.

use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

/// An empty cell shows as a dash.
pub(crate) fn write<const COLUMNS: usize>(
    out: &mut impl Write,
    head: [&str; COLUMNS],
    rows: &[[String; COLUMNS]],
) -> io::Result<()> {
    let mut lines = vec![head];
    lines.extend(
        rows.iter().map(|row| {
            row.each_ref().map(|cell| if cell.is_empty() { "-" } else { cell.as_str() })
        }),
    );
    let widths: [usize; COLUMNS] = std::array::from_fn(|column| {
        lines.iter().map(|line| line[column].width()).max().unwrap_or(0)
    });
    for line in lines {
        let padded = line
            .iter()
            .zip(widths)
            .map(|(cell, width)| format!("{cell}{}", " ".repeat(width - cell.width() + 2)));
        writeln!(out, "{}", padded.collect::<String>().trim_end())?;
    }
    Ok(())
}
