//! On Linux a priority belongs to one thread and to those that it starts, and cannot be raised again.

use std::thread;

/// A third of the usual share. Any less, and the work would take very long on a busy machine.
const NICENESS: i32 = 5;

/// Does work that takes every core, and lets the page go first meanwhile.
pub fn at_low_priority(work: impl FnOnce() + Send) {
    thread::scope(|scope| {
        scope.spawn(|| {
            super::log_failure("lower a thread's priority", rustix::process::nice(NICENESS).map(drop));
            work();
        });
    });
}
