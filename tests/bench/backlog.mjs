// Backlog.md on the same tickets, beside Sconce's REST API and its command with `serve` running.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { closeSync, mkdirSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { SCONCE } from '../outside/harness.mjs';
import { RARE_WORD, STATUSES } from './board.mjs';
import * as m from './measure.mjs';
import { atLeast, row } from './report.mjs';
import { serving, spread } from './serve.mjs';

const CAP = 30_000;
/** A call that takes longer is not repeated. */
const SLOW = 3000;

const CONFIG = `project_name: "Shop"
default_status: "open"
statuses: ${JSON.stringify(STATUSES)}
task_prefix: "task"
filesystem_only: true
remote_operations: false
check_active_branches: false
auto_commit: false
auto_open_browser: false
`;

const section = (heading, mark, text) =>
  `## ${heading}\n\n<!-- SECTION:${mark}:BEGIN -->\n${text}\n<!-- SECTION:${mark}:END -->\n`;

/** It has no chats, so it has less to read than Sconce has. */
function writeTasks(folder, { tickets }) {
  mkdirSync(join(folder, 'backlog/tasks'), { recursive: true });
  writeFileSync(join(folder, 'backlog/config.yml'), CONFIG);
  tickets.forEach(({ title, status, body, notes, fields, created_at }, place) => {
    const head = [
      `id: TASK-${place + 1}`,
      `title: ${JSON.stringify(title)}`,
      `status: ${status}`,
      "assignee: ['@owner']",
      `created_date: '${created_at.slice(0, 16).replace('T', ' ')}'`,
      `labels: [${fields.type}]`,
      'dependencies: []',
      `priority: ${fields.priority}`,
    ];
    const parts = [
      `---\n${head.join('\n')}\n---\n`,
      section('Description', 'DESCRIPTION', body),
      section('Implementation Notes', 'NOTES', notes.join('\n\n')),
    ];
    const name = `task-${place + 1} - ${title.replaceAll(' ', '-')}.md`;
    writeFileSync(join(folder, 'backlog/tasks', name), parts.join('\n'));
  });
  execFileSync('sync', ['--file-system', folder]);
}

/** `call(run)` gives the arguments, and text that the output must hold. */
function timeCommand(program, options, runs, call) {
  const times = [];
  while (times.length < runs && !(times[0] > SLOW)) {
    const [args, expected] = call(times.length);
    // Into a pipe, Backlog.md may exit before it has written a long list.
    const output = join(options.cwd, 'output');
    const file = openSync(output, 'w');
    const settings = {
      ...options,
      stdio: ['ignore', file, 'pipe'],
      timeout: CAP,
      killSignal: 'SIGKILL',
    };
    const began = performance.now();
    const { error, status, stderr } = spawnSync(program, args, settings);
    times.push(performance.now() - began);
    closeSync(file);
    if (error?.code === 'ETIMEDOUT') return CAP;
    assert.equal(status, 0, `${args.join(' ')}: ${error ?? stderr}`);
    assert.ok(readFileSync(output).includes(expected), `${args.join(' ')} gave no “${expected}”.`);
  }
  return m.median(times);
}

function measureBacklog(box, board) {
  // The program itself, without the Node.js launcher that npm puts in front of it.
  const program = createRequire(import.meta.url).resolve(
    `backlog.md-linux-${process.arch}/backlog`,
  );
  const cwd = box.folder('backlog');
  writeTasks(cwd, board);
  const options = { cwd, env: { PATH: box.env.PATH, HOME: box.folder('backlog-home') } };
  const time = (call) => timeCommand(program, options, 3, call);
  const middle = Math.floor(board.size / 2);
  const figures = {
    list: time(() => [['task', 'list', '--plain'], `TASK-${board.size} `]),
    get: time(() => [['task', 'view', `${middle}`, '--plain'], board.tickets[middle - 1].notes[0]]),
    update: time((run) => [['task', 'edit', `${middle}`, '--title', `Edit ${run}`], 'Updated']),
  };
  return { ...figures, capped: Object.keys(figures).filter((key) => figures[key] === CAP) };
}

export async function measure(box, board) {
  const sconce = await serving(box, board, async ({ client, pid }) => {
    await box.text('search', RARE_WORD);
    await m.comesToRest(pid);
    const id = (run) => spread(board, run).id;
    const rest = (times, request) => m.medianTime(times, (run) => client.send(...request(run)));
    const command = (call) => timeCommand(SCONCE, { env: box.env, cwd: box.root }, 11, call);
    return {
      listRest: await rest(11, () => ['GET', `/projects/${board.project}/tickets`]),
      getRest: await rest(101, (run) => ['GET', `/tickets/${id(run)}`]),
      updateRest: await rest(101, (run) => [
        'PATCH',
        `/tickets/${id(run)}`,
        { body: { title: `By REST ${run}` } },
      ]),
      listCommand: command(() => [['ticket', 'list', '--project', 'Shop'], id(0)]),
      getCommand: command((run) => [['ticket', 'show', id(run + 200)], id(run + 200)]),
      updateCommand: command((run) => [['ticket', 'edit', id(run), '--title', 'Edited'], 'Saved']),
    };
  });
  return { ...sconce, ...measureBacklog(box, board) };
}

export const rows = ['list', 'get', 'update'].flatMap((job) => {
  const faster = (time, figures) =>
    atLeast(figures[job] / time, 25, figures.capped.includes(job) ? '× or more' : '× as fast');
  return [
    row(`${job}: Backlog.md`, job, 'ms'),
    row(`${job}: Sconce by REST`, `${job}Rest`, 'ms', faster),
    row(`${job}: the sconce command`, `${job}Command`, 'ms', faster),
  ];
});
