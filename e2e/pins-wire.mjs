// A WebSocket relay between a real client and the gateway, through which a test reads and alters what is sent.
import { once } from "node:events";
import { WebSocket, WebSocketServer } from "ws";

export async function openWire(socketURL, token) {
  const gateway = new WebSocket(socketURL, { headers: { Authorization: `Bearer ${token}` } });
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  await Promise.all([once(gateway, "open"), once(server, "listening")]);
  const own = new Map();
  let client;
  let nextID = 1e9;
  const wire = {
    url: `ws://127.0.0.1:${server.address().port}`,
    received: [],
    // Gets each of the client's commands, and may change it or send commands of its own first.
    alter: () => {},
    send(sessionId, method, params) {
      gateway.send(JSON.stringify({ id: ++nextID, sessionId, method, params }));
      return new Promise((resolve) => own.set(nextID, resolve));
    },
    close() {
      gateway.terminate();
      client?.terminate();
      server.close();
    },
  };
  gateway.on("message", (data) => {
    const message = JSON.parse(data);
    wire.received.push(message);
    if (own.has(message.id)) own.get(message.id)(message);
    else client.send(String(data));
  });
  server.on("connection", (socket) => {
    client = socket;
    let inOrder = Promise.resolve();
    socket.on("message", (data) => {
      inOrder = inOrder.then(async () => {
        const command = JSON.parse(data);
        await wire.alter(command);
        gateway.send(JSON.stringify(command));
      });
    });
  });
  return wire;
}

// Connects the client package of that name, and returns its first page.
export async function connectClient(name, url) {
  const library = await import(name);
  if (name.startsWith("playwright")) {
    const browser = await library.chromium.connectOverCDP(url);
    return { library, browser, page: browser.contexts()[0].pages()[0] };
  }
  const browser = await library.connect({ browserWSEndpoint: url });
  return { library, browser, page: (await browser.pages())[0] };
}
