// A cube of ice. Its faces are clear but for a glow along their edges, so they need no sorting by depth.

const FRAME_MILLISECONDS = 16;

let degrees = 0;

/** The markup of one face, from 0 to 5. CSS applies the last transform first. */
const face = (index: number): string =>
  // A square of two inches in the middle of the window.
  `<p style="position:fixed;inset:50%;margin:-1in;` +
  `box-shadow:0 0 .5in #${index}8f inset;` +
  `transform:perspective(6in)rotate3d(1,2,1,${degrees}deg)` +
  // A third of a turn about the cube's diagonal takes each axis to the next.
  `rotate3d(1,1,1,${index / 3}turn)` +
  // Each axis comes up twice: once for an even face and once for an odd one, which lie opposite.
  `translateZ(${(index % 2) * 2 - 1}in)">`;

setInterval(() => {
  let markup = "";
  for (let index = 6; index--; ) markup += face(index);
  b.innerHTML = markup;
  degrees++;
}, FRAME_MILLISECONDS);
