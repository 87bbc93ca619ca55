<script lang="ts">
  import { initials, stableHue } from '../lib/text';
  import { tooltip } from '../lib/tooltip';

  interface Props {
    name: string;
    /** Keeps the colour through a rename. */
    id?: string;
    size?: number;
  }

  let { name, id, size = 18 }: Props = $props();
</script>

<span
  role="img"
  aria-label={name}
  style:--size="{size}px"
  style:--hue={stableHue(id ?? name)}
  {@attach tooltip(name)}
>
  {initials(name)}
</span>

<style>
  span {
    display: inline-grid;
    flex: none;
    place-content: center;
    width: var(--size);
    height: var(--size);
    border-radius: 50%;
    background: oklch(0.52 0.1 var(--hue));
    color: #fff;
    font-size: calc(var(--size) * 0.48);
    font-weight: 600;
    line-height: 1;
  }
</style>
