<script lang="ts">
  import Plus from '@lucide/svelte/icons/plus';
  import { tick } from 'svelte';
  import { Live } from '../../app/live.svelte';
  import Loaded from '../../app/Loaded.svelte';
  import { offerActions } from '../../app/page-actions.svelte';
  import { notesOf } from '../../app/topics';
  import {
    commands,
    type NoteId,
    type NoteScope,
    type NoteView,
    type NoteList,
  } from '../../bindings';
  import { Button, CompactSection, IconButton } from '../../components';
  import { showWords } from '../../lib/marking';
  import { plural } from '../../lib/text';
  import RestoredDraft from '../drafts/RestoredDraft.svelte';
  import { liveIssue } from '../github/issue.svelte';
  import { activeSearchHit } from '../search/active-hit.svelte';
  import { beginEdit, BLANK_NOTE, type NoteEdit } from './note-draft';
  import NoteCard from './NoteCard.svelte';
  import NoteEditor from './NoteEditor.svelte';
  import NoteForm from './NoteForm.svelte';
  import { UnsavedNotes } from './unsaved-notes.svelte';

  const PAGE = 30;

  let { scope }: { scope: NoteScope } = $props();
  const list: Live<NoteList & { also: NoteId[] }> = new Live(
    async () => {
      const also = pinnedIds.split('/').filter(Boolean);
      return { ...(await commands.noteList(scope, limit, also)), also };
    },
    notesOf(
      () => scope,
      () => list.value?.scope,
    ),
  );
  const issue = liveIssue(() => list.value?.scope.ticket);
  const unsaved = new UnsavedNotes(() => scope);
  const { draft, edits } = $derived(unsaved);
  let root = $state<HTMLElement>();
  let adding = $state(false);
  let limit = $state(PAGE);

  const notes = $derived(list.value?.notes ?? []);
  const newNote = $derived({ ...BLANK_NOTE, ...draft.changed });
  const searchHit = $derived(activeSearchHit('note'));
  // A note that is being edited never slips out of view. As text, so that typing fetches nothing.
  const pinnedIds = $derived([...Object.keys(edits), searchHit?.place.id].join('/'));
  const total = $derived(list.value?.total ?? 0);
  const earlier = $derived(total - notes.length);
  // One that went away keeps its editor.
  const rows: { id: NoteId; note?: NoteView }[] = $derived([
    ...notes.map((note) => ({ id: note.id, note })),
    ...(list.value?.also ?? [])
      .filter((id) => edits[id] && !notes.some((note) => note.id === id))
      .map((id) => ({ id })),
  ]);
  const formOpen = $derived(adding || newNote.body !== '');
  const refresh = () => list.refresh();

  offerActions(() => [{ label: 'Add a note', icon: Plus, onSelect: openForm }]);

  async function focus(selector: string) {
    await tick();
    const target = root?.querySelector<HTMLElement>(selector);
    target?.focus();
    target?.closest('[role=form]')?.scrollIntoView({ block: 'nearest' });
  }

  function openForm() {
    adding = true;
    void focus('.new textarea');
  }

  function closeForm() {
    adding = false;
    draft.discard();
  }

  async function add() {
    await commands.noteAdd(scope, newNote);
    closeForm();
    await refresh();
    await focus('li:last-child [aria-haspopup]');
  }

  function setEdit(id: NoteId, edit?: NoteEdit) {
    const goesOn = edit && edits[id];
    unsaved.setEdit(id, edit);
    if (goesOn) return;
    void focus(`[data-note="${CSS.escape(id)}"] ${edit ? 'textarea' : '[aria-haspopup]'}`);
  }
</script>

<div bind:this={root}>
  <CompactSection title="Notes" count={total}>
    {#snippet actions()}
      <IconButton icon={Plus} label="Add a note" size="sm" onclick={openForm} />
    {/snippet}
    <Loaded from={list} compact>
      {#if earlier > 0}
        <Button size="sm" variant="ghost" onclick={() => (limit += PAGE)}>
          Show {plural(Math.min(earlier, PAGE), 'earlier note')}
        </Button>
      {/if}
      {#if rows.length > 0}
        <ul>
          {#each rows as { id, note } (id)}
            {const edit = $derived(edits[id])}
            {const found = $derived(id === searchHit?.place.id ? searchHit : undefined)}
            <li data-note={id} data-found={found && ''} {@attach found && showWords(found.words)}>
              {#if edit}
                <NoteEditor {scope} {note} {edit} {refresh} onchange={(to) => setEdit(id, to)} />
              {:else if note}
                <NoteCard
                  {note}
                  issue={issue.value}
                  {refresh}
                  onedit={() => setEdit(id, beginEdit(note))}
                />
              {/if}
            </li>
          {/each}
        </ul>
      {:else if !formOpen}
        <p class="muted">
          No notes yet. Notes keep what was learned, so that the next chat or person can carry on.
        </p>
      {/if}
    </Loaded>
    {#if formOpen}
      <div class="new">
        <RestoredDraft isKept={newNote.body !== ''} ondrop={closeForm} />
        <NoteForm
          values={newNote}
          action="Add note"
          untouched={newNote.body === ''}
          onchange={(values) => {
            adding = true;
            Object.assign(draft.values, values);
          }}
          onsubmit={add}
          oncancel={() => {
            closeForm();
            void focus('header button');
          }}
        />
      </div>
    {/if}
  </CompactSection>
</div>

<style>
  ul {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 8px;
  }
</style>
