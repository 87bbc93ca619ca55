import type { AppError, Topic } from '../bindings';
import { onChange } from './changes';
import { toAppError } from './errors';

/**
 * A command's answer, fetched again when state that `fetch` reads changes or the engine reports a
 * change. The last value stays meanwhile, so wrap a component in `{#key}` when its subject changes.
 */
export class Live<T> {
  value = $state.raw<T>();
  error = $state.raw<AppError>();

  readonly #fetch: () => Promise<T>;
  #asked = 0;
  #shown = 0;

  /** Call while a component is set up: it stops with that component. */
  constructor(fetch: () => Promise<T>, concerns: (topic: Topic) => boolean = () => false) {
    this.#fetch = fetch;
    $effect(() => {
      void this.refresh();
    });
    $effect(() => onChange(concerns, () => this.refresh()));
  }

  async refresh(): Promise<void> {
    const request = ++this.#asked;
    const outcome = await this.#fetch().then(
      (value) => ({ value, error: undefined }),
      (thrown: unknown) => ({ value: this.value, error: toAppError(thrown) }),
    );
    // Answers can overtake each other.
    if (request < this.#shown) return;
    this.#shown = request;
    this.value = outcome.value;
    this.error = outcome.error;
  }
}
