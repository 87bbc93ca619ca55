export interface Emoji {
  emoji: string;
  label: string;
  group: number;
  keywords: string;
}

// Newer emoji show as boxes in the fonts of systems still in use.
const NEWEST_VERSION = 14;

/** Every emoji in keyboard order, from a chunk that loads on first use. */
export async function loadEmoji(): Promise<Emoji[]> {
  const { default: data } = await import('emojibase-data/en/data.json');
  return data
    .toSorted((a, b) => (a.order ?? 0) - (b.order ?? 0))
    .flatMap(({ emoji, label, group, version, tags = [] }) =>
      group === undefined || version > NEWEST_VERSION
        ? []
        : { emoji, label, group, keywords: [emoji, label, ...tags].join(' ').toLowerCase() },
    );
}

/** Emoji that match every word, with an exact name first. */
export function searchEmoji(all: Emoji[], query: string): Emoji[] {
  const phrase = query.trim().toLowerCase();
  const words = phrase.split(/\s+/);
  return all
    .filter(({ keywords }) => words.every((word) => keywords.includes(word)))
    .sort((a, b) => Number(b.label === phrase) - Number(a.label === phrase));
}
