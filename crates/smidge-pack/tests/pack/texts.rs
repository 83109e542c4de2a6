//! Seeded inputs.

use smidge_pack::{Globals, Job};

pub fn job(text: &str) -> Job<'_> {
    Job { globals: Globals::Dirty { avoid: "" }, ..Job::bare(text) }
}

pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % limit
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    /// Rows of pixels, most of which are like the one above.
    pub fn picture(&mut self, width: usize, height: usize) -> String {
        let (mut row, mut rows) = (vec!['A'; width], String::new());
        for _ in 0..height {
            (0..width / 8 + 1).for_each(|_| row[self.below(width)] = self.pick(&['A', 'B', 'C', 'z', '7']));
            rows.extend("%00".chars().chain(row.iter().copied()));
        }
        rows
    }

    /// Words, brackets and every kind of character that has broken a packer, in no order.
    pub fn soup(&mut self, length: usize) -> String {
        let pieces = [
            "(",
            ")",
            "[",
            "]",
            "{",
            "}",
            ",",
            ",",
            "\"",
            "'",
            "`",
            "\\",
            "a",
            "e",
            "12",
            "_",
            "this.",
            "function",
            " ",
            "\n",
            "\r\n",
            "\0",
            "\x7f",
            "\x1f",
            "</script>",
            "<!--",
            "${",
            "%41",
            "é",
            "\u{feff}",
            "\u{2028}",
            "\u{ffff}",
            "😀",
        ];
        let kinds = 1 + self.below(pieces.len() + 4);
        let mut text = String::new();
        while text.len() < length {
            match pieces.get(self.below(kinds)) {
                Some(piece) => text.push_str(piece),
                None => {
                    let limit = self.pick(&[0x80, 0x100, 0x800, 0x11_0000]);
                    text.extend(char::from_u32(self.below(limit) as u32));
                }
            }
        }
        text
    }

    /// Something like minified code.
    pub fn program(&mut self, length: usize) -> String {
        let mut text = String::new();
        while text.len() < length {
            let (name, other, number) =
                (self.pick(&["e", "t", "n", "r"]), self.pick(&["e", "t", "this"]), self.below(300));
            let property = self.pick(&["width", "height", "x", "y", "speed", "length", "colour", "update"]);
            text += &match self.below(4) {
                0 => format!("for(let {name}=0;{name}<{number};{name}++){other}.{property}+={name};"),
                1 => format!("function f{number}({name}){{return Math.abs({name}.{property}-{other}.{property})}}"),
                2 => format!("{name}=[{number},\"{property}\",{{{property}:{other}}}];"),
                _ => format!("if({name}.{property}>{number})f{number}({other});"),
            };
        }
        text
    }
}
