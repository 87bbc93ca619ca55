import assert from 'node:assert/strict';
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createProject, reachesEnd, stopsScrolling, transcriptOf } from './chat-support.mjs';
import { eventually, sharedWindow, waitFor } from './harness/index.mjs';
import {
  chatWith,
  clickInto,
  fence,
  hasHeight,
  listener,
  resultsOf,
  running,
} from './widget-support.mjs';

const PICTURE =
  '<svg xmlns="http://www.w3.org/2000/svg" width="120" height="60"><rect width="120" height="60" fill="teal"/></svg>';

const test = sharedWindow({ clis: ['claude'] });

test('a fence runs under its reply, fits its height, follows the theme and keeps its state', async (app) => {
  function counter() {
    let clicks = 0;
    const box = document.querySelector('div');
    box.onclick = () => {
      box.style.height = `${100 + 50 * ++clicks}px`;
      const accent = getComputedStyle(box).getPropertyValue('--wick-accent');
      parent.postMessage(
        { result: { clicks, accent, dark: document.documentElement.matches('.dark') } },
        '*',
      );
    };
    return 'ready';
  }
  const html = `<div style="height: 100px">Click</div>${running(counter)}`;
  const tall =
    '<!doctype html><html><body style="min-height: 100vh">As tall as the frame</body></html>';
  await chatWith(
    app,
    await createProject(app, 'Fences'),
    `TEXT Look:\n\n${fence('html', html)}\n\n${fence('html', tall)}`,
  );
  const card = app.role('region', 'Widget').first();
  const frame = card.css('iframe');
  await hasHeight(frame, 124);
  assert.match(await card.innerText(), /Secure/);
  assert.ok(app.model.requests.some(({ system }) => /live widget.*no network/s.test(system)));
  assert.doesNotMatch(await app.innerText(), /height: 100px/);
  await hasHeight(app.css('iframe').last(), 344);
  await reachesEnd(transcriptOf(app));
  await stopsScrolling(transcriptOf(app));
  const { y } = await frame.box();
  await clickInto(app, frame, 124);
  await hasHeight(frame, 174);
  await app.role('button', 'Latest').visible();
  assert.equal((await frame.box()).y, y);

  await card.role('button', 'Source').click();
  await card.text('height: 100px').visible();
  await card.role('button', 'Source').click();
  await app.invoke('settings_edit', { edit: { set: 'theme', to: 'dark' } });
  await card.role('button', 'Full screen').click();
  await eventually(async () =>
    assert.equal((await frame.box()).width, await app.evaluate(() => innerWidth)),
  );
  await clickInto(app, frame, (await frame.box()).height);
  await resultsOf(app, 3);
  await app.press('Escape');
  await hasHeight(frame, 224);
  assert.deepEqual(await resultsOf(app, 3), [
    'ready',
    { clicks: 1, accent: 'rgb(180, 80, 10)', dark: false },
    { clicks: 2, accent: 'rgb(242, 160, 82)', dark: true },
  ]);
  await hasHeight(app.css('iframe').last(), 344);
});

test('files that the agent wrote or named are shown, and none from outside its folder', async (app) => {
  const project = await createProject(app, 'Files', { permission_mode: 'full' });
  const [inside, outside] = [(name) => join(project.path, name), join(app.root, 'outside.html')];
  const read = (paths) =>
    Promise.all(paths.map((path) => window.wickReadFile(path).catch((error) => error.message)));
  writeFileSync(outside, 'private');
  symlinkSync(outside, inside('link.html'));
  writeFileSync(
    inside('reader.html'),
    running(read, ['data.csv', '../outside.html', 'link.html', outside]),
  );
  await chatWith(
    app,
    project,
    `WRITE ${inside('page.html')} ${running(() => 'written')}`,
    `WRITE ${inside('plan.md')} ## The plan`,
    `WRITE ${inside('chart.svg')} ${PICTURE}`,
    `WRITE ${inside('data.csv')} one,two`,
    `TEXT ${fence('htmlfile', 'reader.html')}\n\n${fence('htmlfile', 'link.html')}`,
  );
  const results = await resultsOf(app, 2);
  const [own, ...others] = results.find(Array.isArray);
  assert.ok(results.includes('written'));
  assert.equal(own, 'one,two\n');
  assert.deepEqual(
    others.map((text) => /not a path inside/.test(text)),
    [true, true, true],
  );
  await app.text('“link.html” is not a path inside the chat’s folder').visible();
  await app.role('region', 'plan.md').role('heading', 'The plan').visible();
  const image = app.role('img', 'chart.svg');
  await eventually(async () => assert.equal(await image.evaluate((el) => el.naturalWidth), 120));
  await app.role('group', 'Files').role('button', 'data.csv').click();
  await app.role('region', 'data.csv').text('one,two').visible();
});

test('a remote image is fetched only on a click', async (app) => {
  const head = `HTTP/1.1 200 OK\r\ncontent-type: image/svg+xml\r\ncontent-length: ${PICTURE.length}`;
  const [good, broken] = [await listener(`${head}\r\n\r\n${PICTURE}`), await listener()];
  const text = `TEXT ![A chart](http://${good.host}/a.svg)\n\n![Gone](${broken.url})`;
  await chatWith(app, await createProject(app, 'Images'), text);
  await app.role('button', new RegExp(broken.host)).visible();
  await app.css('[aria-busy=true]').gone();
  await app.role('button', new RegExp(broken.host)).click();
  await app.role('button', 'Open in browser').visible();
  assert.deepEqual([good.connections, broken.hellos > 0], [0, true]);
  await app.role('button', new RegExp(good.host)).click();
  await hasHeight(app.css('iframe[title="A chart"]'), 60);
});

test('the preview follows the settings as they are edited, and a bad host is refused', async (app) => {
  const project = await createProject(app, 'Policy');
  const [first, second] = [await listener(), await listener()];
  const effective = app.role('list', 'Effective policy');
  const save = async () => {
    await app.role('button', 'Save').click();
    await app.text('All changes are saved').visible();
  };

  await app.go('#/settings?section=widgets');
  await effective.text("connect-src 'none'").visible();
  await app.role('radio', /^Unsecure/).click();
  await app.text('Can exchange data with any https host').visible();
  await eventually(async () =>
    assert.match(await app.css('iframe').attribute('sandbox'), /allow-popups/),
  );
  await app.role('radio', /^Secure/).click();
  await app.label('Allowed hosts').fill(`${first.host}/tiles`);
  await app.role('button', 'Save').click();
  await app.text(`“${first.host}/tiles” has a path`).visible();
  await app.label('Allowed hosts').fill(first.host.toUpperCase());
  await save();

  await app.go(`#/project/${project.id}/settings?section=widgets`);
  await app.role('switch', 'Override the global policy').click();
  await app.role('radio', /^Custom/).click();
  await app.role('list', 'Global hosts').text(`https://${first.host}`).visible();
  await app.choose(app.label('Images'), 'Listed hosts');
  await app.label('Allowed hosts').fill(second.host);
  await effective.text(`img-src https://${first.host} https://${second.host} data:`).visible();
  await app.text(`Can load images from ${first.host} and ${second.host}`).visible();
  await eventually(async () => {
    const sample = await app.textInFrame('iframe');
    assert.match(sample, /script ran/);
    assert.match(sample, /Pages\s+blocked\s+Images\s+listed/);
  });
  await save();
  const meta = JSON.parse(
    readFileSync(join(app.dataDir, 'agents/projects', project.id, 'meta.json')),
  );
  assert.deepEqual(meta.widget, {
    override: true,
    mode: 'custom',
    img_src: 'list',
    allowlist: [`https://${second.host}`],
  });
  assert.deepEqual([first.connections, second.connections], [0, 0]);
});

test('a widget that froze the window does not run again without a click', async (app) => {
  const project = await createProject(app, 'Freeze');
  const orders = join(project.path, 'orders');
  async function obey() {
    while ((await window.wickReadFile('orders')) === 'wait');
    const freeze = (await window.wickReadFile('orders')) === 'freeze';
    while (freeze);
    return 'calm';
  }
  writeFileSync(orders, 'wait');
  const chat = await chatWith(app, project, `TEXT ${fence('html', running(obey))}`);
  await app.css('iframe').visible();
  await app.keepProblems();
  writeFileSync(orders, 'freeze');
  await waitFor('the page to be loaded again', () => app.process.stderr.includes('the page froze'));
  // WebDriver's session ended with the stuck page, so a draft has to show that the new one works.
  await waitFor('the page to take keys again', async () => {
    await app.shortcut('q');
    return /"q+"|\\"q+\\"/.test(readFileSync(join(app.dataDir, 'window.json'), 'utf8'));
  });
  await app.quit();
  writeFileSync(orders, 'behave');

  await app.start();
  await app.go(`#/session/${chat}`);
  await app.text('was running when the window froze').visible();
  assert.equal(await app.css('iframe').count(), 0);
  await app.role('button', 'Run it again').click();
  await app.css('iframe').visible();
  await app.reload();
  await app.css('iframe').visible();
});

test('a widget is saved as the agent wrote it', async (app) => {
  const html = '<p>Café</p>';
  await chatWith(app, await createProject(app, 'Saving'), `TEXT ${fence('html', html)}`);
  await app.css('iframe').visible();
  await app.role('region', 'Widget').role('button', 'Save').click();
  const copy = join(app.folder('saved'), 'copy.html');
  await app.screen.saveFile(copy);
  await eventually(() => assert.equal(readFileSync(copy, 'utf8'), html));
});
