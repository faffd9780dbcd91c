import type { View } from '../view.js';
import { capital } from '../words.js';
import { TOPICS, type Topic } from '../world/journal.js';
import type { Watch } from '../world/watch.js';
import { byId, fill, h, onClickOf } from './dom.js';
import { eventRow } from './parts.js';

const ROWS_IN_SIGHT = 10;

export class EventLog {
  readonly #list = byId('log');
  readonly #filters = byId('log-filters');
  readonly #topics = new Set<Topic>(TOPICS);
  #held = false;

  constructor(private readonly view: View) {
    onClickOf(this.#filters, 'topic', (topic) => {
      if (!this.#topics.delete(topic as Topic)) this.#topics.add(topic as Topic);
    });
    this.#list.addEventListener('pointerleave', () => this.#list.scrollTo(0, 0));
  }

  render(watch: Watch | undefined): void {
    const filter = (topic: Topic) =>
      h(
        'button',
        { 'data-topic': topic, 'aria-pressed': String(this.#topics.has(topic)) },
        capital(topic),
      );
    fill(this.#filters, ...TOPICS.map(filter));

    const held = this.#list.matches(':hover');
    fill(byId('log-note'), held && 'Held while you point at it');
    if (held && this.#held) return;
    this.#held = held;
    // The rest are out of sight until the list is pointed at and scrolled.
    const rows =
      watch?.journal
        .latest(this.#topics)
        .filter(({ actor }) => !actor || this.view.lists(actor))
        .slice(0, held ? undefined : ROWS_IN_SIGHT)
        .map((entry) => eventRow(watch, entry, true)) ?? [];
    const quiet = this.#topics.size > 0 ? 'Nothing has happened yet.' : 'Every topic is hidden.';
    fill(this.#list, ...rows, watch && rows.length === 0 && h('li.muted', quiet));
  }
}
