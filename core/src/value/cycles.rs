//! Frees variables that only point to each other, which counting references cannot.

use std::sync::Arc;

use foldhash::HashMap;

use super::cycle_roots::empty;
use super::node::Node;
use super::{Runtime, Value};

/// The embedder's Rust values are opaque, so the values inside them count as held from outside.
fn children(node: &Node) -> Vec<Arc<Node>> {
    match node {
        Node::Parts(parts) | Node::Object { held: parts, .. } => {
            parts.iter().filter_map(Value::share).collect()
        }
        Node::Variable(variable) => Vec::from_iter(variable.lock().share()),
        Node::Interior { variable, .. } => Vec::from_iter(variable.share()),
        Node::Bytes(_) | Node::Complex(..) => Vec::new(),
    }
}

/// Every node that `roots` reach, with how many of its counts those nodes hold.
fn reach(roots: Vec<Arc<Node>>) -> HashMap<*const Node, (Arc<Node>, usize)> {
    let mut graph = HashMap::default();
    let mut pending: Vec<_> = roots.into_iter().map(|root| (root, 0)).collect();
    while let Some((node, counts)) = pending.pop() {
        let entry = graph.entry(Arc::as_ptr(&node)).or_insert_with(|| {
            pending.extend(children(&node).into_iter().map(|child| (child, 1)));
            (node, 0)
        });
        entry.1 += counts;
    }
    graph
}

impl Runtime {
    /// Frees the variables that are reachable only from cycles of pointers, and returns how many
    /// there were. Everything else is freed as its last reference goes.
    ///
    /// The time is linear in the data that stored-to variables reach. It sees what an object
    /// [holds](Runtime::make_object_holding), but not into the Rust value: a cycle through that is
    /// broken when the runtime is dropped, as are all others.
    pub fn collect_cycles(&mut self) -> usize {
        let mut graph = reach(self.cycle_roots.live());
        // The graph itself holds one count on each node.
        let held = graph.values().filter(|(node, inner)| Arc::strong_count(node) > inner + 1);
        let mut reachable: Vec<_> = held.map(|(node, _)| Arc::clone(node)).collect();
        while let Some(node) = reachable.pop() {
            if graph.remove(&Arc::as_ptr(&node)).is_some() {
                reachable.extend(children(&node));
            }
        }
        empty(graph.into_values().map(|(node, _)| node).collect())
    }
}
