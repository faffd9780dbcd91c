// Game clients POST JSON here. They get the mobs from Mobmind itself.

import { createServer, type IncomingMessage, type Server } from 'node:http';
import { json } from 'node:stream/consumers';

import { RefusedError, type Vec3 } from 'mobmind-client';

import type { Game } from './game.js';
import type { Seat, Tokens } from './tokens.js';

const MOST_BYTES = 1024;
const LARGEST_PARTY = 5;

type Body = Record<string, unknown>;

class BadRequest extends Error {
  constructor(
    message: string,
    readonly status = 400,
  ) {
    super(message);
  }
}

function word(body: Body, key: string): string {
  const value = body[key];
  if (typeof value === 'string' && /^\w{1,32}$/.test(value)) return value;
  throw new BadRequest(`${key} must be 1 to 32 letters or digits`);
}

function partySize({ size = 1 }: Body): number {
  if (typeof size === 'number' && size >= 1 && size <= LARGEST_PARTY) return Math.round(size);
  throw new BadRequest(`size must be from 1 to ${LARGEST_PARTY}`);
}

function point({ x, z }: Body): Vec3 {
  const isNear = (value: unknown): value is number =>
    typeof value === 'number' && Math.abs(value) <= 1000;
  if (isNear(x) && isNear(z)) return { x, y: 0, z };
  throw new BadRequest('x and z must be numbers within 1000 of 0');
}

async function bodyOf(request: IncomingMessage): Promise<Body> {
  const isSmall = Number(request.headers['content-length']) <= MOST_BYTES;
  const body = isSmall && (await json(request).catch(() => undefined));
  if (typeof body === 'object' && body !== null) return body as Body;
  throw new BadRequest(`the body must be a JSON object of at most ${MOST_BYTES} bytes`);
}

export function createApi(game: Game, tokens: Tokens, server: string): Server {
  const routes = new Map<string | undefined, (seat: Seat, body: Body) => unknown>([
    ['/move', (seat, body) => game.move(seat, point(body))],
    ['/cast', (seat, body) => game.cast(seat, point(body))],
    ['/pet', (seat) => game.callPet(seat)],
    ['/revive', (seat) => game.revive(seat)],
    ['/items', ({ player }) => ({ items: game.store.itemsOf(player) })],
    ['/logout', (seat) => game.logOut(seat)],
  ]);

  async function answer(request: IncomingMessage): Promise<unknown> {
    const body = await bodyOf(request);
    if (request.url === '/login') {
      // A real game checks a password here.
      const seat = await game.logIn(word(body, 'name'), word(body, 'party'), partySize(body));
      return { server, player: String(seat.player), token: await tokens.forPlayer(seat) };
    }
    const route = routes.get(request.url);
    if (!route) throw new BadRequest('there is no such route', 404);
    const seat = await tokens.seatOf(request.headers.authorization?.replace('Bearer ', '') ?? '');
    if (!seat) throw new BadRequest('log in first', 401);
    return route(seat, body);
  }

  return createServer((request, response) => {
    const reply = (status: number, body: unknown) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    answer(request).then(
      (body) => reply(200, body ?? {}),
      (error: Error) => {
        if (error instanceof BadRequest) reply(error.status, { error: error.message });
        else reply(error instanceof RefusedError ? 409 : 503, { error: error.message });
      },
    );
  });
}
