import { Edits } from '../../app/edits.svelte';
import type { Field, ProjectId, TicketPatch } from '../../bindings';

/** Keyed as the engine names the inputs in its errors. */
export interface DraftValues {
  title: string;
  body: string;
  status: string;
  assignee: string;
  [field: `fields.${string}`]: string;
}

export type TicketDraft = Edits<DraftValues>;

/** `slot` tells a project's drafts apart: the New ticket form's, and each column's. */
export function ticketDraft(
  project: ProjectId,
  slot: () => string,
  defaults: () => { status: string; assignee: string; schema: Field[] },
): TicketDraft {
  return new Edits<DraftValues>(
    () => `new-ticket:${project}:${slot()}`,
    () => {
      const { schema, ...rest } = defaults();
      const fields = Object.fromEntries(schema.map(({ key }) => [`fields.${key}`, '']));
      return { ...fields, ...rest, title: '', body: '' };
    },
  );
}

export function patchOf({ values }: TicketDraft, schema: Field[]) {
  const { title, body, status, assignee } = values;
  const fields = Object.fromEntries(schema.map(({ key }) => [key, values[`fields.${key}`] ?? '']));
  return { title, body, status, assignee, fields } satisfies TicketPatch;
}
