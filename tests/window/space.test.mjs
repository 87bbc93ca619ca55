import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { seriousIssues } from './harness/axe.mjs';
import { BUILD_DIR, windowTest } from './harness/index.mjs';

function fill(app, path, megabytes) {
  mkdirSync(dirname(join(app.dataDir, path)), { recursive: true });
  writeFileSync(join(app.dataDir, path), randomBytes(megabytes * 1e6));
}

windowTest('Settings shows what takes the space, and leads to it', async (app) => {
  const project = (await app.invoke('overview')).start_project;
  fill(app, `agents/projects/${project}/files/video.mp4`, 3);
  fill(app, 'before-restore-1/video.mp4', 2);
  await app.role('button', 'App settings').click();
  await app.role('button', 'Disk space').click();
  await app.role('group', 'Managed folders').text('3.0 MB').visible();
  await app.role('group', 'Logs').text('7 days').visible();
  assert.deepEqual(await seriousIssues(app), []);

  fill(app, `agents/projects/${project}/files/another.mp4`, 1);
  await app.role('button', 'Measure again').click();
  await app.role('group', 'Managed folders').text('4.0 MB').visible();
  const printed = execFileSync(join(BUILD_DIR, 'sconce'), ['--home', app.dataDir, 'space'], {
    env: app.environment,
  });
  assert.match(String(printed), /^Managed folders +4\.0 MB +Until you delete/m);

  await app.role('button', 'Move to trash…').click();
  await app.role('button', /^Move to trash$/).click();
  await app.role('region', 'Left over').gone();
  assert.equal(existsSync(join(app.dataDir, 'before-restore-1')), false);

  await app.role('link', /default.*4\.0 MB/).click();
  await app.role('heading', 'default').visible();
});
