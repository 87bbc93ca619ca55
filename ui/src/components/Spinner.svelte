<script lang="ts">
  let { size = 14 }: { size?: number } = $props();
</script>

<span aria-hidden="true" style:--size="{size}px"></span>

<style>
  span {
    display: inline-block;
    flex: none;
    width: var(--size);
    height: var(--size);
    border: 1.5px solid;
    border-right-color: transparent;
    border-radius: 50%;
    /* Steps spare a software renderer sixty repaints a second. */
    animation: spin 0.8s steps(8) infinite;
  }
  @keyframes spin {
    to {
      rotate: 1turn;
    }
  }
</style>
