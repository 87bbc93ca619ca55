import { attempt } from './attempt';

/** A value to bind a control to. A change shows at once, and goes back with a toast if refused. */
export class Optimistic<T> {
  #pending = $state.raw<{ value: T }>();
  #writes: Promise<unknown> = Promise.resolve();
  readonly #saved: () => T;
  readonly #save: (value: T) => Promise<unknown>;

  /** `save` resolves once `saved` gives the new value. */
  constructor(saved: () => T, save: (value: T) => Promise<unknown>) {
    this.#saved = saved;
    this.#save = save;
  }

  get value(): T {
    return this.#pending ? this.#pending.value : this.#saved();
  }

  set value(value: T) {
    const change = { value };
    this.#pending = change;
    this.#writes = this.#writes.then(async () => {
      await attempt(() => this.#save(value));
      if (this.#pending === change) this.#pending = undefined;
    });
  }
}
