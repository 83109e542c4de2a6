// Enters a tune with the mouse, renders the copied snippet offline, and finds the notes in its samples.
import assert from "node:assert/strict";
import { withDemo } from "./browser.mjs";

const RATE = 44_100;
const STEPS = 32;
const NOTES = 25;
const REST = null;
/** Semitones above middle C. Every note occurs. */
const TUNE = Array.from({ length: STEPS }, (_, step) => (step % 9 === 4 ? REST : ((step - Math.floor((step + 4) / 9)) * 7) % NOTES));
/** The second and third harmonics of each waveform, against the first. */
const HARMONICS = { sine: [0, 0], triangle: [0, 1 / 9], square: [0, 1 / 3], sawtooth: [1 / 2, 1 / 3] };

const hertz = (note) => 261.6256 * 2 ** (note / 12);

/** The strength of one frequency, under a Hann window. */
function strength(samples, frequency) {
  let [real, imaginary] = [0, 0];
  samples.forEach((sample, index) => {
    const weighted = sample * Math.sin((Math.PI * index) / samples.length) ** 2;
    real += weighted * Math.cos((2 * Math.PI * frequency * index) / RATE);
    imaginary += weighted * Math.sin((2 * Math.PI * frequency * index) / RATE);
  });
  return Math.hypot(real, imaginary) / samples.length;
}

/** Runs the snippet in an empty page, and gives the first tenth of a second of each step. */
async function render(page, snippet, stepSeconds) {
  const empty = await page.context().browser().newPage();
  const starts = await empty.evaluate(
    async ({ code, rate, steps, seconds }) => {
      const context = new OfflineAudioContext(1, Math.ceil(rate * seconds * steps), rate);
      window.AudioContext = function () {
        return context;
      };
      document.body.append(Object.assign(document.createElement("script"), { text: code }));
      const samples = (await context.startRendering()).getChannelData(0);
      const start = (step) => samples.subarray(Math.round(step * seconds * rate)).subarray(0, rate / 10).join();
      return Array.from({ length: steps }, (_, step) => start(step));
    },
    { code: snippet, rate: RATE, steps: STEPS, seconds: stepSeconds },
  );
  await empty.close();
  return starts.map((text) => text.split(",").map(Number));
}

function noteIn(samples) {
  const strengths = Array.from({ length: NOTES }, (_, note) => strength(samples, hertz(note)));
  const loudest = Math.max(...strengths);
  return loudest < 0.008 ? REST : strengths.indexOf(loudest);
}

/** Notes what the editor itself sounds, and when. */
function listen() {
  window.heard = [];
  const start = OscillatorNode.prototype.start;
  OscillatorNode.prototype.start = function (...parameters) {
    window.audioInUse = this.context;
    window.heard.push({ hertz: this.frequency.value * 2 ** (this.detune.value / 1200), type: this.type, time: Date.now() });
    start.apply(this, parameters);
  };
}

async function play(page) {
  await page.clock.runFor(100);
  const box = await page.locator("canvas").boundingBox();
  const at = (step, note) => [box.x + (box.width * (step + 0.5)) / STEPS, box.y + (box.height * (NOTES - note - 0.5)) / NOTES];
  const snippet = () => page.clock.runFor(100).then(() => page.inputValue("textarea"));
  const heard = () => page.evaluate(() => window.heard.splice(0));
  const nearestNote = (sound) => Math.round(12 * Math.log2(sound.hertz / hertz(0))) + 0;

  const opening = (await render(page, await snippet(), 30 / +(await page.inputValue("[type=range]")))).map(noteIn);
  assert.ok(new Set(opening).size > 5, "the editor opens with a tune");

  await page.getByRole("button", { name: "Clear" }).click();
  // A second click takes a note away, and another note of the same step replaces it.
  for (const [step, note] of [[4, 9], [4, 9], [1, 20]]) await page.mouse.click(...at(step, note));
  await heard();
  for (const [step, note] of TUNE.entries()) if (note !== REST) await page.mouse.click(...at(step, note));
  const sounded = TUNE.filter((note) => note !== REST);
  assert.equal(new Set(sounded).size, NOTES);
  assert.deepEqual((await heard()).map(nearestNote), sounded, "each note sounds as it is entered");

  for (const [wave, tempo] of [["sine", 60], ["triangle", 90], ["square", 120], ["sawtooth", 100]]) {
    await page.selectOption("select", wave);
    await page.fill("[type=range]", `${tempo}`);
    const steps = await render(page, await snippet(), 30 / tempo);
    assert.equal(+(await page.textContent("output")), tempo);
    assert.deepEqual(steps.map(noteIn), TUNE, `${wave} at ${tempo}`);
    const [first, ...others] = [1, 2, 3].map((harmonic) => strength(steps[0], harmonic * hertz(TUNE[0])));
    others.forEach((other, index) => assert.ok(Math.abs(other / first - HARMONICS[wave][index]) < 0.02, wave));
  }

  await page.click("textarea");
  await page.clock.runFor(500);
  assert.equal(await page.$eval("textarea", (it) => it.value.slice(it.selectionStart, it.selectionEnd)), await snippet());

  const STEP_MILLISECONDS = 300;
  await page.getByLabel("Play").check();
  await page.clock.runFor((2 * STEPS + 2) * STEP_MILLISECONDS);
  const played = (await heard()).slice(0, 2 * sounded.length);
  const twice = [...TUNE, ...TUNE].flatMap((note, step) => (note === REST ? [] : [[note, "sawtooth", step * STEP_MILLISECONDS]]));
  assert.deepEqual(played.map((sound) => [nearestNote(sound), sound.type, sound.time - played[0].time]), twice);
  await page.getByLabel("Play").uncheck();
  await page.clock.runFor(2000);
  assert.deepEqual(await heard(), []);

  await page.clock.resume();
  await page.waitForFunction(() => window.audioInUse.state === "running");
}

await withDemo(play, {
  async prepare(page) {
    await page.addInitScript(listen);
    await page.clock.install({ time: 0 });
    await page.clock.pauseAt(3_600_000);
  },
});
