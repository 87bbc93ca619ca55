import type { AppError, Page, Slice, Topic } from '../bindings';
import { Live } from './live.svelte';

const PAGE_SIZE = 50;

/** The start of a long list, kept current like a `Live`, and made longer on demand. */
export class Paged<T> {
  #limit = $state(PAGE_SIZE);
  readonly #live: Live<Page<T>>;

  /** Call while a component is set up: it stops with that component. */
  constructor(fetch: (slice: Slice) => Promise<Page<T>>, concerns: (topic: Topic) => boolean) {
    this.#live = new Live(() => fetch({ offset: 0, limit: this.#limit }), concerns);
  }

  /** Nothing until the first answer. */
  get value(): Page<T> | undefined {
    return this.#live.value;
  }

  get error(): AppError | undefined {
    return this.#live.error;
  }

  more(): void {
    const page = this.value;
    if (page && page.items.length < page.total) this.#limit = page.items.length + PAGE_SIZE;
  }

  refresh(): Promise<void> {
    return this.#live.refresh();
  }
}
