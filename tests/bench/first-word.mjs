// From sending a new chat's message to its first word, beside bare `claude -p` in the same folder.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageBox } from '../window/chat-support.mjs';
import { launch, waitFor, watched, WINDOW_TITLE } from '../window/harness/index.mjs';
import * as m from './measure.mjs';
import { atMost, row } from './report.mjs';
import { FILES, inProject } from './repository.mjs';

const ROUNDS = 7;
const TYPING_MS = 1500;
const WORD = 'Certainly';
const STEPS = [`TEXT ${WORD}`];
/** Without these it prints nothing until the turn is over. */
const STREAMING = ['--output-format', 'stream-json', '--verbose', '--include-partial-messages'];

async function untilWord(start) {
  const { time, run } = await m.untilPrinted(new RegExp(WORD), start);
  assert.equal((await run.ended()).code, 0, run.stderr);
  return time;
}

const bareClaude = (box, env) =>
  untilWord(() =>
    box.spawn('claude', ['-p', 'Go', ...STREAMING], { cwd: box.folder('shop'), env }),
  );

/** The median of each way. They take turns to go first, after a round to warm up. */
async function sideBySide(ways) {
  const names = Object.keys(ways);
  const times = Object.fromEntries(names.map((name) => [name, []]));
  for (let round = 0; round <= ROUNDS; round++) {
    for (const name of names.map((_, at) => names[(at + round) % names.length]))
      times[name].push(await ways[name]());
  }
  return Object.fromEntries(names.map((name) => [name, m.median(times[name].slice(1))]));
}

function fromTheCommandLine({ box, project, set }) {
  async function command(checkpoints) {
    await set(checkpoints);
    const time = await untilWord(() => box.start('chat', '--project', project, 'Go'));
    // A full pool would make the next chat wait for this one's process to end.
    const [chat] = await box.json('session', 'list', '--project', project);
    await box.text('session', 'terminal', chat.id);
    await sleep(500);
    return time;
  }
  return sideBySide({
    bare: () => bareClaude(box),
    command: () => command('--checkpoints'),
    commandUnrecorded: () => command('--no-checkpoints'),
  });
}

/** Runs in the page. It times Enter, or going to `address`, until the frame after the word has come. */
function startTiming(word, address) {
  window.firstWord = undefined;
  const time = () => {
    const began = performance.now();
    const observer = new MutationObserver(() => {
      if (!document.querySelector('[role=log]')?.textContent.includes(word)) return;
      observer.disconnect();
      requestAnimationFrame(() => (window.firstWord = performance.now() - began));
    });
    observer.observe(document.body, { subtree: true, childList: true, characterData: true });
  };
  if (!address) return window.addEventListener('keydown', time, { capture: true, once: true });
  time();
  location.hash = address;
}

async function inTheWindow(app, { box, project }) {
  async function timeTaken() {
    // Asking the page would take time from it.
    await sleep(800);
    return waitFor('the first word', () => app.evaluate(() => window.firstWord));
  }
  async function openChat() {
    const [{ id }] = await app.invoke('chat_recent', { limit: 1 });
    await app.go(`#/project/${project}`);
    await sleep(500);
    await app.evaluate(startTiming, WORD, `#/session/${id}`);
    return timeTaken();
  }
  async function send({ isEarly = true, checkpoints = true }) {
    await app.invoke('project_update', { id: project, patch: { checkpoints } });
    await app.go(`#/project/${project}`);
    await messageBox(app).fill('Go');
    await sleep(isEarly ? TYPING_MS : 500);
    if (!isEarly) await app.invoke('agent_end_early').then(() => sleep(500));
    await app.evaluate(startTiming, WORD);
    await messageBox(app).press('Enter');
    const time = await timeTaken();
    const running = async () => (await app.invoke('pool_status')).running;
    for (const { id } of await running()) await app.invoke('agent_end', { id });
    await waitFor('the agent to end', async () => (await running()).length === 0);
    await sleep(200);
    return time;
  }
  await app.resize(1440, 900);
  await app.screen.focus(WINDOW_TITLE);
  return sideBySide({
    bareBesideWindow: () => bareClaude(box, app.environment),
    typed: () => send({}),
    typedUnrecorded: () => send({ checkpoints: false }),
    unprepared: () => send({ isEarly: false }),
    opening: openChat,
  });
}

async function compare(served) {
  const figures = { size: FILES, ...(await fromTheCommandLine(served)) };
  await served.server.stop();
  const app = await launch({
    dataDir: served.box.dataDir,
    env: m.AS_INSTALLED,
    clis: ['claude'],
    script: [{ when: null, steps: STEPS }],
  });
  try {
    await watched(app, 'bench', async () => Object.assign(figures, await inTheWindow(app, served)));
  } finally {
    await app.dispose();
  }
  return figures;
}

export const measure = () => inProject({ steps: STEPS, cli: 'claude' }, compare);

export const rows = [
  row('Bare `claude -p`', 'bare', 'ms'),
  row('`sconce chat`', 'command', 'ms', (time, { bare }) => atMost(time / bare, 1.1, '× bare')),
  row('The same, without checkpoints', 'commandUnrecorded', 'ms'),
  row('Bare `claude -p`, beside the window', 'bareBesideWindow', 'ms'),
  row('In the window, with no early start', 'unprepared', 'ms'),
  row('In the window, after 1.5 s of typing', 'typed', 'ms', (time, { bareBesideWindow }) =>
    atMost(time / bareBesideWindow, 0.5, '× bare'),
  ),
  row('The same, without checkpoints', 'typedUnrecorded', 'ms'),
  row('Only opening the page of such a chat', 'opening', 'ms'),
];
