import type { Camera } from './camera.js';
import type { Pen } from './pen.js';
import type { Sprite } from './scene.js';

function packed(colour: string): number {
  const rgb = [1, 3, 5].map((start) => parseInt(colour.slice(start, start + 2), 16));
  return new Uint32Array(Uint8Array.of(...rgb, 255).buffer)[0];
}

/**
 * This draws a crowd as one picture, whose pixels it sets itself: a call for each mob costs far
 * more.
 */
export class Dots {
  readonly #canvas = document.createElement('canvas');
  #image = new ImageData(1, 1);

  draw(pen: Pen, { width, height, scale }: Camera, groups: [string, Sprite[]][]): void {
    if (this.#image.width !== width || this.#image.height !== height) {
      this.#image = new ImageData(width, height);
      Object.assign(this.#canvas, { width, height });
    }
    const pixels = new Uint32Array(this.#image.data.buffer).fill(0);
    const size = Math.max(2, Math.min(4, Math.round(scale * 0.6)));
    for (const [colour, sprites] of groups) {
      const pixel = packed(colour);
      for (const { x, y } of sprites) {
        const left = Math.round(x - size / 2);
        const top = Math.round(y - size / 2);
        if (left < 0 || top < 0 || left + size > width || top + size > height) continue;
        for (let row = top; row < top + size; row++) {
          for (let column = left; column < left + size; column++)
            pixels[row * width + column] = pixel;
        }
      }
    }
    this.#canvas.getContext('2d')?.putImageData(this.#image, 0, 0);
    pen.imageSmoothingEnabled = false;
    pen.drawImage(this.#canvas, 0, 0);
    pen.imageSmoothingEnabled = true;
  }
}
