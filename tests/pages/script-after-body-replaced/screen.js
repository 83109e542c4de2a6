const body = document.createElement("body");
body.innerHTML = "<canvas id=view></canvas>";
document.body = body;
Promise.resolve().then(() => console.log("screen"));