use std::pin::Pin;
use std::time::Duration;

use chrono::{FixedOffset, Local, NaiveTime, Offset, TimeDelta, Utc};
use sconce_model::spending::Day;
use sconce_model::time::Time;

pub type Sleep<'a> = Pin<Box<dyn Future<Output = ()> + Send + 'a>>;

pub trait Clock: Send + Sync {
    fn now(&self) -> Time;

    fn sleep_until(&self, deadline: Time) -> Sleep<'_>;

    /// How far the user's time is from UTC.
    fn offset(&self) -> FixedOffset {
        Utc.fix()
    }

    fn today(&self) -> Day {
        self.now().with_timezone(&self.offset()).date_naive()
    }

    fn next_midnight(&self) -> Time {
        (self.today().and_time(NaiveTime::MIN) + TimeDelta::days(1) - self.offset()).and_utc()
    }
}

pub struct SystemClock;

/// Timers stand still while the machine sleeps, so the wall clock is read again this often.
const LONGEST_NAP: Duration = Duration::from_secs(60);

impl Clock for SystemClock {
    fn now(&self) -> Time {
        Utc::now()
    }

    fn offset(&self) -> FixedOffset {
        *Local::now().offset()
    }

    fn sleep_until(&self, deadline: Time) -> Sleep<'_> {
        Box::pin(async move {
            while let Ok(left) = (deadline - self.now()).to_std() {
                tokio::time::sleep(left.min(LONGEST_NAP)).await;
            }
        })
    }
}

/// With no deadline it never ends.
pub async fn sleep_until_any(clock: &dyn Clock, deadline: Option<Time>) {
    match deadline {
        Some(deadline) => clock.sleep_until(deadline).await,
        None => std::future::pending().await,
    }
}
