<script lang="ts">
  import Ellipsis from '@lucide/svelte/icons/ellipsis';
  import { DropdownMenu } from 'bits-ui';
  import type { Snippet } from 'svelte';
  import IconButton from './IconButton.svelte';
  import { menuPanel } from './menu';
  import MenuItems from './MenuItems.svelte';
  import type { MenuItem, TriggerProps } from './types';

  interface Props {
    items: MenuItem[];
    /** Names the menu, and the "…" button shown when there is no trigger. */
    label: string;
    size?: 'sm' | 'md';
    align?: 'start' | 'end';
    open?: boolean;
    trigger?: Snippet<[TriggerProps]>;
  }

  let { items, label, size, align, open = $bindable(false), trigger }: Props = $props();
</script>

<DropdownMenu.Root bind:open>
  <DropdownMenu.Trigger>
    {#snippet child({ props })}
      {#if trigger}{@render trigger(props)}{:else}<IconButton
          {...props}
          icon={Ellipsis}
          {label}
          {size}
        />{/if}
    {/snippet}
  </DropdownMenu.Trigger>
  <DropdownMenu.Portal>
    <DropdownMenu.Content
      {...menuPanel}
      aria-label={label}
      align={align ?? (trigger ? 'start' : 'end')}
      sideOffset={4}
    >
      <MenuItems {items} />
    </DropdownMenu.Content>
  </DropdownMenu.Portal>
</DropdownMenu.Root>
