import { MobmindError } from '../errors.js';
import type { Address } from './transport.js';

const DEFAULT_PORT = 7777;
const WSS_PORT = 443;
const ADDRESS = /^(?:(tcp|tls|wss?):\/\/)?(\[[\da-f:.]+\]|[\w.-]+)(?::(\d+))?(\/\S*)?$/i;

/** This reads `[scheme://]host[:port][/path]`. */
export function parseAddress(text: string, defaultScheme: Address['scheme']): Address {
  const parts: (string | undefined)[] = ADDRESS.exec(text.trim()) ?? [];
  const [, scheme = defaultScheme, host, digits, path = '/'] = parts;
  // Somebody who writes a wss:// URL means what a browser would.
  const port = Number(digits ?? (parts[1]?.toLowerCase() === 'wss' ? WSS_PORT : DEFAULT_PORT));
  if (host === undefined || port < 1 || port > 65535) {
    throw new MobmindError(
      `${JSON.stringify(text)} is not an address: write HOST:PORT, ` +
        'with tcp://, tls://, ws:// or wss:// in front if needed',
    );
  }
  return { scheme: scheme.toLowerCase() as Address['scheme'], host, port, path };
}

export function formatAddress({ host, port }: Address): string {
  return `${host}:${port}`;
}
