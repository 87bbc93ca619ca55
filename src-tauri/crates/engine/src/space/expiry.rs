//! Removing what has outlived its bound. Bounds on a count or a size hold where the thing is written.

use std::time::Duration;

use chrono::TimeDelta;

use super::DAYS_OF_SCRIPT_OUTPUT;
use crate::core::{Core, log_failure};
use crate::runtime::checkpoints;

/// The start has more urgent work.
const FIRST_AFTER: Duration = Duration::from_secs(60);

pub(crate) fn remove_expired(core: &Core) {
    let now = core.clock().now();
    checkpoints::forget_old(core);
    log_failure(core.store.discard_forgotten_uploads(now));
    let is_at_work = |key: &_| core.store.index().find_ticket(key).is_some_and(|it| it.open_work().is_some());
    log_failure(
        core.store.remove_script_output_before(now - TimeDelta::days(DAYS_OF_SCRIPT_OUTPUT), is_at_work),
    );
}

pub(crate) async fn remove_expired_daily(core: Core) {
    tokio::time::sleep(FIRST_AFTER).await;
    loop {
        let working = core.clone();
        let remove = move || {
            remove_expired(&working);
            Ok(())
        };
        log_failure(core.off_thread(remove).await);
        // By the wall clock, since a laptop sleeps through most of a day.
        core.clock().sleep_until(core.clock().now() + TimeDelta::days(1)).await;
    }
}
