<script lang="ts">
  import ImportDialog from './ImportDialog.svelte';
  import { shownImport } from './transfer.svelte';

  const open = $derived([shownImport()].filter((draft) => draft !== undefined));
</script>

{#each open as draft (draft)}<ImportDialog {draft} />{/each}
