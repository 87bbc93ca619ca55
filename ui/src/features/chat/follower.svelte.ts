import type { Attachment } from 'svelte/attachments';

const AT_END_PX = 8;

const measure = (view: HTMLElement) => ({
  top: view.scrollTop,
  range: view.scrollHeight - view.clientHeight,
});

/** Keeps a scrolling view at its end as content grows, but only while the person is there. */
export class Follower {
  following = $state(true);
  #view: HTMLElement | undefined;
  #last = { top: 0, range: 0 };
  #wheeledUp = false;
  readonly #onbrowse: (top: number) => void;

  /** `onbrowse` hears of each scroll away from the end. */
  constructor(onbrowse: (top: number) => void) {
    this.#onbrowse = onbrowse;
  }

  /** For the scrolling element, whose one child holds the content. */
  readonly attach: Attachment<HTMLElement> = (view) => {
    this.#view = view;
    const sizes = new ResizeObserver(() => {
      // A widget that grows as the person uses it must stay under their pointer.
      if (document.activeElement?.matches('iframe')) this.following = false;
      this.#notePlace(view);
      if (this.following) this.toEnd();
    });
    for (const element of [view, ...view.children]) sizes.observe(element);

    const listeners = new AbortController();
    const options = { signal: listeners.signal, passive: true };
    view.addEventListener('scroll', () => this.#noteScroll(view), options);
    view.addEventListener('wheel', ({ deltaY }) => (this.#wheeledUp = deltaY < 0), options);
    view.addEventListener('click', (click) => this.#noteClick(click), options);
    return () => {
      sizes.disconnect();
      listeners.abort();
    };
  };

  readonly toEnd = (): void => {
    this.following = true;
    if (!this.#view) return;
    this.#view.scrollTop = this.#view.scrollHeight;
    this.#last = measure(this.#view);
  };

  #notePlace(view: HTMLElement): void {
    const now = measure(view);
    const wentUp = now.top < this.#last.top;
    // Content that shrinks and grows again also moves the view up, and that is not leaving.
    const byHand = this.#wheeledUp || now.range === this.#last.range;
    if (now.range - now.top < AT_END_PX) this.following = true;
    else if (wentUp && byHand) this.following = false;
    if (wentUp) this.#wheeledUp = false;
    this.#last = now;
  }

  #noteScroll(view: HTMLElement): void {
    this.#notePlace(view);
    if (!this.following) this.#onbrowse(view.scrollTop);
  }

  /** A row, a file or a source that the person opens must stay where it is. */
  #noteClick({ target }: MouseEvent): void {
    if (target instanceof Element && target.closest('summary, [aria-pressed]'))
      this.following = false;
  }
}
