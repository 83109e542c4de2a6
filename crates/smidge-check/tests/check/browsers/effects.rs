//! Pairs of pages that differ in one thing, and healthy pages that use what the harness stands in for.

use smidge_check::{Browser, Comparison, Outcome};

use super::compare;

const CANVASES: &str = "const [red, blue] = ['red', 'blue'].map((colour) => {
    const context = document.createElement('canvas').getContext('2d');
    context.fillStyle = colour; context.fillRect(0, 0, 9, 9);
    return context.canvas });";
const TONE: &str =
    "const sound = new AudioContext(), tone = sound.createOscillator(); tone.connect(sound.destination);";
/// A quarter of a second of silence.
const SILENCE: &str = "const samples = 2000, word = (n) => String.fromCharCode(n & 255, n >> 8, 0, 0);
    const silence = new Audio('data:audio/wav;base64,' + btoa(`RIFF${word(samples + 36)}WAVEfmt ${word(16)}\\x01\\0\\x01\\0` +
        `${word(8000)}${word(8000)}\\x01\\0\\x08\\0data${word(samples)}` + '\\x80'.repeat(samples)));";

fn page(markup: &str, code: &str) -> String {
    format!(
        "<!doctype html><body><p id=box>Score</p>{markup}<script>const view = document.createElement('canvas'); {code}</script>"
    )
}

fn square(paint: &str) -> String {
    format!(
        "data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg' width='2' height='2'><path d='M0 0h2v2H0' {paint}/></svg>"
    )
}

pub fn what_a_player_sees_or_hears_is_compared(browser: &mut Browser) {
    let style = |rules: &str| page(&format!("<style>{rules}</style>"), "");
    let processor = "const node = sound.createScriptProcessor(1024, 0, 1); node.connect(sound.destination);
        node.onaudioprocess = (event) => event.outputBuffer.getChannelData(0).fill(IT)";
    for (template, one, other) in [
        (page("", &format!("{TONE} tone.IT.value = 880")), "frequency", "detune"),
        (page("", &format!("{TONE} sound.IT()")), "suspend", "resume"),
        (page("", &format!("{TONE} {processor}")), "0.5", "0"),
        (page("", "new Audio().volume = IT"), "1", "0"),
        (page("", &format!("{CANVASES} view.getContext('2d').drawImage(IT, 0, 0)")), "red", "blue"),
        (page("", &format!("{CANVASES} box.append(IT)")), "red", "blue"),
        (page("", "view.getContext('2d').fillText(IT, 0, 9)"), "100000001", "100000002"),
        (page("", "box.animate({ translate: ['0px', 'ITpx'] }, 300)"), "30", "-30"),
        (page("", "box.attachShadow({ mode: 'open' }).innerHTML = 'IT'"), "Win", "Lose"),
        (page(&format!("<img src=\"{}\">", square("fill='IT' opacity='.9'")), ""), "red", "blue"),
        (page("<input type=checkbox IT>", ""), "checked", ""),
        (page("<pre>IT</pre>", ""), "# @  #", "#  @ #"),
        (page("<svg><path d='M0 0h9v9IT'/></svg>", ""), "H0", "z"),
        (style(&format!("p {{ background: url(\"{}\") }}", square("fill='IT'"))), "red", "blue"),
        (style("p { background: linear-gradient(IT, black) }"), "red", "blue"),
        (style("p { text-align: IT }"), "left", "right"),
        (style("p::after { content: 'IT' }"), "69", "96"),
        (style("html { background: IT }"), "red", "blue"),
    ] {
        let verdict = compare(browser, &template.replace("IT", one), &template.replace("IT", other));
        assert_eq!(verdict.comparison, Some(Comparison::Different), "{template}\n{:?}", verdict.findings);
    }
}

pub fn the_stand_ins_act_as_a_browser_does(browser: &mut Browser) {
    let markup =
        "<style>#box { animation: fade 1s } @keyframes fade { to { opacity: 0 } }</style><p id=other>Lives</p>";
    let code = format!(
        "var Number = 3; const missing = new Set(['image', 'reverse', 'stop', 'screen', 'media']);
        const tile = new Image(); tile.src = 'tile.svg'; tile.onload = () => tile.isReady = true;
        onload = () => tile.isReady && tile.complete && missing.delete('image');
        const slide = other.animate({{ marginLeft: ['0px', '9px'] }}, 1e4);
        setTimeout(() => slide.playbackRate == 1 && slide.reverse(), 200);
        slide.onfinish = () => missing.delete('reverse');
        {TONE} tone.start(); tone.stop(0.1); tone.stop(0.8);
        tone.onended = () => sound.currentTime > 0.5 && missing.delete('stop');
        other.onfullscreenchange = () => missing.delete('screen'); other.requestFullscreen();
        {SILENCE} silence.onended = () => missing.delete('media'); onkeydown = () => (onkeydown = null, silence.play());
        setTimeout(() => missing.size && console.error([...missing].join()), 1900)"
    );
    let verdict = compare(browser, &page(markup, &code), &page(markup, &code));
    assert_eq!(verdict.outcome(), Outcome::Passed, "{:#?}", verdict.findings);
}
