//! The program's allocator, and its settings.

pub use mimalloc::MiMalloc as Allocator;
use mimalloc::{option_set, sys};

/// Freed memory goes back to the system in pieces of this size, which spares most such calls.
const PURGE_KIB: std::ffi::c_long = 2048;

/// Keeps the heap out of huge pages. They would add a third to a load's memory, and a virtual machine
/// that has given its free ones back to the host takes longer to get them than a load takes to run.
/// The table is mapped apart from the heap, and still gets the huge pages that it asks for.
pub(crate) fn use_small_pages() {
    option_set(sys::mi_option_allow_thp, 0);
    // The heap was mapped before `main`, at an address that only the allocator knows. So this
    // advises all that is mapped so far, and fails harmlessly for the gaps.
    #[cfg(target_os = "linux")]
    #[allow(unsafe_code)]
    // SAFETY: this advice changes no contents, only the size of future pages.
    unsafe {
        libc::madvise(std::ptr::null_mut(), usize::MAX / 4 * 3, libc::MADV_NOHUGEPAGE)
    };
}

/// Makes resident memory follow what is in use. By default freed memory is kept for reuse, so a
/// service's discarded generations would leave it at several times that.
pub(crate) fn tune_for_long_life() {
    use_small_pages();
    option_set(sys::mi_option_purge_delay, 0);
    option_set(sys::mi_option_arena_purge_min_size, PURGE_KIB);
}
