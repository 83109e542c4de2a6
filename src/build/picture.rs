//! Spells an image as a `data:` URL with one letter to a pixel, which the packer's model compresses better than PNG or
//! WebP can. The URL is an ordinary, uncompressed GIF or PNG, so the browser decodes it and the game needs no code for it.
//!
//! ```text
//! data:,GIF89a%04%00%02%00…(palette)…%05%80AABA%05%80ABBA…
//! ```
//! Each row is a word behind a `%`, which is how the model finds the pixel above the next one.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::image::{Colour, Pixels};

/// A pixel's letter is also its index in the palette. All are word characters, and need no escape anywhere.
const LETTERS: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz0123456789";
/// Stands for each byte of the palette's unused entries.
const FILLER: &str = "-";
/// After more pixels than this without a reset, GIF's codes would grow past a byte.
const WIDEST_GIF: usize = 125;
/// What one stored block of deflate holds.
const MOST_PNG_BYTES: usize = 65_535;

/// How colours get their letters. The model splits the alphabet in halves, so it helps if neighbours are alike.
#[derive(Clone, Copy)]
pub enum Order {
    FirstUse,
    Brightness,
    Frequency,
}

/// Colours in the order of [`LETTERS`].
pub struct Palette(Vec<Colour>);

impl Palette {
    /// None if the images have more colours than there are letters.
    pub fn of(images: &[&Pixels], order: Order) -> Option<Self> {
        let mut counts: Vec<(Colour, usize)> = Vec::new();
        for &colour in images.iter().flat_map(|image| &image.colours) {
            match counts.iter().position(|(known, _)| *known == colour) {
                Some(index) => counts[index].1 += 1,
                None if counts.len() == LETTERS.len() => return None,
                None => counts.push((colour, 1)),
            }
        }
        let brightness = |[red, green, blue, _]: Colour| 3 * u32::from(red) + 6 * u32::from(green) + u32::from(blue);
        match order {
            Order::FirstUse => {}
            Order::Brightness => counts.sort_by_key(|&(colour, _)| brightness(colour)),
            Order::Frequency => counts.sort_by_key(|&(_, count)| Reverse(count)),
        }
        // A PNG lists alphas only up to the last colour that is not opaque.
        counts.sort_by_key(|(colour, _)| colour[3] == u8::MAX);
        Some(Self(counts.into_iter().map(|(colour, _)| colour).collect()))
    }

    /// The URL of an image that has only these colours. None if it is too large.
    pub fn spell(&self, image: &Pixels) -> Option<String> {
        let letters: HashMap<Colour, char> = self.0.iter().copied().zip(LETTERS.iter().map(|&it| it.into())).collect();
        let rows = image.colours.chunks(image.width).map(|row| row.iter().map(|colour| letters[colour]).collect());
        let rows: Vec<String> = rows.collect();
        if (image.width + 1) * rows.len() > MOST_PNG_BYTES {
            return None;
        }
        // A GIF has no checksums, and so is some 30 bytes cheaper. Its one transparent colour is black.
        let fits_gif = image.width <= WIDEST_GIF && self.0.iter().all(|&it| it[3] == u8::MAX || it == [0; 4]);
        Some(format!("data:,{}", if fits_gif { self.gif(&rows) } else { self.png(&rows) }))
    }

    /// So many entries, each with these channels of its colour.
    fn table(&self, entries: usize, channels: std::ops::Range<usize>) -> String {
        let entry = |index: usize| match self.0.iter().zip(LETTERS).find(|(_, letter)| usize::from(**letter) == index) {
            Some((colour, _)) => escaped(&colour[channels.clone()]),
            None => FILLER.repeat(channels.len()),
        };
        (0..entries).map(entry).collect()
    }

    fn gif(&self, rows: &[String]) -> String {
        let (width, height) = (rows[0].len() as u16, rows.len() as u16);
        let size = escaped([width, height].map(u16::to_le_bytes).as_flattened());
        let transparency = if self.0[0][3] == 0 { "!%f9%04%01%00%00A%00" } else { "" };
        // With 128 colours each code is a byte. A row is a block of its own, and starts with the code for a reset.
        let rows: String = rows.iter().map(|row| escaped(&[width as u8 + 1, 0x80]) + row).collect();
        let colours = self.table(128, 0..3);
        format!("GIF89a{size}%86%00%00{colours}{transparency},%00%00%00%00{size}%00%07{rows}%01%81%00;")
    }

    fn png(&self, rows: &[String]) -> String {
        let entries = |colours: usize| LETTERS[..colours].iter().max().map_or(0, |&last| usize::from(last) + 1);
        let size = [rows[0].len() as u32, rows.len() as u32].map(u32::to_be_bytes);
        let header = chunk("IHDR", &format!("{}%08%03%00%00%00", escaped(size.as_flattened())));
        let colours = chunk("PLTE", &self.table(entries(self.0.len()), 0..3));
        let alphas = match self.0.iter().filter(|colour| colour[3] < u8::MAX).count() {
            0 => String::new(),
            count => chunk("tRNS", &self.table(entries(count), 3..4)),
        };
        // Each row starts with the number of its filter, which is none.
        let rows: String = rows.iter().map(|row| format!("%00{row}")).collect();
        let stored = unescaped(&rows);
        let lengths = escaped([stored.len() as u16, !(stored.len() as u16)].map(u16::to_le_bytes).as_flattened());
        let data =
            chunk("IDAT", &format!("x%01%01{lengths}{rows}{}", escaped(&adler2::adler32_slice(&stored).to_be_bytes())));
        format!("%89PNG%0d%0a%1a%0a{header}{colours}{alphas}{data}{}", chunk("IEND", ""))
    }
}

/// Every byte as an escape, so that the model finds them all alike.
pub fn escaped(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("%{byte:02x}")).collect()
}

fn unescaped(text: &str) -> Vec<u8> {
    percent_encoding::percent_decode_str(text).collect()
}

fn chunk(name: &str, body: &str) -> String {
    let bytes = unescaped(&format!("{name}{body}"));
    let [length, checksum] = [(bytes.len() - name.len()) as u32, crc32fast::hash(&bytes)].map(u32::to_be_bytes);
    format!("{}{name}{body}{}", escaped(&length), escaped(&checksum))
}
