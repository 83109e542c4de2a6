oninstall = (event) => event.waitUntil(caches.open("game").then((cache) => cache.addAll(["index.html", "hero.svg"])));
