for (const number of [1, 2]) await import(`./levels/${number}.js`);
