//! Lays out the braces of struct and interface literals as gofmt does.

/// gofmt keeps a lone member on the line of the braces if its type is no longer than this.
const LONGEST_INLINE_TYPE: usize = 30;

/// A field or a method, as the cells that gofmt aligns.
pub(super) struct Member {
    pub cells: Vec<String>,
    /// What gofmt compares with [`LONGEST_INLINE_TYPE`].
    pub size: usize,
}

pub(super) fn braces(keyword: &str, mut members: Vec<Member>) -> String {
    let is_tall = |cell: &String| cell.contains('\n');
    match &members[..] {
        [] => return format!("{keyword}{{}}"),
        [only] if only.size <= LONGEST_INLINE_TYPE && !only.cells.iter().any(is_tall) => {
            return format!("{keyword}{{ {} }}", only.cells.join(" "));
        }
        _ => {}
    }
    for column in 0..2 {
        // A cell is padded if another follows on its line. A column ends at a line without one.
        let is_padded =
            |it: &Member| it.cells.len() > column + 1 && !it.cells[..=column].iter().any(is_tall);
        let is_same_block =
            |a: &Member, b: &Member| is_padded(a) && is_padded(b) && !a.cells.iter().any(is_tall);
        for block in members.chunk_by_mut(is_same_block).filter(|it| is_padded(&it[0])) {
            let width = block.iter().map(|it| it.cells[column].chars().count()).max().unwrap_or(0);
            block
                .iter_mut()
                .for_each(|it| it.cells[column] = format!("{:width$}", it.cells[column]));
        }
    }
    let lines = members.iter().map(|it| format!("\n{}", it.cells.join(" ")).replace('\n', "\n\t"));
    format!("{keyword} {{{}\n}}", String::from_iter(lines))
}
