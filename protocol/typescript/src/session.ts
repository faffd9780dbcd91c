import { encodeClientMessage, PROTOCOL_VERSION } from './codec.js';
import { Dialler } from './dialler.js';
import { ClosedError, ProtocolError, RefusedError, type MobmindError } from './errors.js';
import type * as wire from './generated/messages.js';
import { toWireSubscription, type ClientOptions, type Subscription } from './options.js';
import { Outbox } from './outbox.js';
import { Replica } from './replica.js';
import { Unpacker } from './unpacker.js';

export type Status = 'new' | 'connecting' | 'connected' | 'reconnecting' | 'closed';

export interface SessionEvents {
  /** This comes after every handshake. A host adds its players again unless `hostKnown`. */
  connected: wire.Welcome;
  /** The connection was lost or an attempt has failed. The client will try again. */
  reconnecting: MobmindError;
  /** The client has stopped for good: with the reason, unless `close` was called. */
  closed: MobmindError | undefined;
  /** The world was paused (true) or set going again. */
  paused: boolean;
  /** The client fell behind and has missed events. The replica is about to be reset. */
  resync: wire.ResyncCause;
}

interface SyncWaiter {
  subscription: number;
  resolve(): void;
  reject(error: MobmindError): void;
}

/** This is a replica that is fed by a server, across as many connections as it takes. */
export class Session extends Replica<SessionEvents> {
  status: Status = 'new';
  /** This comes from the latest handshake. */
  welcome?: wire.Welcome;
  paused = false;

  readonly #options: ClientOptions;
  readonly #dialler: Dialler;
  readonly #outbox = new Outbox();
  readonly #unpacker = new Unpacker();
  #subscription?: wire.SubscriptionInit;
  #subscriptionInHello?: wire.SubscriptionInit;
  #waiters: SyncWaiter[] = [];
  #stream?: bigint;
  #failure?: MobmindError;

  /** This does not connect yet, so that listeners can be added first. */
  constructor(options: ClientOptions = {}) {
    super();
    this.#options = { ...options };
    this.#subscription = options.subscription && toWireSubscription(options.subscription, 0);
    this.#dialler = new Dialler(this.#options, {
      hello: (token) => this.#hello(token),
      received: (message) => this.#receive(message),
      interrupted: (error) => this.#interrupted(error),
      gaveUp: (error) => this.#finish(error),
    });
  }

  /** This resolves once the replica holds its whole interest. */
  async connect(): Promise<this> {
    if (this.status === 'new') {
      this.status = 'connecting';
      this.#dialler.start();
    }
    if (this.status !== 'connected' || !this.synced) await this.#untilSynced(0);
    return this;
  }

  /** This replaces the subscription. Resolves once the replica holds this one, or a later one. */
  async subscribe(subscription: Subscription): Promise<void> {
    if (this.#options.lobby) throw new RefusedError('forbidden', 'the lobby has no world to watch');
    const id = (this.#subscription?.id ?? 0) + 1;
    const next = toWireSubscription(subscription, id);
    const frame = encodeClientMessage({ frame: 'subscription', ...next });
    this.#subscription = next;
    if (this.status === 'connected') this.#dialler.link?.send(frame);
    await this.#untilSynced(id);
  }

  /** This sends any command. It is applied at most once, also across a reconnect. */
  send(command: wire.CommandBodyInit): Promise<wire.CommandResult> {
    if (this.#options.role !== 'host' || this.#options.lobby) {
      // The server would close the connection.
      const message = `${command.command} needs role: 'host' and a world`;
      return Promise.reject(new RefusedError('forbidden', message));
    }
    return this.#outbox.command(command);
  }

  /**
   * This sends any request, to the connection's own world or to a named one. It fails if the
   * connection ends before the reply.
   */
  ask(request: wire.RequestBodyInit, world?: string): Promise<wire.Reply> {
    return this.#outbox.request(request, world);
  }

  /** This sends what is waiting and hangs up. Whatever has no answer yet is rejected. */
  close(): void {
    this.#outbox.flush();
    this.#finish(undefined);
  }

  #untilSynced(subscription: number): Promise<void> {
    return new Promise((resolve, reject) => {
      if (this.#failure) reject(this.#failure);
      else this.#waiters.push({ subscription, resolve, reject });
    });
  }

  #release(subscription: number): void {
    const done = this.#waiters.filter((waiter) => waiter.subscription <= subscription);
    if (done.length === 0) return;
    this.#waiters = this.#waiters.filter((waiter) => waiter.subscription > subscription);
    // Listeners that are added right after the `await` then miss nothing.
    this.#dialler.link?.hold();
    for (const waiter of done) waiter.resolve();
  }

  #hello(token: string | undefined): Uint8Array {
    const { role, world, lobby, host, name = 'mobmind-client for TypeScript' } = this.#options;
    const joined = this.welcome?.world;
    const stream = this.#stream;
    this.#subscriptionInHello = this.#subscription;
    return encodeClientMessage({
      frame: 'hello',
      version: PROTOCOL_VERSION,
      role,
      token,
      world: joined?.name ?? world,
      lobby,
      host: this.welcome?.host || host,
      subscription: this.#subscription,
      resume: stream === undefined ? undefined : { epoch: joined?.epoch, tick: this.tick, stream },
      client: name,
      compact: this.#options.compact ?? true,
    });
  }

  #receive(message: wire.ServerBody): void {
    try {
      if (message.frame === 'batch' || message.frame === 'snapshot') this.#unpacker.unpack(message);
    } catch (error) {
      this.#finish(error as ProtocolError);
      return;
    }
    switch (message.frame) {
      case 'welcome':
        this.#welcomed(message);
        break;
      case 'snapshot':
        this.#stream = message.last ? message.stream : undefined;
        if (message.resync !== 'none') this.emit('resync', message.resync);
        this.applySnapshot(message);
        if (message.last) this.#release(message.subscription);
        break;
      case 'batch':
        if (message.tick === this.tick + 1) this.applyBatch(message);
        else this.#finish(new ProtocolError(`tick ${message.tick} came after tick ${this.tick}`));
        break;
      case 'results':
        this.#outbox.settleCommands(message);
        break;
      case 'reply':
        this.#outbox.settleRequest(message);
        break;
      case 'world_status':
        this.#setPaused(message.paused);
        break;
    }
  }

  #welcomed(welcome: wire.Welcome): void {
    const send = (frame: Uint8Array) => this.#dialler.link?.send(frame);
    this.welcome = welcome;
    this.status = 'connected';
    this.tickRate = welcome.world?.tickRate ?? this.tickRate;
    this.synced = welcome.resumed || !welcome.world;
    if (!welcome.resumed) this.#stream = undefined;
    // A resumed stream gets no snapshot unless it is asked, and somebody may be waiting for one.
    const awaited = welcome.resumed && this.#waiters.some((waiter) => waiter.subscription > 0);
    if (awaited || this.#subscription !== this.#subscriptionInHello) {
      send(encodeClientMessage({ frame: 'subscription', ...this.#subscription }));
    }
    this.#outbox.connected(welcome, send);
    this.#setPaused(welcome.world?.paused ?? false);
    this.emit('connected', welcome);
    if (this.synced) this.#release(0);
  }

  #setPaused(paused: boolean): void {
    this.running = !paused && !this.welcome?.world?.stepped;
    if (paused === this.paused) return;
    this.paused = paused;
    this.emit('paused', paused);
  }

  #interrupted(error: MobmindError): void {
    this.#outbox.disconnected(error);
    if (!this.welcome) return;
    this.status = 'reconnecting';
    this.emit('reconnecting', error);
  }

  #finish(error: MobmindError | undefined): void {
    if (this.status === 'closed') return;
    this.status = 'closed';
    this.#failure = error ?? new ClosedError('normal', 'the client was closed');
    this.#dialler.stop();
    this.#outbox.close(this.#failure);
    for (const waiter of this.#waiters.splice(0)) waiter.reject(this.#failure);
    this.emit('closed', error);
  }
}
