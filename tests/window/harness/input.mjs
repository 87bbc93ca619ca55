import { waitFor } from './wait.mjs';

// The X names of keys that the DOM spells differently.
const KEYS = {
  Backspace: 'BackSpace',
  Enter: 'Return',
  Space: 'space',
  PageUp: 'Prior',
  PageDown: 'Next',
  ArrowLeft: 'Left',
  ArrowUp: 'Up',
  ArrowRight: 'Right',
  ArrowDown: 'Down',
  ContextMenu: 'Menu',
};
const MODIFIERS = ['Control', 'Shift', 'Alt'];

function keyName(name) {
  if (name.length === 1) return `0x${name.charCodeAt(0).toString(16)}`;
  return KEYS[name] ?? name;
}

/**
 * The real mouse and keyboard; WebKit's WebDriver loses Shift and never releases the right button.
 * Points are `{x, y}` in the page. Each action returns once the page has seen it.
 */
export class Input {
  #page;
  #screen;
  #window;
  #menuBarHeight;
  #position = { x: 0, y: 0 };

  constructor(page, screen, window, menuBarHeight) {
    this.#page = page;
    this.#screen = screen;
    this.#window = window;
    this.#menuBarHeight = menuBarHeight;
  }

  #seen() {
    return this.#page.evaluate(() => window.harness.seen);
  }

  /** A native menu or dialog may take the input instead, so running out of time is no failure. */
  async #untilSeen(hasArrived) {
    await waitFor('input', async () => hasArrived(await this.#seen()), { timeout: 3000 }).catch(
      () => {},
    );
  }

  async #send(command, event, times = 1) {
    const before = (await this.#seen())[event];
    await this.#screen.xdotool(...command);
    await this.#untilSeen((seen) => seen[event] >= before + times);
  }

  async move(point) {
    const [x, y] = [point.x, point.y].map(Math.round);
    const isThere = x === this.#position.x && y === this.#position.y;
    this.#position = { x, y };
    await this.#screen.xdotool(
      'mousemove',
      '--window',
      this.#window,
      '--',
      x,
      y + this.#menuBarHeight,
    );
    if (!isThere) await this.#untilSeen(({ pointer }) => pointer?.x === x && pointer?.y === y);
  }

  /** Moves in steps, and lets the page draw after each. */
  async glide(to, steps) {
    const from = this.#position;
    for (let step = 1; step <= steps; step++) {
      const along = (axis) => from[axis] + ((to[axis] - from[axis]) * step) / steps;
      await this.move({ x: along('x'), y: along('y') });
      await this.#page.evaluate(() => window.harness.frame());
    }
  }

  /** Clicks without waiting for the page, which sees nothing of what lands in a frame. */
  async clickUnseen({ x, y }) {
    this.#position = { x: Math.round(x), y: Math.round(y) };
    const at = [this.#position.x, this.#position.y + this.#menuBarHeight];
    await this.#screen.xdotool('mousemove', '--window', this.#window, ...at, 'click', 1);
  }

  down() {
    return this.#send(['mousedown', 1], 'pointerdown');
  }

  up() {
    return this.#send(['mouseup', 1], 'pointerup');
  }

  /** `button` is the DOM's: 0 left, 1 middle, 2 right. */
  async click(point, button = 0, times = 1) {
    await this.move(point);
    await this.#send(['click', '--repeat', times, '--delay', 10, button + 1], 'pointerup', times);
  }

  /** Turns the wheel by notches: down and right are positive. */
  async wheel(point, down, right = 0) {
    await this.move(point);
    for (const [notches, button] of [
      [down, down < 0 ? 4 : 5],
      [right, right < 0 ? 6 : 7],
    ]) {
      if (notches !== 0)
        await this.#send(['click', '--repeat', Math.abs(notches), '--delay', 10, button], 'wheel');
    }
  }

  /** Each chord is in the DOM's spelling, such as `Enter`, `a` or `Control+Shift+z`. */
  async press(...chords) {
    for (const chord of chords) {
      const names = chord.split(/\+(?=.)/);
      const spelled = names.map((name) =>
        MODIFIERS.includes(name) ? name.toLowerCase() : keyName(name),
      );
      await this.#send(['key', spelled.join('+')], 'keyup');
    }
  }

  /** What the virtual keyboard has no key for is inserted, as an input method would. */
  async type(text) {
    for (const [run, plain] of text.matchAll(/([ -~]+)|\n|[^ -~\n]+/g)) {
      if (plain) await this.#send(['type', '--delay', 4, '--', run], 'keyup', run.length);
      else if (run === '\n') await this.press('Enter');
      else
        await this.#page.evaluate((text) => document.execCommand('insertText', false, text), run);
    }
  }
}
