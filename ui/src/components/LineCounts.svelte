<script lang="ts">
  let { added, removed }: { added: number; removed: number } = $props();
</script>

{#if added > 0}<span class="added numeric">+{added}</span>{/if}
{#if removed > 0}<span class="removed numeric">−{removed}</span>{/if}

<style>
  .added {
    color: var(--ok);
  }
  .removed {
    color: var(--danger);
  }
</style>
