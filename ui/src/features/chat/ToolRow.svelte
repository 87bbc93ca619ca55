<script lang="ts">
  import FilePen from '@lucide/svelte/icons/file-pen';
  import FileText from '@lucide/svelte/icons/file-text';
  import Globe from '@lucide/svelte/icons/globe';
  import Search from '@lucide/svelte/icons/search';
  import StickyNote from '@lucide/svelte/icons/sticky-note';
  import Terminal from '@lucide/svelte/icons/terminal';
  import Ticket from '@lucide/svelte/icons/ticket';
  import Wrench from '@lucide/svelte/icons/wrench';
  import { attempt } from '../../app/attempt';
  import { copyText } from '../../app/copy';
  import type { Block } from '../../bindings';
  import { Button, type Icon } from '../../components';
  import CodeText from './CodeText.svelte';
  import Disclosure from './Disclosure.svelte';
  import { ownToolSubject, readable, toolVerb, withinFolder } from './tool-wording';

  const ICONS = new Map<string, Icon>([
    ['shell', Terminal],
    ['read', FileText],
    ['edit', FilePen],
    ['search', Search],
    ['fetch', Globe],
    ['sconce', Ticket],
  ]);

  interface Props {
    block: Extract<Block, { type: 'tool' }>;
    /** Its turn is still running. */
    live: boolean;
    folder: string;
    fetchWhole: () => Promise<Block>;
  }

  let { block, live, folder, fetchWhole }: Props = $props();
  let whole = $state.raw<Block>();
  let fetching = $state(false);

  // What was fetched while the call still ran has no result in it.
  const shown = $derived(whole?.type === 'tool' && whole.output !== null ? whole : block);
  const call = $derived((whole?.type === 'tool' ? whole : block).call);
  const ended = $derived(block.output !== null);
  const isOwn = $derived(call.kind === 'sconce');
  const isNote = $derived(isOwn && call.name.startsWith('notes_'));
  const subject = $derived(
    isOwn
      ? ownToolSubject(call.name, call.input, block.output)
      : withinFolder(call.subject, folder),
  );
  const input = $derived((call.kind === 'shell' && call.subject) || readable(call.input));
  const output = $derived(shown.output ?? '');

  async function showAll() {
    fetching = true;
    await attempt(async () => (whole = await fetchWhole()));
    fetching = false;
  }
</script>

<Disclosure
  icon={isNote ? StickyNote : (ICONS.get(call.kind) ?? Wrench)}
  label={toolVerb(call, ended && !block.is_error)}
  {subject}
  mono={!isNote}
  busy={live && !ended}
  mark={block.is_error ? 'Failed' : ended || live ? undefined : 'Unfinished'}
>
  {#if input && input !== '{}'}<CodeText text={input} label="Input" />{/if}
  {#if output}
    <CodeText text={isOwn ? readable(output) : output} label="Output" />
  {:else}
    <p class="muted">{live && !ended ? 'No result yet.' : 'No output.'}</p>
  {/if}
  {#if shown.clipped}
    <p><Button size="sm" busy={fetching} onclick={showAll}>Show all</Button></p>
  {:else if whole && output}
    <p><Button size="sm" onclick={() => copyText(output, 'Output')}>Copy output</Button></p>
  {/if}
</Disclosure>
