//! What `check`'s search achieves in a project, whose comparisons tell it how near it is.

use crate::support::Folder;

const CHECK: &str = "--effort fast --seconds 1 --timeout 120 --browser chromium";

/// A game that draws nothing to aim at, and throws where its script has `WIN`.
fn game(script: &str) -> Folder {
    let page = format!(
        "<p>Moths<script>
        let update = () => {{}};
        (function frame() {{ requestAnimationFrame(frame); update(); }})();
        {script}</script>"
    );
    let prize = "{ document.title = `You have found the lamp, at the end of a long night, in a window of ${innerWidth}
        by ${innerHeight} pixels, and there is nothing left to do but to circle it until the morning`; noSuchFunction(); }";
    Folder::of(&[("index.html", &page.replace("WIN", prize))])
}

const THROW: &str = "let holds = false;
    onmousedown = ({ x }) => holds = x % 400 < 200;
    onmouseup = ({ x, y }) => { if (holds && Math.hypot(x - 612, y - 41) < 9) WIN };";
const WALK: &str = "const keys = {}; let x = 0, y = 0;
    onkeydown = onkeyup = (event) => keys[event.code] = event.type === 'keydown';
    update = () => {
        x += !!keys.ArrowRight - !!keys.ArrowLeft;
        y += !!keys.ArrowDown - !!keys.ArrowUp;
        if (Math.hypot(x + 260, y - 170) < 15) WIN
    };";

#[test]
fn the_search_closes_in_on_a_place_that_only_a_comparison_tells() {
    for script in [THROW, WALK] {
        let project = game(script);
        let stdout = project.smidge(&format!("check {CHECK}"), 1).stdout;
        assert!(stdout.contains("noSuchFunction is not defined"), "{stdout}");
        // A zip has no gauges, so this shows that it was no luck.
        project.smidge(&format!("check dist/game.zip {CHECK}"), 0);
    }
}

#[test]
fn gauges_change_no_outcome_even_in_a_worker_made_of_a_function() {
    let script = "const order = (a, b) => [a < b, a <= b, a > b, a >= b].map(Number).join('');
        const all = () => [[1, 2], [2, 2], [3, 2], [NaN, 1], ['10', '9'], [null, 0]].map(([a, b]) => order(a, b)).join();
        const worker = new Worker(URL.createObjectURL(new Blob([`onmessage = () => postMessage((${(a) => 1 < 2})())`])));
        let typed = '';
        onkeydown = ({ key }) => {
            typed += key;
            if (typed.endsWith('owl') && all() === '1100,0101,0011,0000,1100,0101') worker.postMessage(0);
        };
        worker.onmessage = ({ data }) => { if (data) WIN };";
    let stdout = game(script).smidge(&format!("check {CHECK}"), 1).stdout;
    assert!(stdout.contains("noSuchFunction is not defined"), "{stdout}");
}
