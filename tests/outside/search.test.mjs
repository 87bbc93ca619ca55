import assert from 'node:assert/strict';
import { existsSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { sandbox } from './harness.mjs';

async function twoProjects(t) {
  const box = await sandbox(t);
  const shop = await box.text('project', 'add', 'Shop', '--tickets');
  await box.text('project', 'add', 'Site', '--tickets');
  await box.text('ticket', 'add', 'Café export', '--project', 'Shop', '--id', 'GH-1');
  await box.text('ticket', 'add', 'Export the site', '--project', 'Site', '--id', 'GH-2');
  await box.text('note', 'add', 'Export in pages', '--ticket', 'GH-1');
  await box.text('note', 'add', 'Export, between us', '--ticket', 'GH-1', '--hidden');
  const turn = { ts: '2026-03-04T09:15:02Z', role: 'assistant', text: 'The export is done.' };
  box.write(`agents/sessions/${box.seedChat('s1', shop)}/conversation.jsonl`, turn);
  const found = async (...args) =>
    (await box.json('search', ...args)).map(({ title, excerpt }) => excerpt || title).sort();
  return { box, found };
}

for (const isServed of [false, true])
  test(`search finds what the caller may see ${isServed ? 'with' : 'without'} serve`, async (t) => {
    const { box, found } = await twoProjects(t);
    if (isServed) await box.serve();
    const inShop = ['Café export', 'Export in pages', 'The export is done.'];
    assert.deepEqual(await found('EXP'), [...inShop, 'Export the site'].sort());
    assert.deepEqual(await found('exp', '--project', 'Shop'), inShop);
    assert.deepEqual(await found('"cafe', 'export*'), ['Café export']);
    assert.deepEqual(await found('between'), []);
    assert.deepEqual(await found('between', '--hidden'), ['Export, between us']);
    assert.match(await box.text('search', 'export', '--limit', '1'), /There are more/);
    await box.text('ticket', 'edit', 'GH-2', '--body', '为什么导出很慢');
    assert.deepEqual(await found('导出'), ['为什么导出很慢']);

    const asAgent = { env: { SCONCE_SESSION: 's1' } };
    assert.deepEqual(await found('export', asAgent), ['Café export', 'Export in pages']);
    await box.refused(/Only a person/, 'search', 'between', '--hidden', asAgent);
    await box.refused(/Only a person/, 'backup', 'b.tar.gz', asAgent);
    await box.refused(/Only a person/, 'restore', 'b.tar.gz', '--home', 'other', asAgent);
  });

test('a backup made while serving restores elsewhere, or over the folder once it is free', async (t) => {
  const { box, found } = await twoProjects(t);
  const server = await box.serve();
  const cwd = box.folder('My backups');
  const file = join(cwd, 'b.tar.gz');
  assert.match(await box.text('backup', 'b.tar.gz', { cwd }), /^Saved \d+ files\./);
  assert.equal(statSync(file).mode & 0o777, 0o600);
  await box.refused(/My backups/, 'backup', cwd);
  await box.text('ticket', 'add', 'Afterwards', '--project', 'Shop');

  assert.match(await box.text('restore', file, '--home', 'copy'), /Automation is paused/);
  assert.deepEqual(await found('cafe', '--home', 'copy'), ['Café export']);
  await box.refused(/Another Sconce/, 'restore', file, '--replace');
  await server.stop();
  await box.refused(/--replace/, 'restore', file);
  await box.refused(/missing\.tar\.gz/, 'restore', 'missing.tar.gz', '--replace');
  writeFileSync(join(cwd, 'sheet.csv'), 'title\nA ticket\n');
  await box.refused(/sheet\.csv cannot be restored/, 'restore', 'sheet.csv', '--replace', { cwd });
  assert.deepEqual(await found('afterwards'), ['Afterwards']);

  const { set_aside } = await box.json('restore', file, '--replace');
  assert.ok(existsSync(join(set_aside, 'agents')));
  assert.deepEqual(await found('afterwards'), []);
  assert.deepEqual(await found('afterwards', '--home', set_aside), ['Afterwards']);
});
