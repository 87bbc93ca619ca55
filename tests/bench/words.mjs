// Made-up prose, the same on every run, whose words are about as unevenly used as a language's.

const COMMON =
  `the to a and of in is it that for on with when not this we after from but fails test error
  should retry cache user page request order payment export query index build deploy timeout
  invoice login token queue worker config column report upload release migration`.split(/\s+/);
const SYLLABLES = [...'bcdfghklmnprstvw'].flatMap((first) => [...'aeiou'].map((v) => first + v));
const UNSPACED = ['导出很慢', '数据库连接', '顧客データの移行', '支付失败', '検索結果'];
const VOCABULARY = 40_000;

function wordAt(rank) {
  if (rank < COMMON.length) return COMMON[rank];
  let word = '';
  for (let rest = rank * 7; rest > 0; rest = Math.floor(rest / SYLLABLES.length))
    word += SYLLABLES[rest % SYLLABLES.length];
  return word;
}

const WORDS = Array.from({ length: VOCABULARY }, (_, rank) => wordAt(rank));

export class Writer {
  #state = 1;

  fraction() {
    this.#state = (this.#state * 48_271) % 2_147_483_647;
    return this.#state / 2_147_483_647;
  }

  pick(choices) {
    return choices[Math.floor(this.fraction() * choices.length)];
  }

  /** Of the shape of a ULID. */
  id() {
    return Array.from({ length: 26 }, () => this.pick('0123456789ABCDEFGHJKMNPQRSTVWXYZ')).join('');
  }

  /** From half to one and a half times `usual` words, by Zipf's law. */
  sentence(usual) {
    const length = Math.round(usual * (0.5 + this.fraction()));
    const words = Array.from({ length }, () =>
      this.fraction() < 0.002
        ? this.pick(UNSPACED)
        : WORDS[Math.floor(VOCABULARY ** this.fraction()) - 1],
    ).join(' ');
    return words[0].toUpperCase() + words.slice(1);
  }

  prose(sentences) {
    return Array.from({ length: sentences }, () => `${this.sentence(14)}.`).join(' ');
  }

  /** As an agent writes: prose, a list, and now and then code. */
  reply() {
    const list = `- **${this.sentence(2)}**: ${this.sentence(8)}\n- ${this.sentence(10)}`;
    const code = `\`\`\`js\n// ${this.sentence(6)}\nconst rows = await load({ limit: 50 });\n\`\`\``;
    return [this.prose(4), list, ...(this.fraction() < 0.3 ? [code] : [])].join('\n\n');
  }
}
