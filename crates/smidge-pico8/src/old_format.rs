//! The `:c:` compression of carts before PICO-8 0.2.0.

pub const MAGIC: &[u8] = b":c:\0";
const COMMON: &[u8] = b"\n 0123456789abcdefghijklmnopqrstuvwxyz!#%(){}[]<>+=/*:;.,~_";
/// PICO-8 added one of these to carts that use `_update60`, for older players, and removes it on loading.
const ADDED_LINES: [&[u8]; 2] = [
    b"\nif(_update60)_update=function()_update60()_update60()end",
    b"\nif(_update60)_update=function()_update60()_update_buttons()_update60()end",
];

/// `stream` holds at least the header.
pub fn decompress(stream: &[u8]) -> Result<Vec<u8>, &'static str> {
    let length = usize::from(u16::from_be_bytes([stream[4], stream[5]]));
    let mut bytes = stream[8..].iter().copied();
    let mut next = || bytes.next().ok_or("it ends too soon");
    let mut code = Vec::with_capacity(length);
    while code.len() < length {
        match usize::from(next()?) {
            0 => match next()? {
                0 if code.len() + 1 < length => return Err("it ends too soon"),
                0 => break,
                byte => code.push(byte),
            },
            entry @ 1..60 => code.push(COMMON[entry - 1]),
            high => {
                let low = usize::from(next()?);
                let distance = (high - 60) * 16 + (low & 15);
                if distance == 0 || distance > code.len() {
                    return Err("a copy starts outside the code");
                }
                (0..(low >> 4) + 2).for_each(|_| code.push(code[code.len() - distance]));
            }
        }
    }
    let own = ADDED_LINES.iter().find_map(|line| code.trim_ascii_end().strip_suffix(*line));
    Ok(own.unwrap_or(&code).to_vec())
}
