import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { BUILD_DIR, waitFor, windowTest } from './harness/index.mjs';

const options = {
  clis: ['claude'],
  script: JSON.parse(readFileSync(new URL('../scripted-model/demo.json', import.meta.url), 'utf8')),
  before: (app) =>
    execFileSync(join(BUILD_DIR, 'examples/sample_board'), [app.dataDir, app.folder('shop')]),
};

windowTest('the demo’s turn works on one sample ticket after another', options, async (app) => {
  const project = (await app.invoke('overview')).start_project;
  const slice = { offset: 0, limit: 2 };
  const { items: tickets } = await app.invoke('board_find', { project, text: '', slice });
  assert.equal(tickets.length, 2);

  for (const { key } of tickets) {
    const chat = { text: 'Please look into this', project, ticket: key.id };
    const id = await app.invoke('chat_start', { chat });
    await app.go(`#/session/${id}`);
    for (const question of ['a command', 'a file']) {
      const request = await waitFor(
        question,
        async () => (await app.invoke('chat_get', { id })).requests[0],
      );
      await app.invoke('agent_answer', { id, request: request.id, decision: 'allow' });
    }
    await app.text('This is the demo.').visible();

    const { items: turns } = await app.invoke('transcript_get', { id, limit: 10 });
    const calls = turns.flatMap((turn) => turn.blocks).filter((block) => block.type === 'tool');
    assert.deepEqual(
      calls.map((call) => call.is_error && call.output),
      Array(6).fill(false),
    );
    assert.equal((await app.invoke('ticket_get', { key })).status, 'in_progress');
  }
  assert.match(
    readFileSync(join(app.folder('shop'), 'plans/next-steps.md'), 'utf8'),
    /^# Next steps\n/,
  );
});
