const settings = JSON.parse(document.currentScript.textContent), icon = new Image();
icon.src = settings.icon;
setTimeout(() => console.log(settings.level, icon.naturalWidth), 250);
