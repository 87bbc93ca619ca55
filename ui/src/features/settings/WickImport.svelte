<script lang="ts">
  import FolderInput from '../../app/FolderInput.svelte';
  import { Live } from '../../app/live.svelte';
  import { Memo } from '../../app/memos.svelte';
  import { commands } from '../../bindings';
  import { Button, Field, ProgressBar, Section } from '../../components';
  import { plural } from '../../lib/text';
  import { wickImport } from './wick-import.svelte';

  const { submission } = wickImport;
  const typed = new Memo(() => 'wick-folder');
  const usual = new Live(commands.wickFolder);
  const { progress, report } = $derived(wickImport);

  const start = () => wickImport.run(typed.value || (usual.value ?? ''));
</script>

<Section
  title="Import from Wick"
  description="Copies projects, chats, tickets, presets and provider instances. The source is left untouched."
>
  <Field
    label="Wick data folder"
    hint={usual.value
      ? `Wick’s data was found in ${usual.value}. Leave this empty to import it.`
      : 'Wick’s data folder, or the “agents” folder in it.'}
    error={submission.error?.message}
  >
    <FolderInput
      bind:value={typed.value}
      dialogTitle="Wick data folder"
      placeholder={usual.value ?? '~/.wick'}
      onEnter={start}
    />
  </Field>
  <div class="run">
    <div class="ui-hint numeric" role="status">
      {#if !submission.busy}
        Automation pauses afterwards, until you have seen what is due.
      {:else if progress}
        <p>
          Copied {progress.files_copied.toLocaleString('en')} of {plural(progress.files, 'file')}
        </p>
        <ProgressBar label="Files copied" value={progress.files_copied} max={progress.files} />
      {:else}
        Reading the folder…
      {/if}
    </div>
    <Button variant="primary" busy={submission.busy} onclick={start}>Import</Button>
  </div>
</Section>

{#if report}
  {const counts = $derived([
    plural(report.projects, 'project'),
    plural(report.chats, 'chat'),
    plural(report.tickets, 'ticket'),
    plural(report.presets, 'preset'),
    plural(report.providers, 'provider instance'),
  ])}
  <Section title="Imported">
    <p class="counts" role="status">{counts.join(' · ')}</p>
    {#if report.remarks.length > 0}
      <ul class="muted">
        {#each report.remarks as remark, place (place)}<li>{remark}</li>{/each}
      </ul>
    {/if}
  </Section>
{/if}

<style>
  .run {
    display: flex;
    align-items: center;
    gap: 24px;
  }
  .run div {
    display: grid;
    flex: 1;
    gap: 4px;
  }
  .counts {
    font-weight: 500;
  }
  li {
    margin: 2px 0 2px 16px;
    list-style: disc;
    overflow-wrap: anywhere;
  }
</style>
