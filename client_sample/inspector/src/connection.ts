import { AuthError, ClosedError, VersionError, type Client } from 'mobmind-client';

import type { WorldMap } from './map/map.js';
import { byId } from './ui/dom.js';
import type { Notices } from './ui/notices.js';
import type { View } from './view.js';
import { messageOf } from './words.js';
import { fetchConfig, join, WorldRoutes } from './world/server.js';
import { Watch } from './world/watch.js';

const TOKEN_KEY = 'mobmind.token';
const RETRY_MS = 3000;
const REFRESH_MS = 2000;

/** This joins a world and keeps the user told of how the connection stands. */
export class Connection {
  #watch?: Watch;
  #world = new URLSearchParams(location.search).get('world') ?? '';
  #token = sessionStorage.getItem(TOKEN_KEY) ?? '';
  /** This rises with each try, so that a slow one cannot undo a later one. */
  #attempt = 0;
  #playHasEnded = false;
  #retryTimer?: ReturnType<typeof setTimeout>;

  constructor(
    private readonly map: WorldMap,
    private readonly view: View,
    private readonly notices: Notices,
  ) {
    byId('change-token').addEventListener('click', () => this.#askForToken(''));
    addEventListener('pagehide', () => this.#watch?.close());
    addEventListener('pageshow', ({ persisted }) => persisted && this.open());
    setInterval(() => this.#refresh(), REFRESH_MS);
  }

  /** This is what to say in the middle of the map, when there is nothing else to see. */
  get placeholder(): string | undefined {
    if (!this.#watch) return byId('banner').hidden ? 'Connecting…' : undefined;
    const { client, placing, past } = this.#watch;
    if (past) return past.synced ? undefined : 'Going back…';
    if (!client.synced || placing || client.mobs.size + client.players.size > 0) return undefined;
    const scope = client.welcome?.scopePlayer;
    return scope
      ? `This token shows only the surroundings of player ${scope}, who is not in the world.`
      : 'No mobs here yet. Add some to the world file, or spawn them from a host.';
  }

  /** This stays over the map for as long as it holds. */
  get warning(): string | undefined {
    const watch = this.#watch;
    if (watch?.player) this.#playHasEnded = false;
    if (watch?.past?.exact === false) {
      return 'This is an approximation: the build or the level is not the recorded one.';
    }
    if (watch?.status?.reload_error) {
      return `The reload failed, so the old archetypes still run. ${watch.status.reload_error}`;
    }
    return this.#playHasEnded
      ? 'The world has restarted, which ended your play. Press Play to join again.'
      : undefined;
  }

  open(world = this.#world): void {
    const attempt = ++this.#attempt;
    clearTimeout(this.#retryTimer);
    if (world !== this.#world) this.#playHasEnded = false;
    this.#world = world;
    this.#watch?.close();
    this.#watch = undefined;
    this.map.show(undefined);
    this.#join(attempt).catch((error: unknown) => {
      if (attempt === this.#attempt) this.#failed(error);
    });
  }

  async #join(attempt: number): Promise<void> {
    const config = await fetchConfig();
    byId('change-token').hidden = !config.token_required;
    if (config.token_required && !this.#token)
      throw new AuthError('bad_token', 'a token is needed');
    const client = await join(config, this.#world, this.#token);
    if (attempt === this.#attempt) await this.#adopt(client);
    else client.close();
  }

  async #adopt(client: Client): Promise<void> {
    const routes = new WorldRoutes(client.welcome?.world?.name ?? '', this.#token);
    const watch = new Watch(client, routes, (error) => this.notices.toast(messageOf(error)));
    this.#watch = watch;
    const epoch = client.welcome?.world?.epoch;
    this.#world = watch.name;
    this.view.floor = undefined;
    this.notices.banner(undefined);
    this.map.show(watch);
    this.map.fit();
    document.title = `${watch.name} · Mobmind inspector`;
    history.replaceState(null, '', `?${new URLSearchParams({ world: watch.name }).toString()}`);

    client.on('reconnecting', (error) => {
      // The first error is the cause. The later ones only say that the server is still away.
      if (!byId('banner').hidden) return;
      this.#offerRetry(
        'Connection lost. Reconnecting…',
        `${error.message}. The map shows tick ${client.tick}.`,
      );
    });
    client.on('connected', ({ world }) => {
      this.notices.banner(undefined);
      // A world that was made again may have another level.
      if (world?.epoch === epoch) return;
      const wasPlaying = watch.player !== undefined;
      this.open();
      this.#playHasEnded = wasPlaying;
    });
    client.on('paused', () => this.#refresh());
    client.on('closed', (error) => error && this.#failed(error));
    this.#refresh();
    await this.#loadLevel(watch);
  }

  async #loadLevel(watch: Watch): Promise<void> {
    try {
      watch.level = await watch.routes.level();
      if (watch.level.truncated) this.notices.toast('The level is too large to draw in full.');
      if (watch === this.#watch) this.map.fit();
    } catch (error) {
      this.notices.toast(`The level cannot be shown: ${messageOf(error)}`);
    }
  }

  #refresh(): void {
    const watch = this.#watch;
    if (watch?.client.status !== 'connected') return;
    // A failure leaves the old answer, and the banner tells of its cause.
    watch.client.listWorlds().then(
      ({ worlds }) => (watch.worlds = worlds),
      () => undefined,
    );
    if (watch.client.welcome?.scopePlayer) return;
    watch.routes.status().then(
      (status) => (watch.status = status),
      () => undefined,
    );
  }

  #failed(error: unknown): void {
    const text = messageOf(error);
    const reason = error instanceof ClosedError ? error.reason : undefined;
    if (error instanceof AuthError) {
      // The token may be for another world than the one in the address.
      if (reason === 'forbidden' && this.#world) return this.open('');
      const act = () => this.#askForToken(this.#token && text);
      this.notices.banner({ title: 'Not signed in', text, button: 'Enter a token', act });
      act();
    } else if (error instanceof VersionError) {
      const act = () => location.reload();
      this.notices.banner({ title: 'The server has another version', text, button: 'Reload', act });
    } else if (reason === 'unknown_world' || reason === 'world_destroyed') {
      const act = () => this.open('');
      this.notices.banner({
        title: 'There is no such world',
        text,
        button: 'Open the first world',
        act,
      });
    } else if (error instanceof ClosedError && !error.retry) {
      this.#offerRetry('The server closed the connection', text);
    } else {
      this.#offerRetry('Cannot reach the server. Trying again…', text);
      this.#retryTimer = setTimeout(() => this.open(), RETRY_MS);
    }
  }

  #offerRetry(title: string, text: string): void {
    this.notices.banner({ title, text, button: 'Retry now', act: () => this.open() });
  }

  #askForToken(refusal: string): void {
    this.notices.askForToken(refusal, (token) => {
      this.#token = token;
      sessionStorage.setItem(TOKEN_KEY, token);
      this.notices.banner(undefined);
      this.open();
    });
  }
}
