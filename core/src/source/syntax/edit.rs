//! Adds imports and declarations to a file, so that one which gofmt leaves alone stays so.

use std::ops::Range;

use super::Pos;
use super::scanner::Kind;
use super::text::{SourceText, Token};

fn is_standard(path: &str) -> bool {
    path.split('/').next().is_some_and(|first| !first.contains('.'))
}

/// Lines the comments of neighbouring import specs up again.
fn align_comments(lines: &[(&str, &str)]) -> String {
    let mut aligned = String::new();
    for block in lines.chunk_by(|a, b| !a.1.is_empty() && !b.1.is_empty()) {
        let width = block.iter().map(|(spec, _)| spec.chars().count()).max().unwrap_or(0);
        for (spec, comment) in block {
            aligned += format!("\t{spec:width$} {comment}").trim_end();
            aligned.push('\n');
        }
    }
    aligned
}

impl SourceText {
    /// The file with `new` in the place of `range`, in the file's own line endings.
    fn replaced(&self, range: Range<usize>, new: &str) -> SourceText {
        let has_crlf = self.text.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r'));
        let mut text = self.text.clone();
        text.replace_range(range, &new.replace('\n', if has_crlf { "\r\n" } else { "\n" }));
        SourceText::new(text.as_bytes())
    }

    /// Where a declaration ends: after any comment on its line, and before its semicolon.
    fn end_of(&self, declaration: &[Token]) -> usize {
        let end = declaration.last().map_or(self.text.len(), |last| last.span.start);
        self.text[..end].trim_end_matches('\r').len()
    }

    fn line_start(&self, offset: usize) -> usize {
        self.text[..offset].rfind('\n').map_or(0, |newline| newline + 1)
    }

    /// The end of the first declaration from `pos` on that a blank line follows. gofmt aligns
    /// declarations that touch, so they must stay together.
    fn gap_after(&self, pos: Pos) -> usize {
        let later = self.declarations().filter(|it| it.last().is_some_and(|end| end.pos > pos));
        let is_gap = |&end: &usize| self.text[end..].lines().take(2).all(|it| it.trim().is_empty());
        let gap = later.map(|it| self.end_of(it)).find(is_gap);
        gap.unwrap_or(self.text.trim_end().len())
    }

    /// The file with `source` after the declaration at `pos`.
    pub fn with_declarations(&self, pos: Pos, source: &str) -> SourceText {
        let end = self.gap_after(pos);
        let newline = if end == self.text.len() { "\n" } else { "" };
        self.replaced(end..end, &format!("\n\n{}{newline}", source.trim_end()))
    }

    /// The file with an import of `path`, which is written `spec`.
    pub fn with_import(&self, path: &str, spec: &str) -> SourceText {
        let is_header = |it: &&[Token]| matches!(it[0].kind, Kind::Package | Kind::Import);
        let header = Vec::from_iter(self.declarations().take_while(is_header));
        // The comment above cgo's import is C, which must stay where it is.
        let is_cgo = |it: &[Token]| it.iter().any(|it| &self.text[it.span.clone()] == "\"C\"");
        let imports = Vec::from_iter(header.iter().skip(1).filter(|it| !is_cgo(it)));
        if let Some(added) = imports.iter().find_map(|it| self.with_grouped(it, path, spec)) {
            return added;
        }
        if let [only @ [_, first, ..]] = imports[..]
            && first.kind != Kind::OpenParen
            && only.last().is_some_and(|end| end.span.is_empty())
            && let range = (first.span.start..self.end_of(only))
            && let group = format!("(\n\t{}\n)", &self.text[range.clone()])
            && let grouped = self.replaced(range, &group)
            && grouped.parsed.errors.is_empty()
        {
            return grouped.with_import(path, spec);
        }
        let end = header.last().map_or(0, |last| self.end_of(last));
        self.replaced(end..end, &format!("\n\nimport {spec}"))
    }

    /// Adds to `declaration`, if it is a group with a line for each spec: in order among the
    /// imports that are most like the new one, or else as a paragraph of its own.
    fn with_grouped(&self, declaration: &[Token], path: &str, spec: &str) -> Option<SourceText> {
        let [_, open, inside @ .., close, _] = declaration else { return None };
        let specs = Vec::from_iter(inside.split_inclusive(|it| it.kind == Kind::Semicolon));
        let is_alone = |spec: &&[Token]| {
            let (start, end) = (spec[0].span.start, &spec[spec.len() - 1]);
            self.text[self.line_start(start)..start].trim().is_empty()
                && self.text[end.span.start..].starts_with(['\r', '\n'])
        };
        if open.kind != Kind::OpenParen || specs.is_empty() || !specs.iter().all(is_alone) {
            return None;
        }
        let literal = |spec: &[Token]| spec[spec.len() - 2].span.clone();
        let path_of = |spec: &[Token]| self.text[literal(spec)].trim_matches(['"', '`']);
        let likeness = |spec: &&[Token]| {
            let shared = path_of(spec).split('/').zip(path.split('/')).take_while(|(a, b)| a == b);
            (is_standard(path_of(spec)) == is_standard(path)).then(|| shared.count())
        };
        // gofmt sorts by path, and then by name.
        let name = spec.split('"').next().unwrap_or_default().trim();
        let comes_first = |other: &[Token]| {
            let its_name = self.text[other[0].span.start..literal(other).start].trim();
            (path_of(other), its_name) <= (path, name)
        };
        let start_of = |run: &[&[Token]]| self.line_start(run[0][0].span.start);
        // At the head of a run, the import would come between a comment and its subject.
        let has_room = |run: &&[&[Token]]| {
            let above = self.text[..start_of(run)].lines().next_back().unwrap_or_default().trim();
            comes_first(run[0]) || !(above.starts_with("//") || above.ends_with("*/"))
        };
        let runs = specs.chunk_by(|a, b| a[0].pos.line + 1 == b[0].pos.line).filter(has_room);
        let rated = runs.filter_map(|run| Some((run.iter().filter_map(likeness).max()?, run)));
        let Some((_, run)) = rated.min_by_key(|(likeness, _)| std::cmp::Reverse(*likeness)) else {
            let (at, paragraph) = match is_standard(path) {
                true => (self.text[open.span.end..].find('\n')? + open.span.end + 1, ("", "\n")),
                false => (self.line_start(close.span.start), ("\n", "")),
            };
            let added = self.replaced(at..at, &format!("{}\t{spec}\n{}", paragraph.0, paragraph.1));
            return (added.parsed.imports.len() > self.parsed.imports.len()).then_some(added);
        };
        let mut lines = Vec::from_iter(run.iter().map(|spec| {
            let end = literal(spec).end;
            (&self.text[spec[0].span.start..end], self.text[end..self.end_of(spec)].trim())
        }));
        lines.insert(run.iter().take_while(|it| comes_first(it)).count(), (spec, ""));
        let end = self.end_of(run[run.len() - 1]);
        Some(self.replaced(start_of(run)..end, align_comments(&lines).trim_end()))
    }
}
