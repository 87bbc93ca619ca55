import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createProject, openNewChat, send, transcriptOf } from './chat-support.mjs';
import { eventually, sharedWindow } from './harness/index.mjs';

const test = sharedWindow({ clis: ['claude'] });

const CART = 'export function total(items) {\n  let sum = 0;\n  return sum;\n}\n';
const panelOf = (app) => app.role('complementary', 'Changes');

function commit(cwd, files) {
  for (const [name, content] of Object.entries(files)) writeFileSync(join(cwd, name), content);
  const author = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'First']])
    execFileSync('git', [...author, ...args], {
      cwd,
      env: { PATH: process.env.PATH },
      stdio: 'pipe',
    });
}

async function openChanges(app, name) {
  const { id: project, path } = await createProject(app, name, {
    permission_mode: 'full',
  });
  const id = await openNewChat(app, { project, text: 'Hello' });
  await app.text('You said: Hello').visible();
  await app.role('button', 'Changes').click();
  return { id, path, panel: panelOf(app) };
}

test('the panel follows the folder, and a turn’s end brings its files to the top', async (app) => {
  const { path, panel } = await openChanges(app, 'Shop');
  const refresh = () => panel.role('button', 'Refresh the changes').click();
  await panel.text('No git repository').visible();
  commit(path, { 'cart.js': CART, 'logo.png': '\0old' });
  await refresh();
  await panel.text('Nothing has changed').visible();

  writeFileSync(join(path, 'cart.js'), CART.replace('return sum', 'return "<b>sum</b>"'));
  writeFileSync(join(path, 'logo.png'), '\0new');
  await send(app, `WRITE ${join(path, 'tax.js')} export const RATE = 0.2;`);
  await panel.role('group', 'tax.js').text('export const RATE = 0.2;').visible();
  await panel.role('group', 'tax.js').text('This chat').visible();
  await panel.role('group', 'cart.js').text('return "<b>sum</b>";').visible();
  await panel.text('A binary file (4 bytes).').visible();
  const order = (el) => [...el.querySelectorAll('[role=group]')].map((file) => file.ariaLabel);
  assert.deepEqual(await panel.evaluate(order), ['tax.js', 'cart.js', 'logo.png']);

  const toggle = app.role('button', 'Changes');
  const counts = (text) =>
    eventually(async () => assert.deepEqual(await toggle.css('.numeric').texts(), text));
  await counts(['+2', '−1']);
  await toggle.click();
  await send(app, `WRITE ${join(path, 'fee.js')} export const FEE = 1;`);
  await counts(['+3', '−1']);
  await toggle.click();

  writeFileSync(join(path, '.git/index'), 'damaged');
  await refresh();
  await panel.text('Git said:').visible();
  await app.role('button', 'Notes').click();
  await panel.gone();
});

test('comments survive navigation and a changed line, and go as one message', async (app) => {
  const { id, path, panel } = await openChanges(app, 'Review');
  const change = async (words) => {
    writeFileSync(join(path, 'cart.js'), CART.replace('return sum', words));
    await panel.role('button', 'Refresh the changes').click();
    await panel.role('group', 'cart.js').text(words).visible();
  };
  commit(path, { 'cart.js': CART });
  await change('return 0');
  await panel.role('button', 'Comment on removed line 3').click();
  await app.type('Keep this.');
  await app.press('Escape');
  await app.press('ArrowDown');
  await app.press('Enter');
  await panel.role('textbox', 'Your comment on line 3').visible();
  await app.type('Why zero?');
  await panel.role('button', 'Comment on line 1').click();
  await app.type('Never mind');
  await panel.role('button', 'Remove the comment on cart.js:1').click();

  await app.go('#/chats');
  await panel.gone();
  await app.go(`#/session/${id}`);
  await app.role('button', 'Changes').click();
  assert.equal(await panel.role('textbox', 'Your comment on line 3').value(), 'Why zero?');
  await change('return 1');
  await panel.role('textbox', 'Your comment on line 3').gone();
  const moved = panel.role('textbox', 'Your comment on cart.js:3').last();
  assert.equal(await moved.value(), 'Why zero?');
  await moved.press('Control+a', 'Backspace');
  await app.type('Why zero?');
  await panel.role('button', 'Send 2 comments to the agent').click();
  await panel.role('list', 'Comments to send').gone();
  await transcriptOf(app).role('article', 'Sent message', { hasText: 'Why zero?' }).visible();
  const message = [
    'My comments on the uncommitted changes:',
    '`cart.js`, removed line 3: `return sum;`\nKeep this.',
    '`cart.js`, line 3: `return 0;`\nWhy zero?',
  ].join('\n\n');
  await eventually(() =>
    assert.ok(app.model.requests.at(-1).messages.some(({ text }) => text.includes(message))),
  );
});
