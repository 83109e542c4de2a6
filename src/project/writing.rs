//! Writes files so that a failure leaves the old ones as they were.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use smidge_source::{Error, Result, real};
use tempfile::NamedTempFile;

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
        staged.persist(path).map_err(|failure| Error::file("write", path, failure.error))?;
    }
    Ok(())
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
        std::io::Result::Ok(file)
    };
    attempt().map_err(|error| Error::file("write", path, error))
}
