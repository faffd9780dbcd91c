import type { Bounds } from '../level/plan-index.js';

const LEAST_SCALE = 0.02;
const MOST_SCALE = 200;
const FIT = { marginPixels: 28, mostScale: 40 };

/** This looks straight down, with X to the right and Z down the screen. Pixels are CSS pixels. */
export class Camera {
  x = 0;
  z = 0;
  /** The scale is in pixels a metre. */
  scale = 16;
  width = 1;
  height = 1;

  screenX(x: number): number {
    return (x - this.x) * this.scale + this.width / 2;
  }

  screenY(z: number): number {
    return (z - this.z) * this.scale + this.height / 2;
  }

  worldX(screenX: number): number {
    return (screenX - this.width / 2) / this.scale + this.x;
  }

  worldZ(screenY: number): number {
    return (screenY - this.height / 2) / this.scale + this.z;
  }

  bounds(marginPixels = 0): Bounds {
    return {
      minX: this.worldX(-marginPixels),
      minZ: this.worldZ(-marginPixels),
      maxX: this.worldX(this.width + marginPixels),
      maxZ: this.worldZ(this.height + marginPixels),
    };
  }

  pan(pixelsX: number, pixelsY: number): void {
    this.x -= pixelsX / this.scale;
    this.z -= pixelsY / this.scale;
  }

  /** The place under the given point of the screen stays there. */
  zoom(factor: number, screenX = this.width / 2, screenY = this.height / 2): void {
    const [x, z] = [this.worldX(screenX), this.worldZ(screenY)];
    this.scale = Math.max(LEAST_SCALE, Math.min(MOST_SCALE, this.scale * factor));
    this.pan(screenX - this.screenX(x), screenY - this.screenY(z));
  }

  fit({ minX, minZ, maxX, maxZ }: Bounds): void {
    const across = (this.width - 2 * FIT.marginPixels) / Math.max(1, maxX - minX);
    const down = (this.height - 2 * FIT.marginPixels) / Math.max(1, maxZ - minZ);
    this.x = (minX + maxX) / 2;
    this.z = (minZ + maxZ) / 2;
    this.scale = Math.max(LEAST_SCALE, Math.min(across, down, FIT.mostScale));
  }

  /** This is the greatest of 1, 2, 5, 10, 20... metres that fits in so many pixels. */
  roundMetres(pixels: number): number {
    const metres = pixels / this.scale;
    const power = 10 ** Math.floor(Math.log10(metres));
    return power * ([5, 2].find((digit) => digit * power <= metres) ?? 1);
  }
}
