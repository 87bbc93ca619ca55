import type { Attachment } from 'svelte/attachments';

/** Lets the keyboard reach a box while it overflows and holds no control. WebKit does not by itself. */
export const scrollable: Attachment<HTMLElement> = (box) => {
  function offer(overflows: () => boolean) {
    if (!box.querySelector('a, button, input, textarea') && overflows()) box.tabIndex = 0;
    else box.removeAttribute('tabindex');
  }
  const measure = () =>
    offer(() => box.scrollWidth > box.clientWidth || box.scrollHeight > box.clientHeight);
  const size = new ResizeObserver(measure);

  // Measuring now would force a layout, so the box counts as overflowing until the next frame.
  // A dialog cannot wait: it picks its first focus before then.
  function measureSoon() {
    if (box.closest('[role=dialog]')) measure();
    else offer(() => true);
    size.unobserve(box);
    size.observe(box);
  }

  // New text or a late font can overflow a box without changing its size.
  const content = new MutationObserver(measureSoon);
  content.observe(box, { childList: true, characterData: true, subtree: true });
  document.fonts.addEventListener('loadingdone', measureSoon);
  measureSoon();
  return () => {
    size.disconnect();
    content.disconnect();
    document.fonts.removeEventListener('loadingdone', measureSoon);
  };
};
