// This is a small, complete game backend. docs/backend-guide.md walks through it.

import type { AddressInfo } from 'node:net';
import { env } from 'node:process';

import { connect } from 'mobmind-client';

import { createApi } from './api.js';
import { Game } from './game.js';
import { Store } from './store.js';
import { Tokens } from './tokens.js';

const { MOBMIND_SECRET, MOBMIND_SERVER = '127.0.0.1:7777', DATABASE = 'game.db', PORT } = env;
if (!MOBMIND_SECRET) throw new Error("set MOBMIND_SECRET to the server's secret");

const tokens = new Tokens(MOBMIND_SECRET);
const lobby = await connect({
  server: MOBMIND_SERVER,
  role: 'host',
  lobby: true,
  token: () => tokens.forBackend(),
  reconnect: { giveUpAfterMs: Infinity },
});
const game = new Game(lobby, new Store(DATABASE));
setInterval(() => game.sendPositions(), 100);

const api = createApi(game, tokens, MOBMIND_SERVER);
api.listen(Number(PORT ?? 8080), '127.0.0.1', () => {
  console.log(`listening on http://127.0.0.1:${(api.address() as AddressInfo).port}`);
});
await game.collectLoot();
throw new Error('the server no longer accepts this backend');
