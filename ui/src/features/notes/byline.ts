import type { NoteView } from '../../bindings';

const AUDIENCES = { ai: 'for AI', human: 'for people', both: '' };

/** "You, via agent · for AI". */
export function byline({ by_me, author, via_agent, audience }: NoteView): string {
  const who = `${by_me ? 'You' : author}${via_agent ? ', via agent' : ''}`;
  return [who, AUDIENCES[audience]].filter(Boolean).join(' · ');
}
