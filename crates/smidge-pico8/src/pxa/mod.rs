//! PXA, the compression of code since PICO-8 0.2.0.
//!
//! After an 8-byte header come bits, each byte's lowest first:
//! - `1`, then a place in a move-to-front list: a literal;
//! - `011`, `010` or `00`, then a distance in 5, 10 or 15 bits, then a length in groups of 3 bits: a copy;
//! - `010` and ten zeros, then whole bytes up to a zero: a raw run.

mod matches;
pub(crate) mod meter;
mod parse;

use parse::Step;

pub(crate) const MAGIC: &[u8] = b"\0pxa";
const HEADER_BYTES: usize = 8;
const SHORTEST_COPY: usize = 3;

/// Every byte, the most recent literal first.
#[derive(Clone, PartialEq, Eq)]
struct Recency([u8; 256]);

impl Recency {
    fn new() -> Self {
        Self(std::array::from_fn(|index| index as u8))
    }

    fn place_of(&self, byte: u8) -> usize {
        let mut place = 0;
        while self.0[place] != byte {
            place += 1;
        }
        place
    }

    fn move_to_front(&mut self, place: usize) -> u8 {
        let byte = self.0[place];
        self.0.copy_within(..place, 1);
        self.0[0] = byte;
        byte
    }
}

/// How many bits past four a literal's place takes.
fn extra_bits(place: usize) -> usize {
    (place / 16 + 1).ilog2() as usize
}

struct Writer {
    bytes: Vec<u8>,
    bits: usize,
}

impl Writer {
    fn put(&mut self, value: usize, width: usize) {
        for bit in 0..width {
            self.bytes.resize(self.bits / 8 + 1, 0);
            self.bytes[self.bits / 8] |= ((value >> bit & 1) as u8) << (self.bits % 8);
            self.bits += 1;
        }
    }
}

/// The stream for `code`, header included; `None` past [`MAX_CHARACTERS`](crate::MAX_CHARACTERS).
///
/// `breadth` is the number of rival parses that are kept at each character.
pub fn compress(code: &[u8], breadth: usize) -> Option<Vec<u8>> {
    let length = u16::try_from(code.len()).ok()?;
    let matches = matches::longest(code);
    let streams = parse::LITERAL_REBATES.map(|rebate| write(code, &parse::parse(code, &matches, breadth, rebate)));
    let body = streams.into_iter().min_by_key(Vec::len)?;
    let size = u16::try_from(body.len() + HEADER_BYTES).unwrap_or(u16::MAX);
    Some([MAGIC, &length.to_be_bytes(), &size.to_be_bytes(), &body].concat())
}

fn write(code: &[u8], steps: &[Step]) -> Vec<u8> {
    let (mut writer, mut recency, mut position) = (Writer { bytes: Vec::new(), bits: 0 }, Recency::new(), 0);
    for &step in steps {
        match step {
            Step::Literal => {
                let place = recency.place_of(code[position]);
                let extra = extra_bits(place);
                recency.move_to_front(place);
                writer.put((2 << extra) - 1, extra + 2);
                writer.put(place + 16 - (16 << extra), 4 + extra);
            }
            Step::Copy { distance, length } => {
                let (prefix, prefix_bits, distance_bits) = match distance {
                    ..=32 => (0b110, 3, 5),
                    33..=1024 => (0b010, 3, 10),
                    _ => (0, 2, 15),
                };
                writer.put(prefix, prefix_bits);
                writer.put(distance - 1, distance_bits);
                (0..(length - SHORTEST_COPY) / 7).for_each(|_| writer.put(7, 3));
                writer.put((length - SHORTEST_COPY) % 7, 3);
            }
            Step::Raw { length } => {
                writer.put(0b010, 13);
                code[position..][..length].iter().chain(&[0]).for_each(|&byte| writer.put(byte.into(), 8));
            }
        }
        position += step.length();
    }
    writer.bytes
}

pub fn decompress(stream: &[u8]) -> Result<Vec<u8>, &'static str> {
    const TOO_SHORT: &str = "it ends too soon";
    let header = stream.get(..HEADER_BYTES).ok_or(TOO_SHORT)?;
    let [length, size] = [4, 6].map(|at| usize::from(u16::from_be_bytes([header[at], header[at + 1]])));
    let body = stream.get(HEADER_BYTES..size).ok_or("its header gives an impossible size")?;
    let mut bits = body.iter().flat_map(|&byte| (0..8).map(move |bit| usize::from(byte >> bit & 1)));
    let mut take = |width: usize| (0..width).try_fold(0, |value, bit| Ok(value | bits.next().ok_or(TOO_SHORT)? << bit));

    let (mut code, mut recency) = (Vec::with_capacity(length), Recency::new());
    while code.len() < length {
        if take(1)? == 1 {
            let mut extra = 0;
            while extra < 5 && take(1)? == 1 {
                extra += 1;
            }
            let place = take(4 + extra)? + (16 << extra) - 16;
            if place > 255 {
                return Err("a literal is not a character");
            }
            code.push(recency.move_to_front(place));
            continue;
        }
        let distance_bits = if take(1)? == 0 { 15 } else { 10 - 5 * take(1)? };
        let distance = take(distance_bits)? + 1;
        if (distance_bits, distance) == (10, 1) {
            while code.len() < length
                && let byte @ 1.. = take(8)?
            {
                code.push(byte as u8);
            }
            continue;
        }
        let mut count = SHORTEST_COPY;
        loop {
            let group = take(3)?;
            count += group;
            if group < 7 {
                break;
            }
        }
        if distance > code.len() || code.len() + count > length {
            return Err("a copy reaches outside the code");
        }
        (0..count).for_each(|_| code.push(code[code.len() - distance]));
    }
    Ok(code)
}
