//! The search, stored plans, and the two ways to price a text.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;
use smidge_pack::{
    Effort, Job, Launch, Monitor, Plan, cost, estimate, estimate_packed, estimate_payload, pack, pack_unsearched,
};

use crate::engines;
use crate::texts::{Dice, job};

#[test]
fn a_search_gains_bytes_and_finds_the_same_on_one_thread_and_on_three() {
    let text = Dice(3).program(4000);
    let [alone, shared] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| pack(&job(&text), None, Effort::Default, &()).unwrap())
    });
    assert_eq!(alone.deflated, shared.deflated);
    assert_eq!(engines::run("node", &[&alone.file])[0].text, text);
    let fast = pack(&job(&text), None, Effort::Fast, &()).unwrap();
    assert!(alone.deflated.len() < fast.deflated.len());

    let stored: Plan = serde_json::from_value(json!(alone.plan)).unwrap();
    assert_eq!(pack(&job(&text), Some(&stored), Effort::Fast, &()).unwrap().file, alone.file);
}

#[test]
fn a_search_leaves_a_text_with_pictures_fewer_contexts() {
    let text = Dice(8).program(6000) + &Dice(8).picture(60, 40);
    let lavish = Plan::default();
    let packed = pack(&job(&text), Some(&lavish), Effort::Default, &()).unwrap();
    let contexts = |plan: &Plan| json!(plan)["contexts"].as_array().unwrap().len();
    assert!(contexts(&lavish) > 18 && contexts(&packed.plan) <= 18, "{}", contexts(&packed.plan));
    assert_eq!(engines::run("node", &[&packed.file])[0].text, text);
}

#[test]
fn a_stopped_search_gives_its_best_so_far() {
    struct StopAfterThree(AtomicUsize);
    impl Monitor for StopAfterThree {
        fn progress(&self, done: usize, _total: usize) {
            self.0.store(done, Ordering::Relaxed);
        }
        fn stopped(&self) -> bool {
            self.0.load(Ordering::Relaxed) >= 3
        }
    }
    let (text, monitor) = (Dice(4).program(4000), StopAfterThree(AtomicUsize::new(0)));
    let packed = pack(&job(&text), None, Effort::Max, &monitor).unwrap();
    assert_eq!(monitor.0.into_inner(), 3);
    assert_eq!(engines::run("node", &[&packed.file])[0].text, text);
}

#[test]
fn a_stored_plan_that_the_decoder_cannot_run_is_dropped() {
    let text = Dice(5).program(500);
    let usual = pack_unsearched(&job(&text), None).unwrap().file;
    let edits = [
        ("/selectors", json!(0)),
        ("/selectors", json!(9)),
        ("/contexts", json!([])),
        ("/contexts/1", json!("? cC")),
        ("/contexts/1", json!("cC cC cC cC cC cC cC cC cC")),
        ("/rates/offset", json!(3)),
        ("/rates/curve", json!(10)),
        ("/rates/weight_divisor", json!(0)),
    ];
    for (place, value) in edits {
        let mut plan = json!(Plan::default());
        *plan.pointer_mut(place).unwrap() = value;
        assert_eq!(
            pack_unsearched(&job(&text), Some(&serde_json::from_value(plan).unwrap())).unwrap().file,
            usual,
            "{place}"
        );
    }

    let mut plan = json!(Plan::default());
    plan["names"] = json!("aa;`é1");
    let packed = pack_unsearched(&job(&text), Some(&serde_json::from_value(plan).unwrap())).unwrap();
    assert_eq!(engines::run("node", &[&packed.file])[0].text, text);
}

#[test]
fn costs_add_up_to_the_payload_and_lie_where_the_surprise_is() {
    let (dull, novel) = ("draw(x,y);".repeat(50), "Zq😀é#7");
    let text = [&dull, novel, &dull].concat();
    for launch in [Launch::Eval, Launch::Script] {
        let job = Job { launch, ..job(&text) };
        let packed = pack_unsearched(&job, None).unwrap();
        let cost = cost(&job, &packed.plan).unwrap();
        assert!((cost.total_bits() - 6.0 * packed.payload.len() as f64).abs() <= 6.0);
        assert_eq!(cost.bits(0..text.len()) == cost.total_bits(), launch == Launch::Eval);
        let end = dull.len() + novel.len();
        assert!(cost.bits(dull.len()..end) > cost.bits(end + 20..text.len()));
    }
}

#[test]
fn a_pixel_is_foreseen_from_the_one_above_it() {
    let picture = Dice(7).picture(100, 40);
    assert!(estimate(&picture) < 0.8 * estimate(&picture.replace('%', "&")));
}

#[test]
fn the_estimates_come_close_to_what_is_packed() {
    let text = Dice(8).program(9000) + &Dice(8).picture(60, 40);
    let (job, plan) = (job(&text), Plan::default());
    assert!((estimate_payload(&job, &plan).unwrap() / cost(&job, &plan).unwrap().total_bits() - 1.0).abs() < 0.003);
    let packed = pack_unsearched(&job, None).unwrap().deflated.len() as f64;
    assert!((estimate_packed(&job, None).unwrap() - packed).abs() < 16.0);
}

#[test]
fn the_estimate_prefers_names_that_repeat() {
    let text = Dice(6).program(6000);
    let (first, second) = text.split_at(3000);
    assert!(estimate(&text) < estimate(&(first.to_owned() + &second.replace("width", "sizeX"))));
    assert_eq!(estimate(""), 0.0);
}
