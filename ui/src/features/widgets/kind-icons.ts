import File from '@lucide/svelte/icons/file';
import FileCode from '@lucide/svelte/icons/file-code';
import FileText from '@lucide/svelte/icons/file-text';
import Image from '@lucide/svelte/icons/image';
import PanelTop from '@lucide/svelte/icons/panel-top';
import type { ArtifactKind } from '../../bindings';
import type { Icon } from '../../components/types';

export const KIND_ICONS: Record<ArtifactKind, Icon> = {
  html: PanelTop,
  markdown: FileText,
  image: Image,
  text: FileCode,
  file: File,
};
