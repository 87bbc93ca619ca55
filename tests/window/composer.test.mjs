import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Board } from './board-support.mjs';
import { createProject, messageBox, openNewChat, send, transcriptOf } from './chat-support.mjs';
import { descendantsOf, eventually, isAlive, sharedWindow, waitFor } from './harness/index.mjs';
import { asFiles, dropOffered, whileOffered } from './harness/other-app.mjs';

const composer = (app) => app.role('group', 'Composer');
const chips = (app) => app.role('list', 'Attached files').css('[title]');
const hasChips = (app, ...names) =>
  eventually(async () => assert.deepEqual(await chips(app).texts(), names));
const reads = (app, text) =>
  eventually(async () => assert.equal(await messageBox(app).value(), text));
const requestWith = (app, text) =>
  waitFor(`the model to get "${text}"`, () =>
    app.model.requests.findLast(
      ({ tools, messages }) => tools.length > 0 && messages.some((m) => m.text.includes(text)),
    ),
  );

function write(folder, name, content = name) {
  const path = join(folder, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

async function openProject(app, name, values) {
  const project = await createProject(app, name, values);
  await app.go(`#/project/${project.id}`);
  await app.placeholder(`Start a chat in ${name}`).click();
  return project;
}

const test = sharedWindow({ clis: ['claude'] }, async (app) => {
  await app.go('#/chats');
  for (const { id } of (await app.invoke('pool_status')).running) {
    await app.invoke('agent_end', { id });
  }
});

test('the model comes from the project, from the list or from a typed id', async (app) => {
  await openProject(app, 'Models', { provider: 'claude/claude', model: 'project-model' });
  const picker = app.role('combobox', 'Model');
  assert.equal(await picker.innerText(), 'project-model');
  await picker.click();
  await app.role('textbox', 'Model id').type('typed-model\n');
  await send(app, 'First words');
  assert.equal((await requestWith(app, 'First words')).model, 'typed-model');
  await transcriptOf(app).text('You said: First words').visible();

  await app.choose(picker, /^Haiku/);
  await app.role('combobox', 'Model', { hasText: 'Haiku' }).visible();
  await send(app, 'Second words');
  assert.match((await requestWith(app, 'Second words')).model, /haiku/);
  await app.choose(picker, 'Default');
  await app.role('combobox', 'Model', { hasText: /^Model$/ }).visible();
});

test('typing starts the agent that gets the message, and leaving ends it', async (app) => {
  const hasChat = (pid) => readFileSync(`/proc/${pid}/environ`).includes('SCONCE_SESSION=');
  const agents = () =>
    descendantsOf(app.process.pid).filter(
      ({ pid, parent }) => parent === app.process.pid && hasChat(pid),
    );
  const onlyAgent = () => waitFor('an agent', () => agents().length === 1 && agents()[0]);
  await waitFor('earlier agents to end', () => agents().length === 0);
  const { id } = await openProject(app, 'Early', { provider: 'claude/claude' });
  await messageBox(app).type('Never');
  const left = await onlyAgent();
  await app.go('#/chats');
  await waitFor('it to end', () => !isAlive(left));

  await app.go(`#/project/${id}`);
  await reads(app, 'Never');
  await messageBox(app).fill('Sent words');
  const early = await onlyAgent();
  assert.equal(
    app.model.requests.some(({ messages }) => JSON.stringify(messages).includes('Sent words')),
    false,
  );
  await messageBox(app).press('Enter');
  await transcriptOf(app).text('You said: Sent words').visible();
  assert.equal((await onlyAgent()).pid, early.pid);
});

test('picked, dropped and pasted files stay with the draft and reach the model', async (app) => {
  const { id } = await openProject(app, 'Files');
  const desk = app.folder('desk');
  const image = execFileSync('convert', ['-size', '64x64', 'gradient:red-blue', 'png:-']);

  await app.chooseFile(app.role('button', 'Attach files'), write(desk, 'picked.txt'));
  await hasChips(app, 'picked.txt');

  const huge = write(desk, 'huge.bin', Buffer.alloc(26 * 1024 * 1024));
  await whileOffered(app, asFiles(huge, write(desk, 'dropped 文.md'), desk), async () => {
    await dropOffered(app, app.text('Drop anywhere to attach'));
    await hasChips(app, 'picked.txt', 'dropped 文.md');
  });
  const refusals = composer(app).role('alert', undefined, { hasText: '“desk” is not a file' });
  assert.match(await refusals.innerText(), /“huge.bin” is larger than 25 MiB/);

  await messageBox(app).click();
  const paste = (contents, check) =>
    whileOffered(app, contents, () => app.press('Control+v').then(check));
  await paste(asFiles(write(desk, 'copied #1.txt')), () => app.text('copied #1.txt').visible());
  await app.type('chosen');
  await app.press('Control+a');
  await paste({ 'image/png': image }, () => app.role('img', /^Preview of Pasted/).visible());
  await reads(app, 'chosen');
  await paste({ 'image/png': image, UTF8_STRING: 'a cell ' }, () => reads(app, 'a cell '));
  const link = 'https://example.com/';
  await paste({ 'text/uri-list': link, UTF8_STRING: link }, () => reads(app, `a cell ${link}`));
  await refusals.gone();

  await app.role('button', 'Remove picked.txt').click();
  await messageBox(app).press('Control+a', 'Backspace');
  await eventually(() => assert.equal(readdirSync(join(app.dataDir, 'uploads')).length, 3));
  await app.relaunch();
  await app.go(`#/project/${id}`);
  await hasChips(app, 'dropped 文.md', 'copied #1.txt', 'Pasted image.png');
  await app.role('img', 'Preview of Pasted image.png').visible();

  await app.role('button', 'Send').click();
  const { messages } = await requestWith(app, 'copied');
  assert.deepEqual(
    messages.flatMap(({ image }) => image ?? []),
    ['image/png'],
  );
  await transcriptOf(app).role('article', 'Sent message').text('dropped 文.md').visible();
  await app.go(`#/project/${id}`);
  await transcriptOf(app).gone();
  await hasChips(app);
});

test('a long paste is offered as a file, and what was typed around it stays', async (app) => {
  await openProject(app, 'Pastes');
  const log = 'a line of the log 灯\n'.repeat(600);
  const offer = app.role('button', 'Attach as a file');
  await whileOffered(app, { UTF8_STRING: log }, async () => {
    await messageBox(app).click();
    await app.type('READ');
    await app.press('Control+v');
    await offer.visible();
    await reads(app, `READ${log}`);
    await offer.click();
    await hasChips(app, 'Pasted text.txt');
    await reads(app, 'READ');

    await app.press('Control+v');
    await app.role('button', 'Keep it in the message').click();
    await offer.gone();
    await reads(app, `READ${log}`);
  });
  await send(app, 'READ');
  await requestWith(app, '600\ta line of the log 灯');
});

test('@ completes paths by keyboard and mouse, folder by folder', async (app) => {
  const { path } = await openProject(app, 'Paths');
  write(path, 'my docs/the guide.md', 'Turn the key twice.');
  write(path, 'src/lib.rs');
  write(path, 'src/main.rs');
  const paths = app.role('listbox', 'Paths');

  await app.type('Read @my');
  await paths.role('option', 'my docs/', { selected: true }).visible();
  await messageBox(app).evaluate((box) => {
    const key = { key: 'Enter', keyCode: 229, bubbles: true, cancelable: true };
    box.dispatchEvent(new KeyboardEvent('keydown', key));
  });
  assert.equal(await messageBox(app).value(), 'Read @my');
  await app.press('Tab');
  await reads(app, 'Read @"my docs/"');
  await paths.role('option', /^the guide/, { selected: true }).click();
  await reads(app, 'Read @"my docs/the guide.md" ');

  await app.type('@src/');
  await paths.role('option', /^lib.rs/, { selected: true }).visible();
  await app.press('ArrowDown', 'Enter');
  await reads(app, 'Read @"my docs/the guide.md" @src/main.rs ');

  await app.type('@s');
  await paths.visible();
  await app.press('Escape');
  await paths.gone();
  await app.press('Enter');
  const sent = await requestWith(app, 'Read @"my docs/the guide.md" @src/main.rs @s');
  assert.ok(JSON.stringify(sent).includes('Turn the key twice.'));
});

test('/ offers the CLI’s commands, and the CLI runs them', async (app) => {
  const { id, path } = await createProject(app, 'Commands');
  write(path, '.claude/commands/greet.md', 'Wave at $ARGUMENTS');
  await openNewChat(app, { text: 'Hello', project: id });
  await transcriptOf(app).text('You said: Hello').visible();

  await messageBox(app).type('/');
  await app
    .role('listbox', 'Commands')
    .role('option', /^\/compact/)
    .visible();
  await app.type('gree\n');
  await reads(app, '/greet ');
  await app.type('the crew\n');
  await requestWith(app, 'Wave at the crew');
  await transcriptOf(app).text('/greet the crew').first().visible();
});

test('on a board the composer follows the selected ticket’s own agent and model', async (app) => {
  const provider = { kind: 'claude', name: 'work' };
  const work = await app.invoke('provider_save', { key: null, provider, env: [] });
  const { id } = await openProject(app, 'Own', { board: { enabled: true } });
  const board = new Board(app, id);
  const own = await board.ticket('Has an agent', { provider: work, model: 'ticket-model' });
  const { height } = await composer(app).box();
  await board.title(own).click();
  await app.role('combobox', 'Provider', { hasText: 'Claude (work)' }).visible();
  assert.equal((await composer(app).box()).height, height);
  await app.role('button', 'Start without a ticket').click();
  await app.role('combobox', 'Provider', { hasText: /^Claude$/ }).visible();

  await board.title(own).click();
  await app.role('combobox', 'Model', { hasText: 'ticket-model' }).visible();
  await send(app, 'Own words');
  assert.equal((await requestWith(app, 'Own words')).model, 'ticket-model');
});
