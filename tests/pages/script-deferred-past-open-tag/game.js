function collect() { score.textContent = +score.textContent + 10; }
collect();
console.log(score.textContent);
