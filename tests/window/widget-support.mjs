import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { after } from 'node:test';
import { openNewChat } from './chat-support.mjs';
import { eventually, waitFor } from './harness/index.mjs';

const TLS_HANDSHAKE = 0x16;
const servers = [];
after(() => servers.forEach((server) => server.close()));

/** A loopback port that counts connections and TLS hellos, and hangs up, after `answer` if there is one. */
export async function listener(answer) {
  const seen = { connections: 0, hellos: 0 };
  const server = createServer((socket) => {
    seen.connections += 1;
    socket.unref().on('error', () => socket.destroy());
    socket.once('data', (bytes) => {
      if (bytes[0] === TLS_HANDSHAKE) seen.hellos += 1;
      socket.end(answer);
    });
  });
  servers.push(server);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  seen.host = `localhost:${server.address().port}`;
  seen.url = `https://${seen.host}/`;
  return seen;
}

export const fence = (tag, body) => `\`\`\`${tag}\n${body}\n\`\`\``;

/** HTML that runs `script(...args)` and tells the page what it gave. */
export const running = (script, ...args) => `<script>
  addEventListener('DOMContentLoaded', async () =>
    parent.postMessage({ result: await (${script})(...${JSON.stringify(args)}) }, '*'));
</script>`;

let replies = 0;

/** Opens a new chat, in which the real CLI takes these steps. */
export async function chatWith(app, project, ...steps) {
  await app.evaluate(() => {
    window.results = [];
    window.onmessage = ({ data }) => data?.result && window.results.push(data.result);
  });
  const text = `Request number ${++replies}.`;
  app.model.setScript([{ when: text, steps }]);
  return openNewChat(app, { project: project.id, text });
}

export const resultsOf = (app, count) =>
  waitFor(`${count} widgets to report`, () =>
    app.evaluate((count) => window.results.length >= count && window.results, count),
  );

export async function setPolicy(app, project, changes) {
  const { form } = await app.invoke('widget_setup', { project: project.id });
  await app.invoke('widget_setup_save', {
    project: project.id,
    form: { ...form, overrides: true, ...changes },
  });
}

/** Stands in for the browser. Gives a way to read the links that it was handed. */
export function recordOpenedLinks(app) {
  const [opener, opened] = [join(app.root, 'bin/xdg-open'), join(app.root, 'opened')];
  rmSync(opener, { force: true });
  writeFileSync(opened, '');
  writeFileSync(opener, `#!/bin/sh\nprintf '%s\\n' "$1" >> '${opened}'\n`, { mode: 0o755 });
  return () => readFileSync(opened, 'utf8').split('\n').slice(0, -1);
}

export const hasHeight = (frame, height) =>
  eventually(async () => assert.equal(await frame.evaluate((el) => el.offsetHeight), height));

/** Clicks near the top of a frame's content, once it has this height and stands still. */
export async function clickInto(app, frame, height) {
  await hasHeight(frame, height);
  let before;
  const { x, y, width } = await waitFor('the frame to stand still', async () => {
    const [earlier, now] = [before, await frame.box()];
    before = now;
    return earlier?.y === now.y && now;
  });
  await app.input.clickUnseen({ x: x + width / 2, y: y + 30 });
}
