import { execFileSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { WINDOW_TITLE } from './app.mjs';
import { Program } from './processes.mjs';
import { waitFor } from './wait.mjs';

const SOURCE = fileURLToPath(new URL('other-app.c', import.meta.url));
const TITLE = 'Other app';

function compiled(folder) {
  const binary = join(folder, 'other-app');
  if (!existsSync(binary)) {
    const flags = execFileSync('pkg-config', ['--cflags', '--libs', 'gtk+-3.0']);
    execFileSync('cc', [SOURCE, '-o', binary, ...String(flags).trim().split(/\s+/)]);
  }
  return binary;
}

/** Runs `body` while another program offers `contents`, by MIME type, to a paste or a drop. */
export async function whileOffered(app, contents, body) {
  const args = Object.entries(contents).flatMap(([type, content], place) => {
    const file = join(app.root, `offered-${place}`);
    writeFileSync(file, content);
    return [type, file];
  });
  const env = { DISPLAY: app.screen.display, HOME: app.home, NO_AT_BRIDGE: '1' };
  const program = new Program(compiled(app.root), args, env);
  try {
    await program.waitFor('its window', () => app.screen.find(TITLE));
    await body();
  } finally {
    await program.stop();
    await app.screen.gone(TITLE);
  }
}

/** What a file manager offers. */
export const asFiles = (...paths) => ({
  'text/uri-list': paths.map((path) => `${pathToFileURL(path)}\r\n`).join(''),
  UTF8_STRING: paths.join('\n'),
});

/** Drags what is on offer over the app's window, and lets go once `hint` shows. */
export async function dropOffered(app, hint) {
  const { screen } = app;
  const [from, to] = [await screen.window(TITLE), await screen.window(WINDOW_TITLE)];
  await screen.xdotool('mousemove', '--window', from, 10, 10, 'mousedown', 1);
  try {
    let moves = 0;
    await waitFor('the window to take the drag', async () => {
      await screen.xdotool('mousemove', '--window', to, 500 + (moves++ % 20), 300);
      return moves > 3 && (await hint.count()) > 0;
    });
  } finally {
    await screen.xdotool('mouseup', 1);
  }
}
