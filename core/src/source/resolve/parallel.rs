//! Links components that do not import each other on several threads.

use std::cmp::Reverse;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use super::component::{LinkedComponent, PartialBuild};
use super::import_graph::Component;
use super::imports::MissingImports;
use super::interfaces::MAX_INHERITED;
use crate::types::IdSpace;

/// With fewer types and methods than this to hand to other threads, waking them costs too much.
const MIN_SHARED_SIZE: usize = 1_000;

/// A copy of a build for each thread, which takes over what the others have linked.
#[derive(Default)]
pub(super) struct ParallelLinker<'a> {
    /// Each with how many of the finished components it has.
    copies: Vec<(PartialBuild<'a>, usize)>,
}

impl<'a> ParallelLinker<'a> {
    /// Links `components`, whose imports are all among `finished`, which only grows.
    pub fn link(
        &mut self,
        build: &mut PartialBuild<'a>,
        ids: &Arc<IdSpace>,
        finished: &[Arc<LinkedComponent>],
        components: &[&Component<'_>],
        missing: &MissingImports,
    ) -> Vec<LinkedComponent> {
        let inherited = build.session.inherited_methods;
        if let Some(order) = order_for_threads(components) {
            let copy = || (PartialBuild::new(build.sources, ids.clone()), 0);
            self.copies.resize_with(rayon::current_num_threads(), copy);
            let next = AtomicUsize::new(0);
            let each = self.copies.par_iter_mut().with_max_len(1).flat_map_iter(|(copy, has)| {
                finished[*has..].iter().for_each(|it| copy.adopt(it));
                (*has, copy.session.inherited_methods) = (finished.len(), inherited);
                let taken = std::iter::from_fn(|| order.get(next.fetch_add(1, Relaxed)));
                taken.map(|&index| (index, copy.link(components[index], missing)))
            });
            let mut linked: Vec<_> = each.collect();
            let added: usize = linked.iter().map(|it| it.1.inherited_methods).sum();
            if inherited + added <= MAX_INHERITED {
                build.session.inherited_methods += added;
                linked.sort_unstable_by_key(|it| it.0);
                return linked.into_iter().map(|it| it.1).collect();
            }
            // Which interface passes the limit must not depend on how the threads ran.
            self.copies.clear();
        }
        components.iter().map(|it| build.link(it, missing)).collect()
    }
}

/// The indexes of `components`, the largest first so that threads end together. `None` if one
/// thread would do as well.
fn order_for_threads(components: &[&Component<'_>]) -> Option<Vec<usize>> {
    rayon::current_thread_index().filter(|_| rayon::current_num_threads() > 1)?;
    let sizes: Vec<_> = components.iter().map(|it| it.size()).collect();
    let mut order = Vec::from_iter(0..sizes.len());
    order.sort_unstable_by_key(|&index| Reverse(sizes[index]));
    let shared: usize = order.iter().skip(1).map(|&index| sizes[index]).sum();
    (shared >= MIN_SHARED_SIZE).then_some(order)
}
