import type { Audience, NotePatch, NoteScope, NoteView } from '../../bindings';

export interface NoteValues {
  body: string;
  audience: Audience;
  checkable: boolean;
  hidden: boolean;
}

/** An edit under way, and the values that it began from. */
export interface NoteEdit {
  base: NoteValues;
  values: NoteValues;
}

export const BLANK_NOTE: NoteValues = {
  body: '',
  audience: 'both',
  checkable: false,
  hidden: false,
};

export function beginEdit({ body, audience, checkable, hidden }: NoteView): NoteEdit {
  const values = { body, audience, checkable, hidden };
  return { base: values, values };
}

/** Only what the person changed, so that other changes made meanwhile are kept. */
export function patchOf({ base, values }: NoteEdit): NotePatch {
  const keys = Object.keys(values) as (keyof NoteValues)[];
  const changed = keys.filter((key) => values[key] !== base[key]);
  return Object.fromEntries(changed.map((key) => [key, values[key]]));
}

/** Both sides changed the text, and not to the same words. */
export function conflicts({ base, values }: NoteEdit, savedBody: string): boolean {
  return new Set([base.body, values.body, savedBody]).size === 3;
}

export function scopeKey(scope: NoteScope): string {
  return scope.ticket
    ? `ticket:${scope.ticket.project}:${scope.ticket.id}`
    : `chat:${scope.session}`;
}
