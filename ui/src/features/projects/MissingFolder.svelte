<script lang="ts">
  import { Submission } from '../../app/submission.svelte';
  import { commands, type ProjectView } from '../../bindings';
  import { Banner, Button } from '../../components';

  let { project }: { project: ProjectView } = $props();
  const choosing = new Submission();

  async function choose() {
    const { id, name } = project;
    const path = await commands.pickFolder(`Folder for ${name}`);
    if (path) await commands.projectUpdate(id, { folder: { type: 'custom', path } });
  }
</script>

<Banner tone="danger" title="This project’s folder is missing">
  <code>{project.folder.shown}</code> is not there. No agent can start until it is back or you
  choose another.
  {#if choosing.error}<p class="error-text">{choosing.error.message}</p>{/if}
  {#snippet actions()}
    <Button busy={choosing.busy} onclick={() => choosing.run(choose)}>Choose folder…</Button>
  {/snippet}
</Banner>
