//! The smallest zip that every reader accepts: no extra fields, no comments and one fixed date.

use miniz_oxide::inflate::decompress_to_vec_with_limit;

use crate::{Effort, Error, deflate};

/// 1980-01-01, the earliest valid date. Some readers reject a date of zero.
const DOS_DATE: u16 = 0x21;
const UTF8_NAME_FLAG: u16 = 1 << 11;
const DOS: u8 = 0;
const UNIX: u8 = 3;
const READABLE_FILE: u32 = 0o100_644;
const STORED: u16 = 0;
const DEFLATED: u16 = 8;

/// One file of a zip, already compressed.
#[derive(Clone, Debug)]
pub struct Entry {
    name: String,
    crc: u32,
    length: usize,
    method: u16,
    body: Vec<u8>,
}

impl Entry {
    /// Deflates `data`, or stores it when that is no larger.
    pub fn new(name: &str, data: &[u8], effort: Effort) -> Self {
        Self::with_deflated(name, data, deflate(data, effort))
    }

    /// As [`Entry::new`], for a caller that already has `data` as a raw deflate stream.
    pub fn with_deflated(name: &str, data: &[u8], deflated: Vec<u8>) -> Self {
        let (method, body) = if deflated.len() < data.len() { (DEFLATED, deflated) } else { (STORED, data.to_vec()) };
        Self { name: name.to_owned(), crc: crc32fast::hash(data), length: data.len(), method, body }
    }

    /// The same file under another name.
    pub fn renamed(self, name: &str) -> Self {
        Self { name: name.to_owned(), ..self }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// The size of the compressed data alone.
    pub fn body_bytes(&self) -> usize {
        self.body.len()
    }

    /// What this entry adds to a zip: its data, and its name and header twice over.
    pub fn zip_bytes(&self) -> usize {
        30 + 46 + 2 * self.name.len() + self.body.len()
    }

    /// Whether another implementation of deflate gets the file back.
    fn is_intact(&self) -> bool {
        let is_file = |data: Vec<u8>| data.len() == self.length && crc32fast::hash(&data) == self.crc;
        self.method == STORED || decompress_to_vec_with_limit(&self.body, self.length).is_ok_and(is_file)
    }

    /// The fields that the local header and the central directory share.
    fn header(&self) -> Result<Vec<u8>, Error> {
        let flags = if self.name.is_ascii() { 0 } else { UTF8_NAME_FLAG };
        let length: u32 = fit(self.length, "a file of 4 GiB")?;
        let name_length: u16 = fit(self.name.len(), "a name of 64 KiB")?;
        let mut header = Vec::new();
        header.extend([20, flags, self.method, 0, DOS_DATE].into_iter().flat_map(u16::to_le_bytes));
        header.extend([self.crc, self.body.len() as u32, length].into_iter().flat_map(u32::to_le_bytes));
        header.extend([name_length, 0].into_iter().flat_map(u16::to_le_bytes));
        Ok(header)
    }
}

fn fit<T: TryFrom<usize>>(value: usize, what: &'static str) -> Result<T, Error> {
    T::try_from(value).map_err(|_| Error::PastZipLimit(what))
}

/// The length of what [`write`] gives.
pub fn size(entries: &[Entry]) -> usize {
    22 + entries.iter().map(Entry::zip_bytes).sum::<usize>()
}

pub fn write(entries: &[Entry]) -> Result<Vec<u8>, Error> {
    let count: u16 = fit(entries.len(), "a list of more than 65,535 files")?;
    fit::<u32>(size(entries), "a total of 4 GiB")?;
    let (mut zip, mut directory) = (Vec::new(), Vec::new());
    for entry in entries {
        if !entry.is_intact() {
            return Err(Error::Mismatch);
        }
        let header = entry.header()?;
        // Info-ZIP reads a name from DOS in that system's code page, even where the flag says UTF-8.
        let (host, attributes) = if entry.name.is_ascii() { (DOS, 0) } else { (UNIX, READABLE_FILE << 16) };
        directory.extend(b"PK\x01\x02\x14");
        directory.push(host);
        directory.extend(&header);
        directory.extend([0; 6]); // comment length, disk number and internal attributes
        directory.extend(attributes.to_le_bytes());
        directory.extend((zip.len() as u32).to_le_bytes());
        directory.extend(entry.name.as_bytes());
        zip.extend(b"PK\x03\x04");
        zip.extend(&header);
        zip.extend(entry.name.as_bytes());
        zip.extend(&entry.body);
    }
    let directory_start = zip.len() as u32;
    zip.extend(&directory);
    zip.extend(b"PK\x05\x06\0\0\0\0");
    zip.extend([count, count].into_iter().flat_map(u16::to_le_bytes));
    zip.extend([directory.len() as u32, directory_start].into_iter().flat_map(u32::to_le_bytes));
    zip.extend([0, 0]);
    Ok(zip)
}
