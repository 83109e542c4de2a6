//! Makes a PNG smaller without changing a pixel that can be seen.

use std::io::Cursor;
use std::num::NonZeroU64;
use std::sync::LazyLock;

use libwebp_sys as webp;
use oxipng::{Deflater, Options, StripChunks, ZopfliOptions};
use smidge_pack::Effort;
use smidge_source::Result;
use xxhash_rust::xxh3::xxh3_128;

use crate::tune::Cache;

/// Up to this size every filter and the slowest settings are tried.
const SMALL_PIXELS: u64 = 256 * 256;
/// A larger image could fill the memory, however small its file.
const MAX_PIXELS: u64 = 4096 * 4096;

/// Red, green, blue and alpha.
pub type Colour = [u8; 4];

/// What may change in an image, besides how it is compressed.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Leave {
    pub may_convert: bool,
    /// Nothing can see the colour of a pixel that is wholly transparent.
    pub may_clear: bool,
}

/// An image that is no more than its samples: still, in sRGB, and of 8 bits or fewer.
pub struct Pixels {
    pub width: usize,
    pub colours: Vec<Colour>,
}

type Outcome = Result<Vec<u8>, String>;
type Reader<'a> = png::Reader<Cursor<&'a [u8]>>;

fn reader(file: &[u8]) -> Result<Reader<'_>, String> {
    let mut decoder = png::Decoder::new(Cursor::new(file));
    decoder.set_transformations(png::Transformations::EXPAND | png::Transformations::ALPHA);
    decoder.read_info().map_err(|error| error.to_string())
}

/// Browsers take an image without colour chunks as sRGB, and `sRGB` overrides `gAMA` and `cHRM`.
fn has_own_colours(info: &png::Info) -> bool {
    info.srgb.is_none() && (info.gama_chunk.is_some() || info.chrm_chunk.is_some())
}

fn area(info: &png::Info) -> u64 {
    u64::from(info.width) * u64::from(info.height)
}

impl Pixels {
    /// None if the file is damaged, is no PNG, is too large, or says more than its samples.
    pub fn of(file: &[u8], leave: Leave) -> Option<Self> {
        let mut reader = reader(file).ok()?;
        let info = reader.info();
        let is_plain = !has_own_colours(info)
            && info.icc_profile.is_none()
            && info.coding_independent_code_points.is_none()
            && info.exif_metadata.is_none()
            && info.animation_control.is_none()
            && info.bit_depth != png::BitDepth::Sixteen;
        let mut samples = vec![0; reader.output_buffer_size().filter(|_| is_plain && area(info) <= MAX_PIXELS)?];
        let frame = reader.next_frame(&mut samples).ok()?;
        let colours: Vec<Colour> = match frame.color_type {
            png::ColorType::Rgba => samples.as_chunks().0.to_vec(),
            png::ColorType::GrayscaleAlpha => samples.chunks_exact(2).map(|it| [it[0], it[0], it[0], it[1]]).collect(),
            _ => return None,
        };
        let cleared = |colour: Colour| if leave.may_clear && colour[3] == 0 { [0; 4] } else { colour };
        Some(Self { width: frame.width as usize, colours: colours.into_iter().map(cleared).collect() })
    }
}

/// The smallest of the original, a recompressed PNG and, if allowed, a lossless WebP.
pub fn smallest(original: &[u8], leave: Leave, effort: Effort) -> Outcome {
    // `dev` builds after each save, which seldom changes an image, and this search cannot be broken off.
    static KNOWN: LazyLock<Cache<(u128, Leave, u8), Outcome>> = LazyLock::new(Cache::default);
    let found = KNOWN.get_or((xxh3_128(original), leave, effort as u8), || Ok(search(original, leave, effort)));
    found.map_err(|error| error.message)?
}

fn search(original: &[u8], leave: Leave, effort: Effort) -> Outcome {
    let info = reader(original)?.info().clone();
    if area(&info) > MAX_PIXELS {
        return Ok(original.to_vec());
    }
    let is_thorough = area(&info) <= SMALL_PIXELS && effort > Effort::Fast;

    let mut kept = vec![*b"iCCP", *b"cICP", *b"eXIf", *b"acTL", *b"fcTL", *b"fdAT"];
    kept.extend([*b"gAMA", *b"cHRM"].into_iter().filter(|_| has_own_colours(&info)));
    let mut options = Options::from_preset(if is_thorough { 6 } else { 2 });
    options.strip = StripChunks::Keep(kept.into_iter().collect());
    options.optimize_alpha = leave.may_clear;
    if is_thorough {
        options.fast_evaluation = true;
        options.deflater = Deflater::Zopfli(ZopfliOptions {
            iteration_count: NonZeroU64::new(15).expect("not zero"),
            ..Default::default()
        });
    }
    let mut candidates = vec![oxipng::optimize_from_memory(original, &options).map_err(|error| error.to_string())?];

    let pixels = leave.may_convert.then(|| Pixels::of(original, leave)).flatten();
    if let Some(pixels) = pixels.filter(|pixels| pixels.colours.iter().all(premultiplies_alike)) {
        candidates.extend(lossless_webp(&pixels, leave, is_thorough));
    }
    Ok(candidates.into_iter().chain([original.to_vec()]).min_by_key(Vec::len).unwrap_or_default())
}

/// Chromium multiplies colour by alpha to the nearest value for a PNG, but rounds down for a WebP.
fn premultiplies_alike(rgba: &Colour) -> bool {
    rgba[..3].iter().all(|&colour| u32::from(colour) * u32::from(rgba[3]) % 255 < 128)
}

fn lossless_webp(pixels: &Pixels, leave: Leave, is_thorough: bool) -> Option<Vec<u8>> {
    let (rgba, width, height) = (pixels.colours.as_flattened(), pixels.width, pixels.colours.len() / pixels.width);
    let mut config = webp::WebPConfig::new().ok()?;
    (config.lossless, config.exact) = (1, i32::from(!leave.may_clear));
    (config.method, config.quality) = if is_thorough { (6, 100.0) } else { (4, 75.0) };
    let mut picture = webp::WebPPicture::new().ok()?;
    (picture.use_argb, picture.width, picture.height) = (1, width as i32, height as i32);
    let mut writer = std::mem::MaybeUninit::<webp::WebPMemoryWriter>::uninit();
    picture.writer = Some(webp::WebPMemoryWrite);
    picture.custom_ptr = writer.as_mut_ptr().cast();
    // SAFETY: `rgba` has the length that the picture's size implies, the writer is initialised before any use and
    // outlives the picture's, and its buffer is copied before it is freed.
    unsafe {
        let writer = picture.custom_ptr.cast::<webp::WebPMemoryWriter>();
        webp::WebPMemoryWriterInit(writer);
        let encoded = webp::WebPPictureImportRGBA(&mut picture, rgba.as_ptr(), width as i32 * 4) != 0
            && webp::WebPEncode(&config, &mut picture) != 0;
        let file = encoded.then(|| std::slice::from_raw_parts((*writer).mem, (*writer).size).to_vec());
        webp::WebPPictureFree(&mut picture);
        webp::WebPMemoryWriterClear(writer);
        file
    }
}
