<script lang="ts">
  import type { Snippet } from 'svelte';

  interface Props {
    name: string;
    /** Under the name. */
    detail: Snippet;
    /** Beside the name. */
    controls: Snippet;
    children?: Snippet;
  }

  let { name, detail, controls, children }: Props = $props();
</script>

<div role="group" aria-label={name}>
  <div class="line">
    <div class="about">
      <p class="name truncate" title={name}>{name}</p>
      <p class="ui-hint truncate">{@render detail()}</p>
    </div>
    {@render controls()}
  </div>
  {@render children?.()}
</div>

<style>
  .line {
    display: flex;
    align-items: center;
    gap: 6px;
  }
  .about {
    flex: 1;
    min-width: 0;
  }
  .name {
    font-weight: 500;
  }
</style>
