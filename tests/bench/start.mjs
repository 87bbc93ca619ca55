// How long the first answer takes when nothing is running, and how much memory `serve` needs.
import assert from 'node:assert/strict';
import { RARE_WORD } from './board.mjs';
import * as m from './measure.mjs';
import { atMost, row } from './report.mjs';
import { PAGE, serving, spread } from './serve.mjs';

const STARTS = 5;
const VISITS = 1000;

/** The search index is built, unless an earlier part has, and then tickets are read, changed and searched for. */
async function memory(box, board, { client, pid }) {
  const cards = `/projects/${board.project}/tickets`;
  const peak = () => m.megabytes(m.procValue(pid, 'status', 'VmHWM'));
  await m.comesToRest(pid);
  await m.repeat(VISITS, async (run) => {
    await client.send('GET', `${cards}?limit=${PAGE}`);
    await client.send('GET', `/tickets/${spread(board, run).id}`);
    if (run % 10 > 0) return;
    await client.send('PATCH', `/tickets/${spread(board, run).id}`, { body: { title: 'Visited' } });
  });
  for (const words of [RARE_WORD, 'the']) assert.ok((await box.json('search', words)).length > 0);
  const inUse = peak();
  await client.send('GET', cards);
  return { memory: inUse, unpagedMemory: peak() };
}

export async function measure(box, board) {
  const figures = await serving(box, board, (server) => memory(box, board, server));
  const starts = await m.repeat(STARTS, () =>
    serving(box, board, async ({ client, began }) => {
      const page = await client.send('GET', `/projects/${board.project}/tickets?limit=${PAGE}`);
      const start = performance.now() - began;
      assert.ok(page.bytes > 500 * PAGE, 'The page has no cards.');
      await client.send('PATCH', `/tickets/${board.tickets[1].id}`, {
        body: { title: `${began}` },
      });
      return { start, write: performance.now() - began };
    }),
  );
  const command = (words) =>
    m.medianTime(STARTS, (run) =>
      box.text(...words(spread(board, run)), '--project', board.project),
    );
  return {
    ...figures,
    scan: m.floor('scan', box.dataDir),
    start: m.median(starts.map(({ start }) => start)),
    write: m.median(starts.map(({ write }) => write)),
    show: await command(({ id }) => ['ticket', 'show', id]),
    edit: await command(({ id }) => ['ticket', 'edit', id, '--title', 'Edited']),
    counts: await command(() => ['project', 'list']),
  };
}

const inScans =
  (limit) =>
  (time, { scan }) =>
    atMost(time / scan, limit, '× SCAN');

export const rows = [
  row('SCAN', 'scan', 'ms'),
  row('A second start, to the first board page', 'start', 'ms', inScans(0.25)),
  row('The same, to the first change', 'write', 'ms', inScans(1)),
  row('With no `serve`: ticket show', 'show', 'ms', inScans(0.25)),
  row('With no `serve`: ticket edit', 'edit', 'ms', inScans(0.25)),
  row('With no `serve`: project list, which counts the chats', 'counts', 'ms', inScans(1)),
  row('Peak memory of `serve`', 'memory', 'MB', (peak, { size }) =>
    size < 100_000 ? [] : atMost(peak, 250, 'MB'),
  ),
  row('The same, after the unpaged board', 'unpagedMemory', 'MB'),
];
