let loops = 0;
document.onreadystatechange = () => console.log("loops started", ++loops);
