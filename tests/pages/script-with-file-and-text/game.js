console.log(JSON.parse(document.currentScript.textContent).level);
