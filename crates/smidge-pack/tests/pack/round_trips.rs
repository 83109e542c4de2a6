//! Any text comes back exactly from the real decoder, under any plan.

use serde_json::json;
use smidge_pack::{Error, Globals, Job, Launch, MAX_TEXT_BYTES, Packed, Plan, pack_unsearched};

use crate::engines;
use crate::texts::{Dice, job};

/// A plan that no search would choose, so that every optional part of the decoder meets every other.
fn random_plan(dice: &mut Dice) -> Plan {
    let mut step =
        || format!("{}{}", char::from(dice.pick(b"_cbtwskyznpqromf")), dice.pick(&["", "C", "T", "G", "W", "B"]));
    let steps: Vec<_> = (0..15).map(|_| step()).collect();
    let kinds = dice.pick(&[1, 2, 3, 15]);
    let mut contexts = vec![steps[0].clone()];
    for _ in 0..dice.below(24) {
        let mut context: Vec<_> = (0..dice.below(9)).map(|_| steps[dice.below(kinds)].as_str()).collect();
        if context.len() > 2 && dice.below(3) == 0 {
            // Recalls that end alike would share their nodes.
            let ending = context[2..].join(" ");
            let is_taken = |other: &String| other.split_once(['?', '!']).is_some_and(|(_, rest)| rest.trim() == ending);
            if !contexts.iter().any(is_taken) {
                context[1] = dice.pick(&["?", "!"]);
            }
        }
        contexts.extend(Some(context.join(" ")).filter(|context| !contexts.contains(context)));
    }
    contexts.sort_by_key(|context| context.contains('!'));
    let rates = json!({
        "offset": 64 + dice.below(65), "base": 11 + dice.below(20), "curve": 11 + dice.below(20), "first_step": 50 + dice.below(50),
        "step": 1 + dice.below(50), "surprise": dice.pick(&[0, 2, 9]), "bias_divisor": dice.pick(&[0, 1, 20]), "damped": dice.below(2),
        "weight_divisor": dice.pick(&[5, 80, 999]), "first_weight": dice.pick(&[0, 6, 99]),
    });
    let selectors = 1 + dice.below(contexts.len().min(4));
    serde_json::from_value(json!({ "contexts": contexts, "selectors": selectors, "names": "", "rates": rates }))
        .unwrap()
}

fn script<'a>(job: &Job, packed: &'a Packed) -> &'a str {
    &packed.file[job.before.len()..packed.file.len() - job.after.len()]
}

#[test]
fn arbitrary_text_under_arbitrary_plans_decodes_in_v8_and_javascriptcore() {
    let mut dice = Dice(1);
    let mut texts: Vec<_> = (0..120).map(|case| dice.soup([0, 1, 2, 40, 300, 1500][case % 6])).collect();
    texts.extend((0..16).map(|_| [dice.soup(100), dice.picture(50, 32), dice.soup(100), dice.picture(7, 9)].concat()));
    let markup =
        "<canvas id=c></canvas><style>body{margin:0;background:#000}canvas{width:100%}</style>".repeat(2) + "<script>";
    let mut cases = Vec::new();
    for text in &texts {
        let launch = dice.pick(&[Launch::Eval, Launch::Write]);
        let globals = dice.pick(&[Globals::Clean, Globals::Dirty { avoid: "" }, Globals::Dirty { avoid: "etaC" }]);
        let job = Job { launch, globals, before: dice.pick(&["", &markup]), ..job(text) };
        let plan = random_plan(&mut dice);
        let packed = pack_unsearched(&job, Some(&plan)).unwrap();
        assert_eq!(json!(packed.plan)["contexts"], json!(plan)["contexts"], "the plan was not used");
        assert!(script(&job, &packed).is_ascii());
        cases.push((job, packed));
    }
    let scripts: Vec<_> = cases.iter().map(|(job, packed)| script(job, packed)).collect();
    for engine in ["node", "jsc"] {
        for ((job, packed), outcome) in cases.iter().zip(engines::run(engine, &scripts)) {
            assert_eq!(outcome.text, job.text, "in {engine}, with {:?}", packed.plan);
            assert_eq!(outcome.way, if job.launch == Launch::Eval { "eval" } else { "write" });
            match job.globals {
                Globals::Clean => assert_eq!(outcome.globals, ""),
                Globals::Dirty { avoid } => {
                    assert!(!outcome.globals.is_empty() && !outcome.globals.contains(|letter| avoid.contains(letter)))
                }
            }
        }
    }
}

#[test]
fn a_script_is_written_only_if_the_html_parser_would_leave_it_alone() {
    let texts = ["let a=1", "'</ScRiPt>'", "a<!--b", "`\r`", "'\0'"];
    let packed = texts.map(|text| pack_unsearched(&Job { launch: Launch::Script, ..job(text) }, None).unwrap().file);
    let outcomes = engines::run("node", &packed.each_ref().map(String::as_str));
    assert_eq!((outcomes[0].way.as_str(), outcomes[0].text.as_str()), ("write", "<script>let a=1</script>"));
    for (text, outcome) in texts.iter().zip(&outcomes).skip(1) {
        assert_eq!((outcome.way.as_str(), outcome.text.as_str()), ("script element", *text));
    }
}

#[test]
fn with_too_few_free_letters_the_decoder_stays_clean() {
    let globals = Globals::Dirty { avoid: "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVW" };
    let packed = pack_unsearched(&Job { globals, ..job("hello") }, None).unwrap();
    let outcome = engines::run("node", &[&packed.file]).remove(0);
    assert_eq!((outcome.text.as_str(), outcome.globals.as_str()), ("hello", ""));
}

/// Packs and decodes a text with this much noise in it, and counts the decoder's selectors of weight sets.
fn selectors_in_the_cache(noise_length: usize, hint: Option<&Plan>) -> usize {
    let mut dice = Dice(2);
    let noise: String = (0..noise_length).map(|_| char::from(33 + dice.below(94) as u8)).collect();
    let text = dice.program(14_000) + &dice.picture(50, 32) + &noise + "é😀" + &dice.program(2000);
    let packed = pack_unsearched(&job(&text), hint).unwrap();
    assert!(packed.file.contains("%4096"), "the trees sufficed, so the cache went untested");
    assert!(engines::run("node", &[&packed.file])[0].text == text);
    packed.file.matches("||=[").count()
}

#[test]
fn a_text_too_rich_for_trees_decodes_from_the_cache() {
    assert!(selectors_in_the_cache(30_000, None) > 1);
}

#[test]
fn a_richer_text_gives_up_weight_sets_before_they_fill_the_heap() {
    let mut plan = serde_json::to_value(Plan::default()).unwrap();
    // The long contexts of characters come first, and so select the sets.
    plan["contexts"]
        .as_array_mut()
        .unwrap()
        .sort_by_key(|it| !it.as_str().unwrap().starts_with("cC cC cC") || it.as_str().unwrap().contains('!'));
    assert_eq!(selectors_in_the_cache(52_000, Some(&serde_json::from_value(plan).unwrap())), 1);
}

#[test]
fn text_past_the_limit_is_refused() {
    let error = pack_unsearched(&job(&"a".repeat(MAX_TEXT_BYTES + 1)), None).unwrap_err();
    assert!(matches!(error, Error::TooLarge(_)) && error.to_string().contains("1 MiB"));
}
