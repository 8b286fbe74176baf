//! Recognises merge conflicts, in the styles of Git, diff3, Mercurial, Jujutsu and Perforce.

/// A line that a merge tool wrote.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Marker {
    Open,
    Divider,
    Close,
}

impl Marker {
    /// The usual seven characters are only a default, and four are already never Go.
    #[inline]
    pub fn starting(line: &[u8]) -> Option<Marker> {
        match line.first_chunk()? {
            b"<<<<" => Some(Marker::Open),
            b"====" | b"||||" | b"%%%%" => Some(Marker::Divider),
            b">>>>" => Some(Marker::Close),
            _ => None,
        }
    }
}

/// Each marker after the first line, with its offset.
pub(super) fn markers(text: &[u8]) -> impl Iterator<Item = (usize, Marker)> {
    let line_starts = memchr::memchr_iter(b'\n', text).map(|newline| newline + 1);
    line_starts.filter_map(|at| Some((at, Marker::starting(&text[at..])?)))
}

/// The offset of the marker that closes the conflict with which `text` starts. Conflicts nest.
#[cold]
pub(super) fn closing_marker(text: &[u8]) -> Option<usize> {
    let mut depth = 1_usize;
    markers(text).find_map(|(at, marker)| {
        depth = depth + usize::from(marker == Marker::Open) - usize::from(marker == Marker::Close);
        (depth == 0).then_some(at)
    })
}
