// Draw on the left, and see the picture's two-dimensional Fourier transform on the right.

const SIDE = 256;
/** A pixel has four channels. */
const CHANNELS = SIDE * SIDE * 4;
const HALF = CHANNELS / 2;
/** Flipping these bits of an index moves the lowest frequencies from the corners to the middle. */
const MIDDLE = HALF + SIDE * 2;
/** Eight passes transform the columns, and eight more the rows. */
const PASSES_PER_AXIS = 8;
/** Of the brush, between two places of the pointer: enough for the thinnest to cross the image. */
const STAMPS = SIDE;

document.write(
  "Draw on the left. Its spectrum is on the right." +
    "<form>1 <input type=range min=1> 100 <select><option>Round<option>Square</select> " +
    "<select><option>White<option>Black</select> <input type=reset>",
);
const form = document.forms[0];
const [brushSize, brushShape, brushColour] = form as unknown as HTMLInputElement[];
/** Where the pointer was last. An event's `movementX` would not do: for a finger it is 0, or in the screen's pixels. */
let lastX: number;
let lastY: number;

function showSpectrum(): void {
  const image = c.getImageData(0, 0, SIDE, SIDE);
  // Red and green are taken as a complex number. They are equal, which only scales the spectrum.
  let values = new Float32Array(image.data);
  let next = new Float32Array(image.data);

  // Stockham's FFT. A pass takes the top bit of the index and gives back a low bit of the frequency, so after eight
  // passes the axes have changed places, and the same passes serve for the other axis.
  for (let pass = 0; pass < PASSES_PER_AXIS * 2; pass++) {
    const span = 4 << pass % PASSES_PER_AXIS;
    for (let offset = 0; offset < span; offset += 4) {
      const cos = Math.cos((offset / span) * Math.PI);
      const sin = Math.sin((offset / span) * Math.PI);
      for (let index = offset; index < HALF; index += span) {
        const real = values[index + HALF] * cos + values[index + HALF + 1] * sin;
        const imaginary = values[index + HALF + 1] * cos - values[index + HALF] * sin;
        next[index * 2 - offset] = values[index] + real;
        next[index * 2 - offset + span] = values[index] - real;
        next[index * 2 - offset + 1] = values[index + 1] + imaginary;
        next[index * 2 - offset + span + 1] = values[index + 1] - imaginary;
      }
    }
    [values, next] = [next, values];
  }

  const channels = image.data;
  for (let index = 0; index < CHANNELS; index += 4) {
    const logPower = Math.log(values[index ^ MIDDLE] ** 2 + values[index ^ (MIDDLE + 1)] ** 2);
    // From black through blue and cyan to white. The array clamps each channel.
    channels[index] = logPower * 30 - 500;
    channels[index + 1] = logPower * 20 - 270;
    channels[index + 2] = logPower * 20 - 180;
  }
  c.putImageData(image, SIDE, 0);
}

/** Stamps the brush all along the way by which the pointer came. */
function paint(x: number, y: number, movedX: number, movedY: number): void {
  const size = +brushSize.value;
  c.fillStyle = brushColour.value;
  c.beginPath();
  for (let stamp = 0; stamp < STAMPS; stamp++) {
    const left = x - (((movedX * stamp) / STAMPS + size / 2) | 0);
    const top = y - (((movedY * stamp) / STAMPS + size / 2) | 0);
    c.roundRect(left, top, size, size, brushShape.value == "Round" ? size : 0);
  }
  c.fill();
  showSpectrum();
}

function reset(): void {
  a.width = SIDE * 2;
  a.height = SIDE;
  c.fillRect(0, 0, SIDE, SIDE);
  showSpectrum();
}

function follow(event: PointerEvent): void {
  lastX = event.offsetX;
  lastY = event.offsetY;
}

// A finger comes over the canvas as it lands, so no stroke joins the one before.
a.onpointerover = follow;
a.onpointerdown = a.onpointermove = (event) => {
  if (event.buttons) paint(event.offsetX | 0, event.offsetY | 0, event.offsetX - lastX, event.offsetY - lastY);
  follow(event);
};
form.onreset = reset;
b.style = "display:grid;place-items:center;gap:2em;padding:4em 0;font:1em arial;color:#fff;background:#234";
a.style = "touch-action:none";
reset();
paint(SIDE / 2, SIDE / 2, 0, 0);
