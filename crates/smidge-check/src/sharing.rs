//! Shares a list of plays between two browsers. One starts at the front and one at the back, and they stop where they meet.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::{Browser, Error};

const POLL: Duration = Duration::from_millis(50);

impl Browser {
    /// Does `job` for each index below `count`, and hands the results to `take` in order, until that breaks off.
    /// `job` is given a function to call now and then, which calls `tick` if it is on this thread.
    pub(crate) fn share<T: Send>(
        &mut self,
        count: usize,
        wants_help: bool,
        job: impl Fn(&mut Browser, usize, &dyn Fn()) -> Result<T, Error> + Sync,
        tick: &dyn Fn(),
        mut take: impl FnMut(&mut Browser, T) -> Result<ControlFlow<()>, Error>,
    ) -> Result<(), Error> {
        let unclaimed = Mutex::new(0..count);
        let unclaimed = || unclaimed.lock().expect("a range does not panic");
        let (dismissed, (sender, receiver)) = (Arc::new(AtomicBool::new(false)), mpsc::channel());
        let launch_second = self.launcher(dismissed.clone());
        // Whatever goes wrong here, the first browser does that job again and reports it.
        let help = || -> Option<()> {
            let (sender, mut second) = (sender, launch_second().ok()?);
            loop {
                let index = unclaimed().next_back()?;
                sender.send((index, job(&mut second, index, &|| {}).ok()?)).ok()?;
            }
        };
        std::thread::scope(|scope| {
            if wants_help && std::thread::available_parallelism().is_ok_and(|cores| cores.get() > 1) {
                scope.spawn(help);
            }
            let mut lead = || {
                let mut finished = BTreeMap::new();
                for index in 0..count {
                    let is_own = unclaimed().next().is_some();
                    while !is_own && !finished.contains_key(&index) && !self.is_interrupted() {
                        match receiver.recv_timeout(POLL) {
                            Ok((done, result)) => _ = finished.insert(done, result),
                            Err(RecvTimeoutError::Timeout) => tick(),
                            Err(RecvTimeoutError::Disconnected) => break,
                        }
                    }
                    let result = finished.remove(&index).map_or_else(|| job(self, index, tick), Ok)?;
                    if take(self, result)?.is_break() {
                        break;
                    }
                }
                Ok(())
            };
            let outcome = lead();
            dismissed.store(true, Ordering::Relaxed);
            outcome
        })
    }
}
