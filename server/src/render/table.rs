//! Rows of cells: tab-separated for programs, aligned for people.

use std::borrow::Cow;
use std::io::{self, Write};

use anstyle::Style;

use super::Printable;

/// A longer cell does not widen its column.
const WIDEST: usize = 72;

pub type Row<'a, const N: usize> = [Cow<'a, str>; N];

/// Writes one line a row, without the empty cells at its end.
pub fn write<'a, const N: usize>(
    out: &mut impl Write,
    rows: impl Iterator<Item = Row<'a, N>> + Clone,
    styles: [Style; N],
    aligned: bool,
) -> io::Result<()> {
    let mut widths = [0; N];
    for row in rows.clone().take_while(|_| aligned) {
        for (width, cell) in widths.iter_mut().zip(row) {
            *width =
                Some(cell.chars().count()).filter(|&len| len <= WIDEST).unwrap_or(0).max(*width);
        }
    }
    for row in rows {
        let last = row.iter().rposition(|cell| !cell.is_empty()).unwrap_or(0);
        for (index, (cell, style)) in row.iter().zip(styles).enumerate().take(last + 1) {
            write!(out, "{style}{}{style:#}", Printable(cell))?;
            match (index == last, aligned) {
                (true, _) => out.write_all(b"\n")?,
                (false, false) => out.write_all(b"\t")?,
                (false, true) if widths[index] == 0 && cell.is_empty() => {}
                (false, true) => {
                    write!(out, "{:1$}  ", "", widths[index].saturating_sub(cell.chars().count()))?;
                }
            }
        }
    }
    Ok(())
}
