import { dialTcp } from '#tcp';

import { decodeServerMessage, encodeClientMessage, PROTOCOL_VERSION } from './codec.js';
import {
  closeError,
  ConnectionError,
  MobmindError,
  ProtocolError,
  VersionError,
} from './errors.js';
import type { ServerBody, Welcome } from './generated/messages.js';
import { formatAddress } from './transport/address.js';
import type { Address, TlsOptions, Transport } from './transport/transport.js';
import { dialWebSocket } from './transport/websocket.js';

export interface LinkListener {
  /** This gets everything but heartbeats and `Close`, starting with `Welcome`. */
  received(message: ServerBody): void;
  /**
   * This is called once, unless `close` came first. `redirect` is where the server said to go
   * instead.
   */
  ended(error: MobmindError, redirect?: string): void;
}

export interface LinkOptions {
  address: Address;
  tls?: TlsOptions;
  hello: Uint8Array;
  handshakeTimeoutMs: number;
  /** A server with an older epoch has lost the world, and does not know it yet. */
  leastEpoch: bigint;
}

/** This is one connection, from its handshake to its end, with its heartbeats. */
export class Link {
  readonly #transport: Transport;
  readonly #listener: LinkListener;
  readonly #name: string;
  readonly #leastEpoch: bigint;
  #timer: ReturnType<typeof setTimeout>;
  #welcome?: Welcome;
  #open = true;
  #silentBeats = 0;
  #held?: (() => void)[];

  constructor(options: LinkOptions, listener: LinkListener) {
    const { address, tls, hello, handshakeTimeoutMs } = options;
    const dial = address.scheme.startsWith('ws') ? dialWebSocket : dialTcp;
    if (!dial) throw new MobmindError('this runtime has no TCP: connect with ws:// or wss://');
    this.#listener = listener;
    this.#leastEpoch = options.leastEpoch;
    this.#name = formatAddress(address);
    this.#transport = dial(
      address,
      {
        opened: () => this.send(hello),
        received: (frame) => this.#inOrder(() => this.#receive(frame)),
        ended: (error) => this.#inOrder(() => this.#end(error)),
      },
      tls,
    );
    this.#timer = setTimeout(() => this.#timeOut(handshakeTimeoutMs), handshakeTimeoutMs);
  }

  send(frame: Uint8Array): void {
    if (this.#open) this.#transport.send(frame);
  }

  /**
   * This keeps what arrives until the next turn of the event loop, so that awaiting code runs
   * first.
   */
  hold(): void {
    const held: (() => void)[] = (this.#held = []);
    setTimeout(() => {
      this.#held = undefined;
      for (const step of held) this.#inOrder(step);
    });
  }

  /** This says goodbye, which also gives up the right to resume. */
  close(): void {
    if (this.#welcome) this.send(encodeClientMessage({ frame: 'close', reason: 'normal' }));
    this.#hangUp();
  }

  #inOrder(step: () => void): void {
    if (this.#held) this.#held.push(step);
    else if (this.#open) step();
  }

  #receive(frame: Uint8Array): void {
    this.#silentBeats = 0;
    let message: ServerBody | undefined;
    try {
      message = decodeServerMessage(frame);
    } catch (error) {
      this.#end(error as ProtocolError);
    }
    if (message) this.#handle(message);
  }

  #handle(message: ServerBody): void {
    if (message.frame === 'ping') {
      this.send(encodeClientMessage({ frame: 'pong', value: message.value }));
    } else if (message.frame === 'close') {
      this.#end(closeError(message), message.reason === 'redirect' ? message.address : undefined);
    } else if ((message.frame === 'welcome') === (this.#welcome !== undefined)) {
      this.#end(new ProtocolError(`${this.#name} sent a ${message.frame} out of place`));
    } else if (message.frame === 'welcome' && message.version !== PROTOCOL_VERSION) {
      const why = `${this.#name} speaks version ${message.version}`;
      this.#end(new VersionError('unsupported_version', why));
    } else if (message.frame === 'welcome' && this.#isStale(message)) {
      this.#end(new ConnectionError(`${this.#name} runs an older epoch of the world`));
    } else if (message.frame !== 'pong') {
      if (message.frame === 'welcome') this.#startHeartbeats(message);
      this.#listener.received(message);
    }
  }

  #isStale({ world }: Welcome): boolean {
    return world !== undefined && world.epoch < this.#leastEpoch;
  }

  #startHeartbeats(welcome: Welcome): void {
    this.#welcome = welcome;
    clearTimeout(this.#timer);
    const { heartbeatMs, timeoutMs } = welcome;
    if (heartbeatMs === 0) return;
    // Silence is counted in beats, not by the clock, so that a process which was itself stalled
    // does not blame the server.
    this.#timer = setInterval(() => {
      if (timeoutMs > 0 && this.#silentBeats++ * heartbeatMs >= timeoutMs) this.#timeOut(timeoutMs);
      else this.send(encodeClientMessage({ frame: 'ping' }));
    }, heartbeatMs);
  }

  #timeOut(ms: number): void {
    this.#end(new ConnectionError(`${this.#name}: no answer for ${ms / 1000} s`));
  }

  #end(error: MobmindError, redirect?: string): void {
    this.#hangUp();
    this.#listener.ended(error, redirect);
  }

  #hangUp(): void {
    this.#open = false;
    clearTimeout(this.#timer);
    this.#transport.close();
  }
}
