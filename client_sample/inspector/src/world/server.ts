// This is the server that served this page: its HTTP routes, and the way to its WebSocket.

import {
  AuthError,
  Client,
  ClosedError,
  RefusedError,
  type ClientOptions,
  type EventName,
  type Replica,
  type WhyAnswer,
} from 'mobmind-client';
import { decodeServerMessage, EventBodyNames, PREFIX_BYTES } from 'mobmind-client/wire';

import { Level, type Outline } from '../level/level.js';

const OUTLINE_VERSION = 1;
const CONFIG_TIMEOUT_MS = 10_000;

export interface Config {
  port: number;
  tls: boolean;
  token_required: boolean;
}

async function get(path: string, request: RequestInit): Promise<Response> {
  const response = await fetch(path, { ...request, cache: 'no-store' });
  if (response.ok) return response;
  const body = (await response.json().catch(() => ({}))) as { error?: string };
  throw new Error(body.error ?? `${path} answered ${response.status}`);
}

export async function fetchConfig(): Promise<Config> {
  const response = await get('config', { signal: AbortSignal.timeout(CONFIG_TIMEOUT_MS) });
  return (await response.json()) as Config;
}

/** This is what `/worlds/NAME/status` says. */
export interface WorldStatus {
  replay: boolean;
  ended: boolean;
  /** These are the ticks that can be looked back at. It is absent unless the world is recorded. */
  recorded?: { first: number; last: number };
  reload_error: string;
  skills: string[];
}

/** The frames are decoded each time that they are applied, since a replica keeps their objects. */
export interface Clip {
  snapshot: Uint8Array[];
  /** The first is of the tick after the snapshot's. */
  batches: Uint8Array[];
  exact: boolean;
}

function splitFrames(body: ArrayBuffer): Uint8Array[] {
  const frames: Uint8Array[] = [];
  const sizes = new DataView(body);
  for (let at = 0; at < body.byteLength;) {
    const end = at + PREFIX_BYTES + sizes.getUint32(at, true);
    frames.push(new Uint8Array(body.slice(at, end)));
    at = end;
  }
  return frames;
}

/** These are the HTTP routes of one world. */
export class WorldRoutes {
  constructor(
    private readonly world: string,
    private readonly token: string,
  ) {}

  async level(): Promise<Level> {
    const outline = (await (await this.#get('level')).json()) as Outline;
    if (outline.version !== OUTLINE_VERSION) {
      throw new Error(`its outline has version ${outline.version}: reload the page`);
    }
    return new Level(outline);
  }

  async status(): Promise<WorldStatus> {
    return (await (await this.#get('status')).json()) as WorldStatus;
  }

  /** With `kinds`, it has only those events, and those that add or remove something. */
  async clip(tick: number, ticks: number, kinds: EventName[] = []): Promise<Clip> {
    const only = kinds.map((kind) => `&kind=${EventBodyNames.indexOf(kind) + 1}`).join('');
    const response = await this.#get(`past?tick=${tick}&ticks=${ticks}${only}`);
    const frames = splitFrames(await response.arrayBuffer());
    const lastPiece = frames.findIndex((frame) => {
      const message = decodeServerMessage(frame);
      return message?.frame === 'snapshot' && message.last;
    });
    const exact = response.headers.get('Mobmind-Exact') === 'true';
    return { snapshot: frames.splice(0, lastPiece + 1), batches: frames, exact };
  }

  async why(tick: number, mob: bigint, candidate = 0n): Promise<WhyAnswer> {
    const response = await this.#get(`why?tick=${tick}&mob=${mob}&candidate=${candidate}`);
    const reply = decodeServerMessage(new Uint8Array(await response.arrayBuffer()));
    if (reply?.frame !== 'reply') throw new Error('the answer is not a reply');
    if (reply.body?.reply !== 'why_answer') throw new RefusedError(reply.refusal, reply.message);
    return reply.body;
  }

  #get(route: string): Promise<Response> {
    const headers = this.token ? { Authorization: `Bearer ${this.token}` } : undefined;
    return get(`worlds/${encodeURIComponent(this.world)}/${route}`, { headers });
  }
}

export function applyFrame(replica: Replica, frame: Uint8Array): void {
  const message = decodeServerMessage(frame);
  if (message?.frame === 'snapshot') replica.applySnapshot(message);
  else if (message?.frame === 'batch') replica.applyBatch(message);
}

/** This joins as a host if that is allowed, and otherwise as an observer. */
export async function join(config: Config, world: string, token: string): Promise<Client> {
  const options: ClientOptions = {
    server: `${location.hostname}:${config.port}`,
    tls: config.tls,
    token,
    world,
    name: 'mobmind inspector',
    // The present must be as exact as the recorded past.
    compact: false,
    reconnect: { giveUpAfterMs: Infinity },
  };
  try {
    return await new Client({ ...options, role: 'host' }).connect();
  } catch (error) {
    const mayWatch =
      (error instanceof AuthError && error.reason === 'forbidden') ||
      (error instanceof ClosedError && error.reason === 'server_full');
    if (!mayWatch) throw error;
    return new Client(options).connect();
  }
}
