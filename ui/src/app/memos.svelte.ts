import { SvelteMap } from 'svelte/reactivity';
import { commands } from '../bindings';

const memos = new SvelteMap<string, string>();
const unsaved: string[] = [];
let saving = false;

export async function loadMemos(): Promise<void> {
  for (const [key, value] of Object.entries(await commands.memoList())) memos.set(key, value);
}

/** One write at a time, of the latest value, so that typing neither floods nor reorders them. */
async function save(): Promise<void> {
  saving = true;
  try {
    for (let key = unsaved.shift(); key !== undefined; key = unsaved.shift()) {
      await commands.memoSet(key, memos.get(key) ?? null);
    }
  } finally {
    saving = false;
  }
}

/** Text that survives navigation and restart, such as a draft or a filter. Empty means unset. */
export class Memo {
  readonly #key: () => string;

  constructor(key: () => string) {
    this.#key = key;
  }

  get value(): string {
    return memos.get(this.#key()) ?? '';
  }

  set value(text: string) {
    const key = this.#key();
    if (text === this.value) return;
    if (text) memos.set(key, text);
    else memos.delete(key);
    if (!unsaved.includes(key)) unsaved.push(key);
    if (!saving) void save();
  }
}
