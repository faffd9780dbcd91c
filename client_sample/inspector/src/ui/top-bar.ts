import type { Actions } from '../actions.js';
import { COLOURS, STATE_COLOURS } from '../palette.js';
import { duration, figure } from '../words.js';
import { KEPT_TICKS } from '../world/pulse.js';
import type { Watch } from '../world/watch.js';
import { byId, fill, h } from './dom.js';

const HOSTS_ONLY = "This needs a host's token and a connection";

function statusOf(watch: Watch | undefined): [text: string, tone: string] {
  if (!watch) return ['Not connected', ''];
  const { client, pulse } = watch;
  if (client.status === 'reconnecting') return ['Reconnecting', 'bad'];
  if (client.status !== 'connected') return ['Disconnected', 'bad'];
  if (watch.past) return [watch.status?.replay ? 'Replay, on your own' : 'Looking back', 'warning'];
  if (watch.status?.ended) return ['Replay, ended', 'warning'];
  if (watch.status?.replay) return [watch.running ? 'Replay' : 'Replay, paused', 'warning'];
  const role = watch.isHost ? '' : ', watching only';
  if (!client.synced) return ['Loading', 'warning'];
  if (!watch.running) return [(watch.stepped ? 'Stepped' : 'Paused') + role, 'warning'];
  return pulse.overload > 0 ? [`Overloaded (${pulse.overload})`, 'bad'] : [`Live${role}`, 'good'];
}

function drawTickChart(canvas: HTMLCanvasElement, watch: Watch | undefined): void {
  const pen = canvas.getContext('2d');
  pen?.clearRect(0, 0, canvas.width, canvas.height);
  if (!pen || !watch) return;
  const { ticks } = watch.pulse;
  const budgetMs = 1000 / watch.client.tickRate;
  const mostMs = Math.max(0.001, ...ticks.map(({ ms }) => ms));
  const width = canvas.width / KEPT_TICKS;
  ticks.forEach(({ ms }, i) => {
    const height = Math.max(2, (ms / mostMs) * canvas.height * 0.9);
    pen.fillStyle = ms > budgetMs ? STATE_COLOURS.combat : `${COLOURS.player}99`;
    pen.fillRect(canvas.width - (ticks.length - i) * width, canvas.height - height, width, height);
  });
  canvas.title = `The last ${ticks.length} ticks: at most ${duration(mostMs)} of ${figure(budgetMs)} ms`;
}

export class TopBar {
  readonly #world = byId<HTMLSelectElement>('world');
  readonly #pause = byId<HTMLButtonElement>('pause');
  readonly #step = byId<HTMLButtonElement>('step');
  readonly #play = byId<HTMLButtonElement>('play');

  constructor(actions: Actions, openWorld: (name: string) => void) {
    this.#world.addEventListener('input', () => {
      openWorld(this.#world.value);
      this.#world.blur();
    });
    this.#pause.addEventListener('click', () => actions.togglePause());
    this.#step.addEventListener('click', () => actions.step());
    this.#play.addEventListener('click', () => actions.togglePlay());
  }

  render(watch: Watch | undefined): void {
    const [text, tone] = statusOf(watch);
    fill(byId('status'), text);
    byId('status').dataset.tone = tone;
    this.#renderWorlds(watch);
    this.#renderControls(watch);
    this.#renderFigures(watch);
    drawTickChart(byId<HTMLCanvasElement>('tick-chart'), watch);
  }

  #renderWorlds(watch: Watch | undefined): void {
    if (document.activeElement === this.#world) return;
    const names = watch ? [...new Set([...watch.worlds.map(({ name }) => name), watch.name])] : [];
    const options = names.map((name) => h('option', { value: name }, name));
    fill(this.#world, ...options, !watch && h('option', { value: '' }, 'No world'));
    this.#world.value = watch?.name ?? '';
    this.#world.disabled = !watch;
  }

  #renderControls(watch: Watch | undefined): void {
    const past = watch?.past;
    const ended = watch?.status?.ended ?? false;
    const steers = past !== undefined || (Boolean(watch?.isHost) && !ended);
    const refusal = ended ? 'The replay has ended' : HOSTS_ONLY;
    const paused = past ? !past.playing : (watch?.client.paused ?? false);
    const playing = Boolean(watch?.player ?? watch?.placing);
    const pauseLabel = paused ? 'Resume' : 'Pause';
    this.#pause.disabled = !steers || (!past && Boolean(watch?.stepped));
    this.#pause.classList.toggle('paused', paused);
    this.#pause.setAttribute('aria-label', pauseLabel);
    this.#pause.title = steers ? `${pauseLabel} (P)` : refusal;
    this.#step.disabled = !steers;
    this.#step.title = steers ? 'Step one tick (.)' : refusal;
    this.#play.hidden = watch?.status?.replay ?? false;
    this.#play.disabled = !playing && !(watch?.level && watch.status && !watch.whyReadOnly);
    this.#play.title = watch?.whyReadOnly ?? 'Walk a player through this world (G)';
    fill(this.#play, playing ? 'Leave' : 'Play');
  }

  #renderFigures(watch: Watch | undefined): void {
    const show = (id: string, value?: number) =>
      fill(byId(id), value === undefined ? '–' : figure(Math.round(value)));
    const pulse = watch?.pulse.ticks.length ? watch.pulse : undefined;
    show('tick', watch?.replica.tick);
    show('mob-count', watch?.replica.mobs.size);
    show('player-count', watch?.replica.players.size);
    show('event-rate', pulse?.eventsPerSecond);
    fill(byId('tick-time'), pulse ? duration(pulse.tickMs) : '–');
    const late = watch && watch.pulse.tickMs * watch.client.tickRate > 1000;
    byId('tick-time').dataset.tone = late ? 'bad' : '';
  }
}
