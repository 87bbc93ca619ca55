<script lang="ts">
  import { about } from '../../app/changes';
  import { Live } from '../../app/live.svelte';
  import { commands, type ProjectId, type ProjectPatch } from '../../bindings';
  import { Loading, Section } from '../../components';

  let { id, patch }: { id: ProjectId | null; patch: ProjectPatch } = $props();
  const preview = new Live(() => commands.projectPreview(id, patch), about('chats'));
</script>

<Section
  title="meta.json"
  description="The project’s file as it will be saved. Secrets are masked."
>
  {#if preview.error}
    <p class="muted">No preview yet. {preview.error.message}</p>
  {:else if preview.value}
    <pre>{preview.value}</pre>
  {:else}
    <Loading />
  {/if}
</Section>

<style>
  pre {
    max-height: 420px;
    overflow-y: auto;
    overflow-wrap: anywhere;
    white-space: pre-wrap;
  }
</style>
