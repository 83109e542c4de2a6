console.log("title");
