//! Chooses the distinct pairs of a run.

use foldhash::{HashSet, HashSetExt};
use rand::RngExt;
use rand::seq::SliceRandom;

use crate::catalog::Catalog;
use crate::random::Random;

/// A question, as indices into a catalog, and its answer.
#[derive(Clone, Copy, Debug)]
pub struct Pair {
    pub ty: u32,
    pub interface: u32,
    pub implements: bool,
}

/// How many pairs are asked for. What the user did not fix yields to what the source has.
#[derive(Clone, Copy, Debug)]
pub struct PairCounts {
    pub wanted: usize,
    pub wanted_is_exact: bool,
    pub share: f64,
    pub share_is_exact: bool,
}

impl PairCounts {
    /// The positive and negative pairs that are wanted.
    pub fn split(self) -> (usize, usize) {
        let positives = (self.wanted as f64 * self.share).round() as usize;
        (positives, self.wanted - positives)
    }

    /// The positive and negative pairs to take, out of so many.
    fn fit(self, positives: usize, negatives: usize) -> Option<(usize, usize)> {
        let room = |available: usize, share: f64| match share {
            0.0 => usize::MAX,
            _ => (available as f64 / share) as usize,
        };
        let most = match self.share_is_exact {
            true => room(positives, self.share).min(room(negatives, 1.0 - self.share)),
            false => positives + negatives,
        };
        let fits = |(yes, no)| yes <= positives && no <= negatives;
        let wanted = if fits(self.split()) { self.wanted } else { self.wanted.min(most) };
        if wanted == 0 || (self.wanted_is_exact && wanted < self.wanted) {
            return None;
        }
        let ideal = PairCounts { wanted, ..self }.split().0;
        let taken = ideal.max(wanted.saturating_sub(negatives)).min(positives);
        Some((taken, wanted - taken))
    }
}

/// Distinct pairs of `catalog` in random order, or why it has too few.
pub fn choose(
    catalog: &Catalog,
    counts: PairCounts,
    random: &mut Random,
) -> Result<Vec<Pair>, String> {
    let (yes, no) = (catalog.positives(), catalog.negatives());
    let (positives, negatives) = counts.fit(yes, no).ok_or_else(|| match yes + no {
        0 => "the service holds no pair of a concrete type and an interface with methods".into(),
        _ => format!(
            "the service holds {yes} pairs that implement and {no} that do not, which is too few \
             for this --pairs and --positive"
        ),
    })?;
    let mut pairs = some_of(all_positive(catalog).collect(), positives, random);
    // Drawing until enough are distinct is quick only while most are left.
    pairs.extend(match negatives <= no / 4 && yes <= no {
        true => draw_negative(catalog, negatives, random),
        false => some_of(all_negative(catalog).collect(), negatives, random),
    });
    pairs.shuffle(random);
    Ok(pairs)
}

fn some_of(mut pairs: Vec<Pair>, count: usize, random: &mut Random) -> Vec<Pair> {
    pairs.partial_shuffle(random, count).0.to_vec()
}

fn all_positive(catalog: &Catalog) -> impl Iterator<Item = Pair> {
    catalog.interfaces.iter().zip(0..).flat_map(|(listed, interface)| {
        listed.implementers.iter().map(move |&ty| Pair { ty, interface, implements: true })
    })
}

fn all_negative(catalog: &Catalog) -> impl Iterator<Item = Pair> {
    let types = catalog.types.len() as u32;
    (0..catalog.interfaces.len() as u32)
        .flat_map(move |interface| (0..types).map(move |ty| (ty, interface)))
        .filter(|&(ty, interface)| !catalog.implements(ty, interface))
        .map(|(ty, interface)| Pair { ty, interface, implements: false })
}

fn draw_negative(catalog: &Catalog, count: usize, random: &mut Random) -> Vec<Pair> {
    let mut seen = HashSet::with_capacity(count);
    let mut pairs = Vec::with_capacity(count);
    while pairs.len() < count {
        let ty = random.random_range(0..catalog.types.len() as u32);
        let interface = random.random_range(0..catalog.interfaces.len() as u32);
        if !catalog.implements(ty, interface) && seen.insert((ty, interface)) {
            pairs.push(Pair { ty, interface, implements: false });
        }
    }
    pairs
}
