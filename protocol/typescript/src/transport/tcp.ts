import { connect as connectTcp, isIP } from 'node:net';
import { connect as connectTls } from 'node:tls';

import { ConnectionError, ProtocolError } from '../errors.js';
import { formatAddress } from './address.js';
import { FrameReader } from './frame-reader.js';
import type { Dial } from './transport.js';

const LINGER_MS = 1000;

export const dialTcp: Dial | undefined = (address, listener, tls) => {
  const host = address.host.replace(/^\[|\]$/g, '');
  // Node 18 otherwise tries only the first address of a name, such as ::1 for localhost.
  const target = { host, port: address.port, autoSelectFamily: true };
  const secure = address.scheme === 'tls';
  const socket = secure
    ? connectTls({ ...target, servername: isIP(host) ? undefined : host, ...tls })
    : connectTcp(target);
  const reader = new FrameReader();
  const end = (why: string, cause?: Error) => {
    listener.ended(new ConnectionError(`${formatAddress(address)}: ${why}`, { cause }));
  };

  socket.setNoDelay(true);
  socket.once(secure ? 'secureConnect' : 'connect', () => listener.opened());
  socket.on('data', (bytes: Uint8Array) => {
    try {
      for (const frame of reader.read(bytes)) listener.received(frame);
    } catch (error) {
      if (!(error instanceof ProtocolError)) throw error;
      socket.destroy();
      listener.ended(error);
    }
  });
  socket.on('error', (error: NodeJS.ErrnoException) => {
    end(error.message || (error.code ?? 'the connection failed'), error);
  });
  socket.on('close', () => end('the connection was cut'));

  return {
    send: (frame) => void socket.write(frame),
    close() {
      if (socket.connecting) socket.destroy();
      else socket.end();
      setTimeout(() => socket.destroy(), LINGER_MS).unref();
    },
  };
};
