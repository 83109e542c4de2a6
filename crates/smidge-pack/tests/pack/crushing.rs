//! Any text comes back exactly from the crusher's unpackers.

use smidge_pack::{Effort, Globals, Job, Launch, MAX_CRUSH_BYTES, Measure, crush};

use crate::engines;
use crate::texts::{Dice, job};

#[test]
fn arbitrary_text_comes_back_in_v8_and_javascriptcore() {
    let mut dice = Dice(10);
    let texts: Vec<_> =
        (0..60).map(|case| dice.soup([1, 30, 400][case % 3]) + &dice.program([0, 2500, 900, 60][case % 4])).collect();
    let mut jobs = Vec::new();
    for text in &texts {
        let launch = dice.pick(&[Launch::Eval, Launch::Write, Launch::Script]);
        let globals = dice.pick(&[Globals::Clean, Globals::Dirty { avoid: "" }, Globals::Dirty { avoid: "xyz" }]);
        jobs.push(Job { launch, globals, measure: dice.pick(&[Measure::Raw, Measure::Deflated]), ..job(text) });
    }
    let scripts: Vec<_> = jobs.iter().map(|job| crush(job, Effort::Fast, &()).unwrap().unwrap()).collect();
    for form in ["=join(pop())", ".match`", "&&join"] {
        assert!(scripts.iter().any(|script| script.contains(form)), "no case has {form}");
    }
    for engine in ["node", "jsc"] {
        let outcomes = engines::run(engine, &scripts.iter().map(String::as_str).collect::<Vec<_>>());
        for ((job, script), outcome) in jobs.iter().zip(&scripts).zip(outcomes) {
            assert_eq!(outcome.text, job.text, "in {engine}");
            assert!(!script.contains(['\0', '\r']) && !script.contains("<!--") && !script.contains("</script"));
            assert!(script.is_ascii() || job.measure == Measure::Raw);
            match job.globals {
                Globals::Clean => assert_eq!(outcome.globals, ""),
                Globals::Dirty { avoid } => assert!(!outcome.globals.contains(|letter| avoid.contains(letter))),
            }
        }
    }
}

#[test]
fn a_text_with_no_unused_character_or_past_the_limit_is_not_crushed() {
    for text in [('\0'..='\x7f').collect::<String>().repeat(3), "a".repeat(MAX_CRUSH_BYTES + 1), String::new()] {
        assert_eq!(crush(&job(&text), Effort::Fast, &()).unwrap(), None);
    }
}

#[test]
fn a_rule_whose_text_holds_dollar_signs_is_joined_as_it_is() {
    let text = "a.replace(/b/,\"$&$'$$\");".repeat(9);
    let script = crush(&job(&text), Effort::Fast, &()).unwrap().unwrap();
    assert!(script.len() < text.len());
    assert_eq!(engines::run("node", &[&script])[0].text, text);
}
