import { ConnectionError, MobmindError, ProtocolError } from '../errors.js';
import { formatAddress } from './address.js';
import type { Dial } from './transport.js';

export const dialWebSocket: Dial = (address, listener) => {
  if (typeof WebSocket === 'undefined') {
    throw new MobmindError('this runtime has no WebSocket: connect with tcp:// or tls://');
  }
  const name = formatAddress(address);
  const socket = new WebSocket(`${address.scheme}://${name}${address.path}`);
  // Browsers do not say why a connection failed.
  let why = 'it cannot be reached, or does not allow the origin of this page';

  socket.binaryType = 'arraybuffer';
  socket.onopen = () => {
    why = 'the connection was cut';
    listener.opened();
  };
  socket.onmessage = ({ data }) => {
    if (typeof data === 'string') listener.ended(new ProtocolError(`${name} sent text`));
    else listener.received(new Uint8Array(data as ArrayBuffer));
  };
  socket.onclose = socket.onerror = () => listener.ended(new ConnectionError(`${name}: ${why}`));

  return {
    send: (frame) => socket.send(frame),
    close: () => socket.close(),
  };
};
