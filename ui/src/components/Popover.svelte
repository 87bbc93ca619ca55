<script lang="ts">
  import { Popover } from 'bits-ui';
  import type { Snippet } from 'svelte';
  import { leaveField } from './field';
  import type { TriggerProps } from './types';

  interface Props {
    label: string;
    open?: boolean;
    side?: 'top' | 'right' | 'bottom' | 'left';
    trigger: Snippet<[TriggerProps]>;
    children: Snippet;
  }

  let { label, open = $bindable(false), side = 'bottom', trigger, children }: Props = $props();
  leaveField();
</script>

<Popover.Root bind:open>
  <Popover.Trigger>
    {#snippet child({ props })}{@render trigger(props)}{/snippet}
  </Popover.Trigger>
  <Popover.Portal>
    <Popover.Content
      class="ui-floating ui-popover"
      role="dialog"
      aria-label={label}
      {side}
      align="start"
      sideOffset={6}
      collisionPadding={8}
    >
      {@render children()}
    </Popover.Content>
  </Popover.Portal>
</Popover.Root>
