import type { Attachment } from 'svelte/attachments';

const AT_END_PX = 12;

/** Keeps a scrolling view at its end as content grows, but only while the person is there. */
export class Follower {
  following = $state(true);
  #view: HTMLElement | undefined;

  /** For the scrolling element, whose one child holds the content. */
  readonly attach: Attachment<HTMLElement> = (view) => {
    this.#view = view;
    let lastTop = view.scrollTop;
    const noteScroll = () => {
      // Content can grow before a scroll is reported, so only going up counts as leaving.
      if (view.scrollHeight - view.clientHeight - view.scrollTop < AT_END_PX) this.following = true;
      else if (view.scrollTop < lastTop) this.following = false;
      lastTop = view.scrollTop;
    };
    const sizes = new ResizeObserver(() => {
      noteScroll();
      if (this.following) this.toEnd();
    });
    // A row that the person opens must stay where it is.
    const noteClick = ({ target }: MouseEvent) => {
      if (target instanceof Element && target.closest('summary')) this.following = false;
    };
    for (const element of [view, ...view.children]) sizes.observe(element);
    view.addEventListener('scroll', noteScroll);
    view.addEventListener('click', noteClick);
    return () => {
      sizes.disconnect();
      view.removeEventListener('scroll', noteScroll);
      view.removeEventListener('click', noteClick);
    };
  };

  readonly toEnd = (): void => {
    this.following = true;
    if (this.#view) this.#view.scrollTop = this.#view.scrollHeight;
  };

  /** Holds the view still while `grow` adds content above it. */
  async holdStill(grow: () => Promise<unknown>): Promise<void> {
    const view = this.#view;
    if (!view) return;
    const fromEnd = view.scrollHeight - view.scrollTop;
    await grow();
    view.scrollTop = view.scrollHeight - fromEnd;
  }
}
