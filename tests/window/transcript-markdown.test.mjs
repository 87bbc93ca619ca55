import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { after } from 'node:test';
import { openNewChat, reachesEnd, transcriptOf } from './chat-support.mjs';
import { eventually, sharedWindow } from './harness/index.mjs';
import { fenced, numbered, pasted } from './transcript-support.mjs';

const listener = createServer((_, response) => response.end()).listen(0, '127.0.0.1');
await once(listener, 'listening');
const host = `127.0.0.1:${listener.address().port}`;
let connections = 0;
listener.on('connection', () => connections++);
after(() => listener.close());

const test = sharedWindow({ clis: ['claude'], pace: 15 });

async function replyWith(app, markdown, verb = 'TEXT') {
  app.model.setScript([{ when: 'Go on', steps: [`${verb} ${markdown}`] }]);
  const id = await openNewChat(app, { text: 'Go on' });
  const reply = transcriptOf(app).role('article', 'Reply');
  if (verb === 'TEXT') await reply.role('button', 'Copy reply').visible();
  return { id, reply };
}

test('tables, tasks and coloured code are drawn, and code and replies are copied', async (app) => {
  const code = 'fn main() {\n    let tag = "<b>";\n}';
  const inList = fenced('rust', code).replaceAll('\n', '\n   ');
  const markdown = `|Try|Failed|\n|-|-|\n|3|41|\n\n- [x] Found\n- [ ] Fixed\n\n1. Run:\n   ${inList}`;
  const { reply } = await replyWith(app, markdown);
  assert.deepEqual(await reply.role('cell').texts(), ['3', '41']);
  assert.equal(await reply.role('checkbox').count(), 2);
  assert.equal(await reply.role('checkbox', undefined, { checked: true }).count(), 1);
  await eventually(async () =>
    assert.deepEqual(await reply.css('.hljs-keyword').texts(), ['fn', 'let']),
  );
  await reply.role('button', 'Copy code').click();
  assert.equal(await pasted(app), code);
  await reply.role('button', 'Copy reply').click();
  assert.equal(await pasted(app), markdown);
});

test('what has streamed in is not drawn again, even when the reply is stored', async (app) => {
  await app.evaluate(() => {
    const drawn = (window.drawn = { openings: new Set(), lengths: new Set() });
    new MutationObserver(() => {
      const prose = document.querySelector('[aria-label="Reply"] .ui-prose');
      if (!prose?.textContent.includes('Paragraph 2.')) return;
      drawn.openings.add(prose.firstElementChild);
      drawn.lengths.add(prose.textContent.length);
    }).observe(document.body, { childList: true, subtree: true });
  });
  const paragraphs = numbered(50, (number) => `🛒 Paragraph ${number}.`);
  const { reply } = await replyWith(app, paragraphs.join('\n\n'));
  assert.deepEqual(await reply.css('p').texts(), paragraphs);
  assert.ok((await app.evaluate(() => window.drawn.lengths.size)) > 1, 'It did not stream.');
  assert.equal(await app.evaluate(() => window.drawn.openings.size), 1);
});

test('a reply that is still arriving moves the view only while that is at the end', async (app) => {
  const gate = join(app.folder('Gate'), 'open');
  const says = (name) => `TEXT ${numbered(60, (number) => `${name} ${number}.`).join('\n\n')}`;
  const steps = [says('Early'), `SHELL until [ -e ${gate} ]; do sleep 0.1; done`, says('Late')];
  app.model.setScript([{ when: 'At length', steps }]);
  await openNewChat(app, { text: 'At length', permission_mode: 'full' });
  const view = transcriptOf(app);
  await view.css('summary', { hasText: 'Running' }).visible();
  await reachesEnd(view);

  await view.press('Home');
  await eventually(async () => assert.equal(await view.evaluate((el) => el.scrollTop), 0));
  writeFileSync(gate, '');
  await view.role('button', 'Copy reply').visible();
  assert.equal(await view.evaluate((el) => el.scrollTop), 0);
  await app.role('button', 'Latest').click();
  await reachesEnd(view);

  // A smooth scroll begins within the end, and a row may grow just then.
  const fromEnd = await view.evaluate(async (el) => {
    el.dispatchEvent(new WheelEvent('wheel', { deltaY: -40 }));
    el.scrollTop -= 2;
    await window.harness.frame();
    el.firstElementChild.lastElementChild.style.paddingBottom = '120px';
    await window.harness.frame();
    await window.harness.frame();
    return el.scrollHeight - el.clientHeight - el.scrollTop;
  });
  assert.ok(fromEnd >= 100, `It was pulled back to ${fromEnd} from the end.`);
  await view.scroll(5);
  await app.role('button', 'Latest').gone();
});

test('a diagram is drawn in either theme, and a broken one shows its source', async (app) => {
  const setTheme = (to) => app.invoke('settings_edit', { edit: { set: 'theme', to } });
  await setTheme('light');
  const sources = ['flowchart LR\n  Cart --> Pay', 'flowchart LR\n  Cart --> -->['];
  const { reply } = await replyWith(app, sources.map((s) => fenced('mermaid', s)).join('\n\n'));
  const picture = reply.role('img', 'Diagram');
  await picture.evaluate((image) => image.decode());
  const light = await picture.attribute('src');
  assert.match(light, /Cart.*Pay/);
  await reply.text(/could not be drawn.*line 2/).visible();
  assert.deepEqual(await reply.css('pre').evaluate((pre) => pre.textContent), sources[1]);

  await setTheme('dark');
  await eventually(async () => assert.notEqual(await picture.attribute('src'), light));
  await reply.role('button', 'Diagram source').click();
  await reply.text('Cart --> Pay').visible();
});

test('a diagram whose fence is still open stays code', async (app) => {
  const open = '```mermaid\nflowchart LR\n  Half --> Way';
  const { id, reply } = await replyWith(
    app,
    `${fenced('mermaid', 'pie\n"A": 1')}\n\n${open}`,
    'SLOW',
  );
  await reply.css('pre', { hasText: 'Half --> Way' }).visible();
  assert.match(await reply.role('img', 'Diagram').attribute('src'), /pie/);
  await app.invoke('agent_stop', { id });
  await reply.text('Interrupted').visible();
  assert.equal(await reply.role('img', 'Diagram').count(), 1);
  await reply.css('pre', { hasText: 'Half --> Way' }).visible();
});

test('a link opens outside the window', async (app) => {
  const opened = join(app.root, 'opened');
  const opener = `#!/bin/sh\nprintf %s "$1" > '${opened}'\n`;
  // It is a link, and writing through it would replace the system's program.
  rmSync(join(app.root, 'bin/xdg-open'), { force: true });
  writeFileSync(join(app.root, 'bin/xdg-open'), opener, { mode: 0o755 });
  const url = `http://${host}/docs?a=1&b=2`;
  const { id, reply } = await replyWith(app, `See [the docs](${url}).`);
  await reply.role('link', 'the docs').click();
  await eventually(() => assert.equal(readFileSync(opened, 'utf8'), url));
  assert.ok((await app.url()).endsWith(id));
});

test('hostile markdown stays text, and nothing in a reply is fetched', async (app) => {
  const tags = [
    '<script>window.ran = true</script>',
    '<img src="x" onerror="window.ran = true">',
    '<style>body { display: none }</style>',
    '<iframe srcdoc="x"></iframe>',
  ];
  const diagram = [
    'flowchart LR',
    `A@{ img: "http://${host}/node.png", label: "Node" }`,
    'B["<img src=x onerror=window.ran=true>"]',
    `click B "http://${host}/click"`,
  ];
  const markdown = [
    ...tags,
    '[script](javascript:window.ran=true) [file](file:///notes.txt) [app](sconce://settings)',
    `![Sales chart](http://${host}/chart.png)`,
    fenced('xml', tags[1]),
    fenced('mermaid', diagram.join('\n')),
  ];
  const { reply } = await replyWith(app, markdown.join('\n\n'));
  await reply.role('img', 'Diagram').evaluate((image) => image.decode());
  await reply.css('.hljs-tag').visible();
  assert.deepEqual((await reply.css('p').texts()).slice(0, 5), [...tags, 'script file app']);
  await reply.role('button', `Load image from ${host}`, { hasText: 'Sales chart' }).visible();
  const live = 'a, script, style, iframe, img:not([alt="Diagram"])';
  assert.equal(await reply.evaluate((el, css) => el.querySelectorAll(css).length, live), 0);
  assert.equal(await app.evaluate(() => 'ran' in window), false);
  assert.equal(connections, 0);
});

test('a reply is drawn once although its long fence shrinks to a widget', async (app) => {
  await app.go('#/chats');
  await transcriptOf(app).gone();
  await app.evaluate(() => {
    const replies = (window.replies = new Set());
    new MutationObserver(() => {
      for (const reply of document.querySelectorAll('[aria-label="Reply"]')) replies.add(reply);
    }).observe(document.body, { childList: true, subtree: true });
  });
  const { reply } = await replyWith(app, fenced('html', `${'<!-- -->\n'.repeat(300)}Small`));
  await reply.css('iframe').visible();
  await reachesEnd(transcriptOf(app));
  assert.equal(await app.evaluate(() => window.replies.size), 1);
});
