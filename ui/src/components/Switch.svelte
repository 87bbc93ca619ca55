<script lang="ts">
  import type { ComponentProps } from 'svelte';
  import Checkbox from './Checkbox.svelte';

  let { checked = $bindable(), ...rest }: ComponentProps<typeof Checkbox> = $props();
</script>

<Checkbox role="switch" bind:checked {...rest} />
