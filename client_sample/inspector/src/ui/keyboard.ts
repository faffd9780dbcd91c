import type { Actions } from '../actions.js';
import type { Steering } from '../world/avatar.js';
import { byId, h } from './dom.js';

export const ZOOM_STEP = 1.4;

interface Binding {
  /** This is the key as the help shows it. */
  label: string;
  does: string;
  /**
   * These are values of `KeyboardEvent.key` in lower case, or of `code` for keys chosen by their
   * place.
   */
  keys?: string[];
  act?(actions: Actions, key: string): void;
  repeats?: boolean;
}

const DIRECTIONS = {
  left: ['KeyA', 'ArrowLeft'],
  right: ['KeyD', 'ArrowRight'],
  up: ['KeyW', 'ArrowUp'],
  down: ['KeyS', 'ArrowDown'],
};
const HELD_CODES = Object.values(DIRECTIONS).flat();

export const showHelp = () => byId<HTMLDialogElement>('help').showModal();

const MAP: Binding[] = [
  { label: 'Drag', does: 'Pan, as WASD and the arrows do' },
  { label: 'Wheel', does: 'Zoom' },
  {
    label: '+ −',
    does: 'Zoom in and out',
    keys: ['+', '=', '-'],
    repeats: true,
    act: ({ map }, key) => map.camera.zoom(key === '-' ? 1 / ZOOM_STEP : ZOOM_STEP),
  },
  { label: '0', does: 'Show the whole level', keys: ['0'], act: ({ map }) => map.fit() },
  {
    label: '[ ]',
    does: 'Change the floor',
    keys: ['[', ']'],
    act: (actions, key) => actions.changeFloor(key === ']' ? 1 : -1),
  },
  {
    label: 'V',
    does: 'Colour by state or by update rate',
    keys: ['v'],
    act: ({ view }) => (view.colourBy = view.colourBy === 'state' ? 'rate' : 'state'),
  },
  { label: '?', does: 'Show this help', keys: ['?'], act: showHelp },
];

const WORLD: Binding[] = [
  { label: 'Click', does: 'Select a mob or a player' },
  { label: '/', does: 'Find one', keys: ['/'], act: () => byId('find').focus() },
  {
    label: 'F',
    does: 'Follow the selection',
    keys: ['f'],
    act: (actions) => actions.toggleFollow(),
  },
  {
    label: 'Esc',
    does: 'Stop following, or clear the selection',
    keys: ['escape'],
    act: (actions) => actions.cancel(),
  },
  { label: 'P', does: 'Pause or resume', keys: ['p'], act: (actions) => actions.togglePause() },
  {
    label: '.',
    does: 'Step one tick',
    keys: ['.'],
    repeats: true,
    act: (actions) => actions.step(),
  },
  {
    label: ',',
    does: 'Step one tick back',
    keys: [','],
    repeats: true,
    act: (actions) => actions.stepBack(),
  },
  {
    label: 'L',
    does: 'Return to the live world',
    keys: ['l'],
    act: ({ watch }) => watch?.returnToPresent(),
  },
  { label: 'Double-click', does: 'Use a door or a lamp' },
];

const PLAY: Binding[] = [
  {
    label: 'G',
    does: 'Start playing, or leave',
    keys: ['g'],
    act: (actions) => actions.togglePlay(),
  },
  {
    label: 'Enter',
    does: 'Start at the pointer',
    keys: ['enter'],
    act: (actions) => actions.placeAvatar(),
  },
  { label: 'WASD', does: 'Walk, as the arrows do' },
  { label: 'Shift', does: 'Sneak, while it is held' },
  {
    label: 'Space',
    does: 'Attack the nearest foe',
    keys: ['Space'],
    repeats: true,
    act: (actions) => actions.attack(byId<HTMLSelectElement>('skill').value),
  },
  {
    label: 'Q',
    does: 'Throw a noise at the pointer',
    keys: ['KeyQ'],
    act: (actions) => actions.throwNoise(),
  },
  {
    label: 'E',
    does: 'Open or close a door',
    keys: ['KeyE'],
    act: (actions) => actions.asAvatar((avatar) => avatar.useDoor()),
  },
  {
    label: 'T',
    does: 'Talk to the nearest mob',
    keys: ['t'],
    act: (actions) => actions.asAvatar((avatar) => avatar.speak()),
  },
  {
    label: 'R',
    does: 'Revive or heal',
    keys: ['r'],
    act: (actions) => actions.asAvatar((avatar) => avatar.revive()),
  },
];

function helpGroup([title, bindings]: [string, Binding[]]): HTMLElement {
  const rows = bindings.flatMap(({ label, does }) => [h('dt', h('kbd', label)), h('dd', does)]);
  return h('section', h('h3', title), h('dl', ...rows));
}

/** This says whether the focused control has its own use for this key. */
function belongsToControl({ target, code }: KeyboardEvent): boolean {
  const element = target as Element;
  if (element.closest('dialog:not([open])')) return false;
  if (element.closest('dialog, select, input:not([type=checkbox])')) return true;
  return (code === 'Space' || code === 'Enter') && element.matches('button, input');
}

export class Keyboard {
  readonly #held = new Set<string>();
  #shift = false;

  constructor(private readonly actions: Actions) {
    byId('help-groups').append(
      ...Object.entries({ Map: MAP, World: WORLD, Play: PLAY }).map(helpGroup),
    );
    addEventListener('keydown', (event) => this.#press(event));
    addEventListener('keyup', ({ code, shiftKey }) => {
      this.#held.delete(code);
      this.#shift = shiftKey;
    });
    addEventListener('blur', () => {
      this.#held.clear();
      this.#shift = false;
    });
    byId('help').addEventListener('close', () => actions.map.canvas.focus({ preventScroll: true }));
    byId('skill').addEventListener('input', () => byId('skill').blur());
    // A control that was clicked gives up the focus, or Space would press it and not attack.
    addEventListener('pointerup', () => {
      setTimeout(() => {
        const focused = document.activeElement;
        if (focused?.matches(':is(button, [type=checkbox]):not(dialog *)'))
          actions.map.canvas.focus({ preventScroll: true });
      });
    });
  }

  get steering(): Steering {
    const holds = (codes: string[]) => Number(codes.some((code) => this.#held.has(code)));
    const { left, right, up, down } = DIRECTIONS;
    return { x: holds(right) - holds(left), z: holds(down) - holds(up), sneaking: this.#shift };
  }

  #press(event: KeyboardEvent): void {
    const shortcut = event.metaKey || event.ctrlKey !== event.altKey;
    if (shortcut || belongsToControl(event)) return;
    this.#shift = event.shiftKey;
    if (HELD_CODES.includes(event.code)) {
      this.#held.add(event.code);
      event.preventDefault();
      return;
    }
    const key = event.key.toLowerCase();
    const binding = [...MAP, ...WORLD, ...PLAY].find(
      ({ keys }) => keys?.includes(key) || keys?.includes(event.code),
    );
    if (!binding) return;
    event.preventDefault();
    if (binding.repeats || !event.repeat) binding.act?.(this.actions, key);
  }
}
