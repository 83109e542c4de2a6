// The little of Node that the server uses, so that this folder needs no packages. Delete it if you add @types/node.

declare module "node:http" {
  export interface IncomingMessage {
    url: string;
    method: string;
    setEncoding(encoding: "utf8"): void;
    on(event: "data" | "end", listener: (chunk: string) => void): void;
  }
  export interface ServerResponse {
    writableLength: number;
    writeHead(status: number, headers?: Record<string, string>): this;
    write(text: string): void;
    end(body?: Uint8Array): void;
    on(event: "close", listener: () => void): void;
    destroy(): void;
  }
  export function createServer(handle: (request: IncomingMessage, response: ServerResponse) => void): {
    maxConnections: number;
    listen(port: number | string, host: string, listener: () => void): void;
    address(): { port: number };
  };
}

declare module "node:crypto" {
  export function randomUUID(): string;
}

declare module "node:fs" {
  export function readFileSync(path: string): Uint8Array;
}

declare const process: { env: Record<string, string | undefined> };
declare const __dirname: string;
