console.log(2 as number);
