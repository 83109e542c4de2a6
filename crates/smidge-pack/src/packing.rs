//! From a job to its packed file: choose a plan, encode, decode again, and deflate.
//!
//! The payload has six bits a character, in a deflate block of its own, which gives the other two bits back.

use rayon::prelude::*;

use crate::coder::{self, Coding, Encoded, OutOfMemory};
use crate::decoder::{Decoder, Layout};
use crate::estimate::payload_bits;
use crate::model::Storage;
use crate::search::{Search, names};
use crate::text::Text;
use crate::{Cost, Effort, Error, Job, MAX_TEXT_BYTES, Measure, Monitor, Packed, Plan, deflate, presets};

/// A search looks at no more of a text than this, so that its time and memory are bounded.
const SEARCHED_UNITS: usize = 72_000;
/// A text this short packs in moments, and its payload may share a deflate block with the decoder.
const QUICKLY_PACKED_UNITS: usize = 4000;
/// A longer text's records alone would pass the decoder's memory.
const MOST_UNITS_IN_TREES: usize = 350_000;

/// How many batches of changes a search tries.
fn batches(effort: Effort, units: usize) -> usize {
    match effort {
        Effort::Fast => 0,
        // The presets leave least to gain on a long text, where a try also takes longest.
        Effort::Default => (400_000 / units.max(1)).clamp(10, 24),
        Effort::Max => 1000,
    }
}

fn text_of(job: &Job) -> Result<Text, Error> {
    if job.text.len() > MAX_TEXT_BYTES { Err(Error::TooLarge(job.text.len())) } else { Ok(Text::of_job(job)) }
}

/// The decoder in the layout that suits the job's surroundings.
fn decoder(job: &Job, plan: &Plan, text: &Text, coding: Coding) -> Decoder {
    let decoders =
        [Layout::PayloadFirst, Layout::PayloadLast].map(|layout| Decoder::new(plan, text, coding, job.globals, layout));
    let bits = |decoder: &Decoder| names::decoder_bits(job, decoder, &decoder.letters(&plan.names));
    decoders.into_iter().min_by_key(bits).expect("there are two")
}

/// The best plan that `effort` finds for all the texts, from the best of `starts`.
fn search(job: &Job, texts: &[Text], starts: Vec<Plan>, effort: Effort, monitor: &dyn Monitor) -> Plan {
    if starts.len() == 1 && effort == Effort::Fast {
        return starts[0].clone();
    }
    let excerpts: Vec<_> = texts.iter().map(|text| text.excerpt(SEARCHED_UNITS)).collect();
    let units = |texts: &[Text]| texts.iter().map(|text| text.units.len() + 1).sum::<usize>() as f64;
    let bytes_for_a_byte = if job.measure == Measure::Raw { 8.0 / 6.0 } else { 1.0 };
    let bare = Job { before: "", after: "", ..*job };
    let search = Search {
        texts: &excerpts,
        scale: bytes_for_a_byte * units(texts) / units(&excerpts) / texts.len() as f64,
        decoder_bits: &|plan| {
            let decoder = Decoder::new(plan, &texts[0], Coding::USUAL, job.globals, Layout::PayloadFirst);
            names::decoder_bits(&bare, &decoder, &decoder.letters("")) as f64
        },
        monitor,
    };
    search.improve(starts, batches(effort, texts[0].units.len()))
}

type Encoder = fn(&Text, &Plan, Coding) -> Result<Encoded, OutOfMemory>;

/// Encodes in trees if they fit the decoder's memory, or else in its cache, with fewer weight sets if need be.
fn encode_within_memory(text: &Text, plan: &mut Plan, encode: Encoder) -> Result<(Encoded, Coding), Error> {
    if text.units.len() <= MOST_UNITS_IN_TREES
        && let Ok(encoded) = encode(text, plan, Coding::USUAL)
    {
        return Ok((encoded, Coding::USUAL));
    }
    let coding = Coding { storage: Storage::Cache, ..Coding::USUAL };
    if let Ok(encoded) = encode(text, plan, coding) {
        return Ok((encoded, coding));
    }
    if plan.selectors > 2 {
        plan.drop_longest_selector();
        if let Ok(encoded) = encode(text, plan, coding) {
            return Ok((encoded, coding));
        }
    }
    plan.make_frugal();
    encode(text, plan, coding).map(|encoded| (encoded, coding)).map_err(|_| Error::Mismatch)
}

fn is_shippable(encoded: &Encoded) -> bool {
    encoded.portable && !encoded.payload.contains("<!--") && !encoded.payload.contains("</SCRIPT")
}

fn finish(job: &Job, text: &Text, mut plan: Plan, effort: Effort, monitor: &dyn Monitor) -> Result<Packed, Error> {
    let (first, coding) = encode_within_memory(text, &mut plan, coder::encode_and_verify)?;
    let name_batches = match effort {
        Effort::Fast => 0,
        Effort::Default => 200,
        Effort::Max => 3000,
    };
    plan.names = names::improve(job, &decoder(job, &plan, text, coding), &plan.names, name_batches, monitor);

    // Each reserve gives other payload characters. Some deflate a little better, and a few cannot be shipped.
    let again = |reserve| {
        let coding = Coding { reserve, ..coding };
        Some((coder::encode_and_verify(text, &plan, coding).ok()?, coding))
    };
    let mut encodings = vec![(first, coding)];
    if effort == Effort::Max && coding.storage == Storage::Trees && !monitor.stopped() {
        encodings.par_extend((3..10).into_par_iter().filter_map(again));
    }
    encodings.retain(|(encoded, _)| is_shippable(encoded));
    if encodings.is_empty() {
        encodings.extend((3..100).filter_map(again).find(|(encoded, _)| is_shippable(encoded)));
    }

    let files = encodings.into_par_iter().map(|(encoded, coding)| {
        let decoder = decoder(job, &plan, text, coding);
        let (file, payload) = decoder.file(job, &decoder.letters(&plan.names), &encoded.payload);
        let (deflated, payload_deflated_bytes) = deflate::around_payload(file.as_bytes(), payload.clone(), effort);
        let decodes = encoded.verified && file[payload.clone()] == encoded.payload;
        decodes.then(|| Packed { file, deflated, payload, payload_deflated_bytes, plan: plan.clone() })
    });
    let files: Option<Vec<_>> = files.collect();
    let size = |packed: &Packed| if job.measure == Measure::Raw { packed.file.len() } else { packed.deflated.len() };
    files.into_iter().flatten().min_by_key(size).ok_or(Error::Mismatch)
}

/// Searches for the plan that packs the job smallest, starting from `hint` if that beats the defaults.
pub fn pack(job: &Job, hint: Option<&Plan>, effort: Effort, monitor: &dyn Monitor) -> Result<Packed, Error> {
    let text = text_of(job)?;
    let starts = hint.filter(|hint| hint.is_valid()).cloned().into_iter().chain(presets::for_length(text.units.len()));
    let plan = search(job, std::slice::from_ref(&text), starts.collect(), effort, monitor);
    if monitor.abandoned() {
        return Err(Error::Abandoned);
    }
    finish(job, &text, plan, effort, monitor)
}

/// Packs with no search, by `hint` or the best default plan: the exact size of one candidate.
pub fn pack_unsearched(job: &Job, hint: Option<&Plan>) -> Result<Packed, Error> {
    match hint.filter(|hint| hint.is_valid()) {
        Some(plan) => finish(job, &text_of(job)?, plan.clone(), Effort::Fast, &()),
        None => pack(job, None, Effort::Fast, &()),
    }
}

/// About the bits of the job's payload under `plan`, in a fraction of the time of [`cost`].
pub fn estimate_payload(job: &Job, plan: &Plan) -> Result<f64, Error> {
    let text = text_of(job)?;
    Ok(if plan.is_valid() { payload_bits(&text, plan) } else { payload_bits(&text, &Plan::default()) })
}

/// About the bytes that [`pack_unsearched`] deflates to, without the luck of one payload or the time to make it.
pub fn estimate_packed(job: &Job, hint: Option<&Plan>) -> Result<f64, Error> {
    let text = text_of(job)?;
    if text.units.len() <= QUICKLY_PACKED_UNITS {
        return Ok(pack_unsearched(job, hint)?.deflated.len() as f64);
    }
    let hint = hint.filter(|hint| hint.is_valid());
    let plans = hint.map_or_else(|| presets::for_length(text.units.len()), |hint| vec![hint.clone()]);
    let bits = plans.iter().map(|plan| {
        let decoder = decoder(job, plan, &text, Coding::USUAL);
        let (file, payload) = decoder.file(job, &decoder.letters(&plan.names), "");
        deflate::bits_with_payload(file.as_bytes(), payload.start, payload_bits(&text, plan))
    });
    Ok(bits.fold(f64::INFINITY, f64::min) / 8.0)
}

/// The exact cost of the job's text under `plan`, in total and by byte.
pub fn cost(job: &Job, plan: &Plan) -> Result<Cost, Error> {
    let text = text_of(job)?;
    let mut plan = if plan.is_valid() { plan.clone() } else { Plan::default() };
    let (encoded, _) = encode_within_memory(&text, &mut plan, coder::encode)?;
    Ok(Cost::new(job.text, text.lead, &encoded.running_bits))
}

/// Searches for one plan that suits all the texts, each packed as `job` says. The presets are made this way.
pub fn fit(job: &Job, texts: &[&str], start: Plan, effort: Effort) -> Plan {
    let texts: Vec<_> = texts.iter().map(|text| Text::of_job(&Job { text, ..*job })).collect();
    search(job, &texts, vec![start], effort, &())
}
