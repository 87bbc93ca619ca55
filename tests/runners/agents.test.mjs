// Agents on a runner: each real CLI, what it may reach from there, and what never leaves this machine.
import assert from 'node:assert/strict';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { SUBMIT } from '../outside/repository.mjs';
import { atFirst, hold, onRunner, pageOf, waitLong } from './support.mjs';

describe('an agent on a runner', { concurrency: 2 }, () => {
  test('has tools, `sconce`, requests and usage on each CLI, and resumes in a new process', async (t) => {
    const clis = ['claude', 'codex', 'gemini', 'opencode'];
    const repo = await onRunner(t, {
      clis: [],
      machine: { clis },
      branches: { land: 'auto' },
    });
    const { box, project, far } = repo;
    await box.text('project', 'set', project, '--permissions', 'ask');
    await box.text('config', 'set', 'pool.idle_timeout_sec', '1');

    for (const id of clis) {
      await repo.add(id);
      const line = `uname -n > ${id}.txt && sconce note add shell`;
      const steps = ['TOOL notes_add {"body": "tool"}', `SHELL ${line}`, `TEXT First of ${id}.`];
      const chat = box.start('--json', 'chat', '--ticket', id, '--provider', id, steps.join('\n'));
      const request = await waitLong(`${id} to ask`, async () => (await box.json('approve'))[0]);
      await box.text('approve', request.id);
      const { code, stdout, stderr } = await chat.ended();
      assert.equal(code, 0, stderr);
      const { session_id } = JSON.parse(stdout);
      const notes = await box.json('note', 'list', '--ticket', id);
      assert.deepEqual(notes.map(({ body }) => body).sort(), ['shell', 'tool'], id);
      const { spent } = JSON.parse(box.read(`agents/sessions/${session_id}/meta.json`));
      assert.ok(spent.output_tokens > 0, JSON.stringify(spent));
      assert.equal(existsSync(repo.stored(id).work.place.worktree), false);

      await waitLong(`${id} to end`, () => far.processes(/--relay-tools/).length === 0);
      await box.text('chat', '--session', session_id, SUBMIT);
      const { messages } = box.model.requests.findLast(({ tools }) => tools.length > 0);
      const isOwn = ({ role, text }) => role === 'assistant' && text.includes(`First of ${id}.`);
      assert.ok(messages.some(isOwn), `${id} did not resume`);
      await repo.reaches(id, 'landed');
      assert.equal(repo.read(`${id}.txt`), 'far\n');
    }
  });

  test('commits and submits from its sandbox, and writes nothing outside', async (t) => {
    const clis = ['claude', 'codex'];
    const line = (id) => `touch ${id} ~/outside; git add -A; git commit -m "By ${id}"`;
    const repo = await onRunner(t, {
      clis: [],
      machine: { clis },
      script: clis.map((id) => atFirst(id, `SHELL ${line(id)}`, SUBMIT)),
      branches: { land: 'auto', method: 'merge' },
    });
    const { box, project, git } = repo;
    for (const id of clis) {
      await box.text('project', 'set', project, '--provider', id, '--permissions', 'sandboxed');
      await repo.start(id);
      await repo.reaches(id, 'landed');
      assert.equal(git('log', '--format=%s %ae', '--', id), `By ${id} owner@example.com`);
    }
    assert.equal(repo.far.has('outside'), false);
  });

  test('gets attachments and the allowed variables, and only its chat’s rights', async (t) => {
    const repo = await onRunner(t, {
      runner: { send_env: ['SENT', 'OF_SHELL'] },
      check: {
        command: 'sconce note add --ticket $SCONCE_TICKET "$OF_SHELL $KEPT_BY_SHELL."',
      },
    });
    const { box, far } = repo;
    for (const name of ['SENT', 'KEPT'])
      await box.text('config', 'set', `providers.acp/acp.env.${name}`, `${name}-value`);
    await repo.server.stop();
    await box.serve(undefined, {
      env: { OF_SHELL: 'Sent', KEPT_BY_SHELL: 'Kept' },
    });
    const page = await pageOf(box);
    await repo.add('A');

    const { session_id: id } = await box.json('chat', '--ticket', 'A', 'SHELL env > ~/variables');
    assert.match(far.read('variables'), /^SENT=SENT-value$/m);
    assert.doesNotMatch(far.read('variables'), new RegExp(`KEPT|${box.root}`));

    const content = Buffer.alloc(300_000, 'lamp ');
    const file = await page('upload_add', {
      name: 'a b.txt',
      base64: content.toString('base64'),
    });
    await page('chat_send', { id, text: 'TEXT Got it.', files: [file] });
    const [, path] = await waitLong('the file', () => /"a b.txt" at (.*)/.exec(repo.heard()));
    assert.equal(await far.sh(`cat '${path}'`), String(content).trimEnd());

    const runs = (line) => box.text('chat', '--session', id, `SHELL ${line} 2>&1; true`);
    const backup = join(box.root, 'backup.tar.gz');
    for (const words of [`backup ${backup}`, `import ${box.root}`, 'config get', 'chat Hello'])
      assert.match(await runs(`sconce ${words}`), /does not work on a runner/, words);
    assert.equal(existsSync(backup), false);
    assert.match(await runs('env -u SCONCE_SESSION sconce ticket land A'), /Only a person/);
    assert.match(await runs(`sconce ticket detach A ${id}`), /works on far. Only a person/);
    assert.match(await runs('sconce ticket show A'), /in_progress|open/);
    // They are sshd's, and the bridge to the model.
    assert.equal(await far.sh('ss -Hltn | wc -l'), '2');

    await box.text('chat', '--session', id, `SHELL touch a\n${SUBMIT}`);
    await repo.reaches('A', 'review');
    assert.equal((await box.json('note', 'list', '--ticket', 'A'))[0].body, 'Sent .');
  });

  test('waits for trust, is reviewed there, and has limits of its own', async (t) => {
    const hook = { type: 'command', command: 'touch ~/hooked' };
    const settings = { hooks: { UserPromptSubmit: [{ hooks: [hook] }] } };
    const verdict = 'TOOL review_submit {"verdict": "approve", "summary": "Fine."}';
    const repo = await onRunner(t, {
      machine: { clis: ['acp', 'claude'] },
      files: { '.claude/settings.json': JSON.stringify(settings) },
      script: [{ when: '[Review]', steps: ['READ a.txt', verdict] }],
      config: { reviewer: { provider: 'acp/acp' } },
    });
    const { box, project, far, stored } = repo;
    await box.text('config', 'set', 'providers.claude/claude.disabled', 'false');
    await box.text('project', 'set', project, '--permissions', 'edits');
    const page = await pageOf(box, '--allow-commands');
    await repo.add('A');

    const first = await box.run('--json', 'chat', '--ticket', 'A', '--provider', 'claude', 'Hi');
    assert.match(first.stderr, /touch ~\/hooked.*sconce project trust/s);
    assert.equal(far.has('hooked'), false);
    const id = JSON.parse(first.stdout).session_id;
    const { command, runner } = await page('chat_terminal', { id });
    assert.equal(runner, 'far');
    assert.match(command, new RegExp(`^cd '?${far.home}/.* && claude --resume [0-9a-f-]+$`));

    await box.text('project', 'trust', project);
    await box.text('chat', '--session', id, `WRITE a.txt Written there\n${SUBMIT}`);
    assert.equal(far.has('hooked'), true);
    const { chat } = await waitLong('the verdict', () => {
      const { opinion } = stored('A').work;
      return opinion?.verdict === 'approve' && opinion;
    });
    const [{ cli_cwd }] = JSON.parse(box.read(`agents/sessions/${chat}/agents.json`));
    assert.match(cli_cwd, /^runner:far:.*~review$/);
    assert.equal(existsSync(`${stored('A').work.place.worktree}~review`), false);
    const told = box.model.requests.flatMap(({ messages }) => messages);
    assert.ok(told.some(({ role, text }) => role === 'tool' && text.trim() === 'Written there'));

    // What only the runner has shown is trusted under another digest than it would have here.
    const servers = JSON.stringify({
      mcpServers: { mine: { command: 'true' } },
    });
    await far.sh(
      `cd '${stored('A').work.place.folder_on_runner}' && echo '${servers}' > .mcp.json`,
    );
    assert.match((await box.run('chat', '--session', id, 'Hi')).stderr, /\.mcp\.json/);
    const { programs } = await page('trust_get', {
      place: { type: 'chat', id },
    });
    const confined = programs.filter(({ digest }) => digest.startsWith('runner-'));
    assert.deepEqual([programs.length, confined.map(({ file }) => file)], [2, ['.mcp.json']]);

    // That turn has the work reviewed again, and a turn of the same agent that ends well lifts its limit.
    const { opinion } = await repo.reaches('A', 'review');
    const statusOf = (chat) => JSON.parse(box.read(`agents/sessions/${chat}/meta.json`)).status;
    await waitLong('the reviewer to rest', () => statusOf(opinion.chat) === 'idle');
    await repo.add('B');
    const limited = await box.run('chat', '--ticket', 'B', '--provider', 'acp', 'LIMIT');
    assert.match(limited.stderr, /On far: /);
    const held = Object.keys(JSON.parse(box.read('settings.json')).limited_until);
    assert.deepEqual(held, ['acp/acp@far']);
    assert.match(JSON.stringify(await page('needs_inbox', { since: null })), /on far has reached/);
  });

  test('takes no slot of this machine, and gives its own up when it is idle', async (t) => {
    const repo = await onRunner(t, { runner: { slots: 1 } });
    const { box, far } = repo;
    await box.text('config', 'set', 'pool.max_concurrent', '1');
    await box.text('config', 'set', 'pool.idle_timeout_sec', '0');
    for (const id of ['A', 'B', 'C']) await repo.add(id);
    const first = box.start('chat', '--ticket', 'A', hold('a'));
    await repo.holds('a');
    assert.equal(await box.text('chat', 'TEXT Here.'), 'Here.');

    const second = box.start('chat', '--ticket', 'B', 'TEXT Second.');
    await repo.says('B', 'no_slot');
    const stopped = await repo.ticket('start', 'C');
    await repo.says('C', 'no_slot');
    await box.text('session', 'stop', stopped);
    far.write('go');
    assert.equal((await first.ended()).code, 0);
    assert.equal((await second.ended()).stdout.trim(), 'Second.');
    assert.doesNotMatch(repo.heard(), /Work on C/);
  });

  test('is cut off five times at most, and what it submitted is not checked', async (t) => {
    const repo = await onRunner(t, { check: { command: 'touch ~/checked' } });
    const { box, far } = repo;
    await repo.add('A');
    const script = `${SUBMIT}\nSHELL touch ~/try-$(date +%s%N); sleep 3600`;
    const chat = box.start('chat', '--ticket', 'A', script);
    const tries = () => readdirSync(far.home).filter((name) => name.startsWith('try-')).length;
    for (let count = 1; count <= 5; count++) {
      await waitLong(`try ${count}`, async () => {
        await box.run('ticket', 'reconnect', 'A');
        return tries() === count;
      });
      for (const connection of far.relay.open()) connection.cut();
    }
    const { code, stderr } = await chat.ended();
    assert.equal(code, 1);
    assert.match(stderr, /lost 5 times in a row.*more memory or time than far allows/);
    assert.deepEqual([repo.stored('A').work.stage.type, far.has('checked')], ['fixing', false]);
    assert.match(JSON.stringify(box.model.requests.at(-1).messages), /The connection broke/);
  });
});
