<script lang="ts">
  import ArrowUp from '@lucide/svelte/icons/arrow-up';
  import CornerDownLeft from '@lucide/svelte/icons/corner-down-left';
  import Paperclip from '@lucide/svelte/icons/paperclip';
  import type { Snippet } from 'svelte';
  import { Submission } from '../../app/submission.svelte';
  import type { FileSource } from '../../backend';
  import type { Composing, Upcoming, Upload } from '../../bindings';
  import { Button } from '../../components';
  import { touch } from '../../lib/device';
  import RestoredDraft from '../drafts/RestoredDraft.svelte';
  import AttachButton from './AttachButton.svelte';
  import { pastedFiles } from './clipboard';
  import { Draft } from './draft.svelte';
  import { FileDrop } from './drop.svelte';
  import { startEarly } from './early-start.svelte';
  import FileChip from './FileChip.svelte';
  import { longPasteIn, type LongPaste, type Surroundings } from './long-paste';
  import MessageBox from './MessageBox.svelte';
  import PasteOffer from './PasteOffer.svelte';

  interface Props {
    /** Names the draft, which outlives the page. */
    draftKey: string;
    composing: Composing;
    provider: string | null;
    placeholder: string;
    sendLabel?: string;
    /** One row high until something is written, whatever has the focus: a click below must not miss. */
    slim?: boolean;
    /** Throws to refuse: the draft stays and the reason is shown. */
    onsend: (text: string, files: Upload[]) => Promise<unknown>;
    /** Where the message will go, if its agent has yet to start. */
    upcoming: (text: string) => Upcoming | undefined;
    header?: Snippet;
    controls: Snippet;
    actions?: Snippet;
  }

  let {
    draftKey,
    sendLabel = 'Send',
    slim = false,
    onsend,
    upcoming,
    header,
    controls,
    actions,
    ...rest
  }: Props = $props();
  const key = $derived(draftKey);
  const draft = $derived(new Draft(key));
  const submission = new Submission();
  const early = startEarly(
    (text) => upcoming(text),
    () => draft.text.value,
  );
  const problems = $derived([...draft.refusals, submission.error?.message].filter(Boolean));
  let frame = $state<HTMLElement>();
  let box = $state<HTMLTextAreaElement>();
  const drop = new FileDrop(() => frame, attach);
  let pasting: Surroundings | undefined;
  let longPaste = $state.raw<LongPaste>();
  let attachingPaste = Promise.resolve();
  const offered = $derived(
    longPaste && draft.text.value.includes(longPaste.text) ? longPaste : undefined,
  );

  export function focus(): void {
    box?.focus();
  }

  /** On a touch screen the focus would raise the keyboard. */
  function returnFocus() {
    if (!touch.current) focus();
  }

  async function send() {
    if (draft.isEmpty) return;
    returnFocus();
    const sent = draft;
    await submission.run(() => attachingPaste.then(() => sent.send(onsend)));
  }

  function attach(sources: FileSource[] | Promise<FileSource[]>) {
    submission.error = undefined;
    draft.attach(sources);
    returnFocus();
  }

  function onpaste(event: ClipboardEvent) {
    if (!event.clipboardData?.getData('text/plain')) attach(pastedFiles(event));
    pasting = box && { before: box.selectionStart, after: box.value.length - box.selectionEnd };
  }

  function oninput(event: Event) {
    if (event.target === box) early.typed();
    const isPaste = event instanceof InputEvent && event.inputType === 'insertFromPaste';
    if (isPaste && pasting && box) longPaste = longPasteIn(box.value, pasting) ?? longPaste;
    pasting = undefined;
  }

  function answerOffer(paste?: LongPaste) {
    longPaste = undefined;
    submission.error = undefined;
    if (paste) attachingPaste = draft.attachPaste(paste);
    focus();
  }

  function remove(file: Upload) {
    submission.error = undefined;
    draft.remove(file);
    returnFocus();
  }
</script>

<div
  bind:this={frame}
  class={['composer surface', { slim, writing: !draft.isEmpty }]}
  role="group"
  aria-label="Composer"
  data-composer
  {oninput}
>
  {@render header?.()}
  <MessageBox bind:box bind:value={draft.text.value} onEnter={send} {onpaste} {...rest} />
  {#key key}<RestoredDraft isKept={!draft.isEmpty} ondrop={() => draft.discard()} />
  {/key}
  {#if offered}
    <div class="paste">
      <PasteOffer
        text={offered.text}
        onaccept={() => answerOffer(offered)}
        ondismiss={() => answerOffer()}
      />
    </div>
  {/if}
  {#if draft.files.length > 0}
    <ul aria-label="Attached files">
      {#each draft.files as file (file.id)}<FileChip {file} onremove={() => remove(file)} />{/each}
    </ul>
  {/if}
  {#if problems.length > 0}
    <p class="error-text" role="alert">{problems.join('\n')}</p>
  {/if}
  <div class="bar">
    <div class="controls">
      <AttachButton busy={draft.isAttaching} onpick={attach} />
      <div class="choices">{@render controls()}</div>
    </div>
    {@render actions?.()}
    <Button
      variant={slim && draft.isEmpty ? 'ghost' : 'primary'}
      iconEnd={touch.current ? ArrowUp : CornerDownLeft}
      disabled={draft.isEmpty}
      aria-busy={submission.busy}
      onclick={send}
    >
      {sendLabel}
    </Button>
  </div>
  {#if drop.isOffered}<p class="drop" role="status">
      <Paperclip size={15} /> Drop anywhere to attach
    </p>{/if}
</div>

<style>
  .composer {
    position: relative;
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 8px;
    padding: 10px 12px;
    border-radius: var(--radius-lg);
    transition: border-color var(--quick);
  }
  .composer:has(:global(textarea:focus)) {
    border-color: color-mix(in srgb, var(--accent) 55%, var(--line));
  }
  ul {
    display: flex;
    flex-wrap: wrap;
    gap: 6px;
    max-height: 104px;
    overflow-y: auto;
  }
  .error-text {
    max-height: 6em;
    overflow-y: auto;
    overflow-wrap: anywhere;
    white-space: pre-line;
  }
  .bar {
    display: flex;
    align-items: flex-end;
    gap: 6px;
  }
  .controls {
    display: flex;
    flex: 1;
    flex-wrap: wrap;
    min-width: 0;
    margin-left: -6px;
  }
  .choices {
    display: contents;
  }
  .controls :global([role='combobox']) {
    gap: 3px;
    max-width: min(200px, 100%);
    padding: 0 4px 0 7px;
    font-size: var(--text-sm);
  }
  .slim {
    display: flex;
    flex-wrap: wrap;
    align-items: flex-start;
    gap: 4px 8px;
    padding: 4px 4px 4px 10px;
    border-radius: var(--radius);
  }
  .slim > :global(.ticket) {
    height: var(--control-height);
  }
  .slim > :global(.text) {
    flex: 1 1 0;
    min-width: 60px;
    padding: 4px 0;
    font-size: var(--text-md);
  }
  .slim:not(.writing) .controls {
    flex-wrap: nowrap;
  }
  .slim.writing .bar {
    width: 100%;
  }
  .slim :is(ul, .paste, .error-text) {
    order: 1;
    width: 100%;
  }
  .drop {
    position: absolute;
    inset: -1px;
    display: flex;
    align-items: center;
    justify-content: center;
    gap: 8px;
    border: 1.5px dashed var(--accent);
    border-radius: inherit;
    background: var(--card);
    color: var(--accent);
    font-weight: 500;
  }
  @media (pointer: coarse) {
    .slim > :global(.text) {
      padding: 0;
    }
  }
  @media (width < 640px) {
    .composer {
      gap: 2px;
      padding: 2px 6px 6px 14px;
    }
    .controls {
      flex-wrap: nowrap;
      margin-left: -12px;
    }
    .choices {
      display: flex;
      flex: 1;
      min-width: 0;
      padding-right: 16px;
      overflow-x: auto;
      mask-image: linear-gradient(to left, transparent, #000 20px);
    }
    /* What the agent may do must show without a swipe. */
    .choices > :global([aria-label='Permissions']) {
      order: -1;
    }
  }
</style>
