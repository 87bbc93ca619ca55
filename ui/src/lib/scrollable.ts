import type { Attachment } from 'svelte/attachments';

/** Lets the keyboard reach a box while it overflows and holds no control. WebKit does not by itself. */
export const scrollable: Attachment<HTMLElement> = (box) => {
  const observer = new ResizeObserver(() => {
    const overflows = box.scrollWidth > box.clientWidth || box.scrollHeight > box.clientHeight;
    if (overflows && !box.querySelector('a, button, input, textarea')) box.tabIndex = 0;
    else box.removeAttribute('tabindex');
  });
  observer.observe(box);
  return () => observer.disconnect();
};
