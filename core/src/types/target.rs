//! What layouts depend on.

/// Which values sit in an interface's data word instead of behind it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DirectRule {
    /// Since Go 1.26: those that are one word, and that word a pointer.
    #[default]
    OnePointerWord,
    /// Before: pointer-like kinds, and one-field structs and one-element arrays of them.
    PointerShaped,
}

/// What layouts depend on. The default is a 64-bit architecture and a current Go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    pub(super) word: u8,
    /// Which values are direct.
    pub direct: DirectRule,
}

impl Default for Target {
    fn default() -> Target {
        Target { word: 8, direct: DirectRule::default() }
    }
}

impl Target {
    /// The target for a value of `GOARCH`, if the gc compiler has one.
    pub fn for_arch(arch: &str) -> Option<Target> {
        let word = match arch {
            "386" | "arm" | "mips" | "mipsle" => 4,
            "amd64" | "arm64" | "loong64" | "mips64" | "mips64le" | "ppc64" | "ppc64le"
            | "riscv64" | "s390x" | "sparc64" | "wasm" => 8,
            _ => return None,
        };
        Target::with_word_size(word)
    }

    /// The target whose pointers have this many bytes, which must be 4 or 8.
    pub fn with_word_size(word: u8) -> Option<Target> {
        matches!(word, 4 | 8).then(|| Target { word, ..Target::default() })
    }

    /// The size of a pointer in bytes, which is also the largest natural alignment.
    pub fn word_size(self) -> u64 {
        self.word.into()
    }
}
