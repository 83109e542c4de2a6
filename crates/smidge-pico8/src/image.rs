//! The `.p8.png` file: each pixel hides one byte in the low two bits of its channels.

use std::io::Cursor;

use crate::picture::{self, HEIGHT, WIDTH};
use crate::{Cart, ROM_BYTES, old_format, pxa};

/// The channel that holds each pair of bits, from the lowest pair up: blue, green, red, alpha.
const CHANNELS: [usize; 4] = [2, 1, 0, 3];
const TRAILER: usize = 0x8000;
const CHECKSUM: std::ops::Range<usize> = 0x8006..0x801a;
/// The first cart version of each PICO-8 from 0.2.1 on.
const PATCH_VERSIONS: [u8; 7] = [29, 30, 33, 34, 37, 42, 43];

fn pixels(file: &[u8]) -> Result<Vec<u8>, String> {
    let damaged = |cause| format!("the PNG is truncated or damaged ({cause})");
    let mut decoder = png::Decoder::new(Cursor::new(file));
    decoder.set_transformations(png::Transformations::ALPHA);
    let mut reader = decoder.read_info().map_err(damaged)?;
    let (width, height) = reader.info().size();
    if (width as usize, height as usize) != (WIDTH, HEIGHT) {
        return Err(format!("it is {width}x{height} pixels, and a cart is {WIDTH}x{HEIGHT}"));
    }
    if reader.output_color_type() != (png::ColorType::Rgba, png::BitDepth::Eight) {
        return Err("its pixels are not 8-bit RGBA, so an image editor has destroyed the cart".into());
    }
    let mut pixels = vec![0; WIDTH * HEIGHT * 4];
    reader.next_frame(&mut pixels).map_err(damaged)?;
    reader.finish().map_err(damaged)?;
    Ok(pixels)
}

pub fn read(file: &[u8]) -> Result<Cart, String> {
    let pixels = pixels(file)?;
    let hidden = |pixel: &[u8]| CHANNELS.iter().rev().fold(0, |byte, &channel| byte << 2 | pixel[channel] & 3);
    let bytes: Vec<u8> = pixels.chunks(4).map(hidden).collect();
    let stream = &bytes[ROM_BYTES..TRAILER];
    let code = if stream.starts_with(pxa::MAGIC) {
        pxa::decompress(stream)
    } else if stream.starts_with(old_format::MAGIC) {
        old_format::decompress(stream)
    } else {
        Ok(stream.iter().copied().take_while(|&byte| byte != 0).collect())
    };
    let code = code.map_err(|cause| format!("the compressed code is damaged: {cause}"))?;
    if bytes[CHECKSUM] != [0; 20] && bytes[CHECKSUM] != checksum(&bytes) {
        return Err("the cart is damaged: its contents do not match their checksum".into());
    }
    let (version, rom, label) = (bytes[TRAILER], bytes[..ROM_BYTES].to_vec(), Some(picture::label_of(&pixels)));
    Ok(Cart { version, code, rom, label, picture: Some(pixels), ..Cart::default() })
}

fn checksum(bytes: &[u8]) -> [u8; 20] {
    sha1_smol::Sha1::from(&bytes[..TRAILER]).digest().bytes()
}

pub fn write(cart: &Cart, stream: &[u8]) -> Vec<u8> {
    let mut bytes = [&cart.rom, stream].concat();
    bytes.resize(WIDTH * HEIGHT, 0);
    let patch = PATCH_VERSIONS.into_iter().filter(|&first| cart.version >= first).count() as u8;
    bytes[TRAILER..CHECKSUM.start].copy_from_slice(&[cart.version, 0, 2, patch, b'w', 0]);
    let checksum = checksum(&bytes);
    bytes[CHECKSUM].copy_from_slice(&checksum);

    let mut pixels = cart.picture.clone().unwrap_or_else(|| picture::draw(cart));
    for (pixel, byte) in pixels.chunks_mut(4).zip(bytes) {
        for (pair, channel) in CHANNELS.into_iter().enumerate() {
            pixel[channel] = pixel[channel] & !3 | byte >> (2 * pair) & 3;
        }
    }
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, WIDTH as u32, HEIGHT as u32);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::High);
    let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(&pixels));
    written.expect("the pixels match the header, and memory takes any write");
    file
}
