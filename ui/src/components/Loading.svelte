<script lang="ts">
  import Spinner from './Spinner.svelte';

  let { label = 'Loading…' }: { label?: string } = $props();
</script>

<div class="muted" role="status"><Spinner />{label}</div>

<style>
  /* The delay keeps a quick load from flashing. */
  div {
    display: flex;
    flex: 1;
    align-items: center;
    justify-content: center;
    gap: 8px;
    padding: 20px;
    animation: appear 0s 300ms backwards;
  }
  @keyframes appear {
    from {
      opacity: 0;
    }
  }
</style>
