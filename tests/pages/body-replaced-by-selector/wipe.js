document.querySelector("html").innerHTML = "<p>Ready";
