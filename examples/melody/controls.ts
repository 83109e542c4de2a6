d.write(
  `<center><form><pre>` +
    `<label><input type=checkbox>Play</label>  ` +
    `Tempo <input type=range min=60 max=240> ` +
    `<select><option>triangle<option>sine<option>square<option>sawtooth</select> ` +
    `<input type=reset><p>` +
    `<textarea cols=90 rows=5 onclick=select()></textarea>`,
);

type Controls = [HTMLInputElement, HTMLInputElement, HTMLSelectElement, HTMLInputElement, HTMLTextAreaElement];

// A form lists its controls in the order of the markup.
export const [play, tempo, wave, reset, code] = d.forms[0] as unknown as Controls;
