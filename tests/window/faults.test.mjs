// The part of tests/faults/ that needs the window: showing edits by hand, and the changes that only it makes.
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import {
  assertTidy,
  dice,
  failingDisk,
  IS_LONG,
  numbers,
  only,
  records,
} from '../faults/support.mjs';
import { REPOSITORY } from '../outside/harness.mjs';
import { Board, shows } from './board-support.mjs';
import { waitFor, WINDOW_TITLE, windowTest } from './harness/index.mjs';

function write(app, path, content) {
  const file = join(app.dataDir, 'agents', path);
  fs.mkdirSync(dirname(file), { recursive: true });
  fs.writeFileSync(file, typeof content === 'string' ? content : JSON.stringify(content));
}

const remove = (app, path) => fs.rmSync(join(app.dataDir, 'agents', path), { recursive: true });

const addShop = async (app) =>
  (await app.invoke('project_create', { values: { name: 'Shop', board: { enabled: true } } })).id;

windowTest('edits by hand and damaged files show with no reload', async (app) => {
  const shop = await addShop(app);
  const folder = `projects/${shop}/tickets/H`;
  const titles = () => app.css('button.title').texts();
  await app.go(`#/project/${shop}`);
  write(app, `${folder}/ticket.json`, { title: 'Added', status: 'open' });
  await shows(titles, ['Added']);
  write(app, `${folder}/ticket.json`, { title: 'Changed', status: 'done' });
  await app.role('region', 'Done').text('Changed').visible();
  write(app, 'projects/by-hand/meta.json', { name: 'From an editor' });
  await app.text('From an editor').visible();

  await app.go(`#/project/${shop}?ticket=H`);
  write(app, `${folder}/notes/n1.json`, { body: 'A note by hand' });
  await app.text('A note by hand').visible();
  write(app, `${folder}/notes/n1.json`, '{"body": "A no');
  await app.role('button', 'Show files').click();
  const details = app.role('dialog', '1 file could not be read');
  await details.text('H/notes/n1.json').visible();
  await details.text('not valid JSON').visible();
  write(app, `${folder}/notes/n1.json`, { body: 7 });
  await details.text('body: invalid type').visible();
  remove(app, `${folder}/notes`);
  await details.gone();

  await app.go(`#/project/${shop}`);
  await shows(titles, ['Changed']);
  remove(app, folder);
  await shows(titles, []);
});

windowTest('past the watch budget, an edit shows when the window gets the focus', async (app) => {
  const board = new Board(app, await addShop(app));
  const [file, oldest] = [`projects/${board.id}/tickets/OLD/ticket.json`, { status: 'done' }];
  await app.quit();
  write(app, file, { ...oldest, title: 'Before' });
  // No system's budget covers more than 4,096.
  for (const n of numbers(4096)) {
    const ticket = { title: 'Recent', status: 'open', updated_at: new Date() };
    write(app, `projects/${board.id}/tickets/N${n}/ticket.json`, ticket);
  }
  await app.start({ args: [`sconce://project/${board.id}`] });
  await shows(() => board.titles('Done'), ['Before']);

  const id = await app.screen.window(WINDOW_TITLE);
  await app.screen.xdotool('windowminimize', '--sync', id);
  await waitFor('the focus to leave', () => app.evaluate(() => !document.hasFocus()));
  write(app, file, { ...oldest, title: 'After' });
  await app.screen.xdotool('windowactivate', '--sync', id);
  await shows(() => board.titles('Done'), ['After']);
});

windowTest(
  'deleting a chat and importing from Wick, on a failing disk',
  { start: false },
  async (app) => {
    const disk = failingDisk(app);
    await app.start({ env: disk.env });
    const shop = await addShop(app);
    /** Gives the steps that were taken and any error. The write after it finishes what was cut short. */
    async function attempt(step, command, input) {
      disk.plan('fail', step);
      const error = await app.invoke(command, input).then(
        () => undefined,
        ({ message }) => message,
      );
      const steps = disk.steps().length;
      disk.plan('count');
      await app.invoke('data_reload');
      if (error) assert.match(error, /Input\/output error/);
      return { steps, error };
    }

    async function deleteChat(step) {
      const [id, ticket] = [`chat${step}`, `projects/${shop}/tickets/A/ticket.json`];
      write(app, `sessions/${id}/meta.json`, { project_id: shop, ticket_id: 'A' });
      write(app, `sessions/${id}/conversation.jsonl`, '');
      write(app, ticket, { title: 'A', status: 'open', sessions: [id] });
      await app.invoke('data_reload');
      const { steps, error } = await attempt(step, 'chat_delete', { id });
      const files = records(join(app.dataDir, 'agents'));
      const stays = error !== undefined && !error.includes('do not repeat it');
      const found = [`sessions/${id}/meta.json` in files, files[ticket].includes(id)];
      assert.deepEqual(found, [stays, stays], `Step ${step}: ${error}`);
      return steps;
    }
    for (const step of numbers(await deleteChat(0))) await deleteChat(step);

    // Each project and chat comes in whole, and a second try brings the rest.
    const path = join(REPOSITORY, 'tests/fixtures/wick-agents');
    const theirs = ['projects', 'sessions'].flatMap((shelf) =>
      fs.readdirSync(join(path, shelf)).map((name) => `${shelf}/${name}`),
    );
    const filesOf = (folder) =>
      Object.keys(
        only(records(join(app.dataDir, 'agents')), (file) => file.startsWith(`${folder}/`)),
      );
    const { steps } = await attempt(0, 'wick_import', { path });
    const whole = theirs.map(filesOf);
    const { below } = dice('import');
    for (const step of IS_LONG ? numbers(steps) : numbers(6).map(() => 1 + below(steps))) {
      theirs.forEach((folder) => remove(app, folder));
      await app.invoke('data_reload');
      await attempt(step, 'wick_import', { path });
      for (const [place, files] of theirs.map(filesOf).entries())
        if (files.length > 0) assert.deepEqual(files, whole[place], `Step ${step}`);
      await app.invoke('wick_import', { path });
      assert.deepEqual(theirs.map(filesOf), whole, `Step ${step}`);
    }
    await app.quit();
    assertTidy(app.dataDir);
  },
);
