<script lang="ts">
  import type { ComponentProps } from 'svelte';
  import type { PermissionMode } from '../../bindings';
  import { Select, type Option } from '../../components';

  const MODES: Option<PermissionMode>[] = [
    { value: 'ask', label: 'Ask', hint: 'Before commands and edits' },
    { value: 'edits', label: 'Accept edits', hint: 'Ask before commands' },
    { value: 'full', label: 'Full access', hint: 'Never ask' },
  ];

  let {
    value = $bindable(),
    ...rest
  }: Omit<ComponentProps<typeof Select<PermissionMode>>, 'options'> = $props();
</script>

<Select bind:value options={MODES} {...rest} />
