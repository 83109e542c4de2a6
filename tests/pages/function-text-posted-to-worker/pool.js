onmessage = ({ data }) => postMessage(Function("return " + data.job)()(data.input));
