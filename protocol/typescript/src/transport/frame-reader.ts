import { MAX_SERVER_FRAME_BYTES, PREFIX_BYTES } from '../codec.js';
import { ProtocolError } from '../errors.js';

/** This cuts a byte stream into frames, copying each byte once. */
export class FrameReader {
  readonly #prefix = new Uint8Array(PREFIX_BYTES);
  /** This is the prefix until that is whole, and then the frame. */
  #target = this.#prefix;
  #filled = 0;

  /** These are the frames that these bytes complete, each with its size prefix. */
  *read(bytes: Uint8Array): Generator<Uint8Array> {
    for (let used = 0; used < bytes.length;) {
      const part = bytes.subarray(used, used + this.#target.length - this.#filled);
      this.#target.set(part, this.#filled);
      this.#filled += part.length;
      used += part.length;
      if (this.#target === this.#prefix && this.#filled === PREFIX_BYTES) this.#startFrame();
      if (this.#filled === this.#target.length) yield this.#takeFrame();
    }
  }

  #startFrame(): void {
    const size = new DataView(this.#prefix.buffer).getUint32(0, true);
    if (size > MAX_SERVER_FRAME_BYTES) {
      throw new ProtocolError(`a frame claims ${size} bytes: is this Mobmind's game port?`);
    }
    this.#target = new Uint8Array(PREFIX_BYTES + size);
    this.#target.set(this.#prefix);
  }

  #takeFrame(): Uint8Array {
    const frame = this.#target;
    this.#target = this.#prefix;
    this.#filled = 0;
    return frame;
  }
}
