//! Tries a schema's encodings against a measure.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;
use smidge_bits::{Encoding, Language, Schema};
use smidge_js::{Program, Script, Source};
use smidge_pack::{Effort, Gauge, MAX_CRUSH_BYTES};

use crate::error::Result;

/// With more tables than this, they all get the same encoding: trying each on its own takes quadratic time.
const MIXED_TABLES: usize = 16;

/// One encoding for each table, with its size, the smallest first.
pub type Ranking<Size> = Vec<(Vec<Encoding>, Size)>;

/// Tries each encoding on all the tables, which then share a decoder; then tries moving each table to another.
///
/// `measure` gives `None` for what is impossible. Ties go to the plainer encoding.
pub fn ranked<Size: Send, Key: Ord>(
    language: Language,
    tables: usize,
    measure: impl Fn(&[Encoding]) -> Result<Option<Size>> + Sync,
    key: impl Fn(&Size) -> Key,
) -> Result<Ranking<Size>> {
    let all = Encoding::all(language);
    let rank = |candidates: Vec<Vec<Encoding>>| -> Result<Ranking<Size>> {
        let sizes: Vec<_> = candidates.par_iter().map(|candidate| measure(candidate)).collect();
        let sizes = sizes.into_iter().collect::<Result<Vec<_>>>()?;
        let mut ranking: Vec<_> =
            candidates.into_iter().zip(sizes).filter_map(|(it, size)| Some((it, size?))).collect();
        ranking.sort_by_key(|(_, size)| key(size));
        Ok(ranking)
    };
    let distinct = if tables == 0 { &all[..1] } else { all };
    let mut ranking = rank(distinct.iter().map(|&encoding| vec![encoding; tables]).collect())?;
    for table in (0..tables).filter(|_| (2..=MIXED_TABLES).contains(&tables)) {
        let Some((leader, least)) = ranking.first() else { break };
        let moved = all.iter().filter(|&&other| other != leader[table]);
        let moved = moved.map(|&other| [&leader[..table], &[other], &leader[table + 1..]].concat());
        if let Some(better) = rank(moved.collect())?.into_iter().next().filter(|(_, size)| key(size) < key(least)) {
            ranking.insert(0, better);
        }
    }
    Ok(ranking)
}

/// Of a schema's data and decoders, on their own.
#[derive(Clone, Copy)]
pub struct ScriptSize {
    pub minified: usize,
    pub deflated: usize,
    /// An estimate of what they add to a program that the model packer packs.
    pub modelled: usize,
}

fn minified(schema: &Schema, encodings: &[Encoding]) -> Result<Option<Program>> {
    let Some(tables) = schema.javascript_tables(encodings) else { return Ok(None) };
    let statements: Vec<&str> = tables.lines().map(|line| line.trim_start_matches("export ")).collect();
    let code = format!("{{{}\nuse({})}}", statements.join("\n"), schema.table_names().join(","));
    let program = smidge_js::classic(&Script::whole(Source::new("data.js", code)), &Default::default())?;
    Ok(Some(smidge_js::minify(&program, &Default::default(), &Default::default())?))
}

fn script_size(schema: &Schema, encodings: &[Encoding]) -> Result<Option<ScriptSize>> {
    let Some(program) = minified(schema, encodings)? else { return Ok(None) };
    let text = program.text();
    let deflated = smidge_pack::deflate(text.as_bytes(), Effort::Fast).len();
    let modelled =
        if text.len() > smidge_pack::MAX_TEXT_BYTES { deflated * 8 } else { smidge_pack::estimate(text) as usize };
    Ok(Some(ScriptSize { minified: text.len(), deflated, modelled: modelled / 8 }))
}

/// The ranking for deflate, and the one for the model packer.
pub fn script_candidates(schema: &Schema) -> Result<[Ranking<ScriptSize>; 2]> {
    let known = Mutex::new(HashMap::new());
    let measure = |encodings: &[Encoding]| {
        let known = || known.lock().unwrap_or_else(PoisonError::into_inner);
        let size = known().get(encodings).copied();
        let size = size.map_or_else(|| script_size(schema, encodings), Ok)?;
        known().insert(encodings.to_vec(), size);
        Ok(size)
    };
    let by = |key: fn(&ScriptSize) -> usize| ranked(Language::JavaScript, schema.table_names().len(), measure, key);
    Ok([by(|size| size.deflated)?, by(|size| size.modelled)?])
}

/// The ranking for the crusher, by the bits of a quick crush.
pub fn crush_candidates(schema: &Schema) -> Result<Ranking<u32>> {
    let bits = |text: &str| {
        let gauge = if text.len() > MAX_CRUSH_BYTES { Gauge::plain() } else { Gauge::crushed(&[]) };
        gauge.measure(text.as_bytes()).bits()
    };
    let measure = |encodings: &[Encoding]| Ok(minified(schema, encodings)?.map(|program| bits(program.text())));
    ranked(Language::JavaScript, schema.table_names().len(), measure, |&bits| bits)
}
