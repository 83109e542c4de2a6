var pending = [], state = "loading";
Promise.allSettled(pending).then(() => (state = "ready"));
