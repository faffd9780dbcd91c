import { dialTcp } from '#tcp';

import { ClosedError, ConnectionError, messageOf, MobmindError, ProtocolError } from './errors.js';
import type { ServerBody } from './generated/messages.js';
import { Link } from './link.js';
import type { ClientOptions } from './options.js';
import { parseAddress } from './transport/address.js';
import type { Address } from './transport/transport.js';

const MOST_REDIRECTS = 8;
const CONNECT_TIMEOUT_MS = 10_000;
const RECONNECT = { minDelayMs: 100, maxDelayMs: 3000, giveUpAfterMs: 60_000 };
// A connection that lasted this long starts the backoff afresh.
const STEADY_MS = 5000;

export interface DiallerListener {
  hello(token: string | undefined): Uint8Array;
  received(message: ServerBody): void;
  /** The connection has ended or an attempt has failed, and another attempt will follow. */
  interrupted(error: MobmindError): void;
  gaveUp(error: MobmindError): void;
}

/**
 * This keeps a link open: picks the address, follows redirects, backs off, and knows when to stop.
 */
export class Dialler {
  link?: Link;

  readonly #options: ClientOptions;
  readonly #listener: DiallerListener;
  readonly #addresses: Address[];
  readonly #timeoutMs: number;
  #next = 0;
  #failures = 0;
  #redirects = 0;
  #everWelcomed = false;
  #epoch = 0n;
  #welcomedMs?: number;
  #downSinceMs = 0;
  #timer?: ReturnType<typeof setTimeout>;
  #stopped = false;

  constructor(options: ClientOptions, listener: DiallerListener) {
    const [plain, secure] = dialTcp ? (['tcp', 'tls'] as const) : (['ws', 'wss'] as const);
    const servers = [options.server ?? '127.0.0.1'].flat();
    if (servers.length === 0) throw new MobmindError('the list of servers is empty');
    this.#addresses = servers.map((text) => parseAddress(text, options.tls ? secure : plain));
    this.#timeoutMs = options.connectTimeoutMs ?? CONNECT_TIMEOUT_MS;
    this.#options = options;
    this.#listener = listener;
  }

  start(): void {
    this.#downSinceMs = performance.now();
    void this.#dial(this.#addresses[0]);
  }

  stop(): void {
    this.#stopped = true;
    clearTimeout(this.#timer);
    this.link?.close();
    this.link = undefined;
  }

  async #token(): Promise<string | undefined> {
    const { token } = this.#options;
    try {
      return typeof token === 'function' ? await token() : token;
    } catch (cause) {
      throw new ConnectionError(`no token could be had: ${messageOf(cause)}`, { cause });
    }
  }

  async #dial(address: Address): Promise<void> {
    try {
      const token = await this.#token();
      if (this.#stopped) return;
      const { tls } = this.#options;
      this.link = new Link(
        {
          address,
          tls: typeof tls === 'object' ? tls : undefined,
          hello: this.#listener.hello(token),
          handshakeTimeoutMs: this.#timeoutMs,
          leastEpoch: this.#epoch,
        },
        {
          received: (message) => this.#received(message),
          ended: (error, redirect) => this.#ended(address, error, redirect),
        },
      );
    } catch (cause) {
      const known = cause instanceof MobmindError;
      this.#ended(address, known ? cause : new MobmindError(messageOf(cause), { cause }));
    }
  }

  #received(message: ServerBody): void {
    if (message.frame === 'welcome') {
      this.#everWelcomed = true;
      this.#epoch = message.world?.epoch ?? 0n;
      this.#welcomedMs = performance.now();
      this.#redirects = 0;
    }
    this.#listener.received(message);
  }

  #ended(address: Address, error: MobmindError, redirect?: string): void {
    if (this.#stopped) return;
    this.link = undefined;
    if (this.#welcomedMs !== undefined) {
      this.#downSinceMs = performance.now();
      if (this.#downSinceMs - this.#welcomedMs > STEADY_MS) this.#failures = 0;
      this.#welcomedMs = undefined;
    }
    if (redirect !== undefined) this.#follow(address, redirect, error);
    else if (this.#worthRetrying(error)) this.#retry(error);
    else this.#listener.gaveUp(error);
  }

  #follow(from: Address, redirect: string, error: MobmindError): void {
    if (++this.#redirects > MOST_REDIRECTS) {
      const message = `gave up after ${MOST_REDIRECTS} redirects in a row`;
      this.#listener.gaveUp(new ClosedError('redirect', message));
      return;
    }
    let to: Address;
    try {
      to = parseAddress(redirect, from.scheme);
    } catch (cause) {
      this.#listener.gaveUp(new ProtocolError(`a bad redirect: ${messageOf(cause)}`, { cause }));
      return;
    }
    this.#listener.interrupted(error);
    // The scheme stays, so that a redirect cannot take the token out of TLS.
    void this.#dial({ ...from, host: to.host, port: to.port });
  }

  #worthRetrying(error: MobmindError): boolean {
    const passing = error instanceof ClosedError && error.retry;
    if (!passing && !(error instanceof ConnectionError)) return false;
    const downMs = performance.now() - this.#downSinceMs;
    if (!this.#everWelcomed) {
      const untried = this.#failures + 1 < this.#addresses.length;
      return untried || (passing && downMs < this.#timeoutMs);
    }
    const { reconnect } = this.#options;
    return reconnect !== false && downMs < (reconnect?.giveUpAfterMs ?? RECONNECT.giveUpAfterMs);
  }

  #retry(error: MobmindError): void {
    const { minDelayMs = RECONNECT.minDelayMs, maxDelayMs = RECONNECT.maxDelayMs } =
      this.#options.reconnect || {};
    const ceilingMs = Math.min(maxDelayMs, minDelayMs * 2 ** Math.min(this.#failures, 30));
    // The first try after a cut goes to the same server, which can resume the stream.
    if (this.#failures > 0 || !this.#everWelcomed) this.#next++;
    this.#failures++;
    this.#redirects = 0;
    const address = this.#addresses[this.#next % this.#addresses.length];
    this.#timer = setTimeout(() => void this.#dial(address), ceilingMs * (1 - Math.random() / 2));
    this.#listener.interrupted(error);
  }
}
