console.log(document.getElementById("game").dataset.level);
