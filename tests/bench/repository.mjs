// A large git repository, and a project in it.
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { shop } from '../outside/shop.mjs';
import { Writer } from './words.mjs';

export const FILES = 10_000;

/**
 * A served project in a new repository, with branches if it has a `check`.
 * Its agent takes `steps` at every message that has none of its own.
 */
export async function inProject({ steps, check, cli = 'acp' }, work) {
  let cleanUp;
  const options = { clis: [cli], script: [{ when: null, steps }] };
  const served = await shop({ after: (work) => (cleanUp = work) }, options);
  try {
    const { box, project } = served;
    const [folder, writer] = [box.folder('shop'), new Writer()];
    const sh = async (line, cwd = folder, env) => {
      const { code, stderr } = await box.spawn('sh', ['-ec', line], { cwd, env }).ended();
      assert.equal(code, 0, `${line}\n${stderr}`);
    };
    for (let file = 0; file < FILES; file++)
      fs.writeFileSync(join(box.folder(`shop/src/${file % 200}`), `${file}.txt`), writer.prose(12));
    await sh(`git config --global user.name Test; git config --global user.email test@example.com
      git config --global gc.auto 0; git config --global maintenance.auto false
      git init -q -b main; git add .; git commit -qm First; git gc -q`);
    const set = (...args) => box.text('project', 'set', project, ...args);
    const configure = (config) => set('--ticket-config', JSON.stringify(config));
    await set('--path', folder, '--provider', cli, '--permissions', 'full');
    if (check)
      await configure({ check: { command: check }, branches: { enabled: true, land: 'auto' } });

    const workOf = (id) =>
      JSON.parse(box.read(`agents/projects/${project}/tickets/${id}/ticket.json`)).work;
    async function until(id, holds, pause = 5) {
      for (let work; !((work = workOf(id)) && holds(work)); await sleep(pause)) {
        assert.equal(work?.setback, undefined);
        assert.equal(served.server.ending, undefined);
      }
    }
    return await work({ ...served, sh, set, configure, until });
  } finally {
    await cleanUp();
  }
}
