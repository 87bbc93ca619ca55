<script lang="ts" generics="Value extends string">
  import type { Option } from './types';

  interface Props {
    value?: Value;
    options: readonly Option<Value>[];
    label: string;
    horizontal?: boolean;
  }

  let { value = $bindable(), options, label, horizontal = false }: Props = $props();
  const name = $props.id();
</script>

<div role="radiogroup" aria-label={label} class={{ horizontal }}>
  {#each options as option (option.value)}
    <label class="ui-choice">
      <input
        type="radio"
        {name}
        value={option.value}
        bind:group={value}
        disabled={option.disabled}
      />
      <span>
        {option.label}{#if option.hint}<span class="ui-hint">{option.hint}</span>{/if}
      </span>
    </label>
  {/each}
</div>

<style>
  div {
    display: flex;
    flex-direction: column;
    gap: 8px 18px;
  }
  .horizontal {
    flex-flow: row wrap;
  }
</style>
