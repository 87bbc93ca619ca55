import assert from 'node:assert/strict';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import {
  createProject,
  messageBox,
  openNewChat,
  reachesEnd,
  send,
  transcriptOf,
} from './chat-support.mjs';
import { descendantsOf, eventually, sharedWindow } from './harness/index.mjs';

const processes = (app, command) =>
  descendantsOf(app.process.pid).filter(({ name }) => name.startsWith(command));

const test = sharedWindow({ clis: ['claude'] }, async (app) => {
  const { running, queued } = await app.invoke('pool_status');
  for (const { id } of [...queued, ...running]) await app.invoke('agent_end', { id });
  await app.go('#/chats');
  await eventually(() => assert.deepEqual(processes(app, 'claude'), []));
});

test('the composer keeps its text through IME, navigation and a refusal', async (app) => {
  const { id } = await createProject(app, 'Drafts', { provider: 'codex/codex' });
  await app.go(`#/project/${id}`);
  await app.text('This project’s default, Codex, is unavailable').visible();
  await app.role('combobox', 'Provider', { hasText: 'Claude' }).visible();

  await messageBox(app).fill('你好');
  // WebKit reports the Enter that confirms a candidate with this code, after the composition ends.
  await messageBox(app).evaluate((box) => {
    const key = { key: 'Enter', keyCode: 229, bubbles: true, cancelable: true };
    box.dispatchEvent(new KeyboardEvent('keydown', key));
  });
  await messageBox(app).press('Shift+Enter');
  await app.type('world');
  await app.go('#/chats');
  await messageBox(app).gone();
  await app.go(`#/project/${id}`);
  assert.equal(await messageBox(app).value(), '你好\nworld');
  assert.equal((await app.invoke('project_get', { id })).chats, 0);

  await app.invoke('preset_create', { name: 'brief', text: 'Be brief.' });
  await app.choose(app.role('combobox', 'Preset'), 'brief');
  await app.invoke('preset_delete', { name: 'brief' });
  await app.role('button', 'Send').click();
  await app.role('group', 'Composer').role('alert', undefined, { hasText: 'brief' }).visible();
  assert.equal(await messageBox(app).value(), '你好\nworld');

  await app.choose(app.role('combobox', 'Preset'), 'default');
  await app.role('button', 'Send').click();
  await transcriptOf(app).text('You said: 你好').visible();
  assert.equal(
    await transcriptOf(app)
      .css('.bubble')
      .evaluate((el) => el.textContent),
    '你好\nworld',
  );
  assert.equal((await app.invoke('project_get', { id })).provider, 'codex/codex');
  await app.go(`#/project/${id}`);
  await transcriptOf(app).gone();
  assert.equal(await messageBox(app).value(), '');
});

test('a CLI that dies mid-turn leaves its words, an error and the draft', async (app) => {
  await openNewChat(app, { text: 'SLOW Half a thought' });
  const reply = transcriptOf(app).role('article', 'Reply', { hasText: 'Half a thought' });
  await reply.visible();
  await messageBox(app).fill('Go on');
  const [cli] = processes(app, 'claude');
  process.kill(cli.pid, 'SIGKILL');

  await transcriptOf(app)
    .role('alert', undefined, { hasText: /claude/i })
    .visible();
  await reply.text('Interrupted').visible();
  assert.equal(await messageBox(app).value(), 'Go on');
  await app.role('button', 'Send').click();
  await transcriptOf(app).text('You said: Go on').visible();
});

test('Retry sends the stopped message, and not one that was discarded after it', async (app) => {
  const id = await openNewChat(app, { text: 'SLOW Apples' });
  await transcriptOf(app).role('article', 'Reply', { hasText: 'Apples' }).visible();
  await send(app, 'Bananas');
  await app.role('button', 'Discard queued').click();
  await transcriptOf(app).text('Discarded 1 message that the agent never got.').visible();
  await app.invoke('agent_stop', { id });
  await app.role('button', 'Retry').click();
  const replies = transcriptOf(app).role('article', 'Reply', {
    hasText: 'Apples',
  });
  await eventually(async () => assert.equal(await replies.count(), 2));
  assert.ok(!JSON.stringify(app.model.requests).includes('Bananas'));
  await app.invoke('agent_stop', { id });
});

test('a chat shows its place in the queue, and a message waits for the turn', async (app) => {
  const { pool } = await app.invoke('overview');
  const setPool = (to) => app.invoke('settings_edit', { edit: { set: 'pool', to } });
  await setPool({ ...pool, max_concurrent: 1 });
  const holder = await openNewChat(app, { text: 'SLOW Holding the slot' });
  await transcriptOf(app).role('article', 'Reply').visible();
  await send(app, 'Never mind');
  const waiting = transcriptOf(app).role('article', 'Sent message', { hasText: 'Never mind' });
  await waiting.text('Queued').visible();
  await app.role('button', 'Discard queued').click();
  await waiting.text('Queued').gone();

  const second = await openNewChat(app, { text: 'Second in' });
  await transcriptOf(app).text('Queued, next in line').visible();
  await openNewChat(app, { text: 'Third in' });
  await transcriptOf(app).text('Queued, number 2 in line').visible();
  await app.invoke('agent_stop', { id: second });
  await transcriptOf(app).text('Queued, next in line').visible();
  await app.invoke('agent_stop', { id: holder });
  await transcriptOf(app).text('You said: Third in').visible();

  await app.go(`#/session/${second}`);
  await transcriptOf(app).text('Not sent').visible();
  await app.role('button', 'Retry').click();
  await transcriptOf(app).text('You said: Second in').visible();
  await setPool(pool);
});

test('a vanished folder is picked again, and the message then goes through', async (app) => {
  const project = await createProject(app, 'Vanishing', { permission_mode: 'full' });
  rmSync(project.path, { recursive: true });
  await openNewChat(app, { text: 'SHELL pwd > where.txt', project: project.id });
  await transcriptOf(app).role('alert', undefined, { hasText: project.path }).visible();
  await transcriptOf(app).text('Not sent').visible();

  const moved = app.folder('Moved');
  await app.role('button', 'Pick the folder again…').click();
  await app.screen.chooseFolder(moved);
  await transcriptOf(app).text('The tool said').visible();
  assert.equal(readFileSync(join(moved, 'where.txt'), 'utf8'), `${moved}\n`);
  assert.equal(existsSync(project.path), false);
  await app.role('button', 'Pick the folder again…').gone();
});

test('a denied command does not run, and a looser mode stops the asking', async (app) => {
  const project = await createProject(app, 'Asking');
  await openNewChat(app, { text: 'SHELL touch denied.txt', project: project.id });
  await app.role('region', 'Permission request').role('button', 'Deny').click();
  await transcriptOf(app).text('Failed').visible();
  await app.role('button', 'Stop').gone();
  assert.equal(existsSync(join(project.path, 'denied.txt')), false);

  await app.choose(app.role('combobox', 'Permissions'), /Full access/);
  await app.role('combobox', 'Permissions', { hasText: 'Full access' }).visible();
  await send(app, 'SHELL touch allowed.txt');
  await eventually(() => assert.ok(existsSync(join(project.path, 'allowed.txt'))));
});

test('a live process lists its background command and owns up to its old folder', async (app) => {
  const from = await createProject(app, 'Before', { permission_mode: 'full' });
  await createProject(app, 'After');
  await openNewChat(app, { text: 'BACKGROUND sleep 600', project: from.id });
  await transcriptOf(app).text('The tool said').visible();
  const sleepers = () => processes(app, 'sleep');
  await eventually(() => assert.equal(sleepers().length, 1));

  await app.role('button', 'Chat actions').click();
  await app.role('menuitem', 'Move to project').click();
  await app.role('menuitem', 'After').click();
  const oldFolder = app.role('status', undefined, { hasText: 'still runs in' });
  assert.ok((await oldFolder.innerText()).includes(from.path));

  await app.role('list', 'Background commands').role('button', /^Stop/).click();
  await app.role('list', 'Background commands').gone();
  await eventually(() => assert.deepEqual(sleepers(), []));
  await app.role('button', 'End process').click();
  await oldFolder.gone();
});

test('the view follows a reply only while it is at the end', async (app) => {
  const lines = Array.from({ length: 80 }, (_, number) => `Paragraph ${number}.`).join('\n\n');
  app.model.setScript([{ when: 'At length', steps: [`TEXT ${lines}`] }]);
  const id = await openNewChat(app, { text: 'At length' });
  const view = transcriptOf(app);
  await view.text('Paragraph 79.').visible();
  await app.role('button', 'Stop').gone();
  await reachesEnd(view);

  await view.scroll(-3);
  await app.role('button', 'Latest').visible();
  await app.invoke('chat_send', { id, text: 'One more' });
  await view.text('You said: One more').visible();
  await app.role('button', 'Stop').gone();
  const [answer, frame] = [await view.text('You said: One more').box(), await view.box()];
  assert.ok(answer.y > frame.y + frame.height);
  await app.role('button', 'Latest').click();
  await reachesEnd(view);
});
