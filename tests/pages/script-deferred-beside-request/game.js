let starts = 0;
function start() {
  console.log("start", ++starts);
  const request = new XMLHttpRequest();
  request.open("GET", "map.json");
  request.onload = () => console.log(request.responseText.trim());
  request.send();
}
document.onreadystatechange = start;
