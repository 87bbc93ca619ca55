<script lang="ts" generics="Item">
  import type { Snippet } from 'svelte';
  import { VList, type VListHandle } from 'virtua/svelte';

  const NEAR_END_PX = 300;

  interface Props {
    items: Item[];
    key: (item: Item) => string | number;
    label: string;
    gap?: number;
    /** Items are being added at the start: keep the distance from the end. */
    shift?: boolean;
    handle?: VListHandle;
    onscroll?: (offset: number) => void;
    /** The end is near, or the items do not fill the view. Called again only after a change. */
    onEndReached?: () => unknown;
    children: Snippet<[Item, number]>;
  }

  let {
    items,
    key,
    label,
    gap = 0,
    shift = false,
    handle = $bindable(),
    onscroll,
    onEndReached,
    children: row,
  }: Props = $props();
  let reportedEnd: string | undefined;

  function checkEnd() {
    const last = items.at(-1);
    if (!handle?.getViewportSize() || last === undefined) return;
    const remaining = handle.getScrollSize() - handle.getViewportSize() - handle.getScrollOffset();
    const end = remaining < NEAR_END_PX ? `${items.length} ${key(last)}` : undefined;
    if (end === reportedEnd) return;
    reportedEnd = end;
    if (end) onEndReached?.();
  }

  const checkAfterLayout = () => requestAnimationFrame(checkEnd);

  // New items that are out of view cause neither a scroll nor a resize.
  $effect(() => {
    if (items.length > 0) checkAfterLayout();
  });

  function scrolled(offset: number) {
    onscroll?.(offset);
    checkEnd();
  }
</script>

<VList
  bind:this={handle}
  data={items}
  getKey={key}
  {shift}
  role="list"
  aria-label={label}
  onscroll={scrolled}
  onresize={checkAfterLayout}
>
  {#snippet children(item, index)}
    <div role="listitem" style:padding-bottom="{gap}px">{@render row(item, index)}</div>
  {/snippet}
</VList>
