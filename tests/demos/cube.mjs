// The six faces make a cube at every moment, and it turns.
import { withDemo } from "./browser.mjs";
import { assertCube, assertTurned, facesOf } from "./faces.mjs";

async function watch(page) {
  let before;
  for (let moment = 0; moment < 12; moment++) {
    await page.clock.runFor(500);
    const faces = await facesOf(page);
    assertCube(faces);
    if (before) assertTurned(before, faces);
    before = faces;
  }
}

await withDemo(watch, {
  async prepare(page) {
    await page.clock.install({ time: 0 });
    await page.clock.pauseAt(3_600_000);
  },
});
