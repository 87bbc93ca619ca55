import assert from 'node:assert/strict';
import { boardTests, shows } from './board-support.mjs';
import { openNewChat, transcriptOf } from './chat-support.mjs';

const test = boardTests({ clis: ['claude', 'codex'] });

test('a cost shows as known, unknown or a lower bound wherever usage does', async (board, app) => {
  await board.open();
  await app.role('button', 'Usage').click();
  await app.text('No turns in the last 30 days').visible();

  const [mixed, unpriced] = [await board.ticket('Mixed'), await board.ticket('Unpriced')];
  async function work(ticket, provider, tokens) {
    await openNewChat(app, { project: board.id, ticket, provider, text: `TOKENS ${tokens}` });
    const line = await transcriptOf(app).css('.usage').innerText();
    await shows(() => app.css('header .usage').innerText(), line);
    return line;
  }
  assert.equal(await work(unpriced, 'codex/codex', '3000 0 500'), '3.5K tokens · cost unknown');
  assert.match(await work(mixed, 'claude/claude', '40000 0 2000'), /^42K tokens · \$\d\.\d\d$/);
  await work(mixed, 'codex/codex', '900 0 100');

  await board.open();
  assert.equal(await board.card(unpriced).css('.usage').innerText(), '3.5K tokens');
  const bound = await board.card(mixed).css('.usage').innerText();
  assert.match(bound, /^≥ \$\d\.\d\d$/);
  await board.open(mixed);
  await app.text(`43K tokens · ${bound}`).visible();

  await app.go(`#/project/${board.id}/usage`);
  await app.text('No cost was reported for 2 of 3 turns').visible();
  await shows(() => app.css('tbody .figure').texts(), ['2', '43K', bound, '1', '3.5K', 'Unknown']);
  await app.role('tab', 'Cost').click();
  await app.role('tab', '7 days').click();
  await shows(() => app.css('.plot .day').count(), 7);
  assert.equal(await app.css('tbody i').count(), 1, 'an unknown cost has no bar');
  const chart = app.role('slider', 'Cost by day');
  await chart.press('End');
  assert.ok((await chart.attribute('aria-valuetext')).endsWith(`: 46.5K tokens · ${bound}`));
  await chart.press('Left');
  await app.text(/: no turns$/).visible();
});
