<script lang="ts">
  import ConflictChoice from '../../../app/ConflictChoice.svelte';
  import { Edits } from '../../../app/edits.svelte';
  import FormPage from '../../../app/FormPage.svelte';
  import { Live } from '../../../app/live.svelte';
  import { Submission } from '../../../app/submission.svelte';
  import { commands, type ProjectId, type WidgetSetup } from '../../../bindings';
  import { Button } from '../../../components';
  import { LABELS } from './labels';
  import PolicyFields from './PolicyFields.svelte';
  import PolicyPreview from './PolicyPreview.svelte';

  interface Props {
    project: ProjectId | null;
    setup: WidgetSetup;
    /** Resolves once `setup` is current. */
    onsaved: () => Promise<unknown>;
  }

  let { project, setup, onsaved }: Props = $props();
  const edits = new Edits(
    () => `widget-settings:${project ?? ''}`,
    () => setup.form,
  );
  const submission = new Submission('allowlist');
  const form = $derived({ ...setup.form, ...edits.changed });
  const preview = new Live(async () => {
    const shown = form;
    return { form: shown, policy: await commands.widgetPreview(project, shown) };
  });
  const hostError = $derived(preview.error?.field === 'allowlist' ? preview.error.message : null);
  // The engine tidies what it saves, which must not pass for a change made elsewhere.
  const conflicts = $derived(submission.busy ? [] : edits.conflicts);

  async function save() {
    const sent = edits.changed;
    await commands.widgetSetupSave(project, form);
    await onsaved();
    edits.settle(sent);
  }

  function discard() {
    edits.discard();
    submission.error = undefined;
  }
</script>

<FormPage>
  {#each conflicts as key (key)}
    <ConflictChoice
      subject="“{LABELS[key]}”"
      mine={String(edits.values[key])}
      theirs={String(setup.form[key])}
      onKeepMine={() => edits.keepMine(key)}
      onTakeTheirs={() => edits.takeTheirs(key)}
    />
  {/each}
  <div class="columns">
    <div class="fields">
      <PolicyFields
        values={edits.values}
        inherited={project ? setup.inherited_hosts : undefined}
        {hostError}
      />
    </div>
    <div class="preview">
      <PolicyPreview {project} shown={preview.value} error={preview.error} />
    </div>
  </div>
  {#snippet footer()}
    {#if submission.otherError}
      <p class="error-text" role="alert">{submission.otherError}</p>
    {:else}
      <p class="muted" role="status">{edits.dirty ? 'Unsaved changes' : 'All changes are saved'}</p>
    {/if}
    {#if edits.dirty}<Button variant="ghost" onclick={discard}>Discard</Button>{/if}
    <Button
      variant="primary"
      busy={submission.busy}
      disabled={!edits.dirty || conflicts.length > 0}
      onclick={() => submission.run(save)}
    >
      Save
    </Button>
  {/snippet}
</FormPage>

<style>
  .columns {
    display: grid;
    grid-template-columns: repeat(2, minmax(0, 1fr));
    align-items: start;
    gap: 20px;
  }
  .fields {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 28px;
  }
  .preview {
    position: sticky;
    top: 12px;
  }
  p {
    flex: 1;
  }
</style>
