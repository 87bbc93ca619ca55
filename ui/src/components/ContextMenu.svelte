<script lang="ts">
  import { ContextMenu } from 'bits-ui';
  import type { Snippet } from 'svelte';
  import { menuPanel } from './menu';
  import MenuItems from './MenuItems.svelte';
  import type { MenuItem } from './types';

  let { items, label, children }: { items: MenuItem[]; label: string; children: Snippet } =
    $props();
</script>

<ContextMenu.Root>
  <ContextMenu.Trigger style="display: contents">{@render children()}</ContextMenu.Trigger>
  <ContextMenu.Portal>
    <ContextMenu.Content {...menuPanel} aria-label={label}>
      <MenuItems {items} />
    </ContextMenu.Content>
  </ContextMenu.Portal>
</ContextMenu.Root>
