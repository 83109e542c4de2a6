console.log(document.head.offsetWidth);
