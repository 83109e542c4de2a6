// Runs each of SCRIPTS with every way of launching replaced by a spy, and prints what it saw.
/* oxlint-disable no-eval -- the scripts under test are given as text */
const run = eval;
const letters = [..."abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_$"];
const outcomes = SCRIPTS.map((script) => {
  const outcome = {};
  const spy = (way) => (text) => Object.assign(outcome, { way, text });
  globalThis.eval = spy("eval");
  globalThis.document = {
    write: spy("write"),
    createElement: (tag) => Object.defineProperty({}, "text", { set: spy(`${tag} element`) }),
    head: { appendChild: (element) => element },
  };
  for (const letter of letters) globalThis[letter] = run;
  const names = Object.keys(globalThis);
  run(script);
  outcome.globals = Object.keys(globalThis)
    .filter((name) => !names.includes(name) || (letters.includes(name) && globalThis[name] !== run))
    .join("");
  return outcome;
});
(globalThis.print ?? console.log)(JSON.stringify(outcomes));
