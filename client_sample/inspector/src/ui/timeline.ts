import type { Actions } from '../actions.js';
import { clockTime, nameOf } from '../words.js';
import { entryColour, tell, type Entry } from '../world/journal.js';
import type { Watch } from '../world/watch.js';
import { byId, fill, h } from './dom.js';
import { momentOf } from './parts.js';

// The track is cut into this many places, each of which shows its first event.
const MOST_MARKS = 120;

function describe(entry: Entry, tickRate: number): string {
  const sentence = [entry.actor ?? '', ' ', ...tell(entry)];
  const words = sentence.map((part) => (typeof part === 'string' ? part : nameOf(part)));
  return `${clockTime(entry.event.tick / tickRate)} ${words.join('')}`;
}

/** With a selection, these are only the events that involve it. */
function marks(watch: Watch, first: number, last: number): HTMLElement[] {
  const id = watch.selected?.id;
  const places = new Map<number, HTMLElement>();
  for (const entry of watch.moments.entries) {
    const share = (entry.event.tick - first) / Math.max(1, last - first);
    const place = Math.floor(share * MOST_MARKS);
    const involved = id === undefined || entry.actor?.id === id || entry.other?.id === id;
    if (!involved || share < 0 || share > 1 || places.has(place)) continue;
    const label = describe(entry, watch.client.tickRate);
    const style = `--colour: ${entryColour(entry)}; left: ${(100 * share).toFixed(1)}%`;
    places.set(
      place,
      h('button', { ...momentOf(entry), 'aria-label': label, title: label, style }),
    );
  }
  return [...places.values()];
}

/** This is the bar under the map that goes back in time. */
export class Timeline {
  readonly #root = byId('timeline');
  readonly #scrub = byId<HTMLInputElement>('scrub');
  readonly #speed = byId<HTMLSelectElement>('speed');
  readonly #present = byId<HTMLButtonElement>('present');

  constructor(actions: Actions) {
    this.#scrub.addEventListener('input', () => actions.goTo(this.#scrub.valueAsNumber));
    this.#scrub.addEventListener('pointerup', () => this.#scrub.blur());
    this.#speed.addEventListener('input', () => {
      actions.playAt(Number(this.#speed.value));
      this.#speed.blur();
    });
    this.#present.addEventListener('click', () => actions.watch?.returnToPresent());
    byId('step-back').addEventListener('click', () => actions.stepBack());
  }

  render(watch: Watch | undefined): void {
    const span = watch?.span;
    this.#root.hidden = !span;
    byId('unrecorded').hidden = !watch?.status || span !== undefined;
    if (!watch || !span) return;
    const { past, client, moments } = watch;
    const tick = past ? Math.floor(past.goal) : client.tick;
    // A track that moves under the pointer cannot be aimed at.
    if (!this.#scrub.matches(':active')) {
      Object.assign(this.#scrub, { min: span.first, max: span.last, value: tick });
    }
    fill(byId('marks'), ...marks(watch, span.first, span.last));
    const [now, end] = [tick, span.last].map((each) => clockTime(each / client.tickRate));
    fill(byId('moment'), `${now} / ${end}`, moments.searchedTo !== undefined && ' · searching…');
    if (document.activeElement !== this.#speed) this.#speed.value = String(past?.speed ?? 1);
    this.#present.disabled = !past;
    fill(this.#present, watch.status?.replay ? 'Rejoin' : 'Live');
  }
}
