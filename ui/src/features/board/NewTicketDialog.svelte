<script lang="ts">
  import { refusal } from '../../app/errors';
  import { router, ticketRoute } from '../../app/router.svelte';
  import { useShared } from '../../app/shared.svelte';
  import { Submission } from '../../app/submission.svelte';
  import { commands, type ProjectView } from '../../bindings';
  import { Button, Dialog, Field, Select, TextArea, TextInput, toast } from '../../components';
  import { isEnter } from '../../lib/keys';
  import * as fields from '../ticket/fields';
  import { useBoard } from './board-state.svelte';
  import { patchOf, type TicketDraft } from './ticket-draft';

  interface Props {
    project: ProjectView;
    draft: TicketDraft;
    onclose: () => void;
  }

  let { project, draft, onclose }: Props = $props();
  const board = useBoard();
  const { people } = useShared();
  const submission = new Submission();
  const schema = $derived(project.board.fields);
  const missing = $derived(fields.missingFields(schema, patchOf(draft, schema).fields));
  const inputs = $derived(
    ['title', 'body', 'status', 'assignee'].concat(schema.map(({ key }) => `fields.${key}`)),
  );
  let tried = $state(false);

  async function create() {
    tried = true;
    // The engine lets other writers omit a required field; only forms insist.
    if (missing.length > 0) throw refusal(null, '');
    const { key, status } = await commands.ticketCreate(project.id, {
      values: patchOf(draft, schema),
    });
    board.filters.text = '';
    board.lanes.get(status)?.rise();
    toast(`Created ${key.id}`, {
      action: { label: 'Open', run: () => router.go(ticketRoute(key)) },
    });
    discard();
  }

  function discard() {
    draft.discard();
    onclose();
  }

  function submitOnModEnter(event: KeyboardEvent) {
    if (isEnter(event) && (event.ctrlKey || event.metaKey)) void submission.run(create);
  }
</script>

<Dialog title="New ticket" width={560} {onclose} onsubmit={() => submission.run(create)}>
  <Field label="Title" required error={submission.errorOf('title')}>
    <TextInput bind:value={draft.values.title} />
  </Field>
  <Field label="Description" error={submission.errorOf('body')}>
    <TextArea
      bind:value={draft.values.body}
      rows={4}
      maxRows={10}
      placeholder="Markdown"
      onkeydown={submitOnModEnter}
    />
  </Field>
  <div class="pairs">
    <Field label="Status" error={submission.errorOf('status')}>
      <Select
        bind:value={draft.values.status}
        options={fields.statusOptions(project.board.columns, draft.values.status)}
      />
    </Field>
    <Field label="Assignee" error={submission.errorOf('assignee')}>
      <Select
        bind:value={draft.values.assignee}
        options={fields.assigneeOptions(
          people.value ?? [],
          people.value?.find(({ id }) => id === draft.values.assignee),
        )}
      />
    </Field>
    {#each schema as field (field.key)}
      {const name = $derived(`fields.${field.key}` as const)}
      <Field
        label={fields.fieldLabel(field)}
        required={field.required}
        error={tried && missing.includes(field)
          ? fields.requiredMessage(field)
          : submission.errorOf(name)}
      >
        {#if field.type === 'select'}
          <Select
            bind:value={draft.values[name]}
            options={fields.fieldOptions(field, draft.values[name] ?? '')}
          />
        {:else}
          <TextInput bind:value={draft.values[name]} />
        {/if}
      </Field>
    {/each}
  </div>
  {#if submission.error?.message && !inputs.includes(submission.error.field ?? '')}
    <p class="error-text" role="alert">{submission.error.message}</p>
  {/if}
  {#snippet footer()}
    <Button variant="ghost" onclick={discard}>{draft.dirty ? 'Discard' : 'Cancel'}</Button>
    <Button variant="primary" type="submit" busy={submission.busy}>Create ticket</Button>
  {/snippet}
</Dialog>

<style>
  .pairs {
    display: grid;
    grid-template-columns: repeat(2, minmax(0, 1fr));
    gap: 14px;
  }
</style>
