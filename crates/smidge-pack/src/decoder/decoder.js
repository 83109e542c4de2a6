// The decoder that every packed script carries. `model.rs` and `history.rs` do the same in Rust, step for step.
//
// `mod.rs` makes the shipped text from the part between the two rulers:
// - comments, spaces and dangling commas go, and each variable gets a one-letter name;
// - a line that ends in `// if a b` stays when the plan has feature `a` or `b`; `!a` holds when it lacks `a`;
// - a name in capitals is replaced by the plan's value.
// Odd forms are there because they deflate better, mostly by repeating other text. Steps are numbered as they run.
//
// Every engine must reach the same bits, so all arithmetic is exactly specified, except one power. That one is
// rounded to an integer at once, and the encoder makes sure that no result lies near a rounding boundary.

/* oxlint-disable no-unused-expressions, no-unused-vars, no-sparse-arrays, no-eval -- golfed by design */

/** @type {any} Golfed code lets one variable hold numbers, booleans and strings. */
export const untyped = {};

// Filled in from the plan.
const { TABLE_SIZE, LAST_INDEX, OFFSET, LEAVES, LAST_PLAIN_LEAF, CONTEXTS, LANES, RADIX, LINKS_AT, HASH_SHIFT, RECORD,
  QUOTE, BASE, CURVE, FIRST_STEP, STEP, SURPRISE, BIAS_DIVISOR, WEIGHT_DIVISOR, FIRST_WEIGHTS, RESERVE,
  LEAST_RANGE, RECALL_KEY, LAST_SHORT_RECALL } = untyped;
// The arithmetic coder. `code` lies in 0..range; the part below `split` stands for a 1.
let { payload, position, code, sign } = untyped;
// The model. Each context has a lane. A node at `n` in `table` has its children at n-1 and n+1, its lean at n, its
// bias at n+2 and its energy at n+3.
let { hashes, nodes, weights1, weights2, weights3, weights4, path, hash, cursor } = untyped;
// The text so far. A record holds values that describe one character, and links to earlier records.
let { text, char, letter, inWord, word, wordLength, quote, string, punctuation, opener, commas, callee, stack, line, column,
  record, tokenLink, groupLink, wordLink } = untyped;

// ----------------------------------------------------------------------------------------------------------------
line = {}; // if pictures
for (
  // Plain loops over locals take half the time of `map` over globals. `path` is `node` under another name,
  // `hash` is `lean`, and so on: `mod.rs` lists the variables that share a letter.
  let table = new Float32Array(TABLE_SIZE),
  /** @type {any} */ recalled = new Int32Array(5e6), // if large
  /** @type {any} */ weightSets = {},
  nodeCount = 4e6, // if !large
  range = 1,
  /** @type {any} */ lane, /** @type {any} */ node, /** @type {any} */ lean, /** @type {any} */ split,
  /** @type {any} */ error =
  // The empty string serves as zero, and as the record before the first.
  char = // if recall
  word = // if word
  wordLength = // if wordLength
  quote = // if quote
  string = // if string
  punctuation = // if punctuation
  opener = // if opener
  commas = // if commas
  callee = // if callee
  column = // if pictures
  stack = // if stack
  wordLink = // if wordLink
  record = position = code = text = ``;

  !text[LAST_INDEX];

  // 7. A character is complete. `fromCharCode` keeps the low 16 bits, which undoes an escape.
  text +=
  letter = // if letter
  String.fromCharCode(char -= OFFSET),
  // A large text forgets its records now and then, or they would fill the memory. Reading from the text joins its pieces.
  text.length % 4096 || (text.charCodeAt(0), record = tokenLink = groupLink = wordLink = stack = 0), // if large
  inWord = /\w/.test(letter), // if inWord
  inWord && word || ( // if tokenLink groupLink
    tokenLink = // if tokenLink
    groupLink = // if groupLink
    record), // if tokenLink groupLink
  inWord || word && (wordLink = record), // if wordLink
  /[([{]/.test(letter) && ( // if stack
    stack = {record, // if stack
      opener, // if opener
      commas, // if commas
      callee, // if callee
      stack}, // if stack
    callee = word || callee, // if callee
    opener = // if opener
    commas = // if commas
    char // if opener commas
  ), // if stack
  // After a closing bracket, the group link skips all that the brackets held.
  // The stack is not made of arrays: JavaScriptCore gives up optimising a loop that destructures one.
  /[)}\]]/.test(letter) && stack && ( // if stack
    { // if stack
      record: groupLink, // if groupLink
      opener, // if opener
      commas, // if commas
      callee, // if callee
      stack} = stack), // if stack
  // A row of a picture is a word behind a `%`. `line` has this row so far, and then the rest of the one above it.
  // Outside a row `column` is false, and nothing is ever stored where that leads.
  column && (line[++column] = char), // if pictures
  column = inWord ? column : char == 37 && 9, // if pictures
  word = inWord && (line[column + 1] || word) * 997 + char | 0, // if wordInPictures
  word = inWord && word * 997 + char | 0, // if wordInCode
  record = [, RECORD]
) {
  // 1. A context is a path through the records, written as a number. Each digit adds one value to the hash and
  // follows one link. Digit 0 swaps the hash for the character, or the three, that last came after it, and
  // returns to the start.
  for (hashes = [CONTEXTS], lane = LANES; lane--; hashes[lane] = hash)
    for (cursor = record, hash = path = hashes[lane]; hash = hash * 99991 >>> HASH_SHIFT, path; path = path / RADIX | 0)
      path % RADIX ? ( // if recall
        hash -= cursor[path % RADIX],
        cursor = cursor[path % RADIX + LINKS_AT] || cursor
      ) : (recalled[recalled[lane]] = // if recall
        // @ts-expect-error: a comparison counts as 0 or 1
        (lane > LAST_SHORT_RECALL) * // if bothRecalls
        recalled[recalled[lane]] << 11 | // if threeFollowers
        char, // if recall
        hash = path ^ recalled[recalled[lane] = RECALL_KEY], // if recall
        cursor = record) // if recall
      ;

  // `char` walks down a binary tree. Its last leaf is an escape, which 16 more bits follow.
  for (
    nodes = [], // if large
    sign = char = 1;
    char < LEAVES
    || char > LAST_PLAIN_LEAF && char < 9e6 // if escape
    ;
  ) {
    // 2. Find each context's node for the bits so far. `| 0` matters: V8 is three times slower on a float index.
    // A large text has too many nodes for trees, so there a node lives in a cache, with a check at n+1.
    for (split = 0, lane = LANES; lane--;)
      nodes[lane] = 5 * (table[nodes[lane] + sign] ||= ++nodeCount) | 0, // if !large
      lean = hashes[lane] % 9999991, // if large
      nodes[lane] = node = (hashes[lane] + char) % 5e6 << 2, // if large
      table[node + 1] - lean && (table[node + 1] = lean, table[node] = table[node + 2] = table[node + 3] = 0) // if large
      ;

    // 3. Mix their opinions, by weights that the first few nodes select. Until step 5, `split` holds the logarithm
    // of the odds against a 1.
    for (
      weights1 = weightSets[nodes[0]] ||= [FIRST_WEIGHTS],
      weights2 = weightSets[nodes[1]] ||= [FIRST_WEIGHTS], // if sets2
      weights3 = weightSets[nodes[2]] ||= [FIRST_WEIGHTS], // if sets3
      weights4 = weightSets[nodes[3]] ||= [FIRST_WEIGHTS], // if sets4
      lane = LANES; lane--;
    )
      lean = table[node = nodes[lane]],
      split -= lean / (CURVE - lean * lean) *
      ( // if sets2
        weights1[lane]
        + weights2[lane] // if sets2
        + weights3[lane] // if sets3
        + weights4[lane] // if sets4
      ) // if sets2
      + table[node + 2] // if bias
      ;

    // 4. Read six bits a character until the range is wide enough. Past the payload's end they are zero.
    for (; range < LEAST_RANGE; range *= 64)
      code = code * 64 | payload.charCodeAt(position++) & 63;

    for (
      // 5. Decode a bit.
      split = (range - RESERVE) / (1 + BASE ** split) | 1,
      // @ts-expect-error: a comparison counts as 0 or 1
      error = (code < split) - split / range,
      char += char + (code < split),
      sign = (code < split) ? (range = split, 1) : (range -= split, code -= split, -1),
      lane = LANES; lane--;
    )
      // 6. Learn from it.
      lean = table[node = nodes[lane]],
      weights1[lane] += split = lean / (CURVE - lean * lean) * error / WEIGHT_DIVISOR,
      weights2[lane] += split, // if sets2
      weights3[lane] += split, // if sets3
      weights4[lane] += split, // if sets4
      table[node + 2] += error / // if bias
        (BIAS_DIVISOR + (table[node + 3] += error * error)), // if dampedBias
        BIAS_DIVISOR, // if plainBias
      table[node] += (sign - lean) * (lean ?
        sign * error / SURPRISE + // if surprise
        STEP : FIRST_STEP);
  }
}

// 8. Launch. `?.` makes the call indirect. A direct `eval` would see these variables, and slow Firefox fourfold.
eval?.(text); // if eval
document.write(text); // if write
// @ts-expect-error: the template's list of strings turns into the one string
document.head.appendChild(document.createElement`script`).text = text; // if element
// ----------------------------------------------------------------------------------------------------------------

// What a record can hold. An assignment is written once; a second use of it names the variable.
const values = {
  nothing: 0,
  char: char,
  block: char >> 5,
  token: word || char,
  word: word,
  shape: inWord || char,
  kind: inWord ? char >> 5 : char,
  keyword: word >> 7 ? word : inWord || char,
  keywordKind: word >> 7 ? word : inWord ? char >> 5 : char,
  wordLength: wordLength = inWord * ++wordLength,
  punctuation: punctuation = inWord ? punctuation : char,
  // @ts-expect-error: a comparison counts as 0 or 1
  quote: quote ^= char == QUOTE,
  string: string = string ? string - char && string : /["'`]/.test(letter) && char,
  opener: opener,
  callee: callee,
  // @ts-expect-error: a comparison counts as 0 or 1
  commas: commas -= char == 44,
};
// In a text with pictures, these pixels are mixed into `shape` and `quote`.
const pixelsAbove = {
  above: line[column + 1],
  aboveRight: line[column + 2],
};
const links = {
  charLink: record,
  tokenLink: tokenLink,
  groupLink: groupLink,
  wordLink: wordLink,
  bracketLink: stack.record,
};
