console.log("start");
dispatchEvent(new CustomEvent("start", { detail: { level: 3 } }));
