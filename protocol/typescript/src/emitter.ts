type Listener<T> = (value: T) => void;

/** These are typed callbacks. `Events` maps each name to the value that its listeners get. */
export class Emitter<Events> {
  // This is made on demand, since most of a world's mobs have no listener. Each list is replaced
  // rather than changed, so that a listener may add or remove others.
  #listeners?: Map<keyof Events, readonly Listener<never>[]>;

  /** This returns a function that removes the listener. */
  on<Name extends keyof Events>(name: Name, listener: Listener<Events[Name]>): () => void {
    this.#listeners ??= new Map();
    this.#listeners.set(name, [...(this.#listeners.get(name) ?? []), listener]);
    return () => this.off(name, listener);
  }

  off<Name extends keyof Events>(name: Name, listener: Listener<Events[Name]>): void {
    const others = this.#listeners?.get(name)?.filter((other) => other !== listener);
    if (others) this.#listeners?.set(name, others);
  }

  /** @internal */
  emit<Name extends keyof Events>(name: Name, value: Events[Name]): void {
    const listeners = this.#listeners?.get(name);
    if (!listeners) return;
    for (const listener of listeners) {
      try {
        listener(value as never);
      } catch (error) {
        // The error is reported as uncaught, but later, so that it cannot leave a batch half
        // applied.
        queueMicrotask(() => {
          throw error;
        });
      }
    }
  }
}
