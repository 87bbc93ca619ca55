<script lang="ts">
  import type { ComponentProps } from 'svelte';
  import { useShared } from '../../app/shared.svelte';
  import { Select } from '../../components';
  import { providerOptions } from './providers';

  interface Props extends Omit<ComponentProps<typeof Select<string>>, 'options'> {
    /** Offers the empty value under this label. */
    none?: string;
  }

  let { value = $bindable(), none, ...rest }: Props = $props();
  const { providers } = useShared();
  const options = $derived([
    ...(none ? [{ value: '', label: none }] : []),
    ...providerOptions(providers.value, value ?? ''),
  ]);
</script>

<Select bind:value {options} {...rest} />
