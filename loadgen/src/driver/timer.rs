//! Wakes a poller at a precise time. On Linux `epoll_wait` counts in milliseconds, so a timerfd
//! does it; elsewhere kqueue's own timeout counts in nanoseconds.

pub use platform::Timer;

#[cfg(target_os = "linux")]
mod platform {
    use std::io;
    use std::os::fd::{AsRawFd, OwnedFd};
    use std::time::Duration;

    use mio::unix::SourceFd;
    use mio::{Interest, Registry, Token};
    use rustix::time::{
        Itimerspec, TimerfdClockId, TimerfdFlags, TimerfdTimerFlags, Timespec, timerfd_create,
        timerfd_settime,
    };

    pub struct Timer(OwnedFd);

    impl Timer {
        pub fn new(registry: &Registry, token: Token) -> io::Result<Timer> {
            let timer = timerfd_create(TimerfdClockId::Monotonic, TimerfdFlags::CLOEXEC)?;
            registry.register(&mut SourceFd(&timer.as_raw_fd()), token, Interest::READABLE)?;
            Ok(Timer(timer))
        }

        /// Expires once, after `delay`, which is not zero. Each expiry is a new edge, so the timer
        /// need never be read.
        pub fn set(&self, delay: Duration) -> io::Result<()> {
            let it_value = Timespec::try_from(delay).map_err(io::Error::other)?;
            let once = Itimerspec { it_interval: Timespec::default(), it_value };
            timerfd_settime(&self.0, TimerfdTimerFlags::empty(), &once)?;
            Ok(())
        }

        /// The timeout for a poll that should end in `delay`, when the timer is set for then.
        /// A far one spares the kernel a second timer close to the first.
        pub fn poll_timeout(_delay: Duration) -> Duration {
            crate::interrupt::TICK
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod platform {
    use std::io;
    use std::time::Duration;

    use mio::{Registry, Token};

    pub struct Timer;

    impl Timer {
        pub fn new(_registry: &Registry, _token: Token) -> io::Result<Timer> {
            Ok(Timer)
        }

        pub fn set(&self, _delay: Duration) -> io::Result<()> {
            Ok(())
        }

        pub fn poll_timeout(delay: Duration) -> Duration {
            delay.min(crate::interrupt::TICK)
        }
    }
}
