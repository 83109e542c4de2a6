//! Writes files so that a failure leaves the old ones as they were.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use smidge_source::{Error, Result, real};
use tempfile::NamedTempFile;

/// Windows' `ERROR_ACCESS_DENIED`, `ERROR_SHARING_VIOLATION` and `ERROR_LOCK_VIOLATION`.
const HELD_OPEN: [i32; 3] = [5, 32, 33];

/// Fails now, not after a long search, if `path` cannot be written or is one of `inputs`.
pub fn probe(path: &Path, inputs: &BTreeSet<PathBuf>) -> Result<()> {
    let place = real(path);
    if inputs.iter().any(|input| real(input) == place) {
        return Err(Error::file("write", path, "it is an input; choose another place with -o"));
    }
    stage(path, &[]).map(drop)
}

pub fn write(path: &Path, data: &[u8]) -> Result<()> {
    write_all(&[(path.to_owned(), data)])
}

/// Writes every file beside its place, and renames them only once all are complete.
pub fn write_all(files: &[(PathBuf, &[u8])]) -> Result<()> {
    let stage_closed = |(path, data): &(PathBuf, &[u8])| stage(path, data).map(NamedTempFile::into_temp_path);
    let staged = files.iter().map(stage_closed).collect::<Result<Vec<_>>>()?;
    for (staged, (path, _)) in staged.into_iter().zip(files) {
        rename(&staged, path).map_err(|error| Error::file("write", path, error))?;
    }
    Ok(())
}

/// Unlike `tempfile`'s `persist`, the standard `rename` also replaces an open file on Windows if its reader allows that.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    let is_held =
        |error: &io::Error| cfg!(windows) && error.raw_os_error().is_some_and(|code| HELD_OPEN.contains(&code));
    patiently(|| fs::rename(from, to), is_held)
}

/// A virus scanner or an indexer holds a new file for a moment. An archiver holds it until its window is closed.
fn patiently(mut attempt: impl FnMut() -> io::Result<()>, is_held: impl Fn(&io::Error) -> bool) -> io::Result<()> {
    for pause in (0..8).map(|doublings| Duration::from_millis(10 << doublings)) {
        match attempt() {
            Err(error) if is_held(&error) => std::thread::sleep(pause),
            ended => return ended,
        }
    }
    attempt().map_err(|error| io::Error::other(format!("{error}; close the program that has it open")))
}

fn stage(path: &Path, data: &[u8]) -> Result<NamedTempFile> {
    match path.metadata() {
        Ok(old) if !old.is_file() => return Err(Error::file("write", path, "it is a folder or a device, not a file")),
        // WASI has no permissions, and so shows every file as read-only.
        Ok(old) if old.permissions().readonly() && !cfg!(target_os = "wasi") => {
            return Err(Error::file("write", path, "it is read-only"));
        }
        _ => {}
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let attempt = || {
        fs::create_dir_all(folder)?;
        // `tempfile`'s own files are private to their owner, which a file for a web server must not be.
        let mut file = tempfile::Builder::new().prefix(".smidge-").make_in(folder, |path| File::create_new(path))?;
        file.write_all(data)?;
        io::Result::Ok(file)
    };
    attempt().map_err(|error| Error::file("write", path, error))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_is_held_open_is_waited_for_but_not_for_ever() {
        let outcome = |failures: usize, is_held: bool| {
            let mut errors = std::iter::repeat_with(|| io::Error::other("busy")).take(failures);
            let attempt = || errors.next().map_or(Ok(()), Err);
            patiently(attempt, |_| is_held).map_err(|error| error.to_string())
        };
        assert_eq!(outcome(3, true), Ok(()));
        assert_eq!(outcome(1, false), Err("busy".into()));
        assert_eq!(outcome(99, true), Err("busy; close the program that has it open".into()));
    }
}
