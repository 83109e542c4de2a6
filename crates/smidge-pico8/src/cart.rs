//! A cart in memory, whichever file it came from.

use std::path::Path;

use crate::text::Section;
use crate::{Error, image, text};

pub const MAX_TOKENS: usize = 8192;
pub const MAX_CHARACTERS: usize = 65_535;
/// With the stream's header.
pub const MAX_COMPRESSED_BYTES: usize = 0x3d00;
/// The sheet, the map, the flags and the sound, laid out as in RAM.
pub const ROM_BYTES: usize = 0x4300;
pub(crate) const MAX_FILE_BYTES: usize = 32 << 20;
pub(crate) const LABEL_SIDE: usize = 128;
/// PICO-8 0.2.6b.
const USUAL_VERSION: u8 = 42;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// `.p8`
    Text,
    /// `.p8.png`
    Image,
    /// `.lua`: code alone.
    Code,
}

impl Format {
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "p8" => Some(Self::Text),
            "png" => Some(Self::Image),
            "lua" => Some(Self::Code),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Cart {
    pub version: u8,
    pub code: Vec<u8>,
    /// Always [`ROM_BYTES`] long.
    pub rom: Vec<u8>,
    /// Row by row, in colours 0 to 31.
    pub label: Option<Vec<u8>>,
    /// The line of its file that the code starts on.
    pub(crate) first_line: usize,
    /// The sections of the `.p8` that it came from, as they were written.
    pub(crate) sections: Vec<Section>,
    /// The pixels of the `.p8.png` that it came from.
    pub(crate) picture: Option<Vec<u8>>,
}

impl Default for Cart {
    fn default() -> Self {
        let mut rom = vec![0; ROM_BYTES];
        for pattern in rom[0x3100..0x3200].chunks_mut(4) {
            pattern.copy_from_slice(&[0x41, 0x42, 0x43, 0x44]);
        }
        for (index, sound) in rom[0x3200..].chunks_mut(68).enumerate() {
            sound[65] = if index == 0 { 1 } else { 16 };
        }
        let (code, sections) = (Vec::new(), Vec::new());
        Self { version: USUAL_VERSION, code, rom, label: None, first_line: 1, sections, picture: None }
    }
}

impl Cart {
    /// Reads a `.p8` or a `.p8.png`. Any other file is taken as code alone.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let size = path.metadata().map_err(|cause| Error::reading(path, cause))?.len();
        if size > MAX_FILE_BYTES as u64 {
            return Err(Error::reading(path, "it is larger than the limit of 32 MiB"));
        }
        let file = std::fs::read(path).map_err(|cause| Error::reading(path, cause))?;
        // Without a byte order mark, text may hold raw P8SCII bytes, which must stay as they are.
        let file = match encoding_rs::Encoding::for_bom(&file).filter(|&(it, _)| it != encoding_rs::UTF_8) {
            Some((encoding, _)) => encoding.decode(&file).0.into_owned().into_bytes(),
            None => file,
        };
        match Format::of(path) {
            Some(Format::Text) => text::read(path, &file),
            Some(Format::Image) => image::read(&file).map_err(|cause| Error::reading(path, cause)),
            Some(Format::Code) | None => Ok(Self { code: text::code_of(text::lines(&file)), ..Self::default() }),
        }
    }

    /// The contents of a `.p8`.
    pub fn to_text(&self) -> Vec<u8> {
        text::write(self)
    }

    /// The contents of a `.p8.png` that holds `stream`, the compressed code; `None` if that has no room.
    pub fn to_image(&self, stream: &[u8]) -> Option<Vec<u8>> {
        (stream.len() <= MAX_COMPRESSED_BYTES).then(|| image::write(self, stream))
    }
}
