// A browser makes each id in the markup a global.
declare global {
  const play: HTMLInputElement;
  const tempo: HTMLInputElement;
  const wave: HTMLSelectElement;
  const reset: HTMLButtonElement;
  const code: HTMLTextAreaElement;
}

export const CONTROLS =
  `<center style="font:1em system-ui"><p>` +
  `<label><input id=play type=checkbox> Play</label> | ` +
  `Tempo <input id=tempo type=range min=60 max=240> ` +
  `<select id=wave><option>triangle<option>sine<option>square<option>sawtooth</select> ` +
  `<button id=reset>Clear</button><p>` +
  `<textarea id=code cols=80 rows=5 onclick=select()></textarea>`;
