function play(number) {
  import(`./levels/${number}.js`).then((level) => { console.log(level.title); play(number + 1); }, () => console.log("you win"));
}
play(1);
setTimeout(() => {}, 250);
