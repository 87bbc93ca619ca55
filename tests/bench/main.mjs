// node main.mjs [PART…] [SIZE…]. `cargo xtask bench` builds what this runs; see docs/performance.md.
import { cpus, loadavg, release, totalmem } from 'node:os';
import { sandbox } from '../outside/harness.mjs';
import * as backlog from './backlog.mjs';
import { fill } from './board.mjs';
import * as checkpoints from './checkpoints.mjs';
import * as diff from './diff.mjs';
import * as firstWord from './first-word.mjs';
import * as github from './github.mjs';
import * as landing from './landing.mjs';
import * as launch from './launch.mjs';
import { report } from './report.mjs';
import * as runners from './runners.mjs';
import * as serve from './serve.mjs';
import * as start from './start.mjs';
import * as waits from './waits.mjs';
import * as web from './web.mjs';
import * as window from './window.mjs';
import * as year from './year.mjs';

/** Those that are measured at each size of board. */
const PARTS = { serve, start, backlog, launch, window, web, waits };
/** Those that are measured once, in a repository of their own. */
const IN_A_REPOSITORY = {
  landing,
  checkpoints,
  'first-word': firstWord,
  diff,
  github,
  runners,
  year,
};

const asked = process.argv.slice(2);
const or = (given, usual) => (given.length > 0 ? given : usual);
const known = Object.keys({ ...PARTS, ...IN_A_REPOSITORY });
const chosen = or(
  known.filter((name) => asked.includes(name)),
  known,
);
const names = chosen.filter((name) => name in PARTS);
const sizes = or(asked.map(Number).filter(Boolean), [100, 1000, 10_000]).sort((a, b) => a - b);

const memory = Math.round(totalmem() / 2 ** 30);
console.log(`${cpus().length} × ${cpus()[0].model}, ${memory} GiB, Linux ${release()}`);
console.log(`Load before the run: ${loadavg()[0]}`);

const runs = Object.fromEntries(names.map((name) => [name, []]));
for (const size of names.length > 0 ? sizes : []) {
  let cleanUp;
  const box = await sandbox({ after: (work) => (cleanUp = work) });
  try {
    const board = await fill(box, size);
    for (const name of names) {
      console.error(`Measuring ${name} at ${size} tickets`);
      runs[name].push({ size, ...(await PARTS[name].measure(box, board)) });
    }
  } finally {
    await cleanUp();
  }
}

const missed = names.flatMap((name) => report(name, PARTS[name].rows, runs[name]));
for (const name of chosen.filter((name) => name in IN_A_REPOSITORY)) {
  console.error(`Measuring ${name}`);
  const { rows, measure, counted = 'files' } = IN_A_REPOSITORY[name];
  missed.push(...report(name, rows, [await measure()], counted));
}
console.log(missed.length > 0 ? `\nMissed: ${missed.join('; ')}.` : '\nEvery target is met.');
