import assert from 'node:assert/strict';
import { shows } from './board-support.mjs';
import { WINDOW_TITLE, windowTest } from './harness/index.mjs';
import { callApi, sconce, startCommand } from './integrations-support.mjs';

const OFFER = 'Take over from sconce serve\\?';

windowTest(
  'changes from the command line and REST show at once, each with its actor',
  async (app) => {
    const values = { name: 'Shop', board: { enabled: true }, integrations: { api_enabled: true } };
    const { id: project } = await app.invoke('project_create', { values });
    await app.invoke('person_add', { name: 'Mina' });
    const titles = (column) => () => app.role('region', column).css('button.title').texts();

    await app.go('#/settings?section=api');
    await app.text('No tokens yet.').visible();
    const token = await sconce(app, 'token', 'create', 'Mirror', '--person', 'Mina');
    await app.role('group', 'Mirror').visible();
    const { url } = await app.invoke('api_status');
    const edit = async (patch) =>
      assert.equal((await callApi(url, token, 'PATCH', `/tickets/${id}`, patch)).status, 200);

    await app.go(`#/project/${project}`);
    await app.role('region', 'Open').visible();
    const id = await sconce(app, 'ticket', 'add', 'Export is slow', '--project', 'Shop');
    await shows(titles('Open'), ['Export is slow']);
    await edit({ status: 'done' });
    await shows(titles('Done'), ['Export is slow']);

    await app.go(`#/project/${project}?ticket=${id}`);
    const history = app.role('region', 'History').css('li > p');
    await shows(() => history.count(), 2);
    await sconce(app, 'ticket', 'edit', id, '--title', 'Export is fast');
    await shows(() => history.count(), 3);
    const [renamed, moved, created] = await history.texts();
    assert.match(renamed, /^You .*Export is fast/);
    assert.match(moved, /^The API \(for Mina\) .*Done/);
    assert.match(created, /^You created/);

    await app.relaunch();
    await app.go('#/settings?section=api');
    assert.equal(await app.label('Listening at').innerText(), `${url}/api`);
    await edit({ status: 'open' });
  },
);

windowTest(
  'a window leaves `serve` running, or takes over from it',
  { start: false },
  async (app, t) => {
    const serve = startCommand(app, 'serve');
    t.after(() => serve.stop());
    const [url] = /http:\S+/.exec(await serve.firstLine());
    const token = await sconce(app, 'token', 'create', 'Mirror');
    const answers = async () =>
      assert.equal((await callApi(url, token, 'GET', '/ticket-events')).status, 200);

    const declined = app.startAnother();
    await app.screen.answer(OFFER, 'last');
    assert.equal((await declined.ended()).code, 0);
    assert.equal(await app.screen.find(WINDOW_TITLE), undefined);
    assert.equal(serve.ending, undefined);
    await answers();

    await Promise.all([app.start(), app.screen.answer(OFFER, 'first')]);
    assert.equal((await serve.ended()).code, 0);
    await app.go('#/settings?section=api');
    await app.role('group', 'Mirror').visible();
    assert.equal(await app.label('Listening at').innerText(), `${url}/api`);
    await answers();
    assert.match(await sconce(app, 'token', 'list'), /Mirror/);
  },
);
