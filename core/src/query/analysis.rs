//! A program, and the universe and the index that are laid on it.

use std::sync::{Arc, OnceLock};

use super::index::Index;
use crate::itab::Universe;
use crate::source::Program;

/// Answers questions about one [`Program`], from any number of threads.
#[derive(Debug)]
pub struct Analysis {
    program: Arc<Program>,
    universe: Universe,
    index: OnceLock<Index>,
}

impl From<Program> for Analysis {
    fn from(program: Program) -> Analysis {
        let universe = Universe::new(program.declarations().clone());
        Analysis::new(Arc::new(program), universe)
    }
}

impl Analysis {
    /// Pairs a program with a universe that lies on its declarations.
    pub fn new(program: Arc<Program>, universe: Universe) -> Analysis {
        Analysis { program, universe, index: OnceLock::new() }
    }

    /// The source.
    pub fn program(&self) -> &Arc<Program> {
        &self.program
    }

    /// The types and the itab table.
    pub fn universe(&self) -> &Universe {
        &self.universe
    }

    /// The memory that questions have added to the program's.
    pub fn bytes(&self) -> usize {
        self.universe.bytes() + self.index.get().map_or(0, Index::bytes)
    }

    pub(super) fn index(&self) -> &Index {
        self.index.get_or_init(|| Index::new(&self.universe))
    }
}
