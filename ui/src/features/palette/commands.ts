import ArchiveIcon from '@lucide/svelte/icons/archive';
import ArrowLeft from '@lucide/svelte/icons/arrow-left';
import ArrowRight from '@lucide/svelte/icons/arrow-right';
import ChartColumn from '@lucide/svelte/icons/chart-column';
import Download from '@lucide/svelte/icons/download';
import FolderGit from '@lucide/svelte/icons/folder-git-2';
import FolderOpen from '@lucide/svelte/icons/folder-open';
import FolderPlus from '@lucide/svelte/icons/folder-plus';
import Inbox from '@lucide/svelte/icons/inbox';
import Keyboard from '@lucide/svelte/icons/keyboard';
import Link from '@lucide/svelte/icons/link';
import MessageSquare from '@lucide/svelte/icons/message-square';
import Pause from '@lucide/svelte/icons/pause';
import Pin from '@lucide/svelte/icons/pin';
import Play from '@lucide/svelte/icons/play';
import Settings from '@lucide/svelte/icons/settings';
import SquarePen from '@lucide/svelte/icons/square-pen';
import SunMoon from '@lucide/svelte/icons/sun-moon';
import TicketPlus from '@lucide/svelte/icons/ticket-plus';
import Upload from '@lucide/svelte/icons/upload';
import type { Navigation } from '../../app/navigation.svelte';
import { offers } from '../../app/page-actions.svelte';
import { rights } from '../../app/rights.svelte';
import { router, type Route } from '../../app/router.svelte';
import type { Shared } from '../../app/shared.svelte';
import { backend, isWindow } from '../../backend';
import type { ProjectRow } from '../../bindings';
import { toast } from '../../components';
import { copyProjectLink, openFolder, togglePin } from '../projects/actions';
import { projectSections } from '../projects/sections';
import { backup } from '../settings/backup.svelte';
import { DISK_SPACE, settingsSections, THEMES } from '../settings/sections';
import { EXPORT_FORMATS, exportBoard, openImport } from '../transfer/transfer.svelte';
import { commandsOf, type Command } from './matching';
import { KEYS } from './shortcuts';

const go = (route: Route) => () => router.go(route);

function newTicket({ id, name }: ProjectRow, navigation: Navigation): Command {
  return { label: `New ticket in ${name}`, icon: TicketPlus, run: () => navigation.newTicket(id) };
}

function usage({ id, name }: ProjectRow): Command {
  return { label: `Usage of ${name}`, icon: ChartColumn, run: go({ page: 'usage', id }) };
}

function inProject(project: ProjectRow): Command[] {
  const { id, name, pinned } = project;
  return [
    {
      label: `Chats in ${name}`,
      icon: MessageSquare,
      run: go({ page: 'project', id, section: 'chats' }),
    },
    ...projectSections().map(({ value, label }) => ({
      label: `Project settings: ${label}`,
      icon: Settings,
      run: go({ page: 'project-settings', id, section: value }),
    })),
    {
      label: pinned ? `Unpin ${name}` : `Pin ${name} as default`,
      icon: Pin,
      run: () => togglePin(project),
    },
    ...(isWindow
      ? [{ label: 'Open project folder', icon: FolderOpen, run: () => openFolder(project) }]
      : []),
    { label: 'Copy link to project', icon: Link, run: () => copyProjectLink(project) },
    ...(rights.is_owner
      ? [{ label: 'Import tickets…', icon: Upload, run: () => openImport(id) }]
      : []),
    ...EXPORT_FORMATS.map(({ format, name }) => ({
      label: `Export tickets as ${name}…`,
      icon: Download,
      run: () => exportBoard(id, format),
    })),
  ];
}

function places(projects: ProjectRow[]): Command[] {
  const chats = (label: string, section?: string) => ({
    label,
    icon: MessageSquare,
    run: go({ page: 'chats', section }),
  });
  const history = [
    router.canGoBack && {
      label: 'Back',
      icon: ArrowLeft,
      keys: KEYS.back,
      run: () => router.back(),
    },
    router.canGoForward && {
      label: 'Forward',
      icon: ArrowRight,
      keys: KEYS.forward,
      run: () => router.forward(),
    },
  ];
  return [
    { label: 'Needs you', icon: Inbox, run: go({ page: 'needs-you' }) },
    ...projects.map(({ id, name, icon }) => ({
      label: `Go to ${name}`,
      icon,
      run: go({ page: 'project', id }),
    })),
    chats('All chats'),
    chats('Chats with no project', 'no-project'),
    chats('Archived chats', 'archived'),
    ...history.filter((command) => command !== false),
  ];
}

function settings(shared: Shared): Command[] {
  const running = shared.overview.value?.automation === 'running';
  return [
    {
      label: running ? 'Pause automation' : 'Resume automation',
      icon: running ? Pause : Play,
      async run() {
        await shared.editSetting({ set: 'automation_paused', to: running });
        toast(running ? 'Automation is paused' : 'Automation is running');
      },
    },
    ...THEMES.map(({ value, label }) => ({
      label: `Theme: ${label}`,
      icon: SunMoon,
      run: () => shared.editSetting({ set: 'theme', to: value }),
    })),
    ...settingsSections().map(({ value, label }) => ({
      label: `Settings: ${label}`,
      icon: Settings,
      keys: value === 'general' ? KEYS.settings : undefined,
      run: go({ page: 'settings', section: value }),
    })),
    ...(rights.is_owner
      ? [
          {
            label: 'Settings: Disk space',
            also: 'storage size',
            icon: Settings,
            run: go({ page: 'settings', section: DISK_SPACE }),
          },
        ]
      : []),
    ...(rights.may_run_commands
      ? [{ label: 'Back up the data folder…', also: 'backup', icon: ArchiveIcon, run: backup.save }]
      : []),
    ...(isWindow
      ? [
          {
            label: 'Open data folder',
            icon: FolderOpen,
            run: () => backend.desktop?.openFolder(null),
          },
        ]
      : []),
  ];
}

/** Every command that can run now. Those for the current page or project come first. */
export function everyCommand(shared: Shared, navigation: Navigation): Command[] {
  const projects = shared.projects.value ?? [];
  const current = projects.filter(({ id }) => id === navigation.currentProject);
  const others = projects.filter(({ id }) => id !== navigation.currentProject);
  const newTickets = (rows: ProjectRow[]) =>
    rows.filter((row) => row.tickets_enabled).map((row) => newTicket(row, navigation));
  return [
    { label: 'New chat', icon: SquarePen, keys: KEYS.newChat, run: () => navigation.newChat() },
    ...newTickets(current),
    {
      label: 'New project',
      icon: FolderPlus,
      keys: KEYS.newProject,
      run: go({ page: 'new-project' }),
    },
    ...(rights.is_owner
      ? [
          {
            label: 'Open a repository',
            also: 'folder',
            icon: FolderGit,
            run: go({ page: 'welcome' }),
          },
        ]
      : []),
    ...[...offers].flatMap((offer) => commandsOf(offer.items())),
    ...places(projects),
    ...current.map(usage),
    ...current.flatMap(inProject),
    ...(rights.is_owner ? settings(shared) : []),
    {
      label: 'Keyboard shortcuts',
      also: 'help',
      icon: Keyboard,
      keys: '?',
      run: () => (navigation.overlay = 'shortcuts'),
    },
    ...newTickets(others),
    ...others.map(usage),
  ];
}
