//! The variables from which the search for cycles starts.
//!
//! A value can refer only to older ones, so every cycle passes through a variable that a boxed
//! value was later stored in. Those are the only variables listed here.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use super::Value;
use super::node::Node;

/// The variables that may close a cycle. Dropping the list empties them all.
#[derive(Default)]
pub(super) struct CycleRoots(Mutex<Vec<Weak<Node>>>);

impl CycleRoots {
    pub(super) fn add(&self, pointer: &Value) {
        let Some(Node::Variable(variable)) = pointer.node() else { return };
        if variable.is_root.load(Relaxed) || variable.is_root.swap(true, Relaxed) {
            return;
        }
        let mut list = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if list.len() == list.capacity() {
            list.retain(|variable| variable.strong_count() > 0);
            // Room for as many again keeps the cost of pruning constant for each addition.
            let live = list.len();
            list.reserve(live);
        }
        list.extend(pointer.share().as_ref().map(Arc::downgrade));
    }

    pub(super) fn live(&mut self) -> Vec<Arc<Node>> {
        let list = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        list.retain(|variable| variable.strong_count() > 0);
        list.iter().filter_map(Weak::upgrade).collect()
    }
}

impl Drop for CycleRoots {
    fn drop(&mut self) {
        empty(self.live());
    }
}

/// Empties the variables among `nodes` and counts them. Contents are dropped last, as values,
/// so that nothing here recurses along a chain.
pub(super) fn empty(nodes: Vec<Arc<Node>>) -> usize {
    let contents = nodes.iter().filter_map(|node| match &**node {
        Node::Variable(variable) => Some(variable.take()),
        _ => None,
    });
    let contents: Vec<Value> = contents.collect();
    drop(nodes);
    contents.len()
}
