<script lang="ts">
  import type { Tone } from './types';

  let {
    tone = 'neutral',
    label,
    pulse = false,
  }: { tone?: Tone; label?: string; pulse?: boolean } = $props();
</script>

<span
  role="img"
  aria-label={label}
  aria-hidden={!label}
  title={label}
  data-tone={tone}
  class={{ pulse }}
></span>

<style>
  span {
    display: inline-block;
    flex: none;
    width: 7px;
    height: 7px;
    border-radius: 50%;
    background: var(--tone);
  }
  [data-tone='neutral'] {
    background: var(--line-strong);
  }
  /* Steps spare a software renderer sixty repaints a second. */
  .pulse {
    animation: pulse 2s steps(4) infinite;
  }
  @keyframes pulse {
    50% {
      opacity: 0.4;
    }
  }
</style>
