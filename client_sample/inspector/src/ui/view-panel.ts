import type { Floor } from '../level/floors.js';
import { RATE_COLOURS, STATE_COLOURS } from '../palette.js';
import { LAYERS, type Layer, type View } from '../view.js';
import { capital, figure } from '../words.js';
import type { Watch } from '../world/watch.js';
import { byId, fill, h } from './dom.js';
import { dot, meter } from './parts.js';

/** This is the left-hand panel: the legend with its counts, the layers and the floor filter. */
export class ViewPanel {
  readonly #modes = byId('colour-by').querySelectorAll('button');
  readonly #floor = byId<HTMLSelectElement>('floor');
  #floors: Floor[] = [];

  constructor(private readonly view: View) {
    for (const button of this.#modes) {
      button.addEventListener('click', () => (view.colourBy = button.value as View['colourBy']));
    }
    for (const [layer, label] of Object.entries(LAYERS) as [Layer, string][]) {
      const box = h('input', { type: 'checkbox', role: 'switch' }) as HTMLInputElement;
      box.checked = view.layers.has(layer);
      box.addEventListener('change', () => view.layers[box.checked ? 'add' : 'delete'](layer));
      byId('layers').append(h('label', label, box));
    }
    this.#floor.addEventListener('input', () => {
      view.floor = this.#floors[this.#floor.selectedIndex - 1];
      this.#floor.blur();
    });
  }

  render(watch: Watch | undefined): void {
    for (const button of this.#modes) {
      button.setAttribute('aria-pressed', String(button.value === this.view.colourBy));
    }
    this.#renderLegend(watch);
    this.#renderFloors(watch?.level?.floors ?? []);
  }

  #renderLegend(watch: Watch | undefined): void {
    const { colourBy } = this.view;
    const counts = new Map<string, number>();
    for (const mob of watch?.replica.mobs.values() ?? []) {
      if (this.view.lists(mob)) counts.set(mob[colourBy], (counts.get(mob[colourBy]) ?? 0) + 1);
    }
    const most = Math.max(1, ...counts.values());
    const rows = Object.entries(colourBy === 'state' ? STATE_COLOURS : RATE_COLOURS)
      .filter(([name]) => name !== 'unknown' || counts.has(name))
      .map(([name, colour]) => {
        const count = counts.get(name) ?? 0;
        const parts = [
          h('span', capital(name)),
          meter(count / most, colour),
          h('span', figure(count)),
        ];
        return h(count > 0 ? 'li' : 'li.none', dot(colour), ...parts);
      });
    fill(byId('legend'), ...rows);
  }

  #renderFloors(floors: Floor[]): void {
    const several = floors.length > 1;
    const option = ({ height }: Floor, i: number) =>
      h('option', `Floor ${i + 1}, at ${figure(height)} m`);
    this.#floors = floors;
    this.#floor.disabled = !several;
    fill(
      this.#floor,
      h('option', floors.length === 1 ? 'One floor' : 'All floors'),
      ...(several ? floors.map(option) : []),
    );
    const index = this.view.floor ? floors.indexOf(this.view.floor) + 1 : 0;
    if (document.activeElement !== this.#floor) this.#floor.selectedIndex = index;
  }
}
