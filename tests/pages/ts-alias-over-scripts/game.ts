const ship = new Vec(3, 4);
console.log(Math.hypot(ship.x, ship.y));
