/** Runs inside the page, once for each load, so it may use nothing from this file's scope. */
export function installHelpers(library) {
  const problems = [];
  window.addEventListener('error', (event) => {
    // Not a fault: a virtual list drew rows while measuring others, and measures them next frame.
    if (event.message.startsWith('ResizeObserver loop')) return;
    problems.push(event.error?.stack ? `${event.message}\n${event.error.stack}` : event.message);
  });
  window.addEventListener('unhandledrejection', ({ reason }) =>
    problems.push(`Unhandled: ${reason?.message ?? JSON.stringify(reason)}`),
  );
  window.addEventListener('securitypolicyviolation', (event) =>
    problems.push(`The CSP's ${event.violatedDirective} blocked ${event.blockedURI}`),
  );

  const seen = { pointerdown: 0, pointerup: 0, wheel: 0, keyup: 0 };
  const count = (event) => {
    if (!['Control', 'Shift', 'Alt'].includes(event.key)) seen[event.type]++;
  };
  const quietly = { capture: true, passive: true };
  for (const type of Object.keys(seen)) window.addEventListener(type, count, quietly);
  window.addEventListener('pointermove', ({ x, y }) => (seen.pointer = { x, y }), quietly);

  const tidy = (text) => text.replace(/\s+/g, ' ').trim();
  const revive = (pattern) =>
    pattern?.source === undefined ? pattern : new RegExp(pattern.source, pattern.flags);
  const contains = (element, pattern) => {
    const text = tidy(element.textContent);
    return typeof pattern === 'string' ? text.includes(pattern) : revive(pattern).test(text);
  };
  const isShown = (element) =>
    element.getClientRects().length > 0 &&
    window.getComputedStyle(element).visibility === 'visible';

  function search(root, { css, role, name, label, placeholder, text, ...state }) {
    if (css) return [...root.querySelectorAll(css)];
    if (role)
      return library.queryAllByRole(root, role, { ...state, name: revive(name), hidden: true });
    if (label) return library.queryAllByLabelText(root, revive(label));
    if (placeholder) return library.queryAllByPlaceholderText(root, revive(placeholder));
    const holders = [...root.querySelectorAll('*')].filter((element) => contains(element, text));
    return holders.filter((holder) => !holders.some((other) => other.parentElement === holder));
  }

  const resolve = (steps) =>
    steps.reduce(
      (found, { nth, hasText, ...query }) => {
        if (nth !== undefined) return found.length > 0 ? [found.at(nth)].filter(Boolean) : [];
        const matches = [...new Set(found.flatMap((root) => search(root, query)))].filter(isShown);
        return hasText === undefined
          ? matches
          : matches.filter((element) => contains(element, hasText));
      },
      [document.body],
    );

  const sketch = (element) =>
    element
      ? tidy(element.cloneNode().outerHTML).slice(0, 160) + tidy(element.textContent).slice(0, 60)
      : 'nothing';

  function only(steps) {
    const found = resolve(steps);
    if (found.length === 1) return found[0];
    throw new Error(
      `${found.length} visible elements match.\n${found.slice(0, 5).map(sketch).join('\n')}`,
    );
  }

  // A window that is hidden or covered draws no frames.
  const frame = () => new Promise((done) => (requestAnimationFrame(done), setTimeout(done, 250)));

  /** Where a pointer reaches the element, once it has stopped moving. */
  async function aim(steps, { at = [0.5, 0.5], force = false }) {
    const element = only(steps);
    const point = () => {
      const { left, top, width, height } = element.getBoundingClientRect();
      return { x: Math.round(left + width * at[0]), y: Math.round(top + height * at[1]) };
    };
    const onTop = () => document.elementFromPoint(point().x, point().y);
    if (!force && !element.contains(onTop()))
      element.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
    const before = point();
    await frame();
    if (!element.isConnected || before.x !== point().x || before.y !== point().y)
      throw new Error('It is moving.');
    if (force) return before;
    if (element.matches(':disabled, [aria-disabled="true"]')) throw new Error('It is disabled.');
    const reached = element.contains(onTop()) || onTop()?.closest('label')?.control === element;
    if (!reached) throw new Error(`It is covered by ${sketch(onTop())}`);
    return before;
  }

  window.harness = { problems, seen, resolve, only, aim, frame, tidy };
}
