<script lang="ts">
  import type { ComponentProps } from 'svelte';
  import { tooltip } from '../lib/tooltip';
  import Button from './Button.svelte';
  import type { Icon } from './types';

  type Props = Omit<ComponentProps<typeof Button>, 'children'> & { icon: Icon; label: string };

  let { label, ...rest }: Props = $props();
</script>

<Button variant="ghost" aria-label={label} data-square {...rest} {@attach tooltip(label)} />
