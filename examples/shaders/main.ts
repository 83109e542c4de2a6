// Grows a random fragment shader from a grammar, runs it, and shows its source.

/** The ways to make a `vec3`. Each `_` is another one, and `p` is the pixel's place. */
const GRAMMAR = ["p", "p.yzx", "sin(_*2.+iTime)", "cos(_*3.)", "sin(_+_)", "_*_", "max(_,_)", "abs(_).yzx"];
/** The first rules have no `_`, so they end the growth. */
const LEAVES = 2;
const BRANCHES = 6;
const DEPTH = 5;
const EDITOR_PIXELS = 120;

// Its height is in pixels, since that of a row depends on the font.
document.write(`<textarea style=width:100%;height:${EDITOR_PIXELS}px;float:left;box-sizing:border-box></textarea>`);
const editor = b.lastChild as HTMLTextAreaElement;
let program: WebGLProgram;
let seconds = 0;

const grow = (rule: string, depth: number): string =>
  rule.replace(/_/g, () =>
    grow(GRAMMAR[(depth ? LEAVES + Math.random() * BRANCHES : Math.random() * LEAVES) | 0], depth - 1),
  );

function attach(kind: number, source: string): void {
  const shader = g.createShader(kind)!;
  g.shaderSource(shader, source);
  g.compileShader(shader);
  g.attachShader(program, shader);
}

function run(): void {
  program = g.createProgram();
  attach(g.VERTEX_SHADER, "attribute vec4 p;void main(){gl_Position=p;}");
  // What Shadertoy puts around a shader. A directive must start its line, and a `//` comment runs to the end of one.
  attach(
    g.FRAGMENT_SHADER,
    `precision highp float;uniform float iTime;vec3 iResolution=vec3(${[a.width, a.height]},1);\n${editor.value}\nvoid main(){mainImage(gl_FragColor,gl_FragCoord.xy);}`,
  );
  g.linkProgram(program);
  g.useProgram(program);
  // WebGL refuses a program that did not compile. The picture then stands still, and the text says why.
  editor.style.color = g.getProgramParameter(program, g.LINK_STATUS) ? "" : "red";
}

function generate(): void {
  // The length of the grown vector picks a colour from three waves, which are out of step by a random amount.
  const phases = [(Math.random() * 4) | 0, 1.5, (Math.random() * 4) | 0];
  editor.value = grow(
    "// Click for more\nvoid mainImage(out vec4 c,vec2 f){f=(f*2.-iResolution.xy)/iResolution.y;vec3 p=vec3(f,length(f));" +
      `c=vec4(sin(length(_)*6.+iTime+vec3(${phases}))*.5+.5,1);}`,
    DEPTH,
  );
  run();
}

// One triangle that covers the canvas.
g.bindBuffer(g.ARRAY_BUFFER, g.createBuffer());
g.bufferData(g.ARRAY_BUFFER, Int8Array.of(-3, 1, 1, -3, 1, 1), g.STATIC_DRAW);
g.enableVertexAttribArray(0);
g.vertexAttribPointer(0, 2, g.BYTE, false, 0, 0);

a.style.height = `${(a.height -= EDITOR_PIXELS)}px`;
a.onclick = generate;
editor.oninput = run;
generate();
setInterval(() => {
  g.uniform1f(g.getUniformLocation(program, "iTime"), (seconds += 0.02));
  g.drawArrays(g.TRIANGLES, 0, 3);
}, 20);
