<script lang="ts">
  import { Edits } from '../../../app/edits.svelte';
  import EditsForm from '../../../app/EditsForm.svelte';
  import { Live } from '../../../app/live.svelte';
  import { Submission } from '../../../app/submission.svelte';
  import { commands, type ProjectId, type WidgetSetup } from '../../../bindings';
  import { CHOICES, LABELS } from './labels';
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

  async function send() {
    await commands.widgetSetupSave(project, form);
    await onsaved();
  }
</script>

<EditsForm {edits} saved={setup.form} labels={LABELS} choices={CHOICES} {submission} {send}>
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
</EditsForm>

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
</style>
