import type { Entity } from 'mobmind-client';

import type { Floor } from './level/floors.js';

export const LAYERS = {
  cones: 'Sight cones',
  targets: 'Target lines',
  paths: 'Paths',
  areas: 'Attack areas',
  speech: 'Speech',
  noises: 'Noises',
  lamps: 'Lamps',
  names: 'Names',
  cost: 'Frame cost',
};

export type Layer = keyof typeof LAYERS;

/** This is how the user has chosen to see the map. */
export class View {
  colourBy: 'state' | 'rate' = 'state';
  readonly layers = new Set<Layer>([
    'cones',
    'targets',
    'paths',
    'areas',
    'speech',
    'noises',
    'lamps',
  ]);
  /** Unset shows every floor. */
  floor?: Floor;

  shows(height: number): boolean {
    return !this.floor || (height >= this.floor.bottom && height < this.floor.top);
  }

  lists(entity: Entity): boolean {
    return !this.floor || this.shows(entity.positionAt().y);
  }
}
