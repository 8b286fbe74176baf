//! `itab diff`: a package that the patterns and imports no longer reach is not thereby lost.

use std::collections::HashSet;

use itab_core::query::{Analysis, Answer, Change, ChangeKind, Listing, Question};
use itab_core::source::packages_named;

use super::Error;
use super::args::Common;
use super::backend::Backend;
use super::load::Needs;
use super::output::Output;

fn is_loss(change: &Change) -> bool {
    change.change == ChangeKind::Lost
}

/// Judges the losses again with every package that they name, if some were not loaded. The gains
/// stay those of the packages that were asked for.
pub fn confirm_losses(
    changes: Listing<Change>,
    analysis: &Analysis,
    question: Question,
    common: Common,
    output: &mut Output,
) -> Result<Listing<Change>, Error> {
    let loaded: HashSet<&str> = analysis.universe().packages().map(|(_, it)| &*it.path).collect();
    let losses = changes.items.iter().filter(|change| is_loss(change));
    let sides: HashSet<&str> = losses.flat_map(|it| [&*it.pair.ty, &*it.pair.interface]).collect();
    let is_unloaded = |side: &&str| packages_named(side).iter().any(|it| !loaded.contains(&**it));
    let expressions: Vec<&str> = sides.into_iter().filter(is_unloaded).collect();
    if expressions.is_empty() {
        return Ok(changes);
    }
    let mut wider = Backend::open(common, Needs { expressions, searches: true }, output)?;
    let Answer::Changes(mut confirmed) = wider.answer(question)? else { return Ok(changes) };
    confirmed.items.retain(is_loss);
    confirmed.items.extend(changes.items.into_iter().filter(|change| !is_loss(change)));
    Ok(confirmed)
}
