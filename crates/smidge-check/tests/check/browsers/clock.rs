//! Work that a browser does in the background ends at the same virtual moment, however long it really takes.

use std::sync::Arc;
use std::time::Duration;

use smidge_check::{Browser, Comparison, Files, Resource, Rule, Site};

use super::{OPTIONS, TILE};

struct Slow(Files);

impl Site for Slow {
    fn get(&self, path: &str) -> Option<Resource> {
        std::thread::sleep(Duration::from_millis(120));
        self.0.get(path)
    }
}

pub fn background_work_is_on_the_clock(browser: &mut Browser) {
    // The rules list ten console errors, so the page's log is gathered into one.
    let gathering = "<script>const lines = [], report = console.error; \
        console.error = (...words) => { console.log(...words); lines.push(words[0]) }; \
        setTimeout(() => report(lines.sort().join()), 1500)</script>";
    let page = include_str!("../pages/background.html").replace("<script>", &format!("{gathering}<script>"));
    let files = [
        ("index.html", page.as_str()),
        ("tile.svg", TILE),
        (
            "jobs/fetching.js",
            "importScripts('name.js'); fetch('name.js').then((it) => it.text()).then((it) => postMessage(it + moth))",
        ),
        ("jobs/name.js", "var moth = location.pathname"),
        ("jobs/module.js", "import { wings } from './inner.js'; await fetch('name.js'); postMessage(wings)"),
        ("jobs/outer.js", "export { wings } from './inner.js'"),
        ("jobs/inner.js", "export const wings = 4"),
    ];
    let files = Files(files.map(|(name, text)| (name.to_owned(), text.into())).into());
    let (quick, slow): (Arc<dyn Site>, Arc<dyn Site>) = (Arc::new(files.clone()), Arc::new(Slow(files)));
    let verdict = browser.check(&slow, Some(&quick), OPTIONS).unwrap();
    let ended = "console error: bitmap,blob import,blob worker,blob worker,closing worker,decode,file worker,import,\
        loose image,markup image,module worker,put,request,request, late listener,srcset image,stream,ticking worker,ticking worker,transaction";
    let findings: Vec<_> = verdict.findings.iter().map(|finding| (finding.rule, finding.message.as_str())).collect();
    assert_eq!((findings, verdict.comparison), (vec![(Rule::ConsoleError, ended)], Some(Comparison::Same)));
}

pub fn a_reversed_transition_starts_where_it_was(browser: &mut Browser) {
    // The sums give the browser time to render between frames.
    let page = r#"<p id=bar style="width:0;transition:width 1s linear">Bar<script>
        const widths = [], note = () => widths.push(Math.round(bar.offsetWidth / 10) + bar.getAnimations()[0].playState);
        setInterval(() => { for (sum = step = 0; step < 2e5; step++) sum += step }, 16);
        setTimeout(() => bar.style.width = "600px", 105);
        setTimeout(() => bar.style.width = 0, 605);
        setTimeout(() => { note(); bar.getAnimations()[0].pause() }, 705);
        setTimeout(() => { note(); bar.getAnimations()[0].play() }, 905);
        setTimeout(() => { note(); console.error(widths.join()) }, 1005);
    </script>"#;
    let findings = super::check(browser, page).findings;
    let messages: Vec<_> = findings.iter().map(|finding| finding.message.as_str()).collect();
    assert_eq!(messages, ["console error: 24running,24paused,18running"]);
}
