// What can happen to a ticket's work besides going well, with `sconce serve`, git and the scripted agent.
import assert from 'node:assert/strict';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { eventually, waitFor } from './harness.mjs';
import { repository, SUBMIT, until } from './repository.mjs';

const writes = (id, command) => ({ when: `“${id}”`, steps: [`SHELL ${command}`, SUBMIT] });

/** Gives the repository with the ticket A started, whose agent runs `command` and submits. */
async function started(t, command, { script = [], ...options } = {}) {
  const repo = await repository(t, { ...options, script: [...script, writes('A', command)] });
  await repo.add('A');
  const ticket = (...args) => repo.box.text('ticket', ...args);
  return { ...repo, ticket, chat: await ticket('start', 'A') };
}

describe('landing', { concurrency: 2 }, () => {
  test('work waits for review in a worktree that was set up, and a person lands it', async (t) => {
    const repo = await repository(t, {
      script: [writes('A', 'cat .env built/port > seen'), writes('B', 'cp seen copy')],
      branches: {
        method: 'merge',
        copy: ['.env'],
        setup: 'mkdir built; echo $SCONCE_TICKET $SCONCE_PORT > built/port',
        teardown: 'mkdir -p "$SCONCE_PROJECT_DIR/built/$SCONCE_TICKET"',
      },
    });
    const { box, git, write, read, add, stored, reaches, folder } = repo;
    write('.env', 'KEY=1\n');
    await add('A');
    await add('B', { blocked_by: ['A'] });
    await box.text('ticket', 'start', 'A');
    const { port } = await reaches('A', 'review');
    assert.equal(stored('A').status, 'open');
    assert.match(repo.heard(), /Submitted, so the status stays/);
    const worktree = await box.text('ticket', 'path', 'A');
    assert.ok(!worktree.startsWith(`${folder}/`) && !worktree.startsWith(`${box.dataDir}/`));
    assert.match(
      await box.text('ticket', 'diff', 'A'),
      new RegExp(`^\\+KEY=1\\n\\+A ${port}$`, 'm'),
    );

    // Finished by hand, it has still not landed.
    await box.text('ticket', 'edit', 'A', '--status', 'done');
    await box.refused(/B waits for A/, 'ticket', 'start', 'B');
    assert.equal(git('rev-list', '--count', 'main'), '1');

    assert.match(await box.text('ticket', 'land', 'A'), /^Landed on main as \w{7}\.$/);
    assert.equal(git('log', '-1', '--format=%P').split(' ').length, 2);
    assert.ok(!existsSync(worktree) && existsSync(join(folder, 'built/A')));
    await box.refused(/A has no work that waits/, 'ticket', 'land', 'A');

    await box.text('ticket', 'start', 'B');
    await reaches('B', 'review');
    assert.equal(read('copy', await box.text('ticket', 'path', 'B')), `KEY=1\nA ${port}\n`);
  });

  test('the user’s own files stop a landing, and are named', async (t) => {
    const command = 'echo Theirs | tee mine.txt > .env; git add -f .env';
    const { box, git, write, read, stored, reaches, ticket } = await started(t, command);
    await reaches('A', 'review');
    write('title.txt', 'The base moves');
    git('commit', '-am', 'Rename');
    for (const file of ['mine.txt', '.env']) {
      write(file, 'Mine\n');
      const { code, stdout } = await box.run('ticket', 'land', 'A');
      assert.equal(code, 1);
      assert.ok(stdout.includes(file), stdout);
      assert.equal(read(file), 'Mine\n');
      assert.equal(stored('A').work.passed.tree, git('rev-parse', 'sconce/A^{tree}'));
      git('checkout', '.');
    }
    git('clean', '-fdx');
    await ticket('land', 'A');
    assert.equal(read('.env'), 'Theirs\n');
  });

  test('an edit after the pass is checked again, and a tree that has passed is not', async (t) => {
    const check = { command: 'echo run >> "$HOME/runs"; sh check.sh', attempts: 1 };
    const { box, git, write, read, reaches, ticket } = await started(t, 'touch a', { check });
    await reaches('A', 'review');
    const worktree = await ticket('path', 'A');
    assert.match(await ticket('check', 'A'), /Check passed/);
    assert.equal(read('runs', box.env.HOME), 'run\n');

    write('wrong', 'Slipped in', worktree);
    const { code, stdout } = await box.run('ticket', 'land', 'A');
    assert.equal(code, 1);
    assert.match(stdout, /Slipped in\nThe check failed with exit status 1/);
    assert.equal(git('rev-list', '--count', 'main'), '1');
  });

  test('a change to a protected path waits for a person', async (t) => {
    const branches = { land: 'auto', protect: ['check.*'] };
    const { git, reaches, ticket } = await started(t, 'touch wrong; : > check.sh', { branches });
    await reaches('A', 'review');
    assert.match(await ticket('show', 'A'), /changes protected check\.sh/);
    assert.equal(git('rev-list', '--count', 'main'), '1');
  });

  test('an agent can neither land, nor change the check, nor finish from its shell', async (t) => {
    const tries = [
      'touch wrong',
      'sconce ticket land A',
      'sconce ticket edit B --status done',
      'sconce ticket discard A --yes',
      `sconce project set Shop --ticket-config '{"check": {"command": "true"}}'`,
      'sconce ticket edit A --status done',
    ];
    const { add, box, stored, reaches, git } = await repository(t, {
      script: [{ when: '“A”', steps: tries.map((command) => `SHELL ${command}`) }],
      check: { attempts: 1 },
      branches: { land: 'auto' },
    });
    for (const id of ['A', 'B']) await add(id);
    await box.text('ticket', 'start', 'A');
    assert.equal((await reaches('A', 'failed')).check.command, 'sh check.sh');
    assert.deepEqual(
      [stored('A').status, stored('B').status, stored('B').work],
      ['open', 'open', undefined],
    );
    assert.equal(git('rev-list', '--count', 'main'), '1');
  });

  test('a long failure reaches the agent with its start and end', async (t) => {
    const check = { command: 'echo The start; seq 200000; echo The end; false', attempts: 2 };
    const { reaches, heard } = await started(t, 'touch a', { check });
    await reaches('A', 'failed');
    assert.match(heard(), /^The start\n1\n2\n.*^200000\nThe end$/ms);
    assert.ok(!heard().includes('\n100000\n'));
  });

  test('a check that hangs is ended', async (t) => {
    const check = { command: 'sleep 600', attempts: 1, timeout_sec: 1 };
    const { reaches } = await started(t, 'touch a', { check });
    assert.match((await reaches('A', 'failed')).setback.message, /did not end within 1 second/);
  });

  test('while automation is paused nothing lands by itself', async (t) => {
    const { box, git, add, reaches } = await repository(t, {
      script: [writes('A', 'touch a')],
      branches: { land: 'auto' },
    });
    await box.text('config', 'set', 'automation.paused', 'true');
    await add('A');
    await box.text('ticket', 'start', 'A');
    await reaches('A', 'review');
    assert.equal(git('rev-list', '--count', 'main'), '1');
  });

  test('a start removes the unused worktree of a ticket that was finished by hand', async (t) => {
    const { box, server, git, add, reaches } = await repository(t);
    await add('A');
    await box.text('chat', '--ticket', 'A', 'Only a question');
    await box.text('ticket', 'edit', 'A', '--status', 'done');
    await server.stop();
    await box.serve();
    await reaches('A', 'landed');
    assert.equal(git('branch', '--format=%(refname:short)'), 'main');
  });

  test('a failed setup starts no agent, and a missing worktree is made again', async (t) => {
    const branches = { setup: 'test -e "$HOME/ready"' };
    const repo = await started(t, 'touch a', { branches });
    const { box, write, read, reaches, ticket, chat, folder } = repo;
    assert.equal((await reaches('A', 'failed')).setback.kind, 'setup');
    await waitFor('the chat to rest', () =>
      /"idle"/.test(box.read(`agents/sessions/${chat}/meta.json`)),
    );
    assert.deepEqual(box.model.requests, []);

    write('ready', '', box.env.HOME);
    await ticket('start', 'A');
    await reaches('A', 'review');
    const worktree = await ticket('path', 'A');
    rmSync(worktree, { recursive: true });
    await box.text('chat', '--session', repo.stored('A').work.chat, 'SHELL ls > listing');
    assert.match(read('listing', worktree), /^a$/m);
    assert.ok(!existsSync(join(folder, 'listing')));
  });

  test('a message stops a running check, and one to a landed ticket gets a new worktree', async (t) => {
    const check = { command: 'test -e more || sleep 600' };
    const repo = await started(t, 'touch a', { check, branches: { land: 'auto' } });
    const { box, git, write, read, reaches, ticket, chat, folder } = repo;
    await reaches('A', 'checking');
    await box.text('chat', '--session', chat, 'SHELL touch more');
    await reaches('A', 'landed');
    assert.equal(git('diff', '--name-only', 'main^', 'main'), 'a\nmore');

    write('later', '');
    git('add', 'later');
    git('commit', '-qm', 'Later');
    await box.text('chat', '--session', chat, 'SHELL ls > listing');
    assert.match(read('listing', await ticket('path', 'A')), /^later$/m);
    assert.ok(!existsSync(join(folder, 'listing')));
  });

  test('an agent that left its branch is told so, and nothing lands', async (t) => {
    const command = 'git switch -c elsewhere; touch a';
    const repo = await started(t, command, { check: { attempts: 2 }, branches: { land: 'auto' } });
    assert.match((await repo.reaches('A', 'failed')).setback.message, /elsewhere/);
    assert.match(repo.heard(), /\[Check\].*elsewhere/);
    assert.equal(repo.git('rev-list', '--count', 'main'), '1');
  });

  test('two tickets on the same lines say so; deleting keeps work, and discarding does not', async (t) => {
    const edits = (id) => ({ when: `“${id}”`, steps: [`SHELL echo ${id} > title.txt`] });
    const { box, git, add, stored, api } = await repository(t, { script: ['A', 'B'].map(edits) });
    for (const id of ['A', 'B']) {
      await add(id);
      await box.text('ticket', 'start', id);
    }
    const overlaps = () => ['A', 'B'].map((id) => stored(id).work?.overlaps);
    await eventually(() => assert.deepEqual(overlaps(), [['B'], ['A']]));
    assert.notEqual(stored('A').work.port, stored('B').work.port);

    await box.refused(/Add --yes/, 'ticket', 'discard', 'B');
    await box.text('ticket', 'discard', 'B', '--yes');
    await api.ok('DELETE', '/tickets/A');
    assert.equal(git('branch', '--format=%(refname:short)'), 'main\nsconce/A');
    assert.equal(git('show', 'sconce/A:title.txt'), 'A');
    assert.equal(git('worktree', 'list').split('\n').length, 1);
  });

  test('work with no changes needs no check, and a running check holds up no other', async (t) => {
    const check = { command: until('[ -e "$HOME/go" ]').replace('SHELL ', '') };
    const repo = await started(t, 'touch a', { check, script: [writes('B', 'true')] });
    await repo.reaches('A', 'checking');
    await repo.add('B');
    await repo.ticket('start', 'B');
    assert.equal((await repo.reaches('B', 'landed')).commit, undefined);
    assert.equal(repo.stored('B').status, 'done');
    assert.equal(repo.git('branch', '--format=%(refname:short)'), 'main\nsconce/A');
  });

  test('with a check and no branches, passing in the shared folder finishes the ticket', async (t) => {
    const command = 'echo $SCONCE_TICKET $SCONCE_PORT > a; echo A typo > wrong';
    const { stored, reaches, heard, git, read } = await started(t, command, {
      script: [{ when: 'A typo', steps: ['SHELL rm wrong'] }],
      branches: { enabled: false },
    });
    await reaches('A', 'landed');
    assert.equal(stored('A').status, 'done');
    assert.match(heard(), /\[Check\] The check failed/);
    assert.equal(git('status', '--porcelain'), '?? a');
    assert.equal(read('a'), `A ${stored('A').work.port}\n`);
  });

  test('settings that cannot work are refused, and a PUT that leaves them out keeps them', async (t) => {
    const { box, configure, project } = await repository(t);
    const refused = (words, id, values) =>
      box.refused(words, 'project', 'set', id, '--ticket-config', JSON.stringify(values));
    await refused(/nope/, project, { branches: { enabled: true, base: 'nope' } });
    await refused(/atempts/, project, { check: { command: 'true', atempts: 2 } });
    await refused(/unfinished column/, project, { review_status: 'done' });
    const plain = await box.text(
      'project',
      'add',
      'Plain',
      '--tickets',
      '--path',
      box.folder('plain'),
    );
    await refused(/git/, plain, { branches: { enabled: true } });

    await configure({});
    const { check, branches } = JSON.parse(box.read(`agents/projects/${project}/meta.json`)).ticket;
    assert.deepEqual(check, { command: 'sh check.sh', timeout_sec: 1800, attempts: 3 });
    assert.deepEqual([branches.enabled, branches.base], [true, 'main']);
  });

  test('a command that names one key of the check or the branches keeps the others', async (t) => {
    const kept = { setup: 'true', protect: ['check.sh'] };
    const { box, project } = await repository(t, { branches: kept });
    const change = { check: { attempts: 1 }, branches: { land: 'auto' } };
    await box.text('project', 'set', project, '--ticket-config', JSON.stringify(change));
    const { check, branches } = JSON.parse(box.read(`agents/projects/${project}/meta.json`)).ticket;
    assert.deepEqual(check, { command: 'sh check.sh', timeout_sec: 1800, attempts: 1 });
    assert.deepEqual(branches, { ...branches, ...kept, enabled: true, base: 'main', land: 'auto' });
  });
});
