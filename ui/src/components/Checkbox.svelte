<script lang="ts">
  import type { HTMLInputAttributes } from 'svelte/elements';
  import { useField } from './field';

  interface Props extends Omit<HTMLInputAttributes, 'type' | 'value'> {
    checked?: boolean;
    label?: string;
    hint?: string;
  }

  let { checked = $bindable(), label, hint, ...rest }: Props = $props();
  const field = useField();
</script>

<label class="ui-choice">
  <input
    type="checkbox"
    bind:checked={() => checked ?? false, (next) => (checked = next)}
    {...label ? {} : field()}
    {...rest}
  />
  {#if label}<span>
      {label}{#if hint}<span class="ui-hint">{hint}</span>{/if}
    </span>{/if}
</label>

<style>
  input {
    border-radius: 4px;
  }
  input::after {
    content: '';
    position: absolute;
  }
  input:not([role='switch']):checked::after {
    inset: 1px 4px 3px;
    border: solid var(--on-accent);
    border-width: 0 2px 2px 0;
    rotate: 45deg;
  }
  input[role='switch'] {
    width: 30px;
    height: 18px;
    margin-top: 0;
    border: 0;
    border-radius: 9px;
  }
  input[role='switch']:not(:checked) {
    background: var(--line-strong);
  }
  input[role='switch']::after {
    top: 2px;
    left: 2px;
    width: 14px;
    height: 14px;
    border-radius: 50%;
    background: #fff;
    box-shadow: 0 1px 2px #0003;
    transition: translate var(--quick);
  }
  input[role='switch']:checked::after {
    translate: 12px;
  }
</style>
