document.write(
  `<form><center><pre>` +
    `<label><input type=checkbox>Play</label>  ` +
    `<input type=range min=60 max=240><output></output> bpm  ` +
    `<select><option>triangle<option>sine<option>square<option>sawtooth</select>  ` +
    `<input type=button value=Clear><p>` +
    `<textarea cols=90 rows=5 onclick=select()></textarea>`,
);

type Input = HTMLInputElement;
type Controls = [Input, Input, HTMLOutputElement, HTMLSelectElement, Input, HTMLTextAreaElement];

// A form lists its controls in the order of the markup.
export const [play, tempo, shownTempo, wave, clear, code] = b.lastChild as unknown as Controls;
