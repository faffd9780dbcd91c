/** This is a rectangle on the ground plane. */
export interface Bounds {
  minX: number;
  minZ: number;
  maxX: number;
  maxZ: number;
}

const LEAST_CELL_METRES = 4;
const MOST_CELLS_ACROSS = 256;

export function around(x: number, z: number, radius: number): Bounds {
  return { minX: x - radius, minZ: z - radius, maxX: x + radius, maxZ: z + radius };
}

export function overlap(a: Bounds, b: Bounds): boolean {
  return a.minX <= b.maxX && a.maxX >= b.minX && a.minZ <= b.maxZ && a.maxZ >= b.minZ;
}

/** This finds the items that touch a rectangle. */
export class PlanIndex<Item extends Bounds> {
  readonly #cells = new Map<number, Item[]>();
  readonly #bounds: Bounds;
  readonly #size: number;

  constructor(items: readonly Item[], bounds: Bounds) {
    const span = Math.max(bounds.maxX - bounds.minX, bounds.maxZ - bounds.minZ);
    this.#bounds = bounds;
    this.#size = Math.max(LEAST_CELL_METRES, span / MOST_CELLS_ACROSS);
    for (const item of items) {
      this.#eachCell(item, (key) => {
        const cell = this.#cells.get(key);
        if (cell) cell.push(item);
        else this.#cells.set(key, [item]);
      });
    }
  }

  touching(area: Bounds): Set<Item> {
    const found = new Set<Item>();
    this.#eachCell(area, (key) => {
      for (const item of this.#cells.get(key) ?? []) if (overlap(item, area)) found.add(item);
    });
    return found;
  }

  #eachCell(area: Bounds, visit: (key: number) => void): void {
    const { minX, minZ } = this.#bounds;
    const cell = (metres: number) =>
      Math.max(0, Math.min(MOST_CELLS_ACROSS - 1, Math.floor(metres / this.#size)));
    for (let row = cell(area.minZ - minZ); row <= cell(area.maxZ - minZ); row++) {
      for (let column = cell(area.minX - minX); column <= cell(area.maxX - minX); column++) {
        visit(row * MOST_CELLS_ACROSS + column);
      }
    }
  }
}
