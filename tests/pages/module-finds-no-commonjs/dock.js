module.crew += 5;
