import type { MobmindError } from '../errors.js';

export interface Address {
  scheme: 'tcp' | 'tls' | 'ws' | 'wss';
  /** An IPv6 address keeps its brackets. */
  host: string;
  port: number;
  /** This is for a WebSocket behind a proxy. */
  path: string;
}

/** These are passed to Node's `tls.connect`. */
export interface TlsOptions {
  /** These are the authorities to trust, as PEM, in place of the system's. */
  ca?: string | string[];
  servername?: string;
}

export interface TransportListener {
  opened(): void;
  /** This is a whole frame, with its size prefix. */
  received(frame: Uint8Array): void;
  ended(error: MobmindError): void;
}

/** This carries frames over one connection. */
export interface Transport {
  send(frame: Uint8Array): void;
  /** This sends what is waiting, if it can, and hangs up. */
  close(): void;
}

export type Dial = (address: Address, listener: TransportListener, tls?: TlsOptions) => Transport;
