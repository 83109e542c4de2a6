onload = () => console.log(document.body.offsetHeight == title.offsetHeight);
