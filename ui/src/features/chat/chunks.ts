// Up to 20 lines, where a line too long to lay out quickly counts as several.
const CHUNK = /(?:[^\n]{0,1000}\n|[^\n]{1,1000}){1,20}/gu;

/** Cuts text into pieces that are each quick to draw. */
export function chunksOf(text: string): { start: number; text: string }[] {
  return Array.from(text.matchAll(CHUNK), (match) => ({ start: match.index, text: match[0] }));
}
