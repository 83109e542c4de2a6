// Serves the game, and carries offers and answers between the players of a room. No game traffic passes through it.
//
//   GET  /                       leads to /direct
//   GET  /direct                 the game, which knows by this path that it has a server
//   GET  /signal?room=NAME       events: [id, secret, ids of the others, STUN URL], then [sender's id, text] for each message
//   POST /signal?secret=S&to=ID  sends the body to a client in the same room

import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { type IncomingMessage, type ServerResponse, createServer } from "node:http";

const MOST_CONNECTIONS = 1000;
const MOST_CLIENTS = 200;
const MOST_IN_A_ROOM = 8;
const LONGEST_MESSAGE = 20000;
/** A client that leaves this much unread is cut off. */
const MOST_UNREAD = 200000;
const HEARTBEAT_MILLISECONDS = 20000;

interface Client {
  id: number;
  /** Only this client knows it, so nobody else can send in its name. */
  secret: string;
  room: string | null;
  stream: ServerResponse;
}

const page = readFileSync(__dirname + "/index.html");
let clients: Client[] = [];
let lastId = 0;

function tell({ stream }: Client, message: unknown[]) {
  stream.write(`data:${JSON.stringify(message)}\n\n`);
  if (stream.writableLength > MOST_UNREAD) stream.destroy();
}

function admit(response: ServerResponse, query: URLSearchParams) {
  const client = { id: ++lastId, secret: randomUUID(), room: query.get("room"), stream: response };
  const others = clients.filter((other) => other.room === client.room).map((other) => other.id);
  if (clients.length < MOST_CLIENTS && others.length < MOST_IN_A_ROOM) {
    clients.push(client);
    response.on("close", () => (clients = clients.filter((other) => other !== client)));
    response.writeHead(200, { "content-type": "text/event-stream" });
    tell(client, [client.id, client.secret, others, process.env.STUN]);
  } else {
    response.writeHead(503).end();
  }
}

function relay(request: IncomingMessage, response: ServerResponse, query: URLSearchParams) {
  let text = "";
  request.setEncoding("utf8");
  request.on("data", (chunk) => {
    if (text.length <= LONGEST_MESSAGE) text += chunk;
  });
  request.on("end", () => {
    const sender = clients.find((client) => client.secret === query.get("secret"));
    const receiver = clients.find((client) => client.id === Number(query.get("to")));
    if (text.length > LONGEST_MESSAGE) {
      response.writeHead(413).end();
    } else if (sender && sender.room === receiver?.room) {
      tell(receiver, [sender.id, text]);
      response.end();
    } else {
      response.writeHead(403).end();
    }
  });
}

const server = createServer((request, response) => {
  const [path, search] = request.url.split("?");
  const query = new URLSearchParams(search);
  if (path === "/" || path === "/index.html") response.writeHead(302, { location: "direct?" + query }).end();
  else if (path === "/direct") response.writeHead(200, { "content-type": "text/html" }).end(page);
  else if (path === "/signal" && request.method === "GET") admit(response, query);
  else if (path === "/signal" && request.method === "POST") relay(request, response, query);
  // Browsers ask for an icon by themselves, and log an error if that fails.
  else response.writeHead(path === "/favicon.ico" ? 204 : 404).end();
});
server.maxConnections = MOST_CONNECTIONS;

const port = process.env.PORT || 8080;
const host = process.env.HOST || "127.0.0.1";
server.listen(port, host, () => console.log(`http://${host}:${server.address().port}`));

// A comment keeps a stream open through proxies, and finds out a client whose machine has gone.
setInterval(() => clients.forEach(({ stream }) => stream.write(":\n\n")), HEARTBEAT_MILLISECONDS);
