//! The allocator's defaults suit a command that runs once: huge pages, and freed memory kept for
//! reuse. A service needs the opposite.

/// Makes resident memory follow what is in use. Otherwise discarded generations leave it at
/// several times that.
pub fn tune_for_service() {
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 0);
    #[cfg(target_os = "linux")]
    {
        let (yes, unused): (libc::c_ulong, libc::c_ulong) = (1, 0);
        // SAFETY: this call takes only integers, and affects only the size of future pages.
        #[allow(unsafe_code)]
        unsafe {
            libc::prctl(libc::PR_SET_THP_DISABLE, yes, unused, unused, unused)
        };
    }
}
