<script lang="ts">
  import { Live } from '../../../app/live.svelte';
  import Loaded from '../../../app/Loaded.svelte';
  import { commands, type ProjectId } from '../../../bindings';
  import PolicyForm from './PolicyForm.svelte';

  /** No project means the global policy. */
  let { project = null }: { project?: ProjectId | null } = $props();
  const setup = new Live(() => commands.widgetSetup(project));
</script>

<Loaded from={setup}>
  {#snippet children(saved)}
    <PolicyForm {project} setup={saved} onsaved={() => setup.refresh()} />
  {/snippet}
</Loaded>
