<script lang="ts">
  import { Progress } from 'bits-ui';
  import type { Tone } from './types';

  let {
    value,
    max = 1,
    label,
    tone = 'accent',
  }: { value: number; max?: number; label: string; tone?: Tone } = $props();
</script>

<Progress.Root {value} {max} aria-label={label}>
  {#snippet child({ props })}
    <div {...props} data-tone={tone}>
      <span style:width="{max > 0 ? (100 * value) / max : 0}%"></span>
    </div>
  {/snippet}
</Progress.Root>

<style>
  div {
    display: flex;
    width: 100%;
    height: 5px;
    overflow: hidden;
    border-radius: 3px;
    background: var(--selected);
  }
  span {
    border-radius: inherit;
    background: var(--tone);
    transition: width var(--quick);
  }
</style>
