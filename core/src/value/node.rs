//! What a boxed value points to, and how chains of boxes are dropped on a bounded stack.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::mem::{self, ManuallyDrop};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::Value;

/// Data that does not fit in a word.
pub(super) enum Node {
    Bytes(Arc<[u8]>),
    Complex(f64, f64),
    /// The fields of a struct, or the elements of an array.
    Parts(Box<[Value]>),
    /// What a pointer points to.
    Variable(Variable),
    /// A pointer to a part of a variable.
    Interior {
        variable: Value,
        path: Box<[Step]>,
    },
    /// The embedder's own slice, map, channel, function or pointer target.
    Object {
        object: Box<dyn Any + Send + Sync>,
        /// Values kept beside it, where the collector of cycles can see them.
        held: Box<[Value]>,
    },
}

/// One part of a [`Node::Parts`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Step {
    pub(super) index: u32,
    /// How many parts there are, which a zero value does not record.
    pub(super) len: u32,
}

pub(super) struct Variable {
    content: Mutex<Value>,
    /// Whether the runtime lists it among those that may close a cycle.
    pub(super) is_root: AtomicBool,
}

impl Variable {
    pub(super) fn new(content: Value) -> Variable {
        Variable { content: Mutex::new(content), is_root: AtomicBool::new(false) }
    }

    /// Drop no old content under this lock: an object's destructor may come back for it.
    pub(super) fn lock(&self) -> MutexGuard<'_, Value> {
        self.content.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn take(&self) -> Value {
        mem::take(&mut self.lock())
    }
}

/// How many nested nodes are dropped by recursion, before the rest wait their turn.
const MAX_DROP_DEPTH: usize = 32;

// Neither has a destructor, so both still work while the thread's other locals are dropped.
thread_local! {
    static DEPTH: Cell<usize> = const { Cell::new(0) };
    static WAITING: RefCell<ManuallyDrop<Vec<Node>>> =
        const { RefCell::new(ManuallyDrop::new(Vec::new())) };
}

/// Gives up a count. The depth is kept by thread, not passed along, so that it also bounds
/// chains that run through the embedder's objects.
pub(super) fn release(count: Arc<Node>) {
    let Some(node) = Arc::into_inner(count) else { return };
    match DEPTH.get() {
        0 => {
            let _drain = Drain;
            drop_at(1, node);
        }
        MAX_DROP_DEPTH => WAITING.with_borrow_mut(|waiting| waiting.push(node)),
        depth => drop_at(depth + 1, node),
    }
}

fn drop_at(depth: usize, node: Node) {
    struct Restore(usize);
    impl Drop for Restore {
        fn drop(&mut self) {
            DEPTH.set(self.0);
        }
    }
    let _restore = Restore(DEPTH.replace(depth));
    drop(node);
}

/// Drops the waiting nodes, even if an object's destructor panics.
struct Drain;

impl Drop for Drain {
    fn drop(&mut self) {
        while let Some(node) = WAITING.with_borrow_mut(|waiting| waiting.pop()) {
            let on_panic = Drain;
            drop_at(1, node);
            mem::forget(on_panic);
        }
        WAITING.with_borrow_mut(|waiting| **waiting = Vec::new());
    }
}
