console.log("started", await 1);
