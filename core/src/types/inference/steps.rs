//! Bounds the work on one pair, which in the worst case grows exponentially with its unions.

use std::cell::Cell;

use crate::types::{Doubt, Limit, TypeId};

/// The steps that are left for one pair, shared by all the states of its search.
pub(super) struct Steps {
    left: Cell<usize>,
    /// The answer when they run out.
    pub(super) doubt: Doubt,
}

impl Steps {
    pub(super) fn new(generic: TypeId) -> Steps {
        Steps { left: Cell::new(Limit::INFERENCE_STEPS), doubt: Doubt::Arguments(generic) }
    }

    pub(super) fn are_spent(&self) -> bool {
        self.left.get() == 0
    }

    pub(super) fn spend(&self, count: usize) -> Result<(), Doubt> {
        self.left.set(self.left.get().saturating_sub(count));
        if self.are_spent() { Err(self.doubt) } else { Ok(()) }
    }
}
