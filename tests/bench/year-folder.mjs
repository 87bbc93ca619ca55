// A data folder and a repository after a year of use, or fresh ones that show the same. One ticket is really
// landed, and the files that this leaves are the pattern for the rest.
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { Web } from '../browser/harness/web.mjs';
import { receiver, waitFor } from '../outside/harness.mjs';
import { hook, shop } from '../outside/shop.mjs';
import { turns } from './board.mjs';
import { PAGE } from './serve.mjs';
import { Writer } from './words.mjs';

export const YEAR = { notes: 3000, history: 10_000, turns: 5000, landed: 500, deliveries: 1000 };
/** Enough to fill every first page. */
export const FRESH = { notes: PAGE, history: 70, turns: 2 * PAGE, landed: 0, deliveries: 0 };

const FILES = 200;
const LONG_CHATS = 3;
const CHECKPOINTS_OF_A_TICKET = 3;
const DAY = 86_400_000;
const ago = (days) => new Date(Date.now() - days * DAY).toISOString();
const lines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');
const times = (count, make) => Array.from({ length: count }, (_, place) => make(place));
/** When the one at `place` of `count` came about, if they are spread over `days` until yesterday. */
const spreadOver = (days, place, count) => ago(1 + days * (1 - place / count));

class Folder {
  writer = new Writer();

  constructor(served, sizes) {
    Object.assign(this, served, { sizes, repository: served.box.folder('shop') });
  }

  async sh(line, input) {
    const options = { cwd: this.repository, input };
    const { code, stdout, stderr } = await this.box.spawn('sh', ['-ec', line], options).ended();
    if (code !== 0) throw new Error(`${line}\n${stderr}`);
    return stdout.trim();
  }

  ticketFile = (id, name) => `agents/projects/${this.project}/tickets/${id}/${name}`;
  read = (path) => JSON.parse(this.box.read(path));
  workOf = (id) => this.read(this.ticketFile(id, 'ticket.json')).work;

  async makeProject(deadReceiver) {
    for (let file = 0; file < FILES; file++)
      fs.writeFileSync(join(this.box.folder('shop/src'), `${file}.txt`), this.writer.prose(12));
    await this
      .sh(`git config --global user.name Test; git config --global user.email test@example.com
      git config --global gc.auto 0; git config --global maintenance.auto false
      git init -q -b main; git add .; git commit -qm First`);
    const options = ['--path', this.repository, '--provider', 'acp', '--permissions', 'full'];
    await this.box.text('project', 'set', this.project, ...options);
    await this.configure({
      check: { command: 'true' },
      branches: { enabled: true, land: 'auto' },
      integrations: { webhooks: [hook(deadReceiver)] },
    });
  }

  async landPattern() {
    const { id } = await this.add('The first');
    const chat = await this.box.json('chat', '--project', this.project, '--ticket', id, 'Edit');
    await this.box.text('ticket', 'land', id);
    await waitFor('it to have landed', () => this.workOf(id).stage.type === 'landed');
    await this.server.stop();
    this.pattern = { id, chat: chat.session_id };
  }

  /** A file of the pattern, with other ids and at another time. */
  copy(path, { id, chat, at }) {
    const renamed = (text) =>
      text.replaceAll(this.pattern.id, id).replaceAll(this.pattern.chat, chat);
    const text = renamed(this.box.read(path)).replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, at);
    this.box.write(renamed(path), text);
  }

  addChat(id, at, length) {
    const chat = this.writer.id();
    for (const name of ['meta.json', 'agents.json'])
      this.copy(`agents/sessions/${this.pattern.chat}/${name}`, { id, chat, at });
    const folder = `agents/sessions/${chat}`;
    this.box.write(`${folder}/meta.json`, { ...this.read(`${folder}/meta.json`), unread: null });
    this.box.write(`${folder}/conversation.jsonl`, turns(this.writer, length, at));
    return chat;
  }

  addNotes(id, count) {
    for (let place = 0; place < count; place++) {
      const [note, at] = [this.writer.id(), spreadOver(364, place, count)];
      const stamps = { author: this.me.id, created_at: at, updated_at: at };
      const whole = { id: note, body: this.writer.prose(3), audience: 'both', ...stamps };
      this.box.write(this.ticketFile(id, `notes/${note}.json`), whole);
    }
  }

  /** The newest is the busy one. */
  addOpenTickets() {
    this.open = times(PAGE, (place) => {
      const [id, at] = [`T-OPEN${place}`, spreadOver(1, place, PAGE)];
      const isBusy = place === PAGE - 1;
      const sessions = times(isBusy ? LONG_CHATS : 1, () =>
        this.addChat(id, at, isBusy ? this.sizes.turns : 4),
      );
      const words = { title: this.writer.sentence(8), body: this.writer.prose(6) };
      const ticket = { id, project_id: this.project, ...words, status: 'open', sessions };
      this.box.write(this.ticketFile(id, 'ticket.json'), {
        ...ticket,
        created_at: at,
        updated_at: at,
      });
      this.addNotes(id, isBusy ? this.sizes.notes : 2);
      return ticket;
    });
    this.busy = this.open.at(-1);
    const [created] = this.box.read(this.ticketFile(this.pattern.id, 'history.jsonl')).split('\n');
    const history = times(this.sizes.history, (place) => ({
      ...JSON.parse(created),
      at: new Date(Date.now() - 364 * DAY + place * 60_000),
      events: [{ type: place % 3 ? 'note_edited' : 'note_added' }],
    }));
    this.box.write(this.ticketFile(this.busy.id, 'history.jsonl'), lines(history));
  }

  /** Each with a chat, notes, a commit and its day's usage. All keep their checkpoints, as loose refs. */
  async addLandedTickets() {
    const { landed } = this.sizes;
    const usage = `agents/projects/${this.project}/usage`;
    const [today] = fs.readdirSync(join(this.box.dataDir, usage));
    const [spent] = Object.values(this.read(`${usage}/${today}`).sessions);
    const owners = times(landed, (place) => {
      const [id, at] = [`T-DONE${place}`, spreadOver(364, place, landed)];
      const chat = this.addChat(id, at, 10);
      for (const name of ['ticket.json', 'history.jsonl'])
        this.copy(this.ticketFile(this.pattern.id, name), { id, chat, at });
      const { work, ...ticket } = this.read(this.ticketFile(id, 'ticket.json'));
      const seen = { ...ticket, work: { ...work, is_unread: null } };
      this.box.write(this.ticketFile(id, 'ticket.json'), seen);
      this.addNotes(id, 2);
      const sessions = { [chat]: { ...spent, ticket: id } };
      this.box.write(`${usage}/${at.slice(0, 10)}.json`, { sessions });
      return createHash('sha256').update(chat).digest('hex').slice(0, 16);
    });
    if (landed === 0) return;

    const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`;
    const commits = times(landed * CHECKPOINTS_OF_A_TICKET, (place) => {
      const head = `commit refs/heads/main\ncommitter Test <test@example.com> now\n${data('Work')}`;
      const from = place === 0 ? 'from refs/heads/main^0\n' : '';
      return `${head}${from}M 644 inline src/${place % FILES}.txt\n${data(this.writer.prose(12))}`;
    });
    await this.sh(
      'git fast-import --quiet --date-format=now; git reset -q --hard',
      commits.join(''),
    );
    const trees = (await this.sh(`git log -${commits.length} --format=%T`)).split('\n');
    const refs = trees.map((tree, place) => {
      const [owner, day] = [owners[place % landed], ago(place % 25).slice(0, 10)];
      return `create refs/sconce/checkpoints/${owner}/${day}/${tree} ${tree}\n`;
    });
    await this.sh('git update-ref --stdin', refs.join(''));
  }

  /** However long a receiver has been dead, the deliveries of the last three days wait for it. */
  addDeliveries() {
    const names = fs.readdirSync(join(this.box.dataDir, 'outbox'));
    const pattern = this.read(`outbox/${names[0]}`);
    const last = Math.max(...names.map((name) => parseInt(name)));
    for (let place = 0; place < this.sizes.deliveries; place++) {
      const at = spreadOver(1.5, place, this.sizes.deliveries);
      const ticket = { project: this.project, id: this.open[place % PAGE].id };
      const waiting = { event_id: this.writer.id(), queued_at: at, next_at: at, attempts: 0 };
      this.box.write(`outbox/${last + 1 + place}.json`, {
        ...pattern,
        ticket,
        ...waiting,
        last: null,
      });
    }
  }
}

/** Nothing holds the folder that it gives. Its agent makes a new file when it is told to "Edit". */
export async function makeFolder(t, sizes) {
  const script = [{ when: 'Edit', steps: ['TEXT First', 'SHELL mktemp new.XXXXXX', 'TEXT Last'] }];
  const folder = new Folder(await shop(t, { clis: ['acp'], script }), sizes);
  await folder.makeProject(await receiver(t, () => ({ status: 503 })));
  await folder.landPattern();
  folder.addOpenTickets();
  await folder.addLandedTickets();
  folder.addDeliveries();
  folder.web = new Web({ dataDir: folder.box.dataDir, environment: folder.box.env });
  await folder.web.turnOn();
  await folder.sh('sync --file-system .');
  return folder;
}
