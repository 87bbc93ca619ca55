import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { receiver, REPOSITORY, sandbox } from './harness.mjs';
import { hook, shop } from './shop.mjs';

const sample = (name) => join(REPOSITORY, 'src-tauri/crates/import/tests/samples', name);
const SHOP = ['--project', 'Shop'];

async function board(t) {
  const box = await sandbox(t);
  const project = (await box.json('project', 'add', 'Shop', '--tickets')).id;
  return {
    box,
    project,
    save: (name, text) => writeFileSync(join(box.root, name), text),
  };
}

const exported = (box, ...rest) => box.json('export', '--format', 'json', ...SHOP, ...rest);

test('a dry run changes nothing, and each format imports once', async (t) => {
  const { box } = await board(t);
  const preview = await box.text('import', sample('jira.csv'), ...SHOP, '--dry-run');
  assert.match(preview, /^Issue key +id +SHOP-1$/m);
  assert.match(preview, /^Would import 3 tickets: 3 new.*\n(.*\n)*New columns: In Review\./m);
  assert.deepEqual((await exported(box)).tickets, []);
  const counts = {
    'jira.csv': 3,
    'linear.csv': 3,
    'sheet.csv': 3,
    'github.json': 2,
    backlog: 4,
  };
  for (const outcome of ['new', 'unchanged'])
    for (const [name, count] of Object.entries(counts))
      assert.equal((await box.json('import', sample(name), ...SHOP))[outcome], count, name);
  assert.equal((await exported(box)).tickets.length, 15);
});

test('a refusal names the option that answers it', async (t) => {
  const { box, save } = await board(t);
  save('plan.csv', 'Aufgabe;Status;Created\r\nLampe;Erledigt;03/04/26 12:00\r\n');
  const command = ['import', 'plan.csv', ...SHOP];
  await box.refused(/holds the titles: Aufgabe, Status, Created\. Use --map/, ...command);
  command.push('--map', 'Aufgabe=title');
  await box.refused(/Row 2, column “Created”: “03\/04\/26 12:00” may be .* --dates/, ...command);
  command.push('--dates', 'dmy');
  await box.refused(/“Fertig” is not a column/, ...command, '--status', 'Erledigt=Fertig');
  await box.text(...command, '--status', 'Erledigt=Done', {
    env: { TZ: 'JST-9' },
  });
  const [{ title, status, created_at }] = (await exported(box)).tickets;
  assert.deepEqual([title, status, created_at], ['Lampe', 'done', '2026-04-03T03:00:00Z']);
  await box.refused(/There is no file or folder .*gone\.csv/, 'import', 'gone.csv', ...SHOP);
});

test('an export’s bytes are exact, in a pipe and in a file', async (t) => {
  const { box, save } = await board(t);
  save('odd.csv', 'Id,Title\n1,=1+1 \u202e \x1b\n');
  await box.text('import', 'odd.csv', ...SHOP);
  const { stdout, stderr } = await box.run('export', '--format', 'csv', ...SHOP);
  assert.ok(stdout.startsWith('\ufeffId,Title,') && stdout.includes("\r\n1,'=1+1 \u202e \x1b,"));
  assert.match(stderr, /Exported 1 ticket\./);
  await box.text('export', '--format', 'csv', ...SHOP, '--output', 'out.csv');
  assert.equal(readFileSync(join(box.root, 'out.csv'), 'utf8'), stdout);
  await box.refused(/Cannot write no\/out/, 'export', '--format=csv', ...SHOP, '--output=no/out');
});

test('an agent exports with no word of hidden notes, and cannot import', async (t) => {
  const { box, project } = await board(t);
  const agent = { env: { SCONCE_SESSION: box.seedChat('chat-1', project) } };
  await box.text('import', sample('jira.csv'), ...SHOP);
  assert.equal((await exported(box)).hidden_notes_left_out, 0);
  assert.equal('hidden_notes_left_out' in (await exported(box, agent)), false);
  await box.refused(/Only a person/, 'import', sample('jira.csv'), '--dry-run', agent);
});

test('a running Sconce imports without a word to its webhooks', async (t) => {
  const [{ box, add, configure }, listener] = [await shop(t), await receiver(t)];
  await configure({ integrations: { webhooks: [hook(listener)] } });
  await box.text('import', sample('github.json'), ...SHOP);
  await add('By hand');
  const heard = await listener.got(1);
  assert.deepEqual(
    heard.map(({ body }) => body.ticket.title),
    ['By hand'],
  );
  assert.match(await box.text('export', '--format', 'markdown', ...SHOP), /^### GH-12: Card is/m);
});
