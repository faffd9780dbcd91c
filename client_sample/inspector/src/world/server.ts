// This is the server that served this page: its HTTP routes, and the way to its WebSocket.

import { AuthError, Client, ClosedError, type ClientOptions } from 'mobmind-client';

import { Level, type Outline } from '../level/level.js';

const OUTLINE_VERSION = 1;
const CONFIG_TIMEOUT_MS = 10_000;

export interface Config {
  port: number;
  tls: boolean;
  token_required: boolean;
}

async function get<Body>(path: string, request: RequestInit): Promise<Body> {
  const response = await fetch(path, { ...request, cache: 'no-store' });
  if (response.ok) return (await response.json()) as Body;
  const body = (await response.json().catch(() => ({}))) as { error?: string };
  throw new Error(body.error ?? `${path} answered ${response.status}`);
}

export function fetchConfig(): Promise<Config> {
  return get('config', { signal: AbortSignal.timeout(CONFIG_TIMEOUT_MS) });
}

export async function fetchLevel(world: string, token: string): Promise<Level> {
  const headers = token ? { Authorization: `Bearer ${token}` } : undefined;
  const outline = await get<Outline>(`worlds/${encodeURIComponent(world)}/level`, { headers });
  if (outline.version !== OUTLINE_VERSION) {
    throw new Error(`its outline has version ${outline.version}: reload the page`);
  }
  return new Level(outline);
}

/** This joins as a host if that is allowed, and otherwise as an observer. */
export async function join(config: Config, world: string, token: string): Promise<Client> {
  const options: ClientOptions = {
    server: `${location.hostname}:${config.port}`,
    tls: config.tls,
    token,
    world,
    name: 'mobmind inspector',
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
