// A server that says only what a test tells it to.

import { once } from 'node:events';
import { createServer } from 'node:net';

import { Client } from 'mobmind-client';
import { decodeClientMessage, encodeServerMessage, FrameReader } from 'mobmind-client/wire';

import { until } from './wait.js';

export const WORLD = { name: 'crypt', epoch: 7n, tickRate: 20 };

class Peer {
  inbox = [];

  constructor(socket) {
    const reader = new FrameReader();
    this.socket = socket;
    socket.on('error', () => socket.destroy());
    socket.on('data', (bytes) => {
      for (const frame of reader.read(bytes)) {
        this.inbox.push({ ...decodeClientMessage(frame), bytes: frame.length - 4 });
      }
    });
  }

  receive() {
    return until(() => this.inbox.shift());
  }

  /** The messages go in one write. */
  send(...messages) {
    this.socket.write(Buffer.concat(messages.map(encodeServerMessage)));
  }

  /** A welcome, and a snapshot of tick 10 unless it is `resumed`. */
  welcome(fields = {}, ...after) {
    const snapshot = { frame: 'snapshot', tick: 10, reset: true, last: true, stream: 99n };
    const welcome = { frame: 'welcome', version: 1, world: WORLD, host: 'host-1', ...fields };
    this.send(welcome, ...(fields.resumed ? [] : [snapshot]), ...after);
  }

  close(fields) {
    this.send({ frame: 'close', ...fields });
    this.socket.end();
  }

  cut() {
    this.socket.destroy();
  }
}

export async function fakeServer(t) {
  const peers = [];
  let accepted = 0;
  const listener = createServer((socket) => peers.push(new Peer(socket)));
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  const stop = () => {
    listener.close();
    for (const peer of peers) peer.cut();
  };
  t.after(stop);

  const address = `127.0.0.1:${listener.address().port}`;
  return {
    address,
    stop,
    /** The next connection, once its `hello` has come. */
    async accept() {
      const peer = await until(() => peers[accepted]);
      accepted++;
      peer.hello = await peer.receive();
      return peer;
    },
    client(options) {
      const client = new Client({ server: address, reconnect: { minDelayMs: 1 }, ...options });
      t.after(() => client.close());
      return client;
    },
  };
}

export async function connected(t, options, welcome) {
  const server = await fakeServer(t);
  const client = server.client(options);
  const connecting = client.connect();
  const peer = await server.accept();
  peer.welcome(welcome);
  await connecting;
  return { server, client, peer };
}
