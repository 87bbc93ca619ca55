<script lang="ts" generics="Item">
  import { untrack, type Snippet } from 'svelte';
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
    /** The end is near, or the items do not fill the view. Once for each last item and length. */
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
  let offset = $state(0);

  const end = $derived.by(() => {
    const last = items.at(-1);
    return last === undefined ? undefined : `${items.length} ${key(last)}`;
  });
  const nearEnd = $derived.by(() => {
    const viewport = handle?.getViewportSize();
    return handle && viewport ? handle.getScrollSize() - viewport - offset < NEAR_END_PX : false;
  });

  $effect(() => {
    if (nearEnd && end) untrack(() => onEndReached?.());
  });

  function scrolled(to: number) {
    offset = to;
    onscroll?.(to);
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
>
  {#snippet children(item, index)}
    <div role="listitem" style:padding-bottom="{gap}px">{@render row(item, index)}</div>
  {/snippet}
</VList>
