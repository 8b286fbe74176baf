//! Fits an answer into a reply that a model can afford to read.
//!
//! The answer is cut in its JSON form, which every question has, and then read back to be
//! rendered. So the text and the structured content always hold the same rows.

use std::io;
use std::sync::Arc;

use foldhash::HashSet;
use itab_core::query::{Answer, Budget};
use itab_core::workspace::Snapshot;
use rmcp::model::{CallToolResult, ContentBlock};
use serde::Deserialize;
use serde_json::Value;

use super::arguments::Page;
use crate::render::{NOTHING_FOUND, Printable, Render, ShortNames, Text};

/// About 1,500 tokens. A client shows its model one of the two forms.
const REPLY_BYTES: usize = 5_000;

/// How many causes, and how many notes, a reply has at most.
const MAX_REMARKS: usize = 3;

/// The first of these fields that an answer has holds its rows.
const ROW_FIELDS: [&str; 3] = ["items", "methods", "problems"];

/// What one call is answered from.
pub(super) struct Call {
    pub snapshot: Snapshot,
    pub names: Arc<ShortNames>,
    pub budget: Budget,
}

pub(super) fn failure(message: &str) -> CallToolResult {
    let kept = &message[..message.floor_char_boundary(REPLY_BYTES)];
    let lines = Vec::from_iter(kept.lines().map(|line| Printable(line).to_string()));
    let end = if kept.len() < message.len() { "..." } else { "" };
    CallToolResult::error(vec![ContentBlock::text(lines.join("\n") + end)])
}

/// How many of `rows` fit in `bytes` of JSON. One always does.
fn fitting(rows: &[Value], bytes: usize) -> usize {
    let totals = rows.iter().scan(0, |total, row| {
        *total += row.to_string().len() + 1;
        Some(*total)
    });
    totals.take_while(|&total| total <= bytes).count().max(1)
}

/// Keeps as many of an object's `problems` as fit in `bytes`, and says how many it left out.
fn cut_problems(object: &mut Value, bytes: usize) -> usize {
    let Some(Value::Array(problems)) = object.get_mut("problems") else { return 0 };
    let left_out = problems.drain(fitting(problems, bytes).min(problems.len())..).count();
    if left_out > 0 {
        object["problems_left_out"] = left_out.into();
    }
    left_out
}

/// Keeps the first few distinct remarks of the list `field`, and says how many others there were.
fn abridge_remarks(answer: &mut Value, field: &str) {
    let Some(Value::Array(remarks)) = answer.get_mut(field) else { return };
    let mut seen = HashSet::default();
    remarks.retain(|remark| seen.insert(remark.to_string()));
    if remarks.len() > MAX_REMARKS + 1 {
        let more = remarks.drain(MAX_REMARKS..).count();
        remarks.push(format!("{more} more {field}, which the command line prints").into());
    }
}

pub(super) fn success<Q: Render>(
    answer: &Q::Answer,
    page: Page,
    Call { snapshot, names, .. }: &Call,
) -> io::Result<CallToolResult> {
    let mut whole = serde_json::to_value(answer)?;
    ["causes", "notes"].into_iter().for_each(|field| abridge_remarks(&mut whole, field));
    let field = ROW_FIELDS.into_iter().find(|&it| whole[it].is_array()).unwrap_or(ROW_FIELDS[0]);
    let mut rows = whole[field].as_array_mut().map(std::mem::take).unwrap_or_default();
    let (total, mut closing) = (rows.len(), Vec::new());
    let offset = page.offset.min(total);
    rows.drain(..offset);
    let mut problems_left_out = 0;
    match page.limit {
        Some(limit) => rows.truncate(limit),
        None => {
            problems_left_out += cut_problems(&mut whole, REPLY_BYTES / 2);
            let room = REPLY_BYTES.saturating_sub(whole.to_string().len());
            rows.truncate(fitting(&rows, room));
            // One row can be too long by itself.
            problems_left_out += rows.first_mut().map_or(0, |first| cut_problems(first, room));
        }
    }
    if problems_left_out > 0 {
        closing
            .push(format!("Left out: {problems_left_out} more problems. Pass `limit` for them."));
    }
    let end = offset + rows.len();
    (whole[field], whole["total"]) = (rows.into(), total.into());
    if end < total {
        whole["next_offset"] = end.into();
        let narrow = if Q::SEARCHES {
            ", or narrow with `only`, such as [\"work\"] for your own modules"
        } else {
            ""
        };
        closing.push(format!(
            "Left out: {} more of {total} rows. Call again with `offset`: {end}{narrow}.",
            total - end
        ));
    } else if offset == end && total > 0 {
        closing.push(format!("There are only {total} rows. Call again with a lower `offset`."));
    }

    let shown = Q::Answer::deserialize(&whole)?;
    let mut text = Vec::new();
    Q::render(&shown, &mut Text::new(&mut text, false, false).concise(names.clone()))?;
    let mut remarks = Vec::new();
    if answer.objects().next().is_none() {
        remarks.push(NOTHING_FOUND.to_owned());
        // Such as that there is no Go installation.
        let warning = snapshot.warnings().into_iter().next().filter(|_| answer.causes().is_empty());
        remarks.extend(warning.map(|it| format!("warning: {it}")));
    }
    remarks.extend(shown.notes().iter().map(|it| format!("note: {it}")));
    remarks.extend(Q::summary(answer).map(|it| format!("note: {it}")));
    remarks.extend(shown.causes().first().map(|_| "Rows may be missing, because:".to_owned()));
    remarks.extend(shown.causes().iter().map(|it| format!("  {it}")));
    let mut text = String::from_utf8_lossy(&text).into_owned();
    for line in remarks.into_iter().map(|it| names.shorten(it).into_owned()).chain(closing) {
        text += &format!("{}\n", Printable(&line));
    }
    let mut result = CallToolResult::success(vec![ContentBlock::text(text)]);
    result.structured_content = Some(whole);
    Ok(result)
}
