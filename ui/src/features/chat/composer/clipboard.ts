/** A file's content, or its path on this computer. */
export type FileSource = File | string;

export function pathsOfUriList(list: string): string[] {
  return list
    .split(/\r?\n/)
    .filter((line) => /^file:\/\/(localhost)?\//.test(line))
    .map((line) => decodeURIComponent(new URL(line).pathname));
}

async function filesOfItem(item: ClipboardItem): Promise<FileSource[]> {
  if (item.types.includes('text/uri-list')) {
    const paths = pathsOfUriList(await (await item.getType('text/uri-list')).text());
    if (paths.length > 0) return paths;
  }
  const type = item.types.find((type) => type.startsWith('image/'));
  if (!type) return [];
  return [new File([await item.getType(type)], `Pasted image.${type.slice('image/'.length)}`)];
}

/** WebKitGTK leaves images and files out of the paste event, but gives them when asked during it. */
export async function pastedFiles(pasted: DataTransfer): Promise<FileSource[]> {
  if (pasted.files.length > 0) return [...pasted.files];
  return (await Promise.all((await navigator.clipboard.read()).map(filesOfItem))).flat();
}
