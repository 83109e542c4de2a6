//! Reads a zip from any tool, in memory.

use std::collections::BTreeMap;
use std::io::{Cursor, Read};

use zip::result::ZipError;

pub const MAX_UNZIPPED_BYTES: u64 = 64 << 20;

/// By their paths from the top, with `/` between the parts.
pub type Files = BTreeMap<String, Vec<u8>>;

/// Of those that 7-Zip offers for a zip.
fn method_name(method: u16) -> String {
    let names = [(9, "Deflate64"), (12, "BZip2"), (14, "LZMA"), (98, "PPMd")];
    names
        .iter()
        .find(|(number, _)| *number == method)
        .map_or(format!("method {method}"), |(_, name)| (*name).to_owned())
}

/// The error is a cause, to follow the zip's name.
pub fn unzip(zip: &[u8]) -> Result<Files, String> {
    let mut archive =
        zip::ZipArchive::new(Cursor::new(zip)).map_err(|error| format!("it is not a zip, or is damaged ({error})"))?;
    let mut files = Files::new();
    let mut room = MAX_UNZIPPED_BYTES;
    for index in 0..archive.len() {
        let listed = archive.name_for_index(index).unwrap_or_default().to_owned();
        let unreadable = |cause: &dyn std::fmt::Display| format!("{listed:?} cannot be unzipped ({cause})");
        let entry = archive.by_index(index).map_err(|error| match error {
            ZipError::CompressionMethodNotSupported(method) => unreadable(&format!(
                "it is compressed with {}, which many tools cannot read either; zip it with Deflate",
                method_name(method)
            )),
            error => unreadable(&error),
        })?;
        // Many tools write UTF-8 names without saying so, and some on Windows write backslashes.
        let name = str::from_utf8(entry.name_raw()).unwrap_or(entry.name()).replace('\\', "/");
        if name.ends_with('/') {
            continue;
        }
        let too_large = || "its files are past the limit of 64 MiB unzipped".to_owned();
        if entry.size() > room {
            return Err(too_large());
        }
        let mut bytes = Vec::new();
        entry.take(room + 1).read_to_end(&mut bytes).map_err(|error| unreadable(&error))?;
        room = room.checked_sub(bytes.len() as u64).ok_or_else(too_large)?;
        let parts: Vec<&str> = name.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
        files.insert(parts.join("/"), bytes);
    }
    Ok(files)
}
