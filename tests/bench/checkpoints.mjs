// What checkpoints add to a turn in a large repository, beside `git status`.
import assert from 'node:assert/strict';
import * as m from './measure.mjs';
import { atMost, row } from './report.mjs';
import { FILES, inProject } from './repository.mjs';

const ROUNDS = 21;
/** An edit and a new file. */
const STEPS = ['TEXT First', 'SHELL echo more >> src/0/0.txt; mktemp new.XXXXXX', 'TEXT Last'];

async function compare({ box, project, sh, set }) {
  async function turn(...where) {
    const began = performance.now();
    const chat = () => box.start('chat', ...where, 'Go');
    const { time: word, run } = await m.untilPrinted(/First/, chat);
    assert.equal((await run.ended()).code, 0);
    return { word, whole: performance.now() - began };
  }
  const { session_id: session } = await box.json('chat', '--project', project, 'Go');
  const rounds = await m.repeat(ROUNDS, async (round) => {
    const status = (await m.timed(() => sh('git status'))) - (await m.timed(() => sh(':')));
    const times = { status };
    for (const side of round % 2 ? ['on', 'off'] : ['off', 'on']) {
      await set(side === 'on' ? '--checkpoints' : '--no-checkpoints');
      const { word, whole } = await turn('--session', session);
      Object.assign(times, { [`${side}Word`]: word, [`${side}Whole`]: whole });
      const { word: cold } = await turn('--project', project);
      times[`${side}Cold`] = cold;
    }
    return times;
  });
  await sh(`test "$(git for-each-ref refs/sconce/checkpoints | wc -l)" -ge ${2 * ROUNDS}`);
  const medianOf = (key) => [key, m.median(rounds.map((times) => times[key]))];
  const times = Object.fromEntries(Object.keys(rounds[0]).map(medianOf));
  // A turn has one before it, and one after.
  return { size: FILES, ...times, checkpoint: (times.onWhole - times.offWhole) / 2 };
}

export const measure = () => inProject({ steps: STEPS }, compare);

const firstWord = (what, key) => [
  row(`${what}, without checkpoints`, `off${key}`, 'ms'),
  row(`${what}, with them`, `on${key}`, 'ms', (time, figures) =>
    atMost(time / figures[`off${key}`], 1.1, '× without'),
  ),
];

export const rows = [
  row('git status', 'status', 'ms'),
  row('A checkpoint', 'checkpoint', 'ms', (time, { status }) =>
    atMost(time / status, 2, '× git status'),
  ),
  ...firstWord('First word of a new chat', 'Cold'),
  ...firstWord('First word of a later turn', 'Word'),
];
