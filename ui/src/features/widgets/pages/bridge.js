// Runs first in every widget. It is a convenience and guards nothing: the widget can undo all of it.
(() => {
  const root = document.documentElement;
  const tell = (message) => parent.postMessage(message, '*');

  function wear({ dark, colours }) {
    root.classList.toggle('dark', dark);
    root.style.colorScheme = dark ? 'dark' : 'light';
    for (const [name, colour] of Object.entries(colours)) root.style.setProperty(name, colour);
  }

  const reads = new Map();
  let lastRead = 0;
  window.wickReadFile = (path) =>
    new Promise((resolve, reject) => {
      reads.set(++lastRead, { resolve, reject });
      tell({ type: 'wick-file-req', reqId: lastRead, path: String(path) });
    });

  addEventListener('message', ({ source, data }) => {
    if (source !== parent) return;
    if (data.type === 'wick-theme') wear(data.theme);
    if (data.type !== 'wick-file-resp') return;
    const read = reads.get(data.reqId);
    reads.delete(data.reqId);
    if (data.ok) read?.resolve(data.content);
    else read?.reject(new Error(data.error));
  });

  addEventListener('keydown', (event) => {
    if (event.key === 'Escape' && !event.defaultPrevented) tell({ type: 'wick-escape' });
  });

  let before = {};
  function fit() {
    const now = { content: Math.ceil(root.getBoundingClientRect().height), frame: innerHeight };
    // Content that is sized by the frame, as with `100vh`, would push it taller for ever.
    const followsFrame = now.content - now.frame === before.content - before.frame;
    const changed = now.content !== before.content && !followsFrame;
    before = now;
    const scrollbar = now.frame - root.clientHeight;
    const height =
      scrollbar + (root.scrollHeight > root.clientHeight ? root.scrollHeight : now.content);
    if (changed) tell({ type: 'wick-artifact-height', height });
  }
  addEventListener('DOMContentLoaded', () => {
    fit();
    new ResizeObserver(fit).observe(root);
    addEventListener('resize', fit);
  });

  // The frame's name carries the first theme, so that nothing is drawn without one.
  wear(JSON.parse(window.name));
})();
