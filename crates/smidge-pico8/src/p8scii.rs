//! PICO-8's character set, and the UTF-8 that stands for it in text files.

use std::sync::LazyLock;

const LOW: &str = "\0¹²³⁴⁵⁶⁷⁸\t\nᵇᶜ\rᵉᶠ▮■□⁙⁘‖◀▶「」¥•、。゛゜";
const HIGH: &str = "○█▒🐱⬇░✽●♥☉웃⌂⬅😐♪🅾◆…➡★⧗⬆ˇ∧❎▤▥\
    あいうえおかきくけこさしすせそたちつてとなにぬねのはひふへほまみむめもやゆよらりるれろわをんっゃゅょ\
    アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワヲンッャュョ◜◝";
/// These bytes are written with [`EMOJI_SELECTOR`] after them.
const BUTTONS: [u8; 5] = [0x83, 0x8b, 0x8e, 0x91, 0x94];
const EMOJI_SELECTOR: char = '\u{fe0f}';
const ITALIC_A: char = '\u{1d622}';

static GLYPHS: LazyLock<Vec<char>> = LazyLock::new(|| LOW.chars().chain(' '..='~').chain(HIGH.chars()).collect());

pub fn to_text(code: &[u8]) -> String {
    let mut text = String::with_capacity(code.len());
    for &byte in code {
        text.push(GLYPHS[usize::from(byte)]);
        if BUTTONS.contains(&byte) {
            text.push(EMOJI_SELECTOR);
        }
    }
    text
}

/// What is neither ASCII nor a glyph stays as its bytes, as old carts store glyphs that way.
pub fn from_text(text: &[u8]) -> Vec<u8> {
    let mut code = Vec::with_capacity(text.len());
    for chunk in text.utf8_chunks() {
        for character in chunk.valid().chars() {
            match character {
                '\0'..='\x7f' => code.push(character as u8),
                ITALIC_A..='\u{1d63b}' => code.push(b'A' + (character as u32 - ITALIC_A as u32) as u8),
                EMOJI_SELECTOR if code.last().is_some_and(|last| BUTTONS.contains(last)) => {}
                _ => match GLYPHS.iter().position(|&glyph| glyph == character) {
                    Some(byte) => code.push(byte as u8),
                    None => code.extend(character.encode_utf8(&mut [0; 4]).bytes()),
                },
            }
        }
        code.extend(chunk.invalid());
    }
    code
}
