<script lang="ts">
  import type { ComponentProps } from 'svelte';
  import Field from './Field.svelte';

  type Props = Omit<ComponentProps<typeof Field>, 'inline'> & { stacked?: boolean };

  let { stacked = false, ...field }: Props = $props();
</script>

<Field inline={!stacked} {...field} />
