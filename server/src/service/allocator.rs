//! The allocator's defaults suit a command that runs once: huge pages, and freed memory kept for
//! reuse. A service needs the opposite, or discarded generations leave its resident memory at
//! several times what is in use.

pub use mimalloc::MiMalloc as Allocator;
use mimalloc::{option_set, sys};

/// Freed memory goes back to the system in pieces of this size, which spares most such calls.
const PURGE_KIB: std::ffi::c_long = 2048;

/// Makes the heap's resident memory follow what is in use. The table is mapped apart from the
/// heap, and still gets the huge pages that it asks for.
pub(super) fn tune() {
    option_set(sys::mi_option_purge_delay, 0);
    option_set(sys::mi_option_allow_thp, 0);
    option_set(sys::mi_option_arena_purge_min_size, PURGE_KIB);
    // The heap was mapped before `main`, at an address that only the allocator knows. So this
    // advises all that is mapped so far, and fails harmlessly for the gaps.
    #[cfg(target_os = "linux")]
    #[allow(unsafe_code)]
    // SAFETY: this advice changes no contents, only the size of future pages.
    unsafe {
        libc::madvise(std::ptr::null_mut(), usize::MAX / 4 * 3, libc::MADV_NOHUGEPAGE)
    };
}
