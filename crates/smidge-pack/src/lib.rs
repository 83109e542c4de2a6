//! Text in, the smallest self-extracting script out; the cost of any text; zip writing.
//!
//! Internal to `smidge`: this API may change in any release.

mod job;
pub mod zip;

pub use job::{Effort, Error, Globals, Job, Launch, MAX_TEXT_BYTES, Measure, Monitor, Packed};

/// A model and its decoder's names. Opaque: it is stored in the lock file and handed back.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Plan {}

impl Plan {
    /// The version of the stored form. A stored plan of another version is dropped.
    pub const VERSION: u32 = 1;
}

/// `data` as a raw deflate stream.
pub fn deflate(data: &[u8], _effort: Effort) -> Vec<u8> {
    let mut stream = Vec::new();
    zopfli::compress(zopfli::Options::default(), zopfli::Format::Deflate, data, &mut stream)
        .expect("a Vec takes any write");
    stream
}

/// Searches for the plan that packs the job smallest, starting from `hint` if that beats the defaults.
pub fn pack(_job: &Job, _hint: Option<&Plan>, _effort: Effort, _monitor: &dyn Monitor) -> Result<Packed, Error> {
    Err(Error::Mismatch)
}

/// Packs with no search, by `hint` or the best default plan: the exact size of one candidate.
pub fn pack_unsearched(_job: &Job, _hint: Option<&Plan>) -> Result<Packed, Error> {
    Err(Error::Mismatch)
}

/// What each byte of a text costs under a model.
pub struct Cost {}

impl Cost {
    pub fn total_bits(&self) -> f64 {
        0.0
    }

    /// The cost of a byte range of the text, in constant time.
    pub fn bits(&self, _range: std::ops::Range<usize>) -> f64 {
        0.0
    }
}

/// The exact cost of the job's text under `plan`, in total and by byte.
pub fn cost(_job: &Job, _plan: &Plan) -> Result<Cost, Error> {
    Err(Error::Mismatch)
}

/// A cheap figure, in bits, for ranking variants of one text.
pub fn estimate(_text: &str) -> f64 {
    0.0
}
