console.log(getComputedStyle(sky).color);
