//! A browser's process and its throwaway profile.

use std::env;
use std::fs::{self, File};
use std::io;
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::sleep;
use std::time::{Duration, Instant};

use tempfile::TempDir;

use super::HOUSEKEEPING;
use crate::Error;

const POLL: Duration = Duration::from_millis(20);
/// How long a browser that has ended without an error may take to come back as another process.
const RELAUNCH: Duration = Duration::from_secs(20);
const LOG: &str = "stderr.log";

pub struct Process {
    child: Child,
    profile: TempDir,
    /// Where it listens, if `child` only launched it.
    relaunched_at: Option<String>,
}

pub fn new_profile(program: &Path) -> io::Result<TempDir> {
    let confined = super::find::own_folder(program).zip(env::home_dir()).map(|(folder, home)| home.join(folder));
    confined.as_ref().map(fs::create_dir_all).transpose()?;
    tempfile::Builder::new().prefix("smidge-browser-").tempdir_in(confined.unwrap_or_else(env::temp_dir))
}

/// Covers what no destructor can: smidge being killed, as by a CI job's timeout.
#[cfg(target_os = "linux")]
fn end_with_this_thread(command: &mut Command) {
    // SAFETY: `prctl` is a plain system call, which may be made between fork and exec.
    unsafe {
        std::os::unix::process::CommandExt::pre_exec(command, || {
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong);
            Ok(())
        });
    }
}

impl Process {
    pub fn spawn(command: &mut Command, profile: TempDir) -> io::Result<Self> {
        let log = File::create(profile.path().join(LOG))?;
        #[cfg(target_os = "linux")]
        end_with_this_thread(command);
        let child = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(log).spawn()?;
        Ok(Self { child, profile, relaunched_at: None })
    }

    /// Waits until `read` finds, in the profile, where the browser listens.
    pub fn endpoint(
        &mut self,
        interrupted: &AtomicBool,
        read: impl Fn(&Path) -> Option<String>,
    ) -> Result<String, Error> {
        let start = Instant::now();
        while start.elapsed() < HOUSEKEEPING {
            if interrupted.load(Ordering::Relaxed) {
                return Err(Error::Interrupted);
            }
            if let Some(endpoint) = read(self.profile.path()) {
                self.relaunched_at = self.child.try_wait()?.and(endpoint.split('/').next()).map(str::to_owned);
                return Ok(endpoint);
            }
            if let Some(status) = self.child.try_wait()?.filter(|it| !it.success() || start.elapsed() > RELAUNCH) {
                let log = fs::read_to_string(self.profile.path().join(LOG)).unwrap_or_default();
                let last_line = log.lines().rfind(|line| !line.trim().is_empty()).unwrap_or_default();
                return Err(io::Error::other(format!("it ended with {status}. {last_line}").trim_end()).into());
            }
            sleep(POLL);
        }
        Err(Error::Timeout)
    }

    pub fn wait_for_exit(&mut self, patience: Duration) {
        let deadline = Instant::now() + patience;
        let listens = |address: &String| TcpStream::connect(address).is_ok();
        while (matches!(self.child.try_wait(), Ok(None)) || self.relaunched_at.as_ref().is_some_and(listens))
            && Instant::now() < deadline
        {
            sleep(POLL);
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Both browsers' other processes end when they lose this one.
        let _ = self.child.kill();
        let _ = self.child.wait();
        // Until they have, they may still write to the profile.
        for _ in 0..50 {
            if fs::remove_dir_all(self.profile.path()).is_ok() || !self.profile.path().exists() {
                break;
            }
            sleep(POLL);
        }
    }
}
