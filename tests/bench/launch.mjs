// From starting the program to pixels on the display, for Sconce and for an empty Tauri window.
// Nothing drives or inspects the page meanwhile.
import assert from 'node:assert/strict';
import { closeSync, openSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { BUILD_DIR, descendantsOf, launch, WINDOW_TITLE } from '../window/harness/index.mjs';
import { Program } from '../window/harness/processes.mjs';
import { PATIENCE } from '../window/harness/wait.mjs';
import * as m from './measure.mjs';
import { atMost, row } from './report.mjs';
import { buildSearchIndex } from './serve.mjs';

const LAUNCHES = 5;
const STILL_FOR = 1500;
const ROW_STEP = 8;
const ROWS = 85;

/** Parts of the window, `[left, top, right, bottom]`. */
const HEADING = [0, 10, 300, 70];
/** The projects' names. Their counts of chats come with the cards. */
const SIDEBAR = [0, 130, 150, 240];
/** Below the heads of the first two columns, and above their spinners. */
const CARDS = [260, 430, 700, 540];

/** Some rows of Xvfb's screen, which it keeps as an XWD file. */
function look(file, spare) {
  const header = Buffer.alloc(100);
  readSync(file, header, 0, header.length, 0);
  const [stride, start] = [
    header.readUInt32BE(48),
    header.readUInt32BE(0) + 12 * header.readUInt32BE(76),
  ];
  const pixels = spare ?? Buffer.allocUnsafe(ROWS * stride);
  for (let line = 0; line < ROWS; line++)
    readSync(file, pixels, line * stride, stride, start + line * ROW_STEP * stride);
  return pixels;
}

function crop(pixels, origin, [left, top, right, bottom]) {
  const [stride, lines] = [pixels.length / ROWS, []];
  for (let y = Math.ceil((origin.y + top) / ROW_STEP); y * ROW_STEP < origin.y + bottom; y++)
    lines.push(pixels.subarray(...[left, right].map((x) => y * stride + 4 * (origin.x + x))));
  return Buffer.concat(lines);
}

const colours = (pixels) =>
  new Set(Array.from({ length: pixels.length / 4 }, (_, at) => pixels.readUInt32LE(4 * at))).size;

/** Gives when each area first looked as it does in the end, and the memory of the process tree. */
async function film(app, title, areas, start) {
  const file = openSync(join(app.root, 'Xvfb_screen0'));
  const began = performance.now();
  const program = start();
  const now = () => performance.now() - began;
  try {
    const frames = [{ at: 0, pixels: look(file) }];
    // Collecting a buffer for each look would take a core from the launch.
    let origin, pixels;
    const isOver = async () => {
      if (now() < frames.at(-1).at + STILL_FOR || !(await app.screen.find(title))) return false;
      origin ??= await app.screen.origin(title);
      return areas.every((area) => colours(crop(frames.at(-1).pixels, origin, area)) > 20);
    };
    while (!(await isOver())) {
      assert.ok(
        !program.ending && now() < PATIENCE,
        `${title} shows no text, or never settles.\n${program.stderr}`,
      );
      await sleep(10);
      pixels = look(file, pixels);
      if (pixels.equals(frames.at(-1).pixels)) continue;
      frames.push({ at: now(), pixels });
      pixels = undefined;
    }
    await m.comesToRest(program.pid);
    const tree = [program, ...descendantsOf(program.pid)];
    const shares = tree.map(({ pid }) => m.procValue(pid, 'smaps_rollup', 'Pss'));
    const times = areas.map((area) => {
      const last = crop(frames.at(-1).pixels, origin, area);
      return frames.find(({ pixels }) => crop(pixels, origin, area).equals(last)).at;
    });
    return [m.megabytes(shares.reduce((sum, share) => sum + share)), ...times];
  } finally {
    closeSync(file);
    await program.stop();
    await app.screen.gone(title);
  }
}

export async function measure(box, board) {
  await buildSearchIndex(box, board);
  const app = await launch({
    dataDir: box.dataDir,
    // With no agent, a banner comes later and moves the cards.
    clis: ['claude'],
    env: m.AS_INSTALLED,
    start: false,
    filmed: true,
  });
  try {
    const empty = (env) => () =>
      new Program(join(BUILD_DIR, 'examples/empty_window'), [], { ...app.environment, ...env });
    const sconce = () => app.startAnother([`sconce://project/${board.project}`]);
    const rounds = await m.repeat(1 + LAUNCHES, async () => [
      ...(await film(app, 'Empty', [HEADING], empty())),
      ...(await film(app, WINDOW_TITLE, [SIDEBAR, CARDS], sconce)),
      ...(await film(app, 'Empty', [HEADING], empty({ WEBKIT_DISABLE_COMPOSITING_MODE: '1' }))),
    ]);
    // The first round fills the caches of fonts and shaders.
    const typical = (figure) => m.median(rounds.slice(1).map(figure));
    return {
      scan: m.floor('scan', box.dataDir),
      emptyMemory: typical((round) => round[0]),
      empty: typical((round) => round[1]),
      memory: typical((round) => round[2]),
      usable: typical((round) => round[3]),
      cards: typical((round) => round[4] - round[3]),
      visible: typical((round) => round[4]),
      directMemory: typical((round) => round[5]),
      direct: typical((round) => round[6]),
    };
  } finally {
    await app.dispose();
  }
}

export const rows = [
  row('SCAN', 'scan', 'ms'),
  row('An empty Tauri window', 'empty', 'ms'),
  row('The same, not composited', 'direct', 'ms'),
  row('Launch to a usable window', 'usable', 'ms', (time, { empty }) =>
    atMost(time / empty, 1.4, '× the empty one'),
  ),
  row('Cards after that', 'cards', 'ms', (time, { scan }) => atMost(time / scan, 1, '× SCAN')),
  row('Launch to visible cards', 'visible', 'ms', (time, { direct }) =>
    atMost(time / direct, 2, '× the empty one, not composited'),
  ),
  row('The empty window’s memory', 'emptyMemory', 'MB'),
  row('The same, not composited', 'directMemory', 'MB'),
  row('The window’s memory', 'memory', 'MB', (memory, { emptyMemory }) =>
    atMost(memory / emptyMemory, 1.4, '× the empty one'),
  ),
];
