import assert from 'node:assert/strict';
import { writeData } from './automation-support.mjs';
import { eventually, waitFor, WINDOW_TITLE, windowTest } from './harness/index.mjs';
import { startNotificationServer } from './harness/notifications.mjs';

function writeFailure(app, id, label) {
  const at = new Date();
  const attention = { kind: 'failed', text: 'No key', at };
  const meta = { origin: 'ui', created_at: at, last_active: at, label, attention };
  writeData(app, `agents/sessions/${id}/meta.json`, JSON.stringify(meta));
}

windowTest(
  'the tray counts what needs you, and only unseen news notifies',
  { trayHost: true },
  async (app) => {
    const { shown, clickLast } = await startNotificationServer(app.bus);
    await app.quit();
    writeFailure(app, 'old', 'From before the launch');
    await app.start();
    await app.tray.item('Needs you (1)');

    await app.screen.focus(WINDOW_TITLE);
    await waitFor('the focus', () => app.evaluate(() => document.hasFocus()));
    writeFailure(app, 'seen', 'While watching');
    await app.invoke('data_reload');
    await app.tray.item('Needs you (2)');

    await app.screen.close(WINDOW_TITLE);
    await app.screen.gone(WINDOW_TITLE);
    for (const id of ['a', 'b', 'c']) writeFailure(app, id, '<b>R&D</b>');
    await app.invoke('data_reload');
    const burst = {
      title: '“<b>R&D</b>” failed.',
      body: 'See this and 2 more under Needs you in Sconce.',
    };
    await eventually(() => assert.deepEqual(shown, [burst]));
    writeFailure(app, 'last', 'Later');
    await app.invoke('data_reload');
    const single = { title: '“Later” failed.', body: 'See Needs you in Sconce.' };
    await eventually(() => assert.deepEqual(shown, [burst, single]));

    clickLast();
    await app.screen.window(WINDOW_TITLE);
    await app.role('heading', 'Needs you').visible();
    await app.go('#/settings');
    await app.tray.click('Needs you (6)');
    await app.role('heading', 'Needs you').visible();
  },
);
