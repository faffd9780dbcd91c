import { RefusedError } from './errors.js';
import type { EventName } from './events.js';
import { choice, list } from './fields.js';
import { EventBodyNames, type SubscriptionInit } from './generated/messages.js';
import type { Vec3 } from './space.js';
import type { TlsOptions } from './transport/transport.js';

/** This is what a client wants to be told about. */
export type Subscription = (
  | { interest: 'none' | 'world' }
  | { interest: 'area'; min: Vec3; max: Vec3 }
  | { interest: 'follow'; player: bigint; radius: number }
) & {
  /** Only these events come, and those that add or remove something. The default is every kind. */
  kinds?: readonly EventName[];
  /** This leaves out what a game client seldom needs, and merges motion when the link is slow. */
  thin?: boolean;
  /** This is the most bytes a second, from 2,000. It implies `thin`. */
  budget?: number;
};

export interface ReconnectOptions {
  /** This is the first wait, which doubles after each failure. The default is 100. */
  minDelayMs?: number;
  /** The default is 3,000. */
  maxDelayMs?: number;
  /** This closes the client after this long without a connection. The default is 60,000. */
  giveUpAfterMs?: number;
}

export interface ClientOptions {
  /** This is `HOST:PORT`, or several to try in turn. The default is `127.0.0.1:7777`. */
  server?: string | readonly string[];
  /** This uses TLS for addresses that have no scheme. */
  tls?: boolean | TlsOptions;
  /** A function is called before every connection, so that it can renew the token. */
  token?: string | (() => string | Promise<string>);
  /** The default is the world that the token names, or else the server's first. */
  world?: string;
  /** This joins no world: for listing, creating and destroying worlds. */
  lobby?: boolean;
  /** The default is `observer`. */
  role?: 'observer' | 'host';
  /** This is a host's identity, which owns its players. The default is a new one. */
  host?: string;
  /** The default is all that the token allows. */
  subscription?: Subscription;
  /** With `false`, positions and angles are exact, and events take several times the bytes. */
  compact?: boolean;
  /** This goes into the server's log. */
  name?: string;
  /**
   * This is the time for each handshake, and for waiting on a server that is not ready. The default
   * is 10,000.
   */
  connectTimeoutMs?: number;
  /** `false` closes the client when its connection ends. */
  reconnect?: ReconnectOptions | false;
}

export function toWireSubscription(subscription: Subscription, id: number): SubscriptionInit {
  const { kinds = [], ...rest } = subscription;
  // The wire's default is `none`, which would leave a forgetful caller waiting in silence.
  if (!Object.hasOwn(rest, 'interest')) {
    throw new RefusedError('bad_value', 'Subscription.interest is missing');
  }
  const where = 'Subscription.kinds';
  const codes = list(kinds, where).map((kind) => choice(kind, EventBodyNames, where) + 1);
  return { ...structuredClone(rest), id, kinds: codes };
}
